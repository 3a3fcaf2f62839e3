/* Keeping effects: each key has a few variants, the cheapest path for each condition. */
#include "rules/engine/graph/digest.h"
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/link.h"

enum { MAX_VARIANTS = 3, MAX_PLACES = 8, MAX_EFFECTS = 4096 };

static guint64 key_of_event(const Run *run, const Effect *effect, const Trace *path)
{
    guint64 key = hash_mix(effect->kind + 1U, (guint64)effect->mode << 40 | (guint64)effect->tests << 32);
    key = hash_mix(key, programs_digest(run->codebase, path->programs));
    key = hash_mix(key, effect->subject ? effect->subject->shape : 0);
    key = hash_mix(key, effect->exception.type ? effect->exception.type->symbol.key
                                               : effect->exception.is_current);
    key = hash_mix(key, effect->exception.names ? g_str_hash(effect->exception.names[0]) : 0);
    const Trace *culprit =
        effect->exception.type || effect->exception.names ? trace_first_in_project(path) : NULL;
    return culprit && culprit->function != path->function ? hash_mix(key, culprit->function->id) : key;
}

bool effect_is_order(const Effect *effect)
{
    return effect->kind == EFFECT_TAKE && effect->held.lock && effect->held.lock != effect->subject;
}

/* Hazards are told apart by where they arise, since each place is a finding or adds to its count. */
static guint64 key_of_effect(const Run *run, const Effect *effect)
{
    guint64 key = key_of_event(run, effect, effect->path);
    for (guint i = 0; i < effect->when.released_count && !effect_rises(effect); i++)
        key += release_shape(effect->when.released[i]);
    for (guint i = 0; i < effect->when.hold_count && !effect_rises(effect); i++)
        key += hash_mix(1, effect->when.holds[i].lock->shape);
    if (!effect_rises(effect))
        return key;
    if (effect->held.lock)
        key = hash_mix(hash_mix(key, effect->held.lock->shape),
                       effect->held.mode * 2 + (effect->held.lock == effect->subject));
    const Op *op = effect->path->op;
    key = hash_mix(key, effect->path->function->id);
    return op && !effect_is_order(effect) ? hash_mix(key, op_position(effect->path->function, op)) : key;
}

static bool has_cell(const Snapshot *snapshot, const Cell *cell)
{
    for (guint i = 0; i < snapshot->cell_count; i++)
        if (snapshot->cells[i].address == cell->address && snapshot->cells[i].value == cell->value)
            return true;
    return false;
}

static const Range *range_in(const Snapshot *snapshot, const Term *term)
{
    for (guint i = 0; i < snapshot->constraint_count; i++)
        if (snapshot->constraints[i].term == term)
            return snapshot->constraints[i].range;
    return NULL;
}

/* Whether `general` applies whenever `special` does. */
static bool covers(const Snapshot *general, const Snapshot *special)
{
    for (guint i = 0; i < general->constraint_count; i++)
        if (!range_includes(general->constraints[i].range, range_in(special, general->constraints[i].term)))
            return false;
    for (guint i = 0; i < general->cell_count; i++)
        if (!has_cell(special, &general->cells[i]))
            return false;
    return true;
}

static void widen(Run *run, Snapshot *into, const Snapshot *other)
{
    Constraint *constraints = ARENA_NEW(run->solver->arena, Constraint, into->constraint_count);
    Cell *cells = ARENA_NEW(run->solver->arena, Cell, into->cell_count);
    guint8 constraint_count = 0;
    guint8 cell_count = 0;
    for (guint i = 0; i < into->constraint_count; i++) {
        const Range *range =
            range_join(run->terms, into->constraints[i].range, range_in(other, into->constraints[i].term));
        if (range)
            constraints[constraint_count++] = (Constraint){into->constraints[i].term, range};
    }
    for (guint i = 0; i < into->cell_count; i++)
        if (has_cell(other, &into->cells[i]))
            cells[cell_count++] = into->cells[i];
    into->constraints = constraints;
    into->constraint_count = constraint_count;
    into->cells = cells;
    into->cell_count = cell_count;
}

