/* The actions of models that take and release locks. */
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/named.h"
#include "rules/engine/program/status.h"

static const Term *lock_by_name(Run *run, const Call *call, const char *name)
{
    Sym *lock = named_lock(run->codebase, call->count ? call->callee->sym->owner : NULL, name);
    return lock->symbol.kind == SYMBOL_FIELD ? term_field(run->terms, call->arguments[0], lock)
                                             : term_global(run->terms, lock);
}

const Term *run_operand(Run *run, const Call *call, Operand operand)
{
    if (operand.kind == OPERAND_NAMED)
        return lock_by_name(run, call, operand.name);
    if (operand.kind == OPERAND_RESULT && call->result)
        return call->result;
    guint index = operand_index(call->callee, operand);
    return index < call->count ? call->arguments[index] : run_fresh(run, call->site, 128, 0);
}

static void emit_take(Run *run, State *state, const Hold *hold)
{
    if (hold->mode & HOLD_SPIN)
        spin_forget_tests(state, hold->lock);
    tell_take(run, hold);
    guint mode = hold->mode & (HOLD_SHARED | HOLD_RECURSIVE | HOLD_ONCE);
    run_emit(run, state,
             (Effect){.kind = EFFECT_TAKE, .mode = (guint8)mode, .subject = hold->lock, .path = hold->taken});
}

void run_acquire(Run *run, State *state, Hold hold)
{
    if ((hold.mode & HOLD_SEMAPHORE) && semaphore_is_signal(hold.lock))
        return;
    if ((hold.mode & HOLD_UNPROVEN) && !hold.awaits_mark && spin_is_retried(run, hold.lock)) {
        hold.mode &= ~(guint)HOLD_UNPROVEN;
        emit_take(run, state, &hold);
    }
    /* Whoever takes a lock again does not know that a callee left it held. */
    for (guint i = run->frame && replay_keeps_holds(run) ? 0 : state->hold_count; i-- > 0;)
        if (state->holds[i].leak && !hold.leak && term_sym(state->holds[i].lock) == term_sym(hold.lock))
            state_remove_hold(state, i);
    if (state->hold_count == MAX_HOLDS)
        run_note_loss(run, LOSS_HOLDS);
    run->has_locked = true;
    tell_hold(run, &hold);
    state_hold(state, hold);
}

void run_take(Run *run, State *state, Hold hold)
{
    emit_take(run, state, &hold);
    run_acquire(run, state, hold);
}

/* One object's semaphore is often posted after a wait for another's. A count that only readers take is one of
 * references. */
static bool gives_back(const Hold *hold, const Term *lock)
{
    if (hold->mode & HOLD_SEMAPHORE)
        return hold->lock->shape == lock->shape;
    return (hold->mode & (HOLD_SPIN | HOLD_MONITOR)) && !(hold->mode & HOLD_UNPROVEN) &&
           (hold->mode & (HOLD_SPIN | HOLD_SHARED)) != (HOLD_SPIN | HOLD_SHARED);
}

/* Whether they end in one field of a wrapper, but that is in another field or variable. */
static bool lie_apart(const Term *a, const Term *b)
{
    while (a->kind == TERM_FIELD && b->kind == TERM_FIELD && a->sym == b->sym) {
        a = a->left;
        b = b->left;
    }
    return a->sym && b->sym && a->sym != b->sym;
}

void run_release(Run *run, State *state, const Term *lock)
{
    if (semaphore_is_signal(lock))
        return;
    if (state_would_lose_release(state, lock))
        run_note_loss(run, LOSS_RELEASES);
    Hold hold = state_release(state, lock);
    if (hold.lock && run->frame && replay_keeps_holds(run) && lie_apart(hold.lock, lock))
        state_hold(state, hold);
    tell_release(run, lock, &hold);
    if (hold.leak)
        run_ask(run, (Question){.kind = TELL_HANDED_OVER, .leak = hold.leak});
    if (hold.lock && gives_back(&hold, lock) && hold_word(&hold))
        run_ask(run, (Question){.kind = TELL_GIVEN_BACK, .sym = hold_word(&hold)});
    if (hold.lock && !run->is_unwinding && !g_ptr_array_find(run->balanced, hold.lock, NULL))
        g_ptr_array_add(run->balanced, (void *)hold.lock);
}

