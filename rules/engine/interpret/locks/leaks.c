/* Locks that are still held on some way out of a function. Each is a candidate until the run ends, and a leak
 * if other ways release it. */
#include "rules/engine/interpret/run.h"

/* Whether the lock's address is stored where the caller will find it, as in a guard that is returned. */
static bool is_passed_out(const State *state, const Term *lock)
{
    for (guint i = 0; i < state->cell_count; i++)
        if (term_object(state->cells[i].address)->kind == TERM_PARAMETER &&
            term_is_within(lock, state->cells[i].value))
            return true;
    return false;
}

/* Whether something other than this function's code is responsible for the hold, or it has been reported. */
static bool is_explained(const State *state, const Hold *hold)
{
    if (hold->leak || hold->has_guard || (hold->mode & (HOLD_CHILD | HOLD_UNPROVEN | HOLD_SWEPT)))
        return true;
    for (guint i = 0; i < state->released_count; i++)
        if (term_sym(state->released[i]) == term_sym(hold->lock))
            return true;
    return is_passed_out(state, hold->lock);
}

static bool is_candidate(const Run *run, const Term *lock, bool by_exception)
{
    for (guint i = 0; i < run->leaks->len; i++) {
        const Leak *known = run->leaks->pdata[i];
        if (known->hold.lock == lock && known->by_exception == by_exception)
            return true;
    }
    return false;
}

void run_note_leaks(Run *run, const State *state, const Trace *leaves, bool by_exception)
{
    for (guint i = 0; i < state->hold_count && function_is_project(run->function) && !run->frame; i++) {
        const Hold *hold = &state->holds[i];
        if (is_explained(state, hold) || is_candidate(run, hold->lock, by_exception))
            continue;
        Leak *leak = ARENA_NEW(run->solver->arena, Leak, 1);
        *leak = (Leak){.hold = *hold,
                       .leaves = run_keep_step(run, leaves),
                       .by_exception = by_exception,
                       .is_conditional = state_tests_parameter(state)};
        g_ptr_array_add(run->leaks, leak);
    }
}

/* By custom, a result that is zero, true or a pointer goes with success, and an error code or null with
 * failure. */
static bool signals_success(Run *run, const State *holding, const Term *lock)
{
    const Range *result = state_range(&run->memory, holding, run_result(run, holding));
    bool others_are_zero = true;
    for (State *other = run->outcomes; other; other = other->next) {
        const Range *theirs = state_range(&run->memory, other, run_result(run, other));
        if (state_holds(other, lock))
            continue;
        if (range_overlaps(result, theirs) && (result || theirs != run->terms->zero))
            return false;
        others_are_zero &= theirs == run->terms->zero;
    }
    gint64 number;
    return !range_is_single(result, &number) || number == 0 || (number == 1 && others_are_zero);
}

/* A thread's routine need not return at all. */
static bool is_released_elsewhere(const Run *run, const Leak *leak)
{
    const Term *lock = leak->hold.lock;
    bool is_balanced = false;
    bool some_way_releases = !run->outcomes && trace_ends_thread(leak->leaves);
    for (guint i = 0; i < run->balanced->len; i++)
        is_balanced |= ((const Term *)run->balanced->pdata[i])->shape == lock->shape;
    for (const State *outcome = run->outcomes; outcome; outcome = outcome->next)
        some_way_releases |= !state_holds(outcome, lock);
    return is_balanced && some_way_releases;
}

/* Whether every way out gives null, or an object that it has locked, as a look-up in a shared table does. */
static bool returns_object_locked(Run *run, const Leak *leak)
{
    for (const State *outcome = run->outcomes; outcome; outcome = outcome->next) {
        const Term *result = run_result(run, outcome);
        bool is_null = state_range(&run->memory, outcome, result) == run->terms->zero;
        if (state_holds(outcome, leak->hold.lock) ? !term_is_within(leak->hold.lock, result)
                                                  : !is_null && !state_holds_part_of(outcome, result))
            return false;
    }
    return !leak->by_exception;
}

/* Callers learn of the leak from the holds that it leaves them. */
static void mark_outcomes(Run *run, Leak *leak)
{
    leak->signals_success = true;
    for (State *outcome = run->outcomes; outcome; outcome = outcome->next) {
        guint place = holds_find(outcome->holds, outcome->hold_count, leak->hold.lock);
        if (place == outcome->hold_count)
            continue;
        outcome->holds[place].leak = leak;
        leak->signals_success &= signals_success(run, outcome, leak->hold.lock);
    }
}

void run_confirm_leaks(Run *run)
{
    for (guint i = run->leaks->len; i-- > 0;) {
        Leak *leak = run->leaks->pdata[i];
        if (!is_released_elsewhere(run, leak) || returns_object_locked(run, leak)) {
            g_ptr_array_remove_index(run->leaks, i);
            continue;
        }
        if (!leak->by_exception)
            mark_outcomes(run, leak);
    }
}
