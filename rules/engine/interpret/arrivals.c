/* Keeps the number of states small. States that hold different locks stay apart, since that is what the rules
 * ask about; of those that hold the same, only a few do. */
#include "rules/engine/interpret/run.h"

enum {
    MAX_STATES = 16,
    WIDTH = 3,
    MAX_BLOCK_VISITS = 48,
};

State *run_copy(Run *run, const State *state)
{
    StatePool *pool = run->pool;
    State *copy = pool->spare;
    if (copy) {
        pool->spare = copy->next;
    } else {
        copy = ARENA_NEW(pool->arena, State, 1);
        pool->count++;
    }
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

State *states_pop(State **states)
{
    State *first = *states;
    if (first)
        *states = g_steal_pointer(&first->next);
    return first;
}

void run_drop(Run *run, State *states)
{
    run->pool->spare = states_append(states, run->pool->spare);
}

/* How a state compares with those of a list. */
typedef struct {
    guint total, alike; /* how many there are, and how many hold the same locks */
    State *closest;     /* of those that are alike, or NULL */
    guint distance;
} Neighbours;

static Neighbours find_neighbours(const Run *run, State *states, const State *state, bool measures)
{
    Neighbours found = {.distance = G_MAXUINT};
    for (State *other = states; other; other = other->next, found.total++) {
        if (!states_hold_the_same(other, state))
            continue;
        found.alike++;
        guint distance = measures ? states_distance(&run->memory, other, state) : 0;
        if (distance < found.distance) {
            found.closest = other;
            found.distance = distance;
        }
    }
    return found;
}

static void merge(Run *run, State *into, State *state, guint32 site)
{
    if (run->frame ? replay_merge(run, into, state, run_name(run, site))
                   : state_merge(&run->memory, into, state, site))
        into->is_pending = true;
    run_drop(run, state);
}

/* Whether the state holds a lock that no other in the list does. */
static bool is_only_holder(const State *states, const State *state)
{
    for (guint i = 0; i < state->hold_count; i++) {
        const State *other = states;
        while (other && (other == state || !state_holds(other, state->holds[i].lock)))
            other = other->next;
        if (!other)
            return true;
    }
    return false;
}

/* A full list gives up a combination of locks, and keeps each lock in some state. The first state takes over
 * what is given up, so it comes to hold only what all do. */
static void merge_into_full(Run *run, State *list, State *state, guint32 site)
{
    run->is_coarse = run->is_blurred = true;
    if (run->frame)
        replay_lose(run);
    State **spare = NULL;
    for (State **at = &list->next; *at && is_only_holder(list->next, state); at = &(*at)->next)
        spare = is_only_holder(list->next, *at) ? spare : at;
    if (spare) {
        state->is_pending = true;
        state->next = g_steal_pointer(&(*spare)->next);
        State *given_up = *spare;
        *spare = state;
        state = given_up;
    }
    merge(run, list, state, site);
}

static bool holds_like(const State *state, const Hold *hold)
{
    for (guint i = 0; i < state->hold_count; i++)
        if (term_sym(state->holds[i].lock) == term_sym(hold->lock) &&
            (state->holds[i].lock == hold->lock || term_object(hold->lock)->kind != TERM_GLOBAL))
            return true;
    return false;
}

/* A state that holds some lock, if the list has a holder of each of this one's locks or of their like. */
static State *find_like_holder(State *states, const State *state)
{
    State *found = NULL;
    for (guint i = 0; i < state->hold_count; i++) {
        State *holder = states;
        while (holder && !holds_like(holder, &state->holds[i]))
            holder = holder->next;
        if (!holder)
            return NULL;
        found = found ? found : holder;
    }
    return found;
}

State *run_pool_of_releases(Run *run, State *states, const State *state)
{
    State *last = NULL;
    guint count = 0;
    for (State *other = states; other && state->released_count && !run->frame; other = other->next) {
        if (other->released_count && states_own_the_same(other, state)) {
            last = other;
            count++;
        }
    }
    if (count < (run_is_spent(run) ? 1 : MAX_RELEASE_SETS))
        return NULL;
    run_note_loss(run, LOSS_MERGED_RELEASES);
    return last;
}

void run_merge_into(Run *run, State **list, State *state, guint width, guint32 site)
{
    Neighbours near = find_neighbours(run, *list, state, width > 1);
    State *pool = near.closest ? NULL : run_pool_of_releases(run, *list, state);
    if (pool)
        near = (Neighbours){near.total, width, pool, G_MAXUINT};
    bool loses_much = near.distance > 1;
    bool stays_apart = !near.closest || (loses_much && near.alike < width);
    state->next = NULL;
    State *like = near.closest || !run_is_spent(run) ? NULL : find_like_holder(*list, state);
    if (like) {
        run_note_loss(run, LOSS_COMBINATIONS);
        like->is_pending |= state_merge_under(&run->memory, like, state, site);
        run_drop(run, state);
    } else if (stays_apart && near.total < MAX_STATES) {
        state->is_pending = true;
        *list = states_append(*list, state);
    } else if (near.closest) {
        run->is_blurred |= loses_much;
        merge(run, near.closest, state, site);
    } else {
        merge_into_full(run, *list, state, site);
    }
}

/* What a function returns is live, and so are the locals of the callers that it can come back to. */
static bool is_live(const Run *run, const Term *local, guint32 position)
{
    gint64 own = local->number - run->first_name;
    if (local->kind != TERM_LOCAL || own < 0)
        return local->kind == TERM_LOCAL && (!run->frame || local->number >= run->first_live);
    return own == run->function->body.local_count ||
           (own < run->function->body.local_count && run->layout.last_use[own] >= position);
}

/* Whether a live local, the heap or a lock has been found to lead to the term's first unknown. */
static bool is_reachable(const Run *run, const Term *term, guint32 position, guint64 mark)
{
    return !term->unknown || term->unknown->mark == mark || is_live(run, term->unknown, position);
}

static guint64 mark_reachable(const Run *run, const State *state, guint32 position)
{
    guint64 mark = terms_new_mark(run->terms);
    for (guint i = 0; i < state->hold_count; i++)
        term_mark_unknowns(state->holds[i].lock, mark);
    const Cell *waiting[MAX_CELLS];
    guint count = 0;
    for (guint i = 0; i < state->cell_count; i++)
        if (state->cells[i].value->unknown)
            waiting[count++] = &state->cells[i];
    for (guint before = G_MAXUINT; count < before;) {
        before = count;
        count = 0;
        for (guint i = 0; i < before; i++)
            if (is_reachable(run, waiting[i]->address, position, mark))
                term_mark_unknowns(waiting[i]->value, mark);
            else
                waiting[count++] = waiting[i];
    }
    return mark;
}

void run_collect_garbage(Run *run, State *state, guint32 position)
{
    if (run_is_lean(run))
        lean_trim(run, state);
    guint64 mark = mark_reachable(run, state, position);
    for (guint i = state->cell_count; i-- > 0;)
        if (!is_reachable(run, state->cells[i].address, position, mark))
            state_remove_cell(state, i);
    for (guint i = state->constraint_count; i-- > 0;)
        if (!is_reachable(run, state->constraints[i].term, position, mark))
            state_remove_constraint(state, i);
}

/* How many states that hold the same locks may wait at a block. */
static guint width_at(const Run *run, const State *state, const BlockLayout *block)
{
    if (run->frame)
        return replay_width(run, block->loop_end);
    if (block->loop_end || run_is_lean(run))
        return 1;
    return WIDTH + (state->hold_count > 0 || run->instance->context.count > 0);
}

void run_arrive(Run *run, State *state, guint32 block)
{
    const BlockLayout *to = &run->layout.blocks[block];
    Arrivals *arrivals = &run->arrivals[block];
    bool is_unsettled = arrivals->visits > MAX_BLOCK_VISITS && to->loop_end;
    if (is_unsettled)
        run_note_loss(run, LOSS_LOOP);
    if (is_unsettled || (run->frame && !replay_arrive(run, state, block))) {
        state->next = NULL;
        run_drop(run, state);
        return;
    }
    if (to->loop_end && state->hold_count)
        sweeps_arrive(run, state, block);
    if (!run->frame || to->entries > 1)
        run_collect_garbage(run, state, to->position);
    run_merge_into(run, &arrivals->states, state, width_at(run, state, to),
                   function_site_count(run->function) + block);
    run_assert_states(run, arrivals->states, MAX_STATES);
    if (run_is_lean(run) && to->ordinal < run->next_ordinal)
        run->next_turn = MIN(run->next_turn, to->ordinal);
    else
        run->next_ordinal = MIN(run->next_ordinal, to->ordinal);
}
