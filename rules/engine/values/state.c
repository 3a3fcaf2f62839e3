#include "rules/engine/values/state.h"

#include <string.h>

void state_assign(State *to, const State *from)
{
    memcpy(to, from, G_STRUCT_OFFSET(State, constraints) + from->constraint_count * sizeof(Constraint));
    memcpy(to->cells, from->cells, from->cell_count * sizeof(Cell));
    memcpy(to->holds, from->holds, from->hold_count * sizeof(Hold));
    memcpy(to->released, from->released, from->released_count * sizeof(Term *));
    to->next = NULL;
}

void state_restore(State *state, const Snapshot *snapshot)
{
    static const State empty = {0};
    state_assign(state, &empty);
    for (; state->constraint_count < snapshot->constraint_count; state->constraint_count++)
        state->constraints[state->constraint_count] = snapshot->constraints[state->constraint_count];
    for (; state->cell_count < snapshot->cell_count; state->cell_count++)
        state->cells[state->cell_count] = snapshot->cells[state->cell_count];
}

Snapshot state_view(const State *state)
{
    return (Snapshot){(guint8)state->constraint_count,
                      (guint8)state->cell_count,
                      (guint8)state->hold_count,
                      (guint8)state->released_count,
                      state->constraints,
                      state->cells,
                      state->holds,
                      state->released};
}

Snapshot snapshot_copy(const Snapshot *snapshot, Arena *arena)
{
    Snapshot copy = *snapshot;
    copy.constraints = arena_copy(arena, copy.constraints, copy.constraint_count * sizeof(Constraint));
    copy.cells = arena_copy(arena, copy.cells, copy.cell_count * sizeof(Cell));
    copy.holds = arena_copy(arena, copy.holds, copy.hold_count * sizeof(Hold));
    copy.released = arena_copy(arena, copy.released, copy.released_count * sizeof(Term *));
    return copy;
}

bool snapshot_has_lookup(const Snapshot *snapshot)
{
    for (guint i = 0; i < snapshot->cell_count; i++)
        if (snapshot->cells[i].value->flags & TERM_IS_LOOKUP)
            return true;
    return false;
}

void state_remove_constraint(State *state, guint index)
{
    memmove(&state->constraints[index], &state->constraints[index + 1],
            (--state->constraint_count - index) * sizeof(Constraint));
}

void state_remove_cell(State *state, guint index)
{
    memmove(&state->cells[index], &state->cells[index + 1], (--state->cell_count - index) * sizeof(Cell));
}

void state_remove_hold(State *state, guint index)
{
    memmove(&state->holds[index], &state->holds[index + 1], (--state->hold_count - index) * sizeof(Hold));
}

const Constraint *state_constraint(const State *state, const Term *term)
{
    guint at = term->constraint_hint;
    if (at < state->constraint_count && state->constraints[at].term == term)
        return &state->constraints[at];
    for (at = 0; at < state->constraint_count; at++) {
        if (state->constraints[at].term == term) {
            ((Term *)term)->constraint_hint = (guint8)at;
            return &state->constraints[at];
        }
    }
    return NULL;
}

const Cell *state_cell(const State *state, const Term *address)
{
    guint at = address->cell_hint;
    if (at < state->cell_count && state->cells[at].address == address)
        return &state->cells[at];
    for (at = 0; at < state->cell_count; at++) {
        if (state->cells[at].address == address) {
            ((Term *)address)->cell_hint = (guint8)at;
            return &state->cells[at];
        }
    }
    return NULL;
}

static bool is_parameter(const Memory *memory, const Term *address)
{
    return address->kind == TERM_LOCAL && address->number >= 0 && address->number < memory->parameter_count;
}

const Term *term_since(Terms *terms, const Term *address, guint32 site)
{
    if (!site)
        return term_content(terms, TERM_CURRENT, address);
    return term_like(terms,
                     &(Term){.kind = TERM_CURRENT, .flags = TERM_HAS_CURRENT, .site = site, .left = address});
}

