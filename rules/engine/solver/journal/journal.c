#include "rules/engine/solver/journal/journal.h"

#include "rules/engine/graph/digest.h"
#include "rules/engine/solver/journal/codec.h"
#include "rules/engine/solver/journal/soundness.h"

enum { BYTES_PER_ENTRY = 16 }; /* fewer than is usual, so that the list is seldom moved */

Journal *journal_new(Solver *solver, GBytes *earlier)
{
    Journal *journal = g_new0(Journal, 1);
    gsize size = 0;
    const guint8 *bytes = earlier ? g_bytes_get_data(earlier, &size) : NULL;
    journal->solver = solver;
    journal->earlier = (Reader){bytes, size ? bytes + size : bytes, false};
    journal->added = g_string_new(NULL);
    journal->drafts = g_string_new(NULL);
    journal->entries = g_array_sized_new(FALSE, TRUE, sizeof(Entry), (guint)(size / BYTES_PER_ENTRY));
    journal->runs = g_hash_table_new(NULL, NULL);
    journal->numbers = g_hash_table_new(NULL, NULL);
    journal->leaks = g_hash_table_new(NULL, NULL);
    entries_index(journal);
    return journal;
}

void journal_free(Journal *journal)
{
    if (journal->added)
        g_string_free(journal->added, TRUE);
    g_string_free(journal->drafts, TRUE);
    g_array_unref(journal->entries);
    g_hash_table_unref(journal->runs);
    g_hash_table_unref(journal->numbers);
    g_hash_table_unref(journal->leaks);
    g_free(journal);
}

void journal_finish(Journal *journal, Summaries *summaries)
{
    summaries->added = g_string_free_to_bytes(g_steal_pointer(&journal->added));
    summaries->computed = journal->computed;
    summaries->reused = journal->reused;
}

static void pass_context(Codec *codec, Context *context)
{
    context->count = pass_count(codec, context->count);
    Binding *bindings = PASS_ARRAY(codec, Binding, context->bindings, context->count);
    for (guint i = 0; i < context->count; i++) {
        bindings[i].term = pass_term(codec, bindings[i].term);
        codec_require(codec, (bindings[i].value = pass_term(codec, bindings[i].value)));
    }
    context->bindings = bindings;
}

static void pass_question(Codec *codec, Question *question)
{
    QuestionKind kind = question->kind = pass_index(codec, question->kind, QUESTION_KIND_COUNT);
    question->number = pass_index(codec, question->number, G_MAXUINT32);
    if (kind == ASK_SUMMARY || kind == ASK_REFINABLE || kind == ASK_WRITES)
        codec_require(codec, (question->function = pass_function(codec, question->function)));
    if (kind == ASK_SUMMARY || kind == ASK_REFINABLE)
        pass_context(codec, &question->context);
    if ((kind >= ASK_LINK && kind <= ASK_METHOD) || kind == ASK_WRITES || kind == ASK_WRITERS ||
        kind == TELL_GIVEN_BACK) {
        question->sym = pass_sym(codec, question->sym);
        question->type = pass_sym(codec, question->type);
    }
    if (kind == ASK_TABLE || kind == TELL_CALL || kind == TELL_HOLD || kind == TELL_LOCK) {
        question->term_count = pass_count(codec, question->term_count);
        question->terms = pass_terms(codec, question->terms, question->term_count);
    }
    if (kind == TELL_REACHED || kind == TELL_HANDED_OVER)
        codec_require(codec, (question->leak = pass_leak(codec, question->leak)));
    if (kind == TELL_LOCK)
        question->leak = pass_leak(codec, question->leak);
}

static guint64 pass_answer(Codec *codec, const Question *question, guint64 digest)
{
    return question->kind < TELL_CALL ? pass_key(codec, digest) : 0;
}

/* Names this run of the instance, whatever the function's body is. */
static guint64 name_run(Journal *journal, Instance *instance)
{
    Codec codec = codec_writing(journal);
    pass_context(&codec, &instance->context);
    g_string_truncate(journal->drafts, codec.start);
    return hash_mix(hash_mix(codec.digest, instance->function->id),
                    instance->runs * 2 + journal->solver->options.tracks_orders);
}

/* Each question follows from the answers before it. So up to the first answer that differs, these are the
 * questions that a new run asks too. */
static bool gets_same_answers(Codec *codec, Dialogue *dialogue)
{
    for (guint count = pass_count(codec, 0); count; count--) {
        Question question = {0};
        pass_question(codec, &question);
        guint64 expected = pass_answer(codec, &question, 0);
        if (codec->reader.failed || !question_is_sound(&question, dialogue->asker) ||
            dialogue_repeat(dialogue, &question).digest != expected)
            return false;
    }
    return true;
}

static bool reuse(Journal *journal, guint64 key, Instance *instance, Dialogue *dialogue)
{
    Codec codec;
    if (!codec_open_run(journal, key, &codec) || !gets_same_answers(&codec, dialogue))
        return false;
    Summary summary = {0};
    guint64 digest = pass_summary(&codec, &summary);
    guint64 whole = codec.digest;
    if (!codec_require(&codec, pass_key(&codec, 0) == whole) ||
        !summary_is_sound(&summary, instance->function))
        return false;
    instance->summary = summary;
    instance->digest = digest;
    return true;
}

static void record(Journal *journal, guint64 key, Instance *instance, const Dialogue *dialogue)
{
    Codec codec = codec_writing(journal);
    pass_key(&codec, key);
    pass_count(&codec, dialogue->exchanges->len);
    for (guint i = 0; i < dialogue->exchanges->len; i++) {
        Exchange *exchange = &g_array_index(dialogue->exchanges, Exchange, i);
        pass_question(&codec, &exchange->question);
        pass_answer(&codec, &exchange->question, exchange->answer.digest);
    }
    instance->digest = pass_summary(&codec, &instance->summary);
    pass_key(&codec, codec.digest);
    codec_finish(&codec, ENTRY_RUN, NULL);
}

/* A later configuration may take the run of the first, but keeps its own under another key. */
static void reuse_or_record(Journal *journal, Instance *instance, Dialogue *dialogue)
{
    guint64 name = name_run(journal, instance);
    guint64 first = hash_mix(name, function_own_digest(journal->solver->codebase, instance->function));
    guint64 key = first + journal->solver->options.configuration;
    bool has_own = key == first || g_hash_table_contains(journal->runs, GSIZE_TO_POINTER(key));
    if (reuse(journal, has_own ? key : first, instance, dialogue)) {
        journal->reused++;
        return;
    }
    instance->summary = journal->solver->options.interpret(instance, dialogue);
    for (guint i = 0; i < instance->summary.leak_count; i++)
        instance->summary.leaks[i]->id = hash_mix(name, i);
    if (pace_has_stopped(journal->solver->options.pace))
        return;
    record(journal, key, instance, dialogue);
    journal->computed++;
}

/* A bound function has no name that lasts, and nothing calls it. */
void journal_run(Journal *journal, Instance *instance)
{
    Dialogue dialogue = dialogue_new(journal->solver, instance->function);
    if (instance->function->kind == FUNCTION_BOUND)
        instance->summary = journal->solver->options.interpret(instance, &dialogue);
    else
        reuse_or_record(journal, instance, &dialogue);
    dialogue_clear(&dialogue);
}
