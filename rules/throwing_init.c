#include "rules/engine/query/path_actions.h"
#include "rules/rules.h"

enum { ASSERTION_PENALTY = 128 };

/* The last step at which the failure is still open: the helpers below it never return. */
static const Trace *deciding_step(Engine *engine, const Trace *path)
{
    const Trace *deciding = trace_first_in_project(path);
    for (const Trace *step = deciding; step; step = trace_first_in_project(step->next))
        if (solver_summary(engine->solver, step->function)->outcome_count)
            deciding = step;
    return deciding;
}

static bool names_variable(const Function *function)
{
    for (guint i = 0; i < function->body.value_count; i++) {
        const Value *value = &function->body.values[i];
        const Symbol *symbol = value->kind == VALUE_GLOBAL ? &function->syms[value->symbol]->symbol : NULL;
        if (symbol && symbol->kind == SYMBOL_VARIABLE && !(symbol->flags & (SYMBOL_CONST | SYMBOL_SYSTEM)))
            return true;
    }
    return false;
}

static bool calls_outside(const Function *function)
{
    for (guint site = 0; site < function->body.op_count; site++)
        if (function->callees[site] && function->callees[site]->kind == FUNCTION_OUTSIDE &&
            !function_is_standard(function->callees[site]))
            return true;
    return false;
}

/* Then its check fails at every start or at none, and code in use starts. */
static bool sees_only_constants(const Trace *path)
{
    for (const Trace *step = path->next; step; step = step->next)
        if (function_is_project(step->function) && names_variable(step->function))
            return false;
    return !calls_outside(path->function);
}

/* A failure that the outside world causes is one finding for each check. An initialiser's other checks see
 * the same arguments at every start, so all that share a throw are one finding, a registry's if there is one.
 */
static void check(Reporter *reporter, Function *initialiser, EffectKind kind)
{
    const Effect *effect = engine_effect(reporter->engine, initialiser, kind);
    const Trace *deciding = effect ? deciding_step(reporter->engine, effect->path) : NULL;
    if (!deciding)
        return;
    bool is_outside = kind == EFFECT_EXIT || effect->tests == TESTS_STATUS || effect->exception.names;
    const Trace *at = is_outside ? deciding : trace_last_in_project(effect->path);
    guint rank = is_outside || lookup_before(deciding->function, deciding->op) ? 0 : ASSERTION_PENALTY;
    g_autofree char *cause = cause_at(at->function, at->op, "");
    Look look = look_at(reporter, cause, claim_of(effect));
    if (rank && look.trigger.kind == TRIGGER_INVARIANT && sees_only_constants(look.effect.path))
        look.evidence |= EVIDENCE_NEVER_STORED;
    Finding *finding =
        report(reporter, cause, &look, effect_cost(effect) + rank, initialiser, look.effect.path->op);
    if (!finding)
        return;
    effect = &look.effect;
    finding->subject = kind == EFFECT_THROW ? story_exception_name(effect) : NULL;
    finding->cause = story_cause(effect);
    finding_say(finding, "do the work on first use, where the caller can be told of a failure",
                "%s can %s%s, which ends the process %s", finding->function,
                finding->subject ? "throw " : "exit", finding->subject ? finding->subject : "",
                function_is_library(initialiser) ? "inside dlopen or before main" : "before main");
    story_add_event(reporter->engine, finding, finding_add_part(finding, "at load", 0), effect);
}

void throwing_init(Reporter *reporter)
{
    const GPtrArray *initialisers = reporter->engine->initialisers;
    for (guint i = 0; i < initialisers->len; i++) {
        check(reporter, initialisers->pdata[i], EFFECT_THROW);
        check(reporter, initialisers->pdata[i], EFFECT_EXIT);
    }
}
