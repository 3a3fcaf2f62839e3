#include "analyzer/triage/baseline_entry.h"

#include "analyzer/triage/fingerprint.h"

#include <string.h>
#include <xxhash.h>

Entry *entry_new(guint version)
{
    Entry *entry = g_new0(Entry, 1);
    entry->version = version;
    entry->exceptions = g_ptr_array_new_with_free_func(g_free);
    entry->hints = g_array_new(FALSE, FALSE, sizeof(guint32));
    entry->place_count = 1;
    return entry;
}

void entry_free(Entry *entry)
{
    if (!entry)
        return;
    g_free(entry->rule);
    g_free(entry->file);
    g_free(entry->fingerprint);
    g_free(entry->reason);
    g_free(entry->words);
    g_free(entry->function);
    g_free(entry->signature);
    g_free(entry->subject);
    g_ptr_array_unref(entry->exceptions);
    g_array_unref(entry->hints);
    g_free(entry);
}

static GString *dense_line(Checkout *checkout, const Location *at)
{
    GString *dense = g_string_new(NULL);
    for (const char *c = checkout_line(checkout, at->file, at->line); c && *c; c++)
        if (g_ascii_isgraph(*c))
            g_string_append_c(dense, *c);
    return dense;
}

/* A comment after the code is left out. */
static void add_hint(Entry *entry, Checkout *checkout, const Location *at, const char *function)
{
    g_autoptr(GString) line = dense_line(checkout, at);
    for (gsize i = 1; i < line->len; i++)
        if (g_str_has_prefix(line->str + i, "//") || g_str_has_prefix(line->str + i, "/*"))
            g_string_truncate(line, i);
    g_autofree char *name = fingerprint_stable_name(function);
    g_string_append(line, name);
    guint32 hint = XXH32(line->str, line->len, 0) >> (32 - 4 * ENTRY_HINT_DIGITS);
    g_array_append_val(entry->hints, hint);
}

static guint32 hash_of_names(const GPtrArray *names)
{
    guint32 hash = 0;
    for (guint i = 0; i < names->len; i++)
        hash = XXH32(names->pdata[i], strlen(names->pdata[i]), hash);
    return hash;
}

/* Where a file outside the project lies depends on the machine. */
static char *portable_path(const char *file)
{
    return file && *file == '/' ? g_strconcat("...", strrchr(file, '/'), NULL) : g_strdup(file ? file : "");
}

Entry *entry_of_finding(const Finding *finding, Checkout *checkout)
{
    Entry *entry = entry_new(2);
    entry->rule = g_strdup(finding->rule);
    entry->file = portable_path(finding->at.file);
    entry->fingerprint = g_strdup(finding->fingerprint);
    entry->function = fingerprint_stable_name(finding->function);
    entry->signature = g_strdup(finding->signature ? finding->signature : "");
    entry->subject = fingerprint_stable_name(finding->subject);
    entry->overloads = hash_of_names(finding->overloads);
    for (guint i = 0; i < finding->exceptions->len; i++) {
        g_autofree char *name = fingerprint_stable_name(finding->exceptions->pdata[i]);
        names_add(entry->exceptions, name);
    }
    entry->has_verdict = finding_verdict_name(finding);
    entry->verdict = finding->verdict;
    entry->place_count = finding->count;
    g_autoptr(GString) line = dense_line(checkout, &finding->at);
    entry->line_hint = XXH32(line->str, line->len, 0);
    add_hint(entry, checkout, &finding->at, finding->function);
    for (guint i = 0; i < finding->other_places->len; i++) {
        const Step *place = finding->other_places->pdata[i];
        add_hint(entry, checkout, &place->at, place->function);
    }
    return entry;
}

static bool is_surer(const Entry *accepted, const Entry *found)
{
    return found->has_verdict && found->verdict < accepted->verdict;
}

/* An unproven finding also stands for places and types that it did not while it was shown. */
static bool has_faded(const Entry *accepted, const Entry *found)
{
    return found->verdict == VERDICT_UNPROVEN && accepted->verdict != VERDICT_UNPROVEN;
}

bool entry_covers(const Entry *accepted, const Entry *found)
{
    if (accepted->version == 1 || has_faded(accepted, found))
        return true;
    for (guint i = 0; i < found->exceptions->len; i++)
        if (!names_have(accepted->exceptions, found->exceptions->pdata[i]))
            return false;
    return found->place_count <= accepted->place_count && !is_surer(accepted, found);
}

static GString *next_clause(GString *text)
{
    return g_string_append(text, text->len ? "; " : "");
}

char *entry_excess(const Entry *accepted, const Entry *found)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < found->exceptions->len; i++)
        if (!names_have(accepted->exceptions, found->exceptions->pdata[i]))
            g_string_append_printf(next_clause(text), "%s was not accepted",
                                   (const char *)found->exceptions->pdata[i]);
    if (found->place_count > accepted->place_count)
        g_string_append_printf(next_clause(text), "it has %u places, and %u %s accepted", found->place_count,
                               accepted->place_count, accepted->place_count == 1 ? "was" : "were");
    if (is_surer(accepted, found))
        g_string_append_printf(next_clause(text), "it is %s, and was accepted as %s",
                               verdict_name(found->verdict), verdict_name(accepted->verdict));
    return g_string_free(text, FALSE);
}

static guint count_hint(const GArray *hints, guint end, guint32 hint)
{
    guint count = 0;
    for (guint i = 0; i < end; i++)
        count += g_array_index(hints, guint32, i) == hint;
    return count;
}

int entry_new_place(const Entry *accepted, const Entry *found)
{
    if (found->place_count <= accepted->place_count || accepted->hints->len < accepted->place_count)
        return -1;
    int first = -1;
    guint unknown = 0;
    for (guint i = 0; i < found->hints->len; i++) {
        guint32 hint = g_array_index(found->hints, guint32, i);
        if (count_hint(found->hints, i + 1, hint) <= count_hint(accepted->hints, accepted->hints->len, hint))
            continue;
        first = unknown++ ? first : (int)i;
    }
    /* With more, an accepted line has been edited, and looks as new as the new one. */
    return unknown == found->place_count - accepted->place_count ? first : -1;
}

void entry_widen(Entry *entry, const Entry *other)
{
    for (guint i = 0; i < other->exceptions->len; i++)
        names_add(entry->exceptions, other->exceptions->pdata[i]);
    entry->verdict = MIN(entry->verdict, other->verdict);
    if (other->place_count <= entry->place_count)
        return;
    entry->place_count = other->place_count;
    g_array_set_size(entry->hints, 0);
    g_array_append_vals(entry->hints, other->hints->data, other->hints->len);
}
