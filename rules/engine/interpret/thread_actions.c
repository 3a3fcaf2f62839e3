/* The actions of models that start threads and wait for their end. */
#include "rules/engine/interpret/run.h"

static void start_thread(Run *run, State *state, const Call *call, const Action *action)
{
    Function *routine =
        run_resolve_code(run, state, run_operand(run, call, action->a), call_operand_value(call, action->a));
    const Term *code = routine ? term_code(run->terms, routine) : run_fresh(run, call->site, 1, 0);
    if (routine)
        run_emit_modelled(run, state, call, (Effect){.kind = EFFECT_SPAWN, .subject = code}, 0);
    run_havoc(run, state, call);
    if (action->b.kind)
        run_store(run, state, run_operand(run, call, action->b), code);
}

/* What the thread or threads at an operand run, or NULL. */
static Function *routine_of(Run *run, const State *state, const Call *call, Operand operand)
{
    const Term *handle = run_operand(run, call, operand);
    const Term *held = handle->kind == TERM_CODE ? handle : state_load(&run->memory, state, handle);
    if (term_is_zero(held) || (held->flags & TERM_IS_MOVED) || !function_is_project(run->function))
        return NULL;
    return held->kind == TERM_CODE ? held->function : run_any_code(run, call_operand_value(call, operand));
}

static void emit_join(Run *run, const State *state, const Call *call, Operand operand)
{
    Function *routine = routine_of(run, state, call, operand);
    if (routine)
        run_emit_modelled(run, state, call,
                          (Effect){.kind = EFFECT_JOIN, .subject = term_code(run->terms, routine)}, 0);
}

static void join_thread(Run *run, State *state, const Call *call, const Action *action)
{
    emit_join(run, state, call, action->a);
    if (action->a.kind == OPERAND_THIS)
        run_store(run, state, run_operand(run, call, action->a), term_constant(run->terms, 0));
    else
        run_havoc(run, state, call);
}

/* A join that the project's own destructor makes is that destructor's effect. */
static bool joins_in_system_code(const Function *function, GHashTable *seen)
{
    if (!function || function_is_project(function) || !(function->traits & TRAIT_THREADS) ||
        !g_hash_table_add(seen, (void *)function))
        return false;
    if (model_action(function->model, ACTION_JOIN))
        return true;
    for (guint site = 0; function->kind == FUNCTION_BODY && site < function_site_count(function); site++)
        if (joins_in_system_code(function->callees[site], seen))
            return true;
    return false;
}

static void join_held(Run *run, const State *state, const Call *call, const Action *action)
{
    if (!(call->callee->traits & TRAIT_THREADS))
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (joins_in_system_code(call->callee, seen))
        emit_join(run, state, call, action->a);
}

static void throw_from(Run *run, const State *state, const Call *call, Function *routine)
{
    for (guint i = 0; i < routine->target_count; i++)
        throw_from(run, state, call, routine->targets[i]);
    Call task = {
        .op = call->op, .site = call->site, .callee = routine, .through = call->callee, .only_throws = true};
    if (routine->kind == FUNCTION_BODY)
        run_drop(run, run_call(run, run_copy(run, state), &task));
}

void run_thread_action(Run *run, State *state, const Call *call, const Action *action)
{
    Function *task = action->kind == ACTION_RETHROW ? routine_of(run, state, call, action->a) : NULL;
    if (task)
        throw_from(run, state, call, task);
    else if (action->kind == ACTION_THREAD)
        start_thread(run, state, call, action);
    else if (action->kind == ACTION_JOIN)
        join_thread(run, state, call, action);
    else if (action->kind == ACTION_JOIN_HELD)
        join_held(run, state, call, action);
}