static void fill(Run *run, Effect *slot, const Effect *effect)
{
    Effect *same_key = slot->same_key;
    *slot = *effect;
    slot->same_key = same_key;
    slot->when = snapshot_copy(&effect->when, run->solver->arena);
    if (effect->context)
        slot->context = run_keep_step(run, effect->context);
    else
        slot->path = run_keep_step(run, effect->path);
}

static bool has_arguments_of(const Snapshot *a, const Snapshot *b)
{
    for (guint i = 0; i < b->constraint_count; i++)
        if (constraint_tests_argument(&b->constraints[i]) &&
            range_in(a, b->constraints[i].term) != b->constraints[i].range)
            return false;
    return true;
}

static bool same_route(const Trace *a, const Trace *b)
{
    for (; a && b && a != b && a->op == b->op; a = a->next)
        b = b->next;
    return a == b;
}

/* The variant that loses least by standing for the effect too, or NULL if the effect deserves its own.
 * Widening one for other arguments would show a caller a path that its constants rule out. Two exits by
 * different routes share few conditions, so that together they would seem to have none. */
static Effect *closest_variant(Effect *first, const Effect *effect)
{
    Effect *best = NULL;
    guint most = 0;
    for (Effect *known = first; known; known = known->same_key) {
        if (!has_arguments_of(&known->when, &effect->when) || !has_arguments_of(&effect->when, &known->when))
            continue;
        guint likeness = (effect->kind != EFFECT_EXIT) + same_route(known->path, effect->path);
        best = likeness && likeness >= most ? known : best;
        most = MAX(most, likeness);
    }
    return best;
}

/* Whether a variant that costs at most this applies whenever the effect does. */
static bool is_covered(const Effect *first, const Effect *effect, guint cost)
{
    for (const Effect *known = first; known; known = known->same_key)
        if (trace_cost(known->path) <= cost && covers(&known->when, &effect->when))
            return true;
    return false;
}

/* A variant that the effect covers at no greater cost, or NULL. */
static Effect *outdone_variant(Effect *first, const Effect *effect)
{
    for (Effect *known = first; known; known = known->same_key)
        if (trace_cost(effect->path) <= trace_cost(known->path) && covers(&effect->when, &known->when))
            return known;
    return NULL;
}

static guint count_variants(const Effect *first)
{
    guint count = 0;
    for (; first; first = first->same_key)
        count++;
    return count;
}

static Effect *last_variant(Effect *first)
{
    while (first->same_key)
        first = first->same_key;
    return first;
}

/* Widens a variant's condition to cover the effect's too, under the better path of the two. */
static void blend(Run *run, Effect *variant, const Effect *effect)
{
    run->is_blurred |= effect->kind == EFFECT_EXIT;
    Snapshot before = variant->when;
    bool is_surer = !effect->when.constraint_count && before.constraint_count;
    bool replaces = is_surer || trace_cost(effect->path) < trace_cost(variant->path);
    if (replaces)
        fill(run, variant, effect);
    widen(run, &variant->when, replaces ? &before : &effect->when);
}

/* True if the variants that are there now stand for the effect too. */
static bool absorb(Run *run, Effect *first, const Effect *effect)
{
    if (is_covered(first, effect, trace_cost(effect->path)))
        return true;
    Effect *outdone = outdone_variant(first, effect);
    if (outdone) {
        fill(run, outdone, effect);
        return true;
    }
    guint count = count_variants(first);
    /* Room that is running out is kept for other locks. */
    bool is_crowded = effect->kind == EFFECT_TAKE && run->effects->len >= MAX_TAKES / 4;
    if (count < MAX_VARIANTS && !is_crowded)
        return false;
    if (is_covered(first, effect, G_MAXUINT))
        return true;
    Effect *alike = closest_variant(first, effect);
    if (!alike && !is_crowded && count < (effect->kind == EFFECT_EXIT ? 4 : 2) * MAX_VARIANTS)
        return false;
    blend(run, alike ? alike : last_variant(first), effect);
    return true;
}

