/* Merging two states where paths meet. */
#include "rules/engine/values/state.h"

#include <string.h>

enum { DISTINCT_VALUES = 4 };

static guint count_holds(const State *state, const Hold *hold)
{
    guint count = 0;
    for (guint i = 0; i < state->hold_count; i++)
        count += state->holds[i].lock == hold->lock && state->holds[i].mode == hold->mode;
    return count;
}

bool states_own_the_same(const State *a, const State *b)
{
    if (a->hold_count != b->hold_count)
        return false;
    for (guint i = 0; i < a->hold_count; i++)
        if (count_holds(a, &a->holds[i]) != count_holds(b, &a->holds[i]))
            return false;
    return true;
}

bool states_hold_the_same(const State *a, const State *b)
{
    if (a->released_count != b->released_count || !states_own_the_same(a, b))
        return false;
    for (guint i = 0; i < a->released_count; i++)
        if (!state_has_released(b, a->released[i]))
            return false;
    return true;
}

static bool is_telling(const Term *value)
{
    return value->kind == TERM_CONSTANT || value->kind == TERM_CODE ||
           term_object(value)->kind == TERM_GLOBAL;
}

/* For a cell of one state. */
static guint cell_distance(const Memory *memory, const Cell *cell, const State *other)
{
    if (term_object(cell->address)->kind != TERM_LOCAL)
        return 0;
    const Term *value = state_load(memory, other, cell->address);
    return value != cell->value && (is_telling(value) || is_telling(cell->value)) ? DISTINCT_VALUES : 0;
}

static guint count_not_implied(const Memory *memory, const State *state, const State *by)
{
    guint count = 0;
    for (guint i = 0; i < state->constraint_count; i++) {
        const Constraint *own = &state->constraints[i];
        const Constraint *other = state_constraint(by, own->term);
        count += !(other && other->range == own->range) &&
                 !range_includes(own->range, state_range(memory, by, own->term));
    }
    return count;
}

guint states_distance(const Memory *memory, const State *a, const State *b)
{
    guint values = a->past.evidence == b->past.evidence ? 0 : DISTINCT_VALUES;
    for (guint i = 0; i < a->cell_count; i++)
        values += cell_distance(memory, &a->cells[i], b);
    for (guint i = 0; i < b->cell_count; i++)
        values += state_cell(a, b->cells[i].address) ? 0 : cell_distance(memory, &b->cells[i], a);
    guint only_a = count_not_implied(memory, a, b);
    guint only_b = only_a ? count_not_implied(memory, b, a) : 0;
    return values + (only_b ? MAX(only_a, only_b) : 0);
}

/* The name for a cell's two values. */
static const Term *either(Terms *terms, const State *state, const Cell *a, const Term *b, guint32 site)
{
    guint32 since = state->is_replayed ? site : 0;
    if (term_is_content(a->value) && term_is_content(b) && a->value->left == b->left)
        return term_since(terms, b->left, since);
    if (term_object(a->address)->kind != TERM_LOCAL)
        return term_since(terms, a->address, since);
    return term_fresh(terms, site, a->address->hash, a->value->flags & b->flags & TERM_IS_STATUS);
}

static void add_constraint(State *state, const Term *term, const Range *range)
{
    for (guint i = 0; i < state->constraint_count; i++)
        if (state->constraints[i].term == term)
            return;
    if (range && state->constraint_count < state_room(state, MAX_CONSTRAINTS))
        state->constraints[state->constraint_count++] = (Constraint){term, range};
}

typedef struct {
    const Memory *memory;
    const State *a, *b;
    State *merged;
    guint32 site;
    const Term *renamed[2 * MAX_CELLS]; /* the terms that now stand for a cell's two values */
    guint renamed_count;
} Merge;

static void merge_cell(Merge *merge, const Term *address, const Term *a, const Term *b)
{
    const Memory *memory = merge->memory;
    const Term *value = a == b ? a : either(memory->terms, merge->a, &(Cell){address, a}, b, merge->site);
    if (merge->merged->cell_count < state_room(merge->merged, MAX_CELLS))
        merge->merged->cells[merge->merged->cell_count++] = (Cell){address, value};
    else if (merge->merged->is_replayed)
        memory->lose(memory, merge->merged, address);
    if (a == b)
        return;
    merge->renamed[merge->renamed_count++] = value;
    add_constraint(
        merge->merged, value,
        range_join(memory->terms, state_range(memory, merge->a, a), state_range(memory, merge->b, b)));
}

