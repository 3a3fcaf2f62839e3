#include "analyzer/outcomes/passage.h"

#include <string.h>
#include <xxhash.h>

static void passage_clear(void *passage)
{
    g_free(((Passage *)passage)->file);
}

GArray *passages_new(void)
{
    GArray *passages = g_array_new(false, false, sizeof(Passage));
    g_array_set_clear_func(passages, passage_clear);
    return passages;
}

static const Passage *covering(const GArray *passages, const char *file, guint first, guint last)
{
    for (guint i = 0; file && i < passages->len; i++) {
        const Passage *passage = &g_array_index(passages, Passage, i);
        if (passage->first <= first && last < passage->first + passage->count &&
            g_str_equal(passage->file, file))
            return passage;
    }
    return NULL;
}

const Passage *passages_at(const GArray *passages, const char *file, guint line)
{
    return covering(passages, file, line, line);
}

static guint64 hash_lines(const GPtrArray *lines, guint first, guint count)
{
    guint64 hash = 0;
    for (guint i = first - 1; i < first - 1 + count; i++)
        hash = XXH3_64bits_withSeed(lines->pdata[i], strlen(lines->pdata[i]) + 1, hash);
    return hash;
}

static bool starts_at(const Passage *passage, const GPtrArray *lines, guint line)
{
    return line >= 1 && line <= lines->len && passage->count <= lines->len - line + 1 &&
           g_str_hash(lines->pdata[line - 1]) == passage->head &&
           hash_lines(lines, line, passage->count) == passage->hash;
}

static bool has_copy(const Passage *passage, const GPtrArray *lines)
{
    for (guint line = 1; line <= lines->len; line++)
        if (line != passage->first && starts_at(passage, lines, line))
            return true;
    return false;
}

void passages_add(GArray *passages, Checkout *checkout, const char *file, guint first, guint last)
{
    const GPtrArray *lines = file && first ? checkout_lines(checkout, file) : NULL;
    if (!lines || !lines->len || covering(passages, file, first, last))
        return;
    /* The compiler also ends a line at a lone CR, and a #line can name any number. */
    if (first > last || last > lines->len) {
        first = 1;
        last = lines->len;
    }
    Passage passage = {.file = g_strdup(file)};
    guint margin = 0;
    do {
        passage.first = first - MIN(margin, first - 1);
        passage.count = MIN(last + margin, lines->len) - passage.first + 1;
        passage.head = g_str_hash(lines->pdata[passage.first - 1]);
        passage.hash = hash_lines(lines, passage.first, passage.count);
        margin = 2 * margin + 1;
    } while (has_copy(&passage, lines));
    g_array_append_val(passages, passage);
}

guint passage_find(const Passage *passage, Checkout *checkout)
{
    const GPtrArray *lines = checkout_lines(checkout, passage->file);
    guint from = MIN(passage->first, lines->len);
    for (guint distance = 0; distance < lines->len; distance++) {
        if (starts_at(passage, lines, from + distance))
            return from + distance;
        if (distance && distance < from && starts_at(passage, lines, from - distance))
            return from - distance;
    }
    return 0;
}
