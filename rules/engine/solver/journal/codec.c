#include "rules/engine/solver/journal/codec.h"

#include <string.h>

static Entry *entry_at(const Journal *journal, guint32 number)
{
    return &g_array_index(journal->entries, Entry, number);
}

/* An entry's head has its kind and the size of the rest, which is never 0. */
static Reader read_entry(Reader *reader, EntryKind *kind)
{
    guint64 head = reader_number(reader);
    guint64 size = head / ENTRY_KIND_COUNT;
    *kind = (EntryKind)(head % ENTRY_KIND_COUNT);
    reader->failed |= !size || size > (guint64)(reader->end - reader->at);
    const guint8 *start = reader->at;
    reader->at += reader->failed ? 0 : size;
    return (Reader){start, reader->at, reader->failed};
}

void entries_index(Journal *journal)
{
    Reader reader = journal->earlier;
    g_array_set_size(journal->entries, 1);
    while (reader.at < reader.end && !reader.failed) {
        Entry entry = {.start = (guint32)(reader.at - journal->earlier.at)};
        Reader content = read_entry(&reader, &entry.kind);
        if (entry.kind == ENTRY_RUN)
            g_hash_table_insert(journal->runs, GSIZE_TO_POINTER(reader_key(&content)),
                                GUINT_TO_POINTER(journal->entries->len));
        g_array_append_val(journal->entries, entry);
    }
}

static Codec codec_reading(Journal *journal, guint32 number)
{
    Reader reader = journal->earlier;
    reader.at += entry_at(journal, number)->start;
    EntryKind kind;
    return (Codec){journal, journal->solver, true, read_entry(&reader, &kind), number, 0, 0};
}

bool codec_open_run(Journal *journal, guint64 key, Codec *codec)
{
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(journal->runs, GSIZE_TO_POINTER(key)));
    if (!number)
        return false;
    *codec = codec_reading(journal, number);
    pass_key(codec, key);
    return true;
}

Codec codec_writing(Journal *journal)
{
    return (Codec){.journal = journal, .solver = journal->solver, .start = journal->drafts->len};
}

/* The journal is a GString because appending to one is inline. It writes many millions of small numbers. */
static void put_number(GString *bytes, guint64 number)
{
    guint8 encoded[BYTES_MAX_NUMBER];
    guint length = bytes_encode_number(encoded, number);
    for (guint i = 0; i < length; i++)
        g_string_append_c(bytes, (char)encoded[i]);
}

guint32 codec_finish(Codec *codec, EntryKind kind, const void *item)
{
    Journal *journal = codec->journal;
    gsize size = journal->drafts->len - codec->start;
    put_number(journal->added, size * ENTRY_KIND_COUNT + kind);
    g_string_append_len(journal->added, journal->drafts->str + codec->start, (gssize)size);
    g_string_truncate(journal->drafts, codec->start);
    Entry entry = {.item = item, .digest = codec->digest, .kind = kind};
    g_array_append_val(journal->entries, entry);
    return journal->entries->len - 1;
}

bool codec_require(Codec *codec, bool is_sound)
{
    codec->reader.failed |= !is_sound;
    return !codec->reader.failed;
}

void codec_mix(Codec *codec, guint64 value)
{
    codec->digest = hash_mix(codec->digest, value);
}

guint64 pass_number(Codec *codec, guint64 number)
{
    if (codec->is_reading)
        number = reader_number(&codec->reader);
    else
        put_number(codec->journal->drafts, number);
    codec_mix(codec, number);
    return number;
}

guint32 pass_index(Codec *codec, guint32 index, guint64 limit)
{
    guint64 number = pass_number(codec, index);
    return codec_require(codec, number < limit) ? (guint32)number : 0;
}

guint32 pass_count(Codec *codec, guint32 count)
{
    return pass_index(codec, count,
                      codec->is_reading ? (guint64)(codec->reader.end - codec->reader.at) : G_MAXUINT64);
}

gint64 pass_signed(Codec *codec, gint64 number)
{
    return bytes_unfold_sign(pass_number(codec, bytes_fold_sign(number)));
}

guint64 pass_key(Codec *codec, guint64 key)
{
    guint64 stored = GUINT64_TO_LE(key);
    if (codec->is_reading)
        key = reader_key(&codec->reader);
    else
        g_string_append_len(codec->journal->drafts, (const char *)&stored, sizeof stored);
    codec_mix(codec, key);
    return key;
}

const char *pass_text(Codec *codec, const char *text)
{
    if (codec->is_reading)
        text = reader_string(&codec->reader);
    else
        g_string_append_len(codec->journal->drafts, text, (gssize)strlen(text) + 1);
    for (const char *at = text; *at; at++)
        codec_mix(codec, (guint8)*at);
    codec_mix(codec, 0);
    return text;
}

void *pass_array(Codec *codec, const void *items, gsize size)
{
    return codec->is_reading ? arena_alloc(codec->solver->arena, size) : (void *)items;
}

static void remember(Journal *journal, const Shared *shared, const void *item, guint32 number)
{
    if (shared->slot)
        *shared->slot(item) = number;
    else
        g_hash_table_insert(journal->numbers, (void *)item, GUINT_TO_POINTER(number));
}

static guint32 write_shared(Journal *journal, const Shared *shared, const void *item)
{
    guint32 number =
        shared->slot ? *shared->slot(item) : GPOINTER_TO_UINT(g_hash_table_lookup(journal->numbers, item));
    if (number)
        return number;
    Codec codec = codec_writing(journal);
    shared->pass(&codec, item);
    number = codec_finish(&codec, shared->kind, item);
    remember(journal, shared, item, number);
    return number;
}

static void read_shared(Journal *journal, const Shared *shared, guint32 number)
{
    Codec codec = codec_reading(journal, number);
    const void *item = shared->pass(&codec, NULL);
    if (!item || codec.reader.failed)
        return;
    entry_at(journal, number)->item = item;
    entry_at(journal, number)->digest = codec.digest;
    remember(journal, shared, item, number);
}

const void *pass_shared(Codec *codec, const Shared *shared, const void *item)
{
    Journal *journal = codec->journal;
    guint32 number = 0;
    if (codec->is_reading) {
        number = reader_index(&codec->reader, codec->number);
        if (!codec_require(codec, !number || entry_at(journal, number)->kind == shared->kind))
            return NULL;
        if (number && !entry_at(journal, number)->item)
            read_shared(journal, shared, number);
    } else {
        number = item ? write_shared(journal, shared, item) : 0;
        put_number(journal->drafts, number);
    }
    const Entry *entry = entry_at(journal, number);
    codec_require(codec, !number || entry->item);
    codec_mix(codec, entry->digest);
    return entry->item;
}
