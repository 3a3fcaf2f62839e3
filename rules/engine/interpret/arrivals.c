/* Keeps the number of states small. States that hold different locks stay apart, since that is what the rules
 * ask about; of those that hold the same, only a few do. */
#include "rules/engine/interpret/run.h"

enum {
    MAX_STATES = 16,
    WIDTH = 3,
    MAX_BLOCK_VISITS = 48,
    FINE_STEPS = 200000, /* after which only locks keep states apart */
};

State *run_copy(Run *run, const State *state)
{
    Solver *solver = run->solver;
    State *copy = solver->spare_states;
    if (copy)
        solver->spare_states = copy->next;
    else
        copy = ARENA_NEW(solver->arena, State, 1);
    state_assign(copy, state);
    return copy;
}

State *states_append(State *first, State *second)
{
    State **end = &first;
    while (*end)
        end = &(*end)->next;
    *end = second;
    return first;
}

void run_drop(Run *run, State *states)
{
    run->solver->spare_states = states_append(states, run->solver->spare_states);
}

void run_merge_into(Run *run, State **list, State *state, guint width, guint32 site)
{
    State *closest = NULL;
    State **end = list;
    guint least = G_MAXUINT;
    guint alike = 0;
    guint total = 0;
    for (; *end; end = &(*end)->next, total++) {
        if (!states_hold_the_same(*end, state))
            continue;
        alike++;
        guint distance = width > 1 ? states_distance(&run->memory, *end, state) : 0;
        closest = distance < least ? *end : closest;
        least = MIN(least, distance);
    }
    state->next = NULL;
    if (total < MAX_STATES && (!closest || (least > 1 && alike < width))) {
        state->is_pending = true;
        *end = state;
        return;
    }
    if (!closest) {
        run->is_coarse = true;
        closest = *list;
    }
    run->is_blurred |= least > 1;
    if (state_merge(&run->memory, closest, state, site))
        closest->is_pending = true;
    run_drop(run, state);
}

static bool is_live(const Run *run, const Term *local, guint32 position)
{
    return local->kind == TERM_LOCAL &&
           (local->number == RETURN_LOCAL || run->layout.last_use[local->number] >= position);
}

/* Whether a live local, the heap or a lock still leads to the unknown. */
static bool is_reachable(const Run *run, const State *state, const Term *unknown, guint32 position,
                         guint depth)
{
    if (!unknown || is_live(run, unknown, position))
        return true;
    for (guint i = 0; i < state->cell_count && depth < 3; i++) {
        const Term *holder = state->cells[i].address->unknown;
        if (holder != unknown && state->cells[i].value->unknown &&
            term_contains(state->cells[i].value, unknown) &&
            is_reachable(run, state, holder, position, depth + 1))
            return true;
    }
    for (guint i = 0; i < state->hold_count; i++)
        if (term_contains(state->holds[i].lock, unknown))
            return true;
    return false;
}

void run_collect_garbage(Run *run, State *state, guint32 position)
{
    for (guint i = state->cell_count; i-- > 0;)
        if (!is_reachable(run, state, state->cells[i].address->unknown, position, 0))
            state_remove_cell(state, i);
    for (guint i = state->constraint_count; i-- > 0;)
        if (!is_reachable(run, state, state->constraints[i].term->unknown, position, 0))
            state_remove_constraint(state, i);
}

/* A loop that takes one lock of many on each turn is matched by another that releases them, which no state
 * can follow. Such holds are forgotten. */
static void forget_turn(const Run *run, State *state, const BlockLayout *head)
{
    for (guint i = state->hold_count; i-- > 0;) {
        const Hold *hold = &state->holds[i];
        bool held_before = false;
        for (const State *before = run->arrivals[run->layout.order[head->ordinal]].states; before;
             before = before->next)
            for (guint k = 0; k < before->hold_count; k++)
                held_before |= term_sym(before->holds[k].lock) == term_sym(hold->lock);
        if (!held_before && (!term_is_entry(hold->lock) || hold->lock->kind == TERM_ELEMENT ||
                             (hold->lock->kind == TERM_FIELD && hold->lock->left->kind == TERM_ELEMENT)))
            state_remove_hold(state, i);
    }
}

void run_arrive(Run *run, State *state, guint32 block)
{
    const BlockLayout *to = &run->layout.blocks[block];
    Arrivals *arrivals = &run->arrivals[block];
    if (arrivals->visits > MAX_BLOCK_VISITS && to->loop_end) {
        state->next = NULL;
        run_drop(run, state);
        return;
    }
    if (to->loop_end && to->position <= run->position)
        forget_turn(run, state, to);
    run_collect_garbage(run, state, to->position);
    guint width = to->loop_end || run->steps > FINE_STEPS
                      ? 1
                      : WIDTH + (state->hold_count > 0 || run->instance->context.count > 0);
    run_merge_into(run, &arrivals->states, state, width, function_site_count(run->function) + block);
    run->next_ordinal = MIN(run->next_ordinal, to->ordinal);
}
