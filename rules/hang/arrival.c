/* From a state that has come to a section's goal, to a reading. */
#include "rules/hang/walk.h"
#include "rules/support/plain_name.h"

static const Term *lasting(const Run *run, const Term *term)
{
    return term ? term_lasting(run->terms, term_unchanged(run->terms, term)) : NULL;
}

/* `freed` may be the guard of the lock. */
static bool is_freed(const State *state, const Hold *hold, const Term *freed)
{
    for (guint i = 0; freed && i < state->cell_count; i++)
        if (state->cells[i].value == hold->lock && term_is_within(state->cells[i].address, freed))
            return true;
    return hold->lock == freed;
}

static guint hop_of(const Frame *frame, const Hold *hold)
{
    while (frame->parent &&
           (frame->function != hold->taken->function || list_contains(frame->outer_holds, hold->taken)))
        frame = frame->parent;
    return frame->depth;
}

static void add_holds(const Run *run, const State *state, const Term *freed, Reading *reading)
{
    const Walk *walk = run->frame->replay->data;
    reading->holds = ARENA_NEW(run->codebase->arena, Held, state->hold_count + 1);
    for (guint i = 0; i < state->hold_count; i++) {
        Hold hold = state->holds[i];
        if (is_freed(state, &hold, freed) && reading->awaited.kind == WAIT_LOCK)
            reading->awaited.subject = lasting(run, hold.lock);
        if (is_freed(state, &hold, freed) || !engine_holds_lock(walk->walker->engine, &hold))
            continue;
        hold.lock = lasting(run, hold.lock);
        reading->holds[reading->hold_count++] = (Held){hold, hop_of(run->frame, &hold)};
    }
}

static void add_hops(const Run *run, const Op *op, Reading *reading)
{
    const Section *section = &((const Walk *)run->frame->replay->data)->piece->section;
    reading->hop_count = run->frame->depth + 1;
    reading->hops = ARENA_NEW(run->codebase->arena, Hop, reading->hop_count);
    for (const Frame *frame = run->frame; frame; op = frame->call.op, frame = frame->parent) {
        const Progress *progress = progress_of(frame);
        const Spot *within = progress->passed ? section->stops[progress->passed - 1] : NULL;
        reading->hops[frame->depth] = (Hop){frame->function, op, progress->is_shown ? within : NULL, within};
    }
}

/* Loose ends differ only in their locks. */
static guint64 key_of_arrival(const Run *run, const State *state, const Op *op, const Reading *end)
{
    guint64 key = hash_mix(end->awaited.kind, end->awaited.subject ? end->awaited.subject->shape : 0);
    key = hash_mix(key, end->is_loose ? 0 : GPOINTER_TO_SIZE(op));
    for (guint i = 0; i < state->hold_count; i++)
        key =
            hash_mix(hash_mix(key, GPOINTER_TO_SIZE(state->holds[i].taken->op)), state->holds[i].lock->shape);
    bool tells_way = ((const Walk *)run->frame->replay->data)->piece->section.goal == GOAL_TERMINATE;
    for (const Frame *frame = run->frame; frame && tells_way; frame = frame->parent)
        key = hash_mix(key, GPOINTER_TO_SIZE(frame->call.op));
    return key;
}

static int compare_readings(const Reading *a, const Reading *b)
{
    const guint left[] = {a->misfits,  !a->awaited.kind, a->missing,
                          a->distance, a->is_loose,      !a->awaited.routine};
    const guint right[] = {b->misfits,  !b->awaited.kind, b->missing,
                           b->distance, b->is_loose,      !b->awaited.routine};
    for (gsize i = 0; i < G_N_ELEMENTS(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

void walk_arrive(Run *run, const State *state, const Op *op, Reading end, const Term *freed)
{
    Walk *walk = run->frame->replay->data;
    Progress progress = progress_at(run->frame, op);
    end.misfits += progress.misfits + !(progress.is_placed || end.awaited.is_spinning);
    end.missing = progress.missing;
    end.distance = progress.distance;
    if (end.misfits > walk->least_misfits)
        return;
    walk->least_misfits = end.misfits;
    gpointer key = GSIZE_TO_POINTER(key_of_arrival(run, state, op, &end));
    Reading *reading = g_hash_table_lookup(walk->found, key);
    if (reading && compare_readings(reading, &end) <= 0)
        return;
    if (!reading) {
        reading = ARENA_NEW(run->codebase->arena, Reading, 1);
        g_hash_table_insert(walk->found, key, reading);
        g_ptr_array_add(walk->piece->readings, reading);
    }
    *reading = end;
    reading->awaited.subject = lasting(run, end.awaited.subject);
    add_hops(run, op, reading);
    add_holds(run, state, freed, reading);
}

static int compare_items(gconstpointer left, gconstpointer right)
{
    return compare_readings(*(const Reading *const *)left, *(const Reading *const *)right);
}

/* The static that the awaited lock lies in, or NULL. */
static const char *awaited_static(const Reading *reading)
{
    const Term *object = reading->awaited.kind == WAIT_LOCK ? term_object(reading->awaited.subject) : NULL;
    return object && object->kind == TERM_GLOBAL ? last_name(object->sym->symbol.name) : NULL;
}

/* gdb may have printed which one that is. */
static void keep_named_static(Piece *piece)
{
    const char *printed = NULL;
    for (guint i = 0; i < piece->section.below.count; i++) {
        const Spot *spot = &piece->section.below.at[i];
        printed = spot->signs && spot->frame->object ? spot->frame->object : printed;
    }
    g_autofree char *name = plain_name(printed ? printed : "");
    bool is_known = false;
    for (guint i = 0; i < piece->readings->len; i++)
        is_known |= g_strcmp0(awaited_static(piece->readings->pdata[i]), last_name(name)) == 0;
    for (guint i = piece->readings->len; is_known && i-- > 0;) {
        const char *own = awaited_static(piece->readings->pdata[i]);
        if (own && !g_str_equal(own, last_name(name)))
            g_ptr_array_remove_index(piece->readings, i);
    }
}

void walk_finish(Walk *walk)
{
    GPtrArray *readings = walk->piece->readings;
    g_ptr_array_sort(readings, compare_items);
    guint count = 0;
    while (count < readings->len && ((const Reading *)readings->pdata[count])->misfits == walk->least_misfits)
        count++;
    walk->piece->is_cut_short |= count > MAX_READINGS;
    g_ptr_array_set_size(readings, (gint)MIN(count, MAX_READINGS));
    keep_named_static(walk->piece);
}