/* Counts one more of a group, and says whether there are at most `limit`. */
static bool is_among_first(Run *run, guint64 group, guint limit)
{
    void **slot = key_map_slot(&run->offered, group);
    guint count = GPOINTER_TO_UINT(*slot);
    *slot = GUINT_TO_POINTER(count + 1);
    return count < limit;
}

static bool fits_or_is_lost(Run *run, guint64 group, guint limit, Loss loss)
{
    bool fits = is_among_first(run, group, limit);
    if (!fits)
        run_note_loss(run, loss);
    return fits;
}

/* An event is kept apart for each set of its callers' locks that is released before it, and sets multiply.
 * One that also happens with none released, for the same arguments, needs no set. */
static bool admits_release_set(Run *run, const Effect *effect)
{
    guint64 key = key_of_event(run, effect, effect->path);
    for (const Effect *plain = key_map_find(&run->by_key, key); plain; plain = plain->same_key)
        if (has_arguments_of(&effect->when, &plain->when))
            return false;
    return fits_or_is_lost(run, key, MAX_RELEASE_SETS, LOSS_RELEASE_SETS);
}

/* The argument that was tested last on the way, as a hash; 0 if none was. */
static guint64 deciding_argument(const Snapshot *when)
{
    for (guint i = when->constraint_count; i-- > 0;)
        if (constraint_tests_argument(&when->constraints[i]))
            return term_operand(when->constraints[i].term)->hash;
    return 0;
}

/* Whether callers are to hear of an effect with a new key. The places of one hazard make one finding, but a
 * caller can rule out all those that check its other arguments. */
static bool admits_key(Run *run, const Effect *effect)
{
    if (!effect->held.lock)
        return !effect->when.released_count || effect_rises(effect) || admits_release_set(run, effect);
    const Trace *taken = effect->held.taken;
    guint64 hold = hash_mix(hash_mix(effect->held.lock->shape, taken->function->id),
                            taken->op ? op_position(taken->function, taken->op) : 0);
    guint64 event = hash_mix(key_of_event(run, effect, effect->path), deciding_argument(&effect->when));
    return fits_or_is_lost(run, hash_mix(event, hold), MAX_PLACES, LOSS_PLACES);
}

static bool has_room(Run *run, const Effect *effect)
{
    bool is_take = effect->kind == EFFECT_TAKE;
    if (run->effects->len < (is_take ? MAX_TAKES : MAX_EFFECTS))
        return true;
    run_note_loss(run, is_take ? LOSS_TAKES : LOSS_EFFECTS);
    return false;
}

void run_keep_effect(Run *run, Effect *effect, GPtrArray *list)
{
    bool is_settled = list == run->settled;
    effect->key = key_of_effect(run, effect) + is_settled;
    Effect *first = key_map_find(&run->by_key, effect->key);
    if (first && absorb(run, first, effect))
        return;
    if (!is_settled && ((!first && !admits_key(run, effect)) || !has_room(run, effect)))
        return;
    Effect *kept = ARENA_NEW(run->solver->arena, Effect, 1);
    fill(run, kept, effect);
    g_ptr_array_add(list, kept);
    if (first)
        last_variant(first)->same_key = kept;
    else
        *key_map_slot(&run->by_key, kept->key) = kept;
}

bool run_already_has(const Run *run, const Effect *effect, const Trace *path)
{
    bool may_change = (effect->subject && effect->subject->depth) ||
                      (effect->subject && effect->subject->flags) ||
                      (effect->kind == EFFECT_THROW && effect->tests == TESTS_OPEN);
    if (may_change || effect_rises(effect) || effect->when.hold_count || effect->when.released_count)
        return false;
    guint64 key = key_of_event(run, effect, path);
    for (const Effect *known = key_map_find(&run->by_key, key); known; known = known->same_key)
        if (!known->when.constraint_count && !known->when.cell_count &&
            trace_cost(known->path) <= trace_cost(path))
            return true;
    return false;
}
