#include "rules/rules.h"

/* A library also exports what it puts in a table of its own, as an installable driver does. */
static bool is_entry_point(const Function *function)
{
    return function_is_exported(function) ||
           (function_is_project(function) && function_is_library(function) &&
            function_has(function, SYMBOL_C_LINKAGE) && !function->callers && function->node);
}

static void check(Reporter *reporter, Function *function, Claim claim)
{
    const Effect *exit = &claim.effect;
    const char *ending = exit->subject->function->sym->symbol.name;
    g_autofree char *cause = cause_at(function, NULL, ending);
    Look look = claim.place ? look_further(reporter, cause, claim) : look_at(reporter, cause, claim);
    Finding *finding = report(reporter, cause, &look, effect_cost(exit), function, look.effect.path->op);
    if (!finding)
        return;
    finding->subject = g_strdup(ending);
    finding->cause = story_cause(&look.effect);
    finding_say(finding, "return an error, and let the application decide",
                "the library's %s can end the host process through %s", finding->function, ending);
    story_add_event(reporter->engine, finding, finding_add_part(finding, "exits", 0), &look.effect);
}

static const Trace *first_step(const Trace *path)
{
    return path;
}

static void check_function(Reporter *reporter, Function *function)
{
    const Summary *summary = engine_summary(reporter->engine, function, TRAIT_EXITS);
    FOR_EACH_EFFECT (exit, summary, EFFECT_EXIT)
        check(reporter, function, claim_of(exit));
    g_autoptr(GArray) claims =
        claims_of_all(reporter->engine, function, (Claim){.effect.kind = EFFECT_EXIT}, first_step);
    for (guint i = 0; i < claims->len; i++)
        check(reporter, function, g_array_index(claims, Claim, i));
}

void library_exit(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->codebase->body_count; i++) {
        Function *function = engine->codebase->functions->pdata[i];
        if (is_entry_point(function))
            check_function(reporter, function);
    }
}