/* A whole object's cell speaks for its parts: it is all zeros, a copy of another object, or changed. */
static const Term *load_part(Terms *terms, const State *state, const Cell *whole, const Term *address)
{
    const Term *value = whole->value;
    if (term_is_zero(value))
        return value;
    if (!term_is_content(value))
        return term_since(terms, address, state->is_replayed ? value->site : 0);
    const Term *original = term_rebase(terms, address, whole->address, value->left);
    return value->site ? term_since(terms, original, value->site)
                       : term_content(terms, value->kind, original);
}

const Cell *memory_fixed(const Memory *memory, const Term *address)
{
    const Term *object = memory->fixed ? term_object(address) : NULL;
    return object && object->kind == TERM_LOCAL && object->number >= 0 ? memory->fixed[object->number] : NULL;
}

static const Term *load_fixed(const Memory *memory, const Cell *parts, const Term *address)
{
    for (; parts->address; parts++)
        if (parts->address == address)
            return parts->value;
    return term_constant(memory->terms, 0);
}

const Term *state_load(const Memory *memory, const State *state, const Term *address)
{
    for (const Term *at = address;; at = at->left) {
        const Cell *cell = state_cell(state, at);
        if (cell)
            return at == address ? cell->value : load_part(memory->terms, state, cell, address);
        if (!term_is_part(at))
            break;
    }
    if (is_parameter(memory, address))
        return term_parameter(memory->terms, address->number);
    const Cell *fixed = memory_fixed(memory, address);
    if (fixed)
        return load_fixed(memory, fixed, address);
    return memory->read ? memory->read(memory, state, address)
                        : term_content(memory->terms, TERM_INITIAL, address);
}

/* A constraint on what the memory held on entry stays true, whatever is stored later. */
static bool reads_changing(const Term *term, const Term *object)
{
    if (!term || term_is_entry(term) || (term->kind == TERM_CURRENT && term->site))
        return false;
    if (term_is_content(term) && term_is_within(term->left, object))
        return true;
    return reads_changing(term->left, object) || reads_changing(term->right, object);
}

static bool may_be_same_element(const Term *a, const Term *b)
{
    return a->kind == TERM_ELEMENT && b->kind == TERM_ELEMENT && a->left == b->left &&
           (a->right->kind != TERM_CONSTANT || b->right->kind != TERM_CONSTANT);
}

void state_forget(State *state, const Term *object)
{
    for (guint i = state->cell_count; i-- > 0;)
        if (term_is_within(state->cells[i].address, object) ||
            may_be_same_element(state->cells[i].address, object))
            state_remove_cell(state, i);
    for (guint i = state->constraint_count; i-- > 0;)
        if (reads_changing(state->constraints[i].term, object))
            state_remove_constraint(state, i);
}

/* How little is lost with a cell: an unknown in the heap first, a changed parameter last. */
static guint cell_worth(const Memory *memory, const Cell *cell)
{
    if (is_parameter(memory, cell->address) || memory_fixed(memory, cell->address))
        return 4;
    return (term_object(cell->address)->kind == TERM_LOCAL ? 2U : 0U) + term_is_entry(cell->value);
}

void state_lose_cell(const Memory *memory, State *state, guint index)
{
    const Term *address = state->cells[index].address;
    state_remove_cell(state, index);
    for (guint i = state->constraint_count; i-- > 0;)
        if (state->constraints[i].term->left == address)
            state_remove_constraint(state, i);
    if (memory->lose)
        memory->lose(memory, state, address);
}

static void make_room(const Memory *memory, State *state)
{
    guint worst = 0;
    guint least = G_MAXUINT;
    for (guint i = 0; i < state->cell_count && least; i++) {
        guint worth = cell_worth(memory, &state->cells[i]);
        worst = worth < least ? i : worst;
        least = MIN(least, worth);
    }
    state_lose_cell(memory, state, worst);
}

