#include "analyzer/extract/worker/pch/summary.h"

#include "db/base/paths.h"

#include <string.h>

static bool read_fields(Reader *reader, PchSummary *summary)
{
    summary->covered = read_hashes(reader);
    summary->inputs = read_inputs(reader);
    summary->pinned = read_inputs(reader);
    summary->own_flags = read_words(reader);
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
    put_words(bytes, summary->own_flags);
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

void summary_take_flags(PchSummary *summary, const Request *request)
{
    summary->own_flags = g_ptr_array_new();
    for (guint i = 0; i < request->arguments->len; i++)
        if (is_own_macro_flag(request->arguments->pdata[i]) ||
            is_own_folder_flag(request->arguments->pdata[i]))
            g_ptr_array_add(summary->own_flags, request->arguments->pdata[i]);
}

GPtrArray *summary_flags_for(const PchSummary *summary, const GPtrArray *flags)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < summary->own_flags->len; i++) {
        const char *flag = summary->own_flags->pdata[i];
        if (flag[1] == 'D' && !g_ptr_array_find_with_equal_func((GPtrArray *)flags, flag, g_str_equal, NULL))
            g_ptr_array_add(all, g_strdup_printf("-U%.*s", (int)strcspn(flag + 2, "=("), flag + 2));
    }
    for (guint i = 0; i < flags->len; i++)
        g_ptr_array_add(all, g_strdup(flags->pdata[i]));
    return all;
}

static guint64 hash_folders(const GPtrArray *flags)
{
    guint64 hash = 0;
    for (guint i = 0; i < flags->len; i++)
        hash = is_own_folder_flag(flags->pdata[i]) ? input_digest(flags->pdata[i], hash) : hash;
    return hash;
}

bool summary_has_other_folders(const PchSummary *summary, const GPtrArray *flags)
{
    return hash_folders(summary->own_flags) != hash_folders(flags);
}

void summary_clear(PchSummary *summary)
{
    g_clear_pointer(&summary->covered, g_array_unref);
    g_clear_pointer(&summary->inputs, g_array_unref);
    g_clear_pointer(&summary->pending, g_array_unref);
    g_clear_pointer(&summary->pinned, g_array_unref);
    g_clear_pointer(&summary->own_flags, g_ptr_array_unref);
    errors_clear(&summary->errors);
    g_clear_pointer(&summary->meaning, meaning_free);
    g_clear_pointer(&summary->names, names_free);
    g_clear_pointer(&summary->bytes, g_free);
}
