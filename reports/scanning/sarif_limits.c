#include "reports/scanning/sarif_limits.h"

#include <stdbool.h>
#include <zlib.h>

static int append_bytes(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

/* The upload action compresses the log without its indentation. */
static bool fits(const json_t *log, gsize most_bytes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_dump_callback(log, append_bytes, text, JSON_COMPACT);
    if (text->len <= most_bytes)
        return true;
    uLongf size = most_bytes;
    g_autofree Bytef *packed = g_malloc(size);
    return compress(packed, &size, (const Bytef *)text->str, text->len) == Z_OK;
}

/* Returns how many results had one. */
static guint remove_paths(json_t *results, gsize first)
{
    guint count = 0;
    for (gsize i = first; i < json_array_size(results); i++)
        count += json_object_del(json_array_get(results, i), "codeFlows") == 0;
    return count;
}

static void keep_first(json_t *results, gsize count)
{
    while (json_array_size(results) > count)
        json_array_remove(results, json_array_size(results) - 1);
}

char **sarif_fit(const json_t *log, json_t *results, guint finding_count, gsize most_bytes)
{
    guint pathless = 0;
    gsize with_paths = json_array_size(results);
    while (json_array_size(results) && !fits(log, most_bytes)) {
        if (with_paths) {
            with_paths /= 2;
            pathless += remove_paths(results, with_paths);
        } else {
            keep_first(results, json_array_size(results) * 3 / 4);
        }
    }
    guint kept = (guint)json_array_size(results);
    GPtrArray *cuts = g_ptr_array_new();
    if (kept < finding_count)
        g_ptr_array_add(cuts, g_strdup_printf("the last %u findings are left out; --format json has all",
                                              finding_count - kept));
    if (pathless)
        g_ptr_array_add(cuts, g_strdup_printf("the paths of the last %u results are left out, to fit "
                                              "GitHub's 10 MB; --format json has all",
                                              kept - (guint)with_paths));
    if (kept > SHOWN_RESULTS)
        g_ptr_array_add(cuts, g_strdup_printf("GitHub shows only the %d most severe of these %u results",
                                              SHOWN_RESULTS, kept));
    g_ptr_array_add(cuts, NULL);
    return (char **)g_ptr_array_free(cuts, FALSE);
}
