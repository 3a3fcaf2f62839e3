#include "rules/engine/interpret/replay/replay.h"

Reads reads_new(Terms *terms, Oracle *oracle, void *data)
{
    return (Reads){terms, oracle, data, arena_new(), key_map_new(0), g_ptr_array_new(), 1};
}

void reads_clear(Reads *reads)
{
    arena_free(reads->arena);
    key_map_clear(&reads->by_topic);
    g_ptr_array_unref(reads->list);
}

void reads_start_list(Reads *reads)
{
    g_ptr_array_set_size(reads->list, 0);
    reads->list_count++;
}

static guint64 hash_topic(const Topic *topic)
{
    const void *parts[] = {topic->function, topic->other, topic->sym, topic->type, topic->term, topic->range};
    guint64 hash = hash_mix(hash_mix(0, topic->kind), (guint64)topic->number << 32 | topic->site);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = parts[i] ? hash_mix(hash, GPOINTER_TO_SIZE(parts[i]) + i) : hash;
    return hash;
}

Read *reads_get(Reads *reads, Topic topic)
{
    topic.term = term_lasting(reads->terms, topic.term);
    void **slot = key_map_slot(&reads->by_topic, hash_topic(&topic));
    Read *read = *slot;
    if (!read) {
        read = *slot = arena_copy(reads->arena, &(Read){.topic = topic}, sizeof(Read));
        reads->oracle(read, reads->data);
    }
    if (read->list != reads->list_count)
        g_ptr_array_add(reads->list, read);
    read->list = reads->list_count;
    return read;
}

const Summary *replay_summary(const Replay *replay, Function *function)
{
    return &reads_get(replay->reads, (Topic){READ_SUMMARY, .function = function})->answer.instance->summary;
}

const Writes *replay_writes(const Replay *replay, const Function *function)
{
    reads_get(replay->reads, (Topic){READ_WRITES, .function = (Function *)function});
    return function->writes;
}

const Stored *replay_stored(const Replay *replay, Sym *sym)
{
    return reads_get(replay->reads, (Topic){READ_STORED, .sym = sym})->stored;
}

const Term *replay_initial(const Replay *replay, const Term *address)
{
    return reads_get(replay->reads, (Topic){READ_INITIAL, .term = address})->term;
}

void replay_read_body(const Replay *replay, Function *function)
{
    reads_get(replay->reads, (Topic){READ_BODY, .function = function});
}

Function *replay_virtual_targets(const Run *run, Sym *method, Sym *type)
{
    return reads_get(run->frame->replay->reads, (Topic){READ_VIRTUAL, .sym = method, .type = type})
        ->answer.function;
}

Answer replay_ask(const Run *run, const Question *question)
{
    Reads *reads = run->frame->replay->reads;
    if (question->kind == ASK_SUMMARY)
        return reads_get(reads, (Topic){READ_SUMMARY, .function = question->function})->answer;
    Topic topic = {READ_ANSWER,
                   question->kind,
                   question->number,
                   run->function,
                   question->function,
                   question->sym,
                   question->type,
                   question->term_count ? question->terms[0] : NULL,
                   NULL};
    return reads_get(reads, topic)->answer;
}
