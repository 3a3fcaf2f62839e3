/* Summaries in the journal. */
#include "rules/engine/solver/journal/codec.h"
#include "rules/engine/solver/journal/soundness.h"

static void pass_hold(Codec *codec, Hold *hold)
{
    hold->lock = pass_term(codec, hold->lock);
    if (!hold->lock)
        return;
    hold->taken = pass_trace(codec, hold->taken);
    hold->leak = pass_leak(codec, hold->leak);
    hold->mode = (guint)pass_number(codec, hold->mode);
    hold->mark = (guint8)pass_number(codec, hold->mark);
    hold->awaits_mark = pass_number(codec, hold->awaits_mark);
    hold->has_guard = pass_number(codec, hold->has_guard);
}

/* Callers mark a leak, so all must see one object, whether its run was stored or is new. Their marks are not
 * stored with it. */
static const void *pass_leak_entry(Codec *codec, const void *item)
{
    Leak *leak = PASS_ARRAY(codec, Leak, item, 1);
    leak->id = pass_key(codec, leak->id);
    pass_hold(codec, &leak->hold);
    leak->leaves = pass_trace(codec, leak->leaves);
    leak->by_exception = pass_number(codec, leak->by_exception);
    leak->signals_success = pass_number(codec, leak->signals_success);
    leak->is_conditional = pass_number(codec, leak->is_conditional);
    codec_require(codec, item || leak_is_sound(leak));
    gpointer key = GSIZE_TO_POINTER(codec->digest);
    Leak *known = item ? NULL : g_hash_table_lookup(codec->journal->leaks, key);
    if (!known && !codec->reader.failed)
        g_hash_table_insert(codec->journal->leaks, key, leak);
    return known ? known : leak;
}

Leak *pass_leak(Codec *codec, Leak *leak)
{
    static const Shared shared = {ENTRY_LEAK, pass_leak_entry, NULL};
    return (Leak *)pass_shared(codec, &shared, leak);
}

static void pass_snapshot(Codec *codec, Snapshot *snapshot)
{
    snapshot->constraint_count = (guint8)pass_index(codec, snapshot->constraint_count, MAX_CONSTRAINTS + 1);
    snapshot->cell_count = (guint8)pass_index(codec, snapshot->cell_count, MAX_CELLS + 1);
    snapshot->hold_count = (guint8)pass_index(codec, snapshot->hold_count, MAX_HOLDS + 1);
    snapshot->released_count = (guint8)pass_index(codec, snapshot->released_count, MAX_RELEASED + 1);
    Constraint *constraints =
        PASS_ARRAY(codec, Constraint, snapshot->constraints, snapshot->constraint_count);
    Cell *cells = PASS_ARRAY(codec, Cell, snapshot->cells, snapshot->cell_count);
    Hold *holds = PASS_ARRAY(codec, Hold, snapshot->holds, snapshot->hold_count);
    for (guint i = 0; i < snapshot->constraint_count; i++) {
        constraints[i].term = pass_term(codec, constraints[i].term);
        constraints[i].range = pass_range(codec, constraints[i].range);
    }
    for (guint i = 0; i < snapshot->cell_count; i++) {
        cells[i].address = pass_term(codec, cells[i].address);
        cells[i].value = pass_term(codec, cells[i].value);
    }
    for (guint i = 0; i < snapshot->hold_count; i++)
        pass_hold(codec, &holds[i]);
    snapshot->constraints = constraints;
    snapshot->cells = cells;
    snapshot->holds = holds;
    snapshot->released = pass_terms(codec, snapshot->released, snapshot->released_count);
}

void pass_exception(Codec *codec, Exception *exception)
{
    exception->type = pass_sym(codec, exception->type);
    exception->names = pass_names(codec, exception->names);
    exception->is_current = pass_number(codec, exception->is_current);
    for (List **rest = &exception->except; pass_number(codec, *rest != NULL); rest = &(*rest)->next) {
        *rest = PASS_ARRAY(codec, List, *rest, 1);
        (*rest)->item = pass_sym(codec, (*rest)->item);
    }
}

