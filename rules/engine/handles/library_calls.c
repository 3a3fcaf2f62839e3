/* What the standard library and the modelled functions do to a handle, or to what owns one. */
#include "rules/engine/handles/walk.h"

#include "rules/engine/graph/flow.h"

static const Action *action_of(const Callsite *call, ActionKind kind)
{
    return model_action(call->callee->model, kind);
}

static bool is_joinable(const Way *way, const Term *term)
{
    const Handle *handle = way_handle(way, term);
    return handle && handle->state == HANDLE_JOINABLE;
}

static bool is_in(GHashTable *set, const Function *function)
{
    return function && g_hash_table_contains(set, function);
}

/* Whether the call puts an end to what the object held, or to one of those things. */
static bool replaces(const Walk *walk, const Callsite *call)
{
    if (!function_has(call->callee, SYMBOL_METHOD) || function_has(call->callee, SYMBOL_CONSTRUCTOR) ||
        action_of(call, ACTION_CONSUME))
        return false;
    return function_has(call->callee, SYMBOL_DESTRUCTOR) || action_of(call, ACTION_JOIN_HELD) ||
           action_of(call, ACTION_SHARED_OWNER) || action_of(call, ACTION_MOVE) ||
           is_in(walk->census->starters, call->callee);
}

/* The index of the later argument that hands over a joinable thread, or 0. */
static guint given_thread(const Way *way, const Callsite *call)
{
    for (guint i = function_has(call->callee, SYMBOL_METHOD); i < call->count; i++)
        if (op_writes_argument(call->op, i) && is_joinable(way, call->arguments[i]) &&
            handle_place(call->arguments[i]) != handle_place(call->arguments[0]))
            return i;
    return 0;
}

/* Which of many is replaced is not known, unless all are. */
static CallResult end_held(const Visit *visit, Way *way, const Callsite *call)
{
    const Term *object = call->arguments[0];
    const Handle *handle = way_handle(way, object);
    bool destroys = function_has(call->callee, SYMBOL_DESTRUCTOR);
    bool is_some = handle && handle->is_many && !destroys && (object != handle->place || call->count > 1);
    if (handle && handle->state == HANDLE_JOINABLE && !is_some && handle->must_join &&
        is_in(visit->walk->census->enders, call->callee)) {
        bool is_assigned = !destroys && (call->count > 1 && !term_is_zero(call->arguments[1]));
        visit_fault(visit, way, handle,
                    (Fault){.kind = is_assigned ? FAULT_ASSIGNED : FAULT_DESTROYED,
                            .end = visit_step(visit, call->op, call->callee, NULL),
                            .evidence = action_of(call, ACTION_SHARED_OWNER) ? EVIDENCE_OWNER : 0});
        return CALL_TERMINATES;
    }
    HandleState left = destroys || is_some ? HANDLE_UNKNOWN : HANDLE_EMPTY;
    if (handle || handle_place(object)->sym == visit->walk->keeper)
        way_set_handle(visit->walk, way, (Handle){.place = object, .state = left});
    return CALL_IS_OTHER;
}

static Function *routine_of(const Visit *visit, const Callsite *call)
{
    const Action *start = action_of(call, ACTION_THREAD);
    guint first = start ? operand_index(call->callee, start->a) : function_has(call->callee, SYMBOL_METHOD);
    Function *routine = NULL;
    for (guint i = first; !routine && i < call->count; i++)
        routine = flow_targets(visit->walk->engine->codebase, visit->function,
                               op_argument(visit->function, call->op, i));
    while (routine && routine->target_count == 1)
        routine = routine->targets[0];
    return routine;
}

static void start_thread(const Visit *visit, Way *way, const Callsite *call)
{
    const Action *start = action_of(call, ACTION_THREAD);
    bool is_method = function_has(call->callee, SYMBOL_METHOD);
    const Term *place = start       ? callsite_operand(call, start->b)
                        : is_method ? call->arguments[0]
                                    : call->target;
    Function *routine = routine_of(visit, call);
    if (!visit->walk->is_of_life && is_in(visit->walk->relevant, routine))
        way_lose_keepers(way); /* the new thread may join an earlier one */
    visit_forget_changed(visit, way, call);
    if (place)
        way_set_handle(visit->walk, way,
                       (Handle){.place = place,
                                .state = HANDLE_JOINABLE,
                                .is_many = is_method && action_of(call, ACTION_CONSUME),
                                .must_join = is_in(visit->walk->census->strict, call->callee),
                                .start = visit_path(visit, call->op, call->callee, NULL),
                                .routine = routine,
                                .turns = way->turns});
}

