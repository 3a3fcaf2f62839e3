#include "rules/engine/refute/kept.h"

#include "rules/engine/graph/digest.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/solver/journal/codec.h"
#include "rules/engine/solver/journal/soundness.h"

Kept kept_new(Solver *solver, Reads *reads)
{
    return (Kept){solver, reads, g_hash_table_new(NULL, NULL)};
}

void kept_clear(Kept *kept)
{
    g_hash_table_unref(kept->outcomes);
}

/* A bound function has no name that lasts, and a replay starts below it. */
static guint64 mix_function(Codebase *codebase, guint64 hash, Function *function)
{
    return hash_mix(hash,
                    function && function->kind != FUNCTION_BOUND ? function_digest(codebase, function) : 0);
}

static guint64 mix_trace(Codebase *codebase, guint64 hash, const Trace *step)
{
    for (; step; step = step->next) {
        hash = mix_function(codebase, mix_function(codebase, hash, step->function), step->callee);
        hash = mix_function(codebase, hash, step->through);
        hash = hash_mix(hash, (guint64)step->evidence << 32 | function_op_number(step->function, step->op));
    }
    return hash_mix(hash, 1);
}

static guint64 mix_lock(Codebase *codebase, guint64 hash, const Term *lock)
{
    return hash_mix(hash_mix(hash, term_digest(codebase, lock)), lock_digest(lock));
}

guint64 claim_digest(Codebase *codebase, const Claim *claim)
{
    const Effect *effect = &claim->effect;
    guint64 hash = hash_mix(claim->evidence, (guint64)claim->fair_doubt << 32 | claim->kind << 2 |
                                                 claim->is_brief << 1 | claim->is_use);
    hash = hash_mix(hash, (guint64)effect->held.mode << 32 | effect->kind << 16 | effect->mode << 8 |
                              effect_rises(effect));
    hash = mix_lock(codebase, mix_lock(codebase, hash, effect->subject), effect->held.lock);
    hash = mix_trace(codebase, mix_trace(codebase, hash, effect->path), effect->held.taken);
    hash = mix_function(codebase, hash, claim->joined);
    if (claim->place)
        hash = mix_trace(codebase, hash_mix(hash, exception_digest(effect->exception)), claim->place);
    return claim->handler ? hash_mix(hash, term_digest(codebase, claim->handler->bound->object) + 1) : hash;
}

guint64 legs_digest(const Leg *leg)
{
    guint64 hash = 0;
    for (; leg; leg = leg->next == leg ? NULL : leg->next) {
        guint flags = leg->kind << 3 | leg->is_certain << 2 | leg->is_first << 1 | leg->starts_path;
        hash = hash_mix(hash, (guint64)flags << 32 | function_op_number(leg->function, leg->op));
        hash = hash_mix(hash_mix(hash, leg->function ? leg->function->id : 0),
                        leg->callee ? leg->callee->id : 0);
    }
    return hash;
}

static bool is_sound_moment(const Function *function, guint32 number)
{
    return function && number <= function_site_count(function);
}

static bool is_sound_question(const Topic *topic)
{
    Question question = topic_question(topic);
    return topic->function && topic->number > ASK_SUMMARY && topic->number < TELL_CALL &&
           question_is_sound(&question, topic->function);
}

/* Whether it has all that its kind speaks of. See soundness.h. */
static bool topic_is_sound(const Topic *topic)
{
    switch (topic->kind) {
    case READ_STORED:
        return topic->sym;
    case READ_INITIAL:
        return topic->term;
    case READ_LOCK:
        return true;
    case READ_ANSWER:
        return is_sound_question(topic);
    case READ_VIRTUAL:
        return topic->sym && topic->type;
    case READ_REACHES:
        return topic->function && topic->other;
    case READ_LIST:
        return topic->function && topic->sym;
    case READ_SHAPE:
        return topic->function && topic->function->kind == FUNCTION_BODY;
    case READ_WITHIN:
    case READ_ALREADY:
        return is_sound_moment(topic->other, topic->number) && is_sound_moment(topic->function, topic->site);
    case READ_DONE:
        return topic->function && topic->sym && topic->term;
    default:
        return topic->function;
    }
}

/* What is read from the journal has only a topic and a digest. */
static const void *pass_read_entry(Codec *codec, const void *item)
{
    Read *read = PASS_ARRAY(codec, Read, item, 1);
    Topic *topic = &read->topic;
    topic->kind = pass_index(codec, topic->kind, READ_KIND_COUNT);
    topic->number = pass_index(codec, topic->number, G_MAXUINT32);
    topic->site = pass_index(codec, topic->site, G_MAXUINT32);
    topic->function = pass_function(codec, topic->function);
    topic->other = pass_function(codec, topic->other);
    topic->sym = pass_sym(codec, topic->sym);
    topic->type = pass_sym(codec, topic->type);
    topic->term = pass_term(codec, topic->term);
    topic->range = pass_range(codec, topic->range);
    read->digest = pass_key(codec, read->digest);
    return item || topic_is_sound(topic) ? read : NULL;
}

static guint32 *read_slot(const void *read)
{
    return &((Read *)read)->entry;
}

static const Read *pass_read(Codec *codec, const Read *read)
{
    static const Shared shared = {ENTRY_READ, pass_read_entry, read_slot};
    return pass_shared(codec, &shared, read);
}

/* A place moves with its function. */
static const char *pass_optional_text(Codec *codec, const char *text)
{
    const char *passed = pass_text(codec, text ? text : "");
    return *passed ? passed : NULL;
}

