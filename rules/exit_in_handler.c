#include "rules/rules.h"

static const Trace *place_of(const Trace *path)
{
    const Trace *at = trace_first_in_project(path);
    while (at && function_has(at->function, SYMBOL_IMPLICIT) && trace_first_in_project(at->next))
        at = trace_first_in_project(at->next);
    return at;
}

static void tell(Reporter *reporter, const ExitHandler *handler, const char *cause, Look look, guint rank)
{
    const Trace *at = place_of(look.effect.path);
    Finding *finding = at ? report(reporter, cause, &look, rank, at->function, at->op) : NULL;
    if (!finding)
        return;
    g_autofree char *name = story_handler_name(handler);
    finding->cause = story_cause(&look.effect);
    finding_say(finding, "report the error and return, or leave by _exit",
                "the exit handler %s can call exit again, which is undefined and replaces the status", name);
    StoryPart *part = finding_add_part(finding, "at exit", 0);
    story_add_handler(part, handler);
    story_add_event(reporter->engine, finding, part, &look.effect);
}

static void check(Reporter *reporter, const ExitHandler *handler, const Effect *exit)
{
    g_autofree char *cause = cause_at(place_of(exit->path)->function, NULL, "");
    Claim claim = claim_of(exit);
    claim.handler = handler;
    tell(reporter, handler, cause, look_at(reporter, cause, claim), effect_cost(exit));
    g_autoptr(GArray) claims = claims_of_all(reporter->engine, handler->bound, claim, place_of);
    for (guint i = 0; i < claims->len; i++) {
        claim = g_array_index(claims, Claim, i);
        tell(reporter, handler, cause, look_further(reporter, cause, claim), effect_cost(&claim.effect));
    }
}

void exit_in_handler(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Effect *exit = engine_effect(engine, handler->bound, EFFECT_EXIT);
        if (exit && place_of(exit->path))
            check(reporter, handler, exit);
    }
}
