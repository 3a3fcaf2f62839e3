/* How a call that is not entered can leave: by an exception, by an exit, or not at all. */
#include "rules/engine/handles/walk.h"

#include "rules/engine/graph/classes.h"

#include <string.h>

bool clause_catches(Codebase *codebase, const Function *function, const Op *clause, Exception exception)
{
    if ((clause->flags & OP_ANY) || (!exception.type && !exception.names))
        return true;
    const Sym *class = function->syms[clause->symbol];
    for (guint i = 0; exception.names && exception.names[i]; i++)
        if (strcmp(exception.names[i], class->symbol.name) == 0)
            return true;
    return exception.type && class_derives(codebase, exception.type, class);
}

/* Going by the arguments alone. The second look knows more. */
static bool allows(const Visit *visit, const Way *way, const Callsite *call, const Snapshot *when)
{
    for (guint i = 0; i < when->constraint_count; i++) {
        const Term *term = when->constraints[i].term;
        if (term->kind == TERM_PARAMETER && term->number < call->count &&
            !range_overlaps(state_range(&visit->walk->memory, &way->state, call->arguments[term->number]),
                            when->constraints[i].range))
            return false;
    }
    return true;
}

static const Effect *seen_from(const Visit *visit, const Callsite *call, Effect effect, guint16 evidence)
{
    Arena *arena = visit->walk->engine->codebase->arena;
    Trace step = *visit_step(visit, call->op, call->callee, effect.path);
    step.evidence |= evidence;
    effect.path = arena_copy(arena, &step, sizeof step);
    effect.when = (Snapshot){0};
    return arena_copy(arena, &effect, sizeof effect);
}

static void raise_from(Visit *visit, const Way *way, const Callsite *call, Effect thrown, guint16 evidence)
{
    walk_throw(visit, way_copy(visit->walk, way), call->op, seen_from(visit, call, thrown, evidence));
}

/* The cheapest of each type. */
static void raise_summarised(Visit *visit, const Way *way, const Callsite *call)
{
    g_autoptr(GPtrArray) effects = g_ptr_array_new();
    FOR_EACH_EFFECT (effect, engine_summary(visit->walk->engine, call->callee, TRAIT_THROWS), EFFECT_THROW)
        if (allows(visit, way, call, &effect->when))
            g_ptr_array_add(effects, (void *)effect);
    effects_sort(effects);
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < effects->len; i++) {
        const Effect *effect = effects->pdata[i];
        if (g_hash_table_add(types, GSIZE_TO_POINTER(exception_digest(effect->exception))))
            raise_from(visit, way, call, *effect, 0);
    }
}

/* A thread's own catch clause is there for whatever its work throws. */
static bool may_throw_unseen(const Visit *visit, const Callsite *call)
{
    const Function *callee = call->callee;
    return visit->walk->is_of_life && !visit->is_in_destructor &&
           visit->plan->layout.catcher[call->op->scope] &&
           (!callee || model_action(callee->model, ACTION_CALL) ||
            (!function_has(callee, SYMBOL_NOEXCEPT | SYMBOL_C_LINKAGE) &&
             !(callee->sym && function_is_standard(callee))));
}

static void raise_all(Visit *visit, const Way *way, const Callsite *call)
{
    const Function *callee = call->callee;
    if (may_throw_unseen(visit, call))
        raise_from(visit, way, call, (Effect){.kind = EFFECT_THROW}, EVIDENCE_UNSEEN_THROW);
    if (!callee || function_has(callee, SYMBOL_NOEXCEPT) ||
        model_action(function_throw_model(callee), ACTION_NEVER_THROW))
        return;
    const Action *throws = model_action(function_throw_model(callee), ACTION_THROW);
    if (throws && !throws->in_destructor)
        raise_from(visit, way, call, (Effect){.kind = EFFECT_THROW, .exception.names = throws->names},
                   throws->always ? 0 : EVIDENCE_MODEL);
    else if (callee->kind != FUNCTION_OUTSIDE && (!callee->model || callee->model->follow_body))
        raise_summarised(visit, way, call);
    else if (function_has(callee, SYMBOL_MAY_THROW) && !function_is_standard(callee) && !callee->model)
        raise_from(visit, way, call, (Effect){.kind = EFFECT_THROW}, EVIDENCE_MODEL);
}

static void note_exit(const Visit *visit, const Way *way, const Trace *end, const Effect *exit)
{
    for (guint i = 0; i < way->handle_count; i++)
        if (way->handles[i].state == HANDLE_JOINABLE)
            visit_fault(visit, way, &way->handles[i],
                        (Fault){.kind = FAULT_EXITED, .end = end, .event = exit});
}

void visit_main_returns(const Visit *visit, const Way *way)
{
    if (way->returned_at)
        note_exit(visit, way, visit_step(visit, way->returned_at, NULL, NULL), NULL);
}

static void find_exit(const Visit *visit, const Way *way, const Callsite *call)
{
    Walk *walk = visit->walk;
    const Action *action = model_action(call->callee->model, ACTION_EXIT);
    Effect modelled = {
        .kind = EFFECT_EXIT, .mode = ENDING_EXIT, .subject = term_code(walk->terms, call->callee)};
    const Effect *best = action && action->ending == ENDING_EXIT ? &modelled : NULL;
    if (!call->callee->model && call->callee->kind != FUNCTION_OUTSIDE)
        FOR_EACH_EFFECT (exit, engine_summary(walk->engine, call->callee, TRAIT_EXITS), EFFECT_EXIT)
            if (exit->mode == ENDING_EXIT && allows(visit, way, call, &exit->when) &&
                (!best || effect_cost(exit) < effect_cost(best)))
                best = exit;
    if (best)
        note_exit(
            visit, way, visit_step(visit, call->op, call->callee, NULL),
            seen_from(visit, call, *best, action && !action->always && !action->a.kind ? EVIDENCE_MODEL : 0));
}

static bool can_return(const Visit *visit, const Way *way, const Callsite *call)
{
    Function *callee = call->callee;
    if (function_has(callee, SYMBOL_NORETURN))
        return false;
    if (callee->model || callee->kind == FUNCTION_OUTSIDE) {
        const Action *exits = model_action(callee->model, ACTION_EXIT);
        const Action *throws = model_action(callee->model, ACTION_THROW);
        return !(exits && exits->always) && !(throws && throws->always && !throws->in_destructor);
    }
    guint32 endings = TRAIT_ENDS | TRAIT_EXITS | TRAIT_THROWS;
    if (call->target || !(callee->traits & endings))
        return true;
    const Summary *summary = engine_summary(visit->walk->engine, callee, endings);
    for (guint i = 0; i < summary->outcome_count; i++)
        if (allows(visit, way, call, &summary->outcomes[i]))
            return true;
    return false;
}

bool visit_events(Visit *visit, const Way *way, const Callsite *call)
{
    const Walk *walk = visit->walk;
    bool is_caught = visit->has_catcher || visit->plan->layout.catcher[call->op->scope];
    bool is_running = way_has_joinable(way);
    if (!way->thrown &&
        (is_caught || (is_running && !walk->seeks_exits && (!walk->is_of_life || walk->keeps_thrown))))
        raise_all(visit, way, call);
    if (!call->callee)
        return true;
    if (walk->seeks_exits && is_running)
        find_exit(visit, way, call);
    return is_running ? can_return(visit, way, call) : !function_has(call->callee, SYMBOL_NORETURN);
}