static void pass_place(Codec *codec, const Function **function, Place *place)
{
    *function = pass_function(codec, (Function *)*function);
    if (!*function)
        return;
    gint64 first = (*function)->body.place.line;
    place->file = pass_index(codec, place->file, (*function)->body.key_count);
    place->line = (guint32)(first + pass_signed(codec, place->line - first));
    place->column = (guint32)pass_number(codec, place->column);
    place->width = (guint32)pass_number(codec, place->width);
}

static void pass_spark(Codec *codec, Spark *spark)
{
    spark->text = pass_optional_text(codec, spark->text);
    spark->kind = pass_index(codec, spark->kind, TRIGGER_FIRST_USE + 1);
    pass_place(codec, &spark->function, &spark->place);
    spark->call.callee = pass_optional_text(codec, spark->call.callee);
    pass_place(codec, &spark->call.caller, &spark->call.place);
    spark->call.result = pass_signed(codec, spark->call.result);
}

static void pass_way(Codec *codec, Way *way)
{
    way->lacks_context = pass_number(codec, way->lacks_context);
    way->path = pass_trace(codec, way->path);
    way->subject = pass_term(codec, way->subject);
    way->tests = (guint8)pass_number(codec, way->tests);
    pass_exception(codec, &way->exception);
}

static void pass_outcome(Codec *codec, Outcome *outcome)
{
    Arrival *arrival = &outcome->arrival;
    arrival->is_found = pass_number(codec, arrival->is_found);
    arrival->evidence = pass_number(codec, arrival->evidence);
    pass_spark(codec, &arrival->trigger);
    pass_way(codec, &arrival->way);
    pass_way(codec, &arrival->then);
    outcome->is_finished = pass_number(codec, outcome->is_finished);
    outcome->is_clean = pass_number(codec, outcome->is_clean);
    pass_spark(codec, &outcome->stop);
}

/* A search that ended within its budget is the same with any that is above its steps. */
static guint64 key_of_search(const Kept *kept, guint64 digest, guint spent_budget)
{
    const SolverOptions *options = &kept->solver->options;
    return hash_mix(hash_mix(digest, spent_budget), options->configuration * 2U + options->tracks_orders);
}

static const Outcome *remember(Kept *kept, guint64 key, const Outcome *outcome)
{
    Outcome *copy = arena_copy(kept->solver->arena, outcome, sizeof *outcome);
    g_hash_table_insert(kept->outcomes, GSIZE_TO_POINTER(key), copy);
    return copy;
}

/* Those that leave no trace come first. Each of the others then follows from the reads before it, so up to
 * the first that differs, a new search makes them too. */
static void write_reads(Codec *codec, const GPtrArray *reads)
{
    pass_count(codec, reads->len);
    for (guint round = 0; round < 2; round++)
        for (guint i = 0; i < reads->len; i++)
            if ((((const Read *)reads->pdata[i])->topic.kind >= READ_SUMMARY) == round)
                pass_read(codec, reads->pdata[i]);
}

/* A stored read that has been found to hold is on list 1. */
static bool still_holds(Reads *reads, Read *stored)
{
    if (!stored->list) {
        Read *read = reads_get(reads, stored->topic);
        stored->list = read->digest == stored->digest;
        read->entry = stored->list ? stored->entry : read->entry;
    }
    return stored->list;
}

static bool reads_the_same(Codec *codec, Reads *reads)
{
    for (guint count = pass_count(codec, 0); count; count--) {
        Read *stored = (Read *)pass_read(codec, NULL);
        if (!stored || !still_holds(reads, stored))
            return false;
    }
    return true;
}

/* Another way starts where the claim's does, and has what a rule reads off that. */
static bool way_fits(const Way *way, const Claim *claim)
{
    if (!way->path)
        return true;
    const Trace *start = first_in_body(claim->effect.path);
    Effect effect = way_effect(way, claim);
    return start && way->path->function == start->function &&
           (effect_is_whole(&effect) || !effect_is_whole(&claim->effect));
}

static bool outcome_fits(const Outcome *outcome, const Claim *claim)
{
    const Arrival *arrival = &outcome->arrival;
    if (!arrival->is_found)
        return outcome->stop.text;
    return arrival->trigger.text && way_fits(&arrival->way, claim) &&
           way_fits(&arrival->then, claim->then ? claim->then : claim);
}

static const Outcome *find(Kept *kept, const Claim *claim, guint64 key, guint most_steps)
{
    const Outcome *known = g_hash_table_lookup(kept->outcomes, GSIZE_TO_POINTER(key));
    if (known)
        return known->steps <= most_steps ? known : NULL;
    Codec codec;
    if (!codec_open_run(kept->solver->journal, key, &codec))
        return NULL;
    Outcome outcome = {.steps = (guint)pass_number(&codec, 0)};
    if (outcome.steps > most_steps || !reads_the_same(&codec, kept->reads))
        return NULL;
    pass_outcome(&codec, &outcome);
    return codec.reader.failed || !outcome_fits(&outcome, claim) ? NULL : remember(kept, key, &outcome);
}

const Outcome *kept_find(Kept *kept, const Claim *claim, guint64 digest, guint budget)
{
    const Outcome *ended = find(kept, claim, key_of_search(kept, digest, 0), budget - 1);
    return ended ? ended : find(kept, claim, key_of_search(kept, digest, budget), budget);
}

void kept_add(Kept *kept, guint64 digest, guint budget, Outcome outcome)
{
    guint64 key = key_of_search(kept, digest, outcome.steps < budget ? 0 : budget);
    remember(kept, key, &outcome);
    if (pace_has_stopped(kept->solver->options.pace))
        return;
    Codec codec = codec_writing(kept->solver->journal);
    pass_key(&codec, key);
    pass_number(&codec, outcome.steps);
    write_reads(&codec, kept->reads->list);
    pass_outcome(&codec, &outcome);
    codec_finish(&codec, ENTRY_RUN, NULL);
}
