#include "analyzer/extract/worker/pch/summary.h"

#include "db/base/paths.h"

static bool read_fields(Reader *reader, PchSummary *summary)
{
    summary->covered = read_hashes(reader);
    summary->inputs = read_inputs(reader);
    summary->pinned = read_inputs(reader);
    summary->errors.hashes = read_hashes(reader);
    summary->errors.cause = reader_string(reader);
    summary->errors.rank = reader_string(reader);
    summary->pending = read_hashes(reader);
    summary->meaning = meaning_new();
    meaning_read(summary->meaning, reader);
    summary->names = names_new();
    names_read(summary->names, reader);
    return !reader->failed;
}

bool summary_read(const char *path, PchSummary *summary)
{
    g_autofree char *name = g_strconcat(path, PCH_SUMMARY, NULL);
    gsize size = 0;
    if (!g_file_get_contents(name, &summary->bytes, &size, NULL) || size < sizeof(guint64))
        return false;
    const guint8 *start = (const guint8 *)summary->bytes;
    const guint8 *end = start + size - sizeof(guint64);
    Reader checksum = {end, start + size, false};
    return reader_key(&checksum) == content_hash(start, (gsize)(end - start)) &&
           read_fields(&(Reader){start, end, false}, summary);
}

bool summary_write(const char *path, const PchSummary *summary)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_hashes(bytes, summary->covered);
    put_inputs(bytes, summary->inputs);
    put_inputs(bytes, summary->pinned);
    put_hashes(bytes, summary->errors.hashes);
    bytes_put_string(bytes, summary->errors.cause);
    bytes_put_string(bytes, summary->errors.rank);
    put_hashes(bytes, summary->pending);
    meaning_put(summary->meaning, bytes);
    names_put(summary->names, bytes);
    bytes_put_key(bytes, content_hash(bytes->data, bytes->len));
    g_autofree char *name = g_strconcat(path, PCH_SUMMARY, NULL);
    return g_file_set_contents_full(name, (const char *)bytes->data, bytes->len, G_FILE_SET_CONTENTS_NONE,
                                    0666, NULL);
}

void summary_clear(PchSummary *summary)
{
    g_clear_pointer(&summary->covered, g_array_unref);
    g_clear_pointer(&summary->inputs, g_array_unref);
    g_clear_pointer(&summary->pending, g_array_unref);
    g_clear_pointer(&summary->pinned, g_array_unref);
    errors_clear(&summary->errors);
    g_clear_pointer(&summary->meaning, meaning_free);
    g_clear_pointer(&summary->names, names_free);
    g_clear_pointer(&summary->bytes, g_free);
}
