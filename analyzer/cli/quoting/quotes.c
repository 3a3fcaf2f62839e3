#include "analyzer/cli/quoting/quotes.h"

#include "analyzer/cli/console/output.h"
#include "analyzer/index/manifest.h"
#include "db/base/paths.h"

enum { MOST_NAMED = 20 };

struct Quotes {
    const Checkout *checkout;
    const GPtrArray *manifests;
    GPtrArray *texts;     /* GHashTable *, of manifest_contents; NULL until a file is asked about */
    GHashTable *contents; /* stored path -> GBytes *, or NULL if it may not be quoted */
    GPtrArray *outdated;  /* names */
};

Quotes *quotes_new(const Checkout *checkout, const GPtrArray *manifests)
{
    Quotes *quotes = g_new(Quotes, 1);
    *quotes = (Quotes){
        .checkout = checkout,
        .manifests = manifests,
        .contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        .outdated = g_ptr_array_new_with_free_func(g_free),
    };
    return quotes;
}

void quotes_free(Quotes *quotes)
{
    g_clear_pointer(&quotes->texts, g_ptr_array_unref);
    g_hash_table_unref(quotes->contents);
    g_ptr_array_unref(quotes->outdated);
    g_free(quotes);
}

static GPtrArray *decode_texts(const GPtrArray *manifests)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; manifests && i < manifests->len; i++) {
        GHashTable *hashes = manifest_contents(manifests->pdata[i]);
        if (hashes)
            g_ptr_array_add(texts, hashes);
    }
    return texts;
}

static bool may_have_read(const GPtrArray *texts, const char *file)
{
    for (guint i = 0; i < texts->len; i++)
        if (g_hash_table_contains(texts->pdata[i], file))
            return true;
    return texts->len == 0;
}

static bool was_analysed(const GPtrArray *texts, const char *file, GBytes *content)
{
    guint64 hash = content_hash(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
    for (guint i = 0; i < texts->len; i++) {
        const guint64 *analysed = g_hash_table_lookup(texts->pdata[i], file);
        if (analysed && *analysed == hash)
            return true;
    }
    return false;
}

static GBytes *read_if_analysed(Quotes *quotes, const char *file)
{
    quotes->texts = quotes->texts ? quotes->texts : decode_texts(quotes->manifests);
    if (!may_have_read(quotes->texts, file))
        return NULL;
    g_autoptr(GBytes) content = checkout_read(quotes->checkout, file);
    if (content && was_analysed(quotes->texts, file, content))
        return g_steal_pointer(&content);
    names_add(quotes->outdated, file);
    return NULL;
}

static GBytes *content_of(Quotes *quotes, const char *file)
{
    if (!g_hash_table_contains(quotes->contents, file))
        g_hash_table_insert(quotes->contents, g_strdup(file), read_if_analysed(quotes, file));
    return g_hash_table_lookup(quotes->contents, file);
}

GBytes *quotes_read(Quotes *quotes, const char *file)
{
    GBytes *content = content_of(quotes, file);
    return content ? g_bytes_ref(content) : NULL;
}

bool quotes_is_outdated(Quotes *quotes, const char *file)
{
    return !content_of(quotes, file) && names_have(quotes->outdated, file);
}

void quotes_warn(const Quotes *quotes)
{
    guint count = quotes->outdated->len;
    if (!count)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, MOST_NAMED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)quotes->outdated->pdata[i]);
    if (count > MOST_NAMED)
        g_string_append_printf(list, " and %u more", count - MOST_NAMED);
    output_message("warning: %s %s changed since the analysis, so %s source is left out and %s line numbers "
                   "may be wrong; run `exitlint check` again",
                   list->str, count == 1 ? "has" : "have", count == 1 ? "its" : "their",
                   count == 1 ? "its" : "their");
}