static void add_cell(const Memory *memory, State *state, const Term *address, const Term *value)
{
    if (state->cell_count == state_room(state, MAX_CELLS))
        make_room(memory, state);
    state->cells[state->cell_count++] = (Cell){address, value};
}

void state_constrain(State *state, const Term *term, const Range *range)
{
    const Constraint *known = state_constraint(state, term);
    if (known)
        state_remove_constraint(state, (guint)(known - state->constraints));
    else if (state->constraint_count == state_room(state, MAX_CONSTRAINTS))
        state_remove_constraint(state, state->hold_count ? state->constraint_count / 2
                                                         : 0); /* the oldest may explain the holds */
    state->constraints[state->constraint_count++] = (Constraint){term, range};
}

/* An unknown that is stored in a global is known by that global's name from then on. */
static const Term *name_by_global(const Memory *memory, State *state, const Term *address, const Term *value)
{
    if (state->is_replayed || value->kind != TERM_FRESH ||
        (value->flags & (TERM_IS_LOOKUP | TERM_IS_STATUS)) || term_object(address)->kind != TERM_GLOBAL)
        return value;
    const Term *named = term_content(memory->terms, TERM_CURRENT, address);
    const Range *range = state_range(memory, state, value);
    for (guint i = 0; i < state->cell_count; i++)
        if (state->cells[i].value == value)
            state->cells[i].value = named;
    if (range)
        state_constrain(state, named, range);
    return named;
}

void state_store(const Memory *memory, State *state, const Term *address, const Term *value)
{
    if (address->kind == TERM_CONSTANT || address->kind == TERM_CODE)
        return;
    state_forget(state, address);
    add_cell(memory, state, address, name_by_global(memory, state, address, value));
}

void state_copy_parts(const Memory *memory, State *state, const Term *to, const State *source,
                      const Term *from, const Term *whole)
{
    Cell parts[MAX_CELLS];
    guint count = 0;
    for (guint i = 0; i < source->cell_count; i++)
        if (source->cells[i].address != from && term_is_within(source->cells[i].address, from))
            parts[count++] = source->cells[i];
    const Cell *fixed = state_cell(source, term_object(from)) ? NULL : memory_fixed(memory, from);
    for (; fixed && fixed->address && count < state_room(state, MAX_CELLS); fixed++)
        if (fixed->address != from && term_is_within(fixed->address, from) &&
            !state_cell(source, fixed->address))
            parts[count++] = (Cell){fixed->address, state_load(memory, source, fixed->address)};
    state_store(memory, state, to, whole);
    for (guint i = 0; i < count; i++)
        add_cell(memory, state, term_rebase(memory->terms, parts[i].address, from, to), parts[i].value);
}

void state_copy_object(const Memory *memory, State *state, const Term *to, const Term *from)
{
    state_copy_parts(memory, state, to, state, from,
                     from->kind == TERM_CONSTANT ? from : state_load(memory, state, from));
}

void state_forget_site(Terms *terms, State *state, guint32 site)
{
    for (guint i = state->constraint_count; i-- > 0;)
        if (term_is_from_site(state->constraints[i].term, site))
            state_remove_constraint(state, i);
    for (guint i = state->cell_count; i-- > 0;)
        if (term_is_from_site(state->cells[i].address, site))
            state_remove_cell(state, i);
        else if (state->is_replayed && term_is_from_site(state->cells[i].value, site))
            state->cells[i].value = term_fresh(
                terms, NO_SITE, hash_mix(state->cells[i].value->hash, state->cells[i].address->hash), 0);
}

bool state_tests_parameter(const State *state)
{
    for (guint i = 0; i < state->constraint_count; i++)
        if (state->constraints[i].term->kind == TERM_PARAMETER)
            return true;
    return false;
}

void state_hold(State *state, Hold hold)
{
    guint same = 0;
    for (guint i = 0; i < state->hold_count; i++)
        same += state->holds[i].lock == hold.lock;
    if (same < 2 && state->hold_count < MAX_HOLDS)
        state->holds[state->hold_count++] = hold;
}

