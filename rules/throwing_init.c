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

static bool is_outside(const Effect *effect)
{
    return effect->kind == EFFECT_EXIT || effect->tests == TESTS_STATUS || effect->exception.names;
}

/* A failure that the outside world causes is one finding for each check. An initialiser's other checks see
 * the same arguments at every start, so all that share a throw are one finding, a registry's if there is one.
 * NULL if there is no effect, or none of its way is the project's. */
static char *cause_of(Engine *engine, const Effect *effect)
{
    const Trace *deciding = effect ? deciding_step(engine, effect->path) : NULL;
    if (!deciding)
        return NULL;
    const Trace *at = is_outside(effect) ? deciding : trace_last_in_project(effect->path);
    return cause_at(at->function, at->op, "");
}

static guint penalty_of(Engine *engine, const Effect *effect)
{
    const Trace *deciding = deciding_step(engine, effect->path);
    return is_outside(effect) || lookup_before(deciding->function, deciding->op) ? 0 : ASSERTION_PENALTY;
}

static void tell(Reporter *reporter, Function *initialiser, const char *cause, const Effect *effect,
                 Look look)
{
    guint penalty = penalty_of(reporter->engine, effect);
    if (penalty && look.trigger.kind == TRIGGER_INVARIANT && sees_only_constants(look.effect.path))
        look.evidence |= EVIDENCE_NEVER_STORED;
    guint rank = effect_cost(effect) + penalty;
    const Op *op = look.effect.path->op;
    Finding *finding = effect->kind == EFFECT_THROW
                           ? report_exception(reporter, cause, &look, rank, initialiser, op)
                           : report(reporter, cause, &look, rank, initialiser, op);
    if (!finding)
        return;
    if (!finding->cause)
        finding->cause = story_cause(&look.effect);
    finding_say(finding, "do the work on first use, where the caller can be told of a failure",
                "%s can %s%s, which ends the process %s", finding->function,
                finding->subject ? "throw " : "exit", finding->subject ? finding->subject : "",
                function_is_library(initialiser) ? "inside dlopen or before main" : "before main");
    story_add_event(reporter->engine, finding, finding_add_part(finding, "at load", 0), &look.effect);
}

static void check(Reporter *reporter, Function *initialiser, EffectKind kind)
{
    const Effect *effect = engine_effect(reporter->engine, initialiser, kind);
    g_autofree char *cause = cause_of(reporter->engine, effect);
    if (cause)
        tell(reporter, initialiser, cause, effect, look_at(reporter, cause, claim_of(effect)));
}

static const Trace *place_of(const Trace *path)
{
    return trace_first_in_project(path) ? path : NULL;
}

static void check_further(Reporter *reporter, Function *initialiser, EffectKind kind)
{
    const Effect *first = engine_effect(reporter->engine, initialiser, kind);
    g_autofree char *cause = cause_of(reporter->engine, first);
    if (!cause)
        return;
    g_autoptr(GArray) claims = claims_of_all(reporter->engine, initialiser, claim_of(first), place_of);
    for (guint i = 0; i < claims->len; i++) {
        Claim claim = g_array_index(claims, Claim, i);
        Look look = look_further(reporter, cause, claim);
        if (!look.is_refuted && place_of(look.effect.path))
            tell(reporter, initialiser, cause, &look.effect, look);
    }
}

void throwing_init(Reporter *reporter)
{
    const GPtrArray *initialisers = reporter->engine->initialisers;
    for (guint i = 0; i < initialisers->len; i++) {
        check(reporter, initialisers->pdata[i], EFFECT_THROW);
        check(reporter, initialisers->pdata[i], EFFECT_EXIT);
    }
    for (guint i = 0; i < initialisers->len; i++) {
        check_further(reporter, initialisers->pdata[i], EFFECT_THROW);
        check_further(reporter, initialisers->pdata[i], EFFECT_EXIT);
    }
}
