/* Locks that some ways out of a function take or release, and others do not. The nearest callers tell the
 * ways apart by a result or an argument. Far above, as where one hook of an event loop locks and another
 * unlocks, nothing does, and each such lock would double the states of every caller. */
#include "rules/engine/interpret/run.h"

enum { MAX_HOLD_LENGTH = 5 * PROJECT_STEP };

static bool all_have(const State *states, bool (*has)(const State *, const Term *), const Term *lock)
{
    for (; states; states = states->next)
        if (!has(states, lock))
            return false;
    return true;
}

static bool is_far(const Run *run, const Trace *taken)
{
    return taken->length > MAX_HOLD_LENGTH ||
           ((taken->evidence & EVIDENCE_GUESSED_TARGET) && run->function->body.op_count > WRAPPER_OPS &&
            taken->length > 3 * PROJECT_STEP);
}

/* Whether one way out holds a lock in some unknown object and another releases the like. They are one lock,
 * whose object was worked out twice, and a test of it seemed to come out both ways. */
static bool is_mirrored(const State *states, const Term *lock)
{
    bool is_held = false;
    bool is_released = false;
    for (; states && !term_is_entry(lock); states = states->next) {
        for (guint i = 0; i < states->hold_count; i++)
            is_held |= states->holds[i].lock->shape == lock->shape && !state_has_released(states, lock);
        is_released |= state_has_released(states, lock) && !states->hold_count;
    }
    return is_held && is_released;
}

static void forget_shape(Run *run, guint64 shape)
{
    for (State *state = run->outcomes; state; state = state->next) {
        for (guint i = state->hold_count; i-- > 0;)
            if (state->holds[i].lock->shape == shape)
                state_remove_hold(state, i);
        for (guint i = state->released_count; i-- > 0;)
            if (state->released[i]->shape == shape)
                state->released[i] = state->released[--state->released_count];
    }
}

bool run_forget_mirrored(Run *run)
{
    guint count = run->leaks->len;
    for (guint i = count; i-- > 0;) {
        const Term *lock = ((const Leak *)run->leaks->pdata[i])->hold.lock;
        if (is_mirrored(run->outcomes, lock)) {
            forget_shape(run, lock->shape);
            g_ptr_array_remove_index(run->leaks, i);
        }
    }
    return run->leaks->len < count;
}

static bool differ_in_argument(Run *run, const State *a, const State *b)
{
    for (guint i = 0; i < a->constraint_count; i++) {
        const Constraint *own = &a->constraints[i];
        if (term_operand(own->term)->kind == TERM_PARAMETER &&
            !range_overlaps(own->range, state_range(&run->memory, b, own->term)))
            return true;
    }
    return false;
}

/* Whether the result or an argument still tells a caller that it holds the lock. */
static bool is_announced(Run *run, const State *holding, const Hold *hold)
{
    const Range *result = state_range(&run->memory, holding, run_result(run, holding));
    for (const State *other = run->outcomes; other; other = other->next)
        if (!state_holds(other, hold->lock) && !differ_in_argument(run, holding, other) &&
            range_overlaps(result, state_range(&run->memory, other, run_result(run, other))))
            return false;
    return !(hold->taken->evidence & EVIDENCE_GUESSED_TARGET) && !hold->leak;
}

static void forget_far_holds(Run *run, State *state)
{
    for (guint i = state->hold_count; i-- > 0;) {
        const Hold *hold = &state->holds[i];
        if (is_far(run, hold->taken) && !all_have(run->outcomes, state_holds, hold->lock) &&
            !is_announced(run, state, hold))
            state_remove_hold(state, i);
    }
}

/* A lock of some unknown object seldom is a caller's, and would be added to by each caller in turn. */
static bool is_far_release(const Run *run, const Term *lock)
{
    return run->release_depth >= MAX_RELEASE_DEPTH || (run_is_lean(run) && !term_is_entry(lock));
}

static void forget_far_releases(const Run *run, State *state)
{
    for (guint i = state->released_count; i-- > 0;)
        if (is_far_release(run, state->released[i]) &&
            !all_have(run->outcomes, state_has_released, state->released[i]))
            state->released[i] = state->released[--state->released_count];
}

bool run_forget_disputed(Run *run)
{
    bool has_forgotten = false;
    for (State *state = run->outcomes; state; state = state->next) {
        guint before = state->hold_count + state->released_count;
        forget_far_holds(run, state);
        forget_far_releases(run, state);
        has_forgotten |= state->hold_count + state->released_count < before;
    }
    return has_forgotten;
}