guint holds_find(const Hold *holds, guint count, const Term *lock)
{
    guint place = 0;
    while (place < count && holds[place].lock != lock)
        place++;
    return place;
}

bool state_holds(const State *state, const Term *lock)
{
    return holds_find(state->holds, state->hold_count, lock) < state->hold_count;
}

bool state_holds_part_of(const State *state, const Term *object)
{
    for (guint i = 0; i < state->hold_count; i++)
        if (state->holds[i].lock != object && term_is_within(state->holds[i].lock, object))
            return true;
    return false;
}

/* How well an unlock of `lock` fits a hold of `held`; 0 if they must differ. */
static guint release_fit(const Term *held, const Term *lock)
{
    if (held == lock)
        return 3;
    bool both_fixed = term_object(held)->kind == TERM_GLOBAL && term_object(lock)->kind == TERM_GLOBAL &&
                      term_is_entry(held) && term_is_entry(lock);
    if (term_sym(held) && term_sym(held) == term_sym(lock))
        return both_fixed ? 0 : 2;
    bool is_read_again = term_is_content(held) && term_is_content(lock) && term_sym(held->left) &&
                         term_sym(held->left) == term_sym(lock->left);
    if (is_read_again && !(term_is_entry(held) && term_is_entry(lock)))
        return 2;
    return (!term_sym(lock) && !term_is_entry(lock)) || (!term_sym(held) && !term_is_entry(held));
}

/* The place of the hold that an unlock of `lock` most likely means, or hold_count. */
static guint released_hold(const State *state, const Term *lock)
{
    guint best = state->hold_count;
    guint best_fit = 0;
    for (guint i = 0; i < state->hold_count; i++) {
        guint fit =
            state->holds[i].mode & (HOLD_CHILD | HOLD_ONCE) ? 0 : release_fit(state->holds[i].lock, lock);
        fit = fit ? fit * 2 + !state->holds[i].leak : 0;
        best = fit && fit >= best_fit ? i : best;
        best_fit = MAX(best_fit, fit);
    }
    return best;
}

guint64 release_shape(const Term *lock)
{
    const Term *object = term_object(lock);
    bool is_near =
        term_is_entry(lock) && (!term_is_content(object) || !term_is_content(term_object(object->left)));
    if (is_near || !term_sym(lock) || object->kind == TERM_GLOBAL)
        return lock->shape;
    guint64 shape = 0;
    for (; term_is_part(lock); lock = lock->left)
        shape = lock->sym ? hash_mix(shape, lock->sym->symbol.key) : shape;
    return shape;
}

bool state_has_released(const State *state, const Term *lock)
{
    guint64 shape = state->released_count ? release_shape(lock) : 0;
    for (guint i = 0; i < state->released_count; i++)
        if (state->released[i] == lock || release_shape(state->released[i]) == shape)
            return true;
    return false;
}

/* Whether the release counts as that of one more lock of a caller's. `place` is what released_hold gives. A
 * lock with no name might be this global, but a caller's hold of it is likelier. */
static bool releases_callers_lock(const State *state, const Term *lock, guint place)
{
    return (place == state->hold_count || (lock->is_closed && !term_sym(state->holds[place].lock))) &&
           !(term_object(lock)->flags & TERM_IS_NEW) && !state_has_released(state, lock);
}

bool state_would_lose_release(const State *state, const Term *lock)
{
    return state->released_count == MAX_RELEASED &&
           releases_callers_lock(state, lock, released_hold(state, lock));
}

bool state_may_hold(const State *state, const Term *lock)
{
    return released_hold(state, lock) < state->hold_count;
}

Hold state_release(State *state, const Term *lock)
{
    guint place = released_hold(state, lock);
    if (state->released_count < MAX_RELEASED && releases_callers_lock(state, lock, place))
        state->released[state->released_count++] = lock;
    if (place == state->hold_count)
        return (Hold){0};
    Hold hold = state->holds[place];
    state_remove_hold(state, place);
    return hold;
}