Hold run_hold(Run *run, const Call *call, const Term *lock, guint mode)
{
    Trace step = run_step(run, call, NULL);
    return (Hold){.lock = lock, .taken = run_keep_step(run, &step), .mode = mode};
}

State *run_attempt(Run *run, State *state, const Call *call, Hold hold, Attempt success)
{
    State *failed = run_copy(run, state);
    const Term *zero = term_constant(run->terms, 0);
    const Term *other = run_fresh(run, call->site, 0, 0);
    state->returned = success == ATTEMPT_ZERO ? zero : term_constant(run->terms, 1);
    failed->returned = success == ATTEMPT_ZERO ? other : zero;
    if (success == ATTEMPT_ZERO)
        state_assume(&run->memory, failed, other, run->terms->nonzero);
    if (run->frame && replay_is_alone(run) && !state_may_hold(state, hold.lock))
        run_drop(run, g_steal_pointer(&failed));
    run_acquire(run, state, hold);
    state->next = failed;
    return state;
}

/* A robust mutex's other way to succeed is followed only where the caller looks for it. */
static State *add_inheritance(Run *run, State *states, const Call *call)
{
    const Action *action = model_action(call->callee->model, ACTION_INHERIT);
    if (!action || !call->op || !call->op->target ||
        !status_fate(run->function, call->op, action->number, NULL, NULL).is_singled_out)
        return states;
    State *failed = states->next;
    if (failed)
        state_assume(&run->memory, failed, failed->returned,
                     range_compared(run->terms, OPERATOR_NE, action->number));
    State *inherited = run_copy(run, states);
    inherited->returned = term_constant(run->terms, action->number);
    return states_append(states, inherited);
}

static State *lock(Run *run, State *state, const Call *call, const Action *action)
{
    guint mode = (action->shared ? HOLD_SHARED : 0) | (action->recursive ? HOLD_RECURSIVE : 0);
    Hold hold = run_hold(run, call, run_operand(run, call, action->a), mode);
    if (action->attempt)
        return run_attempt(run, state, call, hold, action->attempt);
    run_take(run, state, hold);
    state->returned = term_constant(run->terms, 0);
    return state;
}

/* The place among the holds of a lock, or of the one that a guard points to. */
static guint find_hold(const State *state, const Term *lock)
{
    guint place = holds_find(state->holds, state->hold_count, lock);
    for (guint i = 0; i < state->cell_count && place == state->hold_count; i++)
        if (term_is_within(state->cells[i].address, lock))
            place = holds_find(state->holds, state->hold_count, state->cells[i].value);
    return place;
}

/* The locks that were taken earlier are ordered before it already. */
const Term *run_retake(Run *run, const State *state, const Term *lock, const Trace *path)
{
    guint place = find_hold(state, lock);
    tell_retake(run, place < state->hold_count ? state->holds[place].lock : lock, path);
    if (place == state->hold_count)
        return term_is_entry(lock) ? lock : NULL;
    Effect take = {.kind = EFFECT_TAKE, .subject = state->holds[place].lock, .path = path};
    State *freed = run_copy(run, state);
    state_remove_hold(freed, place);
    for (guint i = place; i < freed->hold_count && !state_holds(freed, take.subject); i++) {
        take.held = freed->holds[i];
        if (!(take.held.mode & (HOLD_CHILD | HOLD_UNPROVEN)))
            run_emit_rising(run, freed, take);
    }
    run_drop(run, freed);
    return NULL;
}

static State *once(Run *run, State *state, const Call *call, const Action *action)
{
    Hold hold = run_hold(run, call, run_operand(run, call, action->a), HOLD_ONCE);
    emit_take(run, state, &hold);
    State *first_time = run_copy(run, state);
    run_acquire(run, first_time, hold);
    guint routine = operand_index(call->callee, action->b);
    state->next = run_callback(run, first_time, call, routine, routine + 1);
    for (State *after = state; after; after = after->next) {
        for (guint i = after->hold_count; i-- > 0;)
            if (after->holds[i].taken == hold.taken)
                state_remove_hold(after, i);
        after->returned = term_constant(run->terms, 0);
    }
    return state;
}

/* The lock() or unlock() of an argument's class, or NULL if it has none. */
static Function *method_of(Run *run, const Call *call, guint index, LinkKind kind)
{
    const Value *value = call->values[index] ? &run->function->body.values[call->values[index]] : NULL;
    if (!value || value->kind != VALUE_TYPED)
        return NULL;
    Sym *type = run->function->syms[value->symbol];
    return run_ask(run, (Question){.kind = ASK_METHOD, .number = kind, .type = type}).function;
}