/* States that have parted have most of their cells in the same order. */
static void merge_cells(Merge *merge)
{
    const State *a = merge->a;
    const State *b = merge->b;
    bool is_shared[MAX_CELLS] = {false};
    guint next = 0;
    for (guint i = 0; i < a->cell_count; i++) {
        const Cell *own = &a->cells[i];
        const Cell *other = next < b->cell_count && b->cells[next].address == own->address
                                ? &b->cells[next]
                                : state_cell(b, own->address);
        if (other) {
            is_shared[other - b->cells] = true;
            next = (guint)(other - b->cells) + 1;
        }
        merge_cell(merge, own->address, own->value,
                   other ? other->value : state_load(merge->memory, b, own->address));
    }
    for (guint i = 0; i < b->cell_count; i++)
        if (!is_shared[i])
            merge_cell(merge, b->cells[i].address, state_load(merge->memory, a, b->cells[i].address),
                       b->cells[i].value);
}

static void merge_constraint(Merge *merge, const Constraint *constraint)
{
    for (guint i = 0; i < merge->renamed_count; i++)
        if (term_contains(constraint->term, merge->renamed[i]))
            return;
    const Range *other = state_range(merge->memory, merge->b, constraint->term);
    const Range *range = range_join(merge->memory->terms, constraint->range, other);
    bool says_nothing = term_is_comparison(constraint->term) &&
                        range_includes(range, range_between(merge->memory->terms, 0, 1));
    if (!says_nothing)
        add_constraint(merge->merged, constraint->term, range);
}

static bool is_the_same(const Memory *memory, const State *before, const State *after)
{
    if (before->constraint_count != after->constraint_count ||
        before->is_speculative != after->is_speculative || !states_hold_the_same(before, after))
        return false;
    for (guint i = 0; i < after->constraint_count; i++)
        if (state_range(memory, before, after->constraints[i].term) !=
            state_range(memory, after, after->constraints[i].term))
            return false;
    for (guint i = 0; i < after->cell_count; i++) {
        const Cell *cell = &after->cells[i];
        bool is_in_place = i < before->cell_count && before->cells[i].address == cell->address;
        if ((is_in_place ? before->cells[i].value : state_load(memory, before, cell->address)) != cell->value)
            return false;
    }
    return true;
}

static void merge_locks(State *merged, const State *other)
{
    for (guint i = merged->hold_count; i-- > 0;)
        if (count_holds(merged, &merged->holds[i]) > count_holds(other, &merged->holds[i]))
            state_remove_hold(merged, i);
    for (guint i = 0; i < other->released_count && merged->released_count < MAX_RELEASED; i++)
        if (!state_has_released(merged, other->released[i]))
            merged->released[merged->released_count++] = other->released[i];
}

bool state_merge_under(const Memory *memory, State *into, State *other, guint32 site)
{
    other->hold_count = into->hold_count;
    memcpy(other->holds, into->holds, into->hold_count * sizeof(Hold));
    other->released_count = 0;
    return state_merge(memory, into, other, site);
}

bool state_merge(const Memory *memory, State *into, const State *other, guint32 site)
{
    State merged;
    state_assign(&merged, into);
    merged.constraint_count = merged.cell_count = 0;
    Merge merge;
    merge.memory = memory;
    merge.a = into;
    merge.b = other;
    merge.merged = &merged;
    merge.site = site;
    merge.renamed_count = 0;
    merge_cells(&merge);
    for (guint i = 0; i < into->constraint_count; i++)
        merge_constraint(&merge, &into->constraints[i]);
    merge_locks(&merged, other);
    merged.is_speculative &= other->is_speculative;
    merged.last_tested = into->last_tested == other->last_tested ? into->last_tested : NULL;
    bool changed = !is_the_same(memory, into, &merged);
    State *next = into->next;
    state_assign(into, &merged);
    into->next = next;
    return changed;
}