/* Its key and its variants matter only to the run that made it. */
static void pass_effect(Codec *codec, Effect *effect)
{
    effect->kind = (guint8)pass_index(codec, effect->kind, EFFECT_NULL_USE + 1);
    effect->mode = (guint8)pass_number(codec, effect->mode);
    effect->tests = (guint8)pass_number(codec, effect->tests);
    effect->age = (guint8)pass_number(codec, effect->age);
    effect->was_parameter = pass_number(codec, effect->was_parameter);
    effect->subject = pass_term(codec, effect->subject);
    effect->attributes = pass_term(codec, effect->attributes);
    pass_exception(codec, &effect->exception);
    effect->boundary = pass_function(codec, effect->boundary);
    effect->path = pass_trace(codec, effect->path);
    effect->context = pass_trace(codec, effect->context);
    pass_hold(codec, &effect->held);
    pass_snapshot(codec, &effect->when);
}

static const Effect *const *pass_effects(Codec *codec, const Effect *const *effects, guint *count)
{
    *count = pass_count(codec, *count);
    Effect **passed = PASS_ARRAY(codec, Effect *, effects, *count);
    for (guint i = 0; i < *count && !codec->reader.failed; i++) {
        passed[i] = PASS_ARRAY(codec, Effect, passed[i], 1);
        pass_effect(codec, passed[i]);
    }
    return (const Effect *const *)passed;
}

static void pass_for_callers(Codec *codec, Summary *summary)
{
    summary->outcome_count = pass_count(codec, summary->outcome_count);
    Snapshot *outcomes = PASS_ARRAY(codec, Snapshot, summary->outcomes, summary->outcome_count);
    for (guint i = 0; i < summary->outcome_count; i++)
        pass_snapshot(codec, &outcomes[i]);
    summary->outcomes = outcomes;
    summary->effects = pass_effects(codec, summary->effects, &summary->effect_count);
    summary->sensitive_count = pass_count(codec, summary->sensitive_count);
    summary->sensitive = pass_terms(codec, summary->sensitive, summary->sensitive_count);
    summary->called_count = pass_count(codec, summary->called_count);
    summary->called = pass_terms(codec, summary->called, summary->called_count);
    summary->wants_code = (guint32)pass_number(codec, summary->wants_code);
    summary->dereferences = (guint32)pass_number(codec, summary->dereferences);
    summary->overwrites = (guint32)pass_number(codec, summary->overwrites);
    summary->release_depth = (guint)pass_number(codec, summary->release_depth);
    summary->is_coarse = pass_number(codec, summary->is_coarse);
    summary->wants_type = pass_number(codec, summary->wants_type);
    summary->losses = pass_number(codec, summary->losses);
    summary->lost = (guint8)pass_number(codec, summary->lost);
    summary->lists_stores = pass_number(codec, summary->lists_stores);
    summary->calls_under_lock = pass_number(codec, summary->calls_under_lock);
}

guint64 pass_summary(Codec *codec, Summary *summary)
{
    codec->digest = 0;
    pass_for_callers(codec, summary);
    guint64 digest = codec->digest;
    summary->settled = pass_effects(codec, summary->settled, &summary->settled_count);
    summary->leak_count = pass_count(codec, summary->leak_count);
    Leak **leaks = PASS_ARRAY(codec, Leak *, summary->leaks, summary->leak_count);
    for (guint i = 0; i < summary->leak_count; i++)
        codec_require(codec, (leaks[i] = pass_leak(codec, leaks[i])));
    summary->leaks = leaks;
    summary->work = (guint)pass_number(codec, summary->work);
    summary->outline.major = pass_number(codec, summary->outline.major);
    summary->outline.minor = pass_number(codec, summary->outline.minor);
    return digest;
}