static State *call_on_each(Run *run, State *states, const Call *outer, Function *method, const Term *object)
{
    State *results = NULL;
    for (State *state; (state = states_pop(&states));) {
        Call call = {
            .op = outer->op, .site = outer->site, .arguments = {object}, .count = 1, .callee = method};
        results = states_append(results, run_call(run, state, &call));
    }
    return results;
}

static State *lock_all(Run *run, State *state, const Call *call)
{
    guint held_before = state->hold_count;
    for (guint i = 0; i < call->count; i++) {
        Function *method = method_of(run, call, i, LINK_LOCK);
        state = method ? call_on_each(run, state, call, method, call->arguments[i]) : state;
        for (State *after = state; after; after = after->next)
            for (guint k = held_before; k < after->hold_count; k++)
                after->holds[k].mode |= HOLD_GROUPED;
    }
    for (State *after = state; after; after = after->next)
        for (guint k = 0; k < after->hold_count; k++)
            after->holds[k].mode &= ~(guint)HOLD_GROUPED;
    return state;
}

/* A guard remembers each lock, and how to release it, as a pair of elements. */
static const Term *guard_slot(Run *run, const Call *call, guint index)
{
    return term_element(run->terms, call->arguments[0], term_constant(run->terms, index));
}

static void guard_all(Run *run, State *state, const Call *call, const Action *action)
{
    guint slot = 0;
    if (action->a.kind) {
        run_store(run, state, guard_slot(run, call, 0), run_operand(run, call, action->a));
        run_store(run, state, guard_slot(run, call, 1), term_constant(run->terms, 0));
    }
    for (guint i = 1; i < call->count && !action->a.kind; i++) {
        Function *unlock = method_of(run, call, i, LINK_UNLOCK);
        if (unlock) {
            run_store(run, state, guard_slot(run, call, slot++), call->arguments[i]);
            run_store(run, state, guard_slot(run, call, slot++), term_code(run->terms, unlock));
        }
    }
}

static State *unguard_all(Run *run, State *state, const Call *call)
{
    for (guint slot = 0; state && slot < 2 * MAX_ARGUMENTS; slot += 2) {
        const Term *lock = state_load(&run->memory, state, guard_slot(run, call, slot));
        const Term *unlock = state_load(&run->memory, state, guard_slot(run, call, slot + 1));
        if (unlock->kind == TERM_CODE) {
            state = call_on_each(run, state, call, unlock->function, lock);
            continue;
        }
        if (slot == 0)
            run_release(run, state, lock);
        break;
    }
    return state;
}

State *run_lock_action(Run *run, State *state, const Call *call, const Action *action)
{
    switch (action->kind) {
    case ACTION_LOCK:
        return add_inheritance(run, lock(run, state, call, action), call);
    case ACTION_UNLOCK:
        run_release(run, state, run_operand(run, call, action->a));
        state->returned = term_constant(run->terms, 0);
        return state;
    case ACTION_SPIN:
        return run_spin(run, state, call, action);
    case ACTION_UPDATE:
        return run_update(run, state, call, action);
    case ACTION_TAKE_ONE:
    case ACTION_GIVE_ONE:
    case ACTION_START_COUNT:
        return run_semaphore_action(run, state, call, action);
    case ACTION_ONCE:
        return once(run, state, call, action);
    case ACTION_LOCK_ALL:
        return lock_all(run, state, call);
    case ACTION_GUARD_ALL:
        guard_all(run, state, call, action);
        return state;
    case ACTION_UNGUARD_ALL:
        return call->count ? unguard_all(run, state, call) : state;
    case ACTION_LOADER: {
        Hold loader = run_hold(run, call, run->solver->loader, HOLD_RECURSIVE);
        emit_take(run, state, &loader);
        return state;
    }
    case ACTION_RETAKE: {
        Trace step = run_step(run, call, NULL);
        if (!model_action(call->callee->model, ACTION_WAIT)) /* which passes it on to callers too */
            run_retake(run, state, run_operand(run, call, action->a), &step);
        return state;
    }
    case ACTION_FORK:
        return run_attempt(run, state, call, run_hold(run, call, run->solver->child, HOLD_CHILD),
                           ATTEMPT_ZERO);
    default:
        return state;
    }
}