static bool takes_over(const Callsite *call)
{
    return function_has(call->callee, SYMBOL_METHOD) &&
           (function_has(call->callee, SYMBOL_CONSTRUCTOR) || action_of(call, ACTION_CONSUME) ||
            action_of(call, ACTION_JOIN_HELD) || action_of(call, ACTION_SHARED_OWNER) ||
            action_of(call, ACTION_MOVE));
}

/* A deleter may join. */
static void take_over(const Visit *visit, Way *way, const Callsite *call, guint given)
{
    way_move_handle(visit->walk, way, call->arguments[given], call->arguments[0]);
    if (action_of(call, ACTION_DELETER))
        way_lose_exposed(way, call->arguments[0]);
    Handle *handle = way_handle(way, call->arguments[0]);
    if (handle && action_of(call, ACTION_CONSUME))
        handle->is_many = true;
}

static void swap(Walk *walk, Way *way, const Term *a, const Term *b)
{
    Handle handles[] = {way_handle(way, a) ? *way_handle(way, a) : (Handle){0},
                        way_handle(way, b) ? *way_handle(way, b) : (Handle){0}};
    handles[0].place = b;
    handles[1].place = a;
    way_set_handle(walk, way, handles[0]);
    way_set_handle(walk, way, handles[1]);
}

/* A question whose answer the table has, or that leaves the handle as it is. */
static bool answer(const Visit *visit, Way *way, const Callsite *call)
{
    Walk *walk = visit->walk;
    const Action *filled = action_of(call, ACTION_TELL_FILLED);
    const Action *asks = filled ? filled : action_of(call, ACTION_TELL_EMPTY);
    const Term *object = asks ? callsite_operand(call, asks->a) : call->arguments[0];
    const Handle *handle = object ? way_handle(way, object) : NULL;
    if (!handle)
        return false;
    bool has_thread = handle->state == HANDLE_JOINABLE;
    way->state.returned = visit_fresh(visit, call->op, 0, 0);
    if (asks && (has_thread || (handle->state == HANDLE_EMPTY && object == handle->place)))
        state_assume(&walk->memory, &way->state, way->state.returned,
                     has_thread == (asks == filled) ? range_compared(walk->terms, OPERATOR_GT, 0)
                                                    : walk->terms->zero);
    if (asks || !is_method_of_handle(walk->census, call->callee))
        return asks;
    if (action_of(call, ACTION_LOAD))
        way->state.returned = term_constant(walk->terms, has_thread);
    return true;
}

/* What the object gets in place of what it held is no thread that the way knows of. */
static CallResult refill(const Visit *visit, Way *way, const Callsite *call)
{
    const Term *object = call->arguments[0];
    bool is_keeper = visit->walk->keeper && handle_place(object)->sym == visit->walk->keeper;
    if (!is_keeper)
        return CALL_IS_OTHER;
    if (call->count > 1 && !term_is_zero(call->arguments[1]) && !action_of(call, ACTION_CONSUME)) {
        bool is_idle = call->arguments[1]->kind == TERM_LOCAL && !is_joinable(way, object);
        way_set_handle(visit->walk, way,
                       (Handle){.place = object, .state = is_idle ? HANDLE_IDLE : HANDLE_UNKNOWN});
    }
    return call->target ? CALL_IS_OTHER : CALL_IS_DONE;
}

/* Returns whether that is all that the call does. A future's wait leaves it as it is. */
static bool release(Walk *walk, Way *way, const Callsite *call)
{
    const Action *action = action_of(call, ACTION_JOIN);
    action = action ? action : action_of(call, ACTION_DETACH);
    const Term *handle = action ? callsite_operand(call, action->a) : NULL;
    if (handle && !action_of(call, ACTION_WAIT) &&
        (!function_has(call->callee, SYMBOL_DESTRUCTOR) || way_handle(way, handle)))
        way_release(walk, way, handle);
    return handle && call->count == 1;
}

CallResult visit_handle_call(const Visit *visit, Way *way, const Callsite *call)
{
    Walk *walk = visit->walk;
    if (!call->count)
        return CALL_IS_OTHER;
    if (release(walk, way, call))
        return CALL_IS_DONE;
    guint given = given_thread(way, call);
    if (replaces(walk, call) && end_held(visit, way, call) == CALL_TERMINATES)
        return CALL_TERMINATES;
    if (action_of(call, ACTION_SWAP) && call->count > 1 && (given || way_handle(way, call->arguments[0])))
        swap(walk, way, call->arguments[0], call->arguments[1]);
    else if (is_in(walk->census->starters, call->callee))
        start_thread(visit, way, call);
    else if (given && takes_over(call))
        take_over(visit, way, call, given);
    else if (takes_over(call))
        return refill(visit, way, call);
    else
        return answer(visit, way, call) ? CALL_IS_DONE : CALL_IS_OTHER;
    return CALL_IS_DONE;
}
