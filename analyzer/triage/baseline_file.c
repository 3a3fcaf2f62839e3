#include "analyzer/triage/baseline_file.h"

#include "analyzer/triage/baseline_line.h"
#include "analyzer/triage/baseline_private.h"
#include "db/base/error.h"
#include "db/base/text.h"

#include <string.h>

static void line_free(gpointer data)
{
    g_free(((Line *)data)->text);
    g_free(data);
}

static void accepted_free(gpointer data)
{
    entry_free(((Accepted *)data)->entry);
    g_free(data);
}

static void found_free(gpointer data)
{
    entry_free(((Found *)data)->entry);
    g_free(data);
}

Baseline *baseline_new(void)
{
    Baseline *baseline = g_new0(Baseline, 1);
    baseline->lines = g_ptr_array_new_with_free_func(line_free);
    baseline->accepted = g_ptr_array_new_with_free_func(accepted_free);
    baseline->found = g_ptr_array_new_with_free_func(found_free);
    return baseline;
}

void baseline_free(Baseline *baseline)
{
    if (!baseline)
        return;
    g_ptr_array_unref(baseline->lines);
    g_ptr_array_unref(baseline->accepted);
    g_ptr_array_unref(baseline->found);
    g_free(baseline);
}

static void join_reasons(Entry *entry, const char *more)
{
    g_autofree char *own = entry->reason;
    if (!more || (own && strstr(own, more)))
        entry->reason = g_steal_pointer(&own);
    else
        entry->reason = own && !strstr(more, own) ? g_strconcat(own, "; ", more, NULL) : g_strdup(more);
}

/* Takes over `more`. An upgraded line replaces the one that it was made from. */
static void join_entries(Accepted *accepted, Entry *more)
{
    Entry *kept = more->version > accepted->entry->version ? more : accepted->entry;
    g_autoptr(Entry) other = kept == more ? accepted->entry : more;
    if (other->version > 1)
        entry_widen(kept, other);
    join_reasons(kept, other->reason);
    accepted->entry = kept;
}

/* A union merge can repeat a line, and it must not excuse two findings. Two overloads that were accepted on
 * two branches have one fingerprint, though. */
static Accepted *find_repeat(const GPtrArray *namesakes, const Entry *entry)
{
    for (guint i = 0; i < namesakes->len; i++) {
        Accepted *known = namesakes->pdata[i];
        if (known->entry->version == 1 || entry->version == 1 ||
            g_str_equal(known->entry->signature, entry->signature))
            return known;
    }
    return NULL;
}

/* Takes over `entry`. `seen` maps a fingerprint to an array of Accepted. */
static Accepted *add_entry(Baseline *baseline, Entry *entry, GHashTable *seen)
{
    if (!g_hash_table_contains(seen, entry->fingerprint))
        g_hash_table_insert(seen, g_strdup(entry->fingerprint), g_ptr_array_new());
    GPtrArray *namesakes = g_hash_table_lookup(seen, entry->fingerprint);
    Accepted *accepted = find_repeat(namesakes, entry);
    if (accepted) {
        join_entries(accepted, entry);
        return accepted;
    }
    accepted = g_memdup2(&(Accepted){.entry = entry}, sizeof(Accepted));
    g_ptr_array_add(baseline->accepted, accepted);
    g_ptr_array_add(namesakes, accepted);
    return accepted;
}

static LineKind kind_of(const char *bare)
{
    static const char *const markers[] = {"<<<<<<<", "|||||||", "=======", ">>>>>>>"};
    for (gsize i = 0; i < G_N_ELEMENTS(markers); i++)
        if (g_str_has_prefix(bare, markers[i]))
            return LINE_CONFLICT;
    if (g_str_has_prefix(bare, BASELINE_HEADER))
        return LINE_HEADER;
    return !*bare || *bare == '#' ? LINE_NOTE : LINE_ENTRY;
}

static bool read_line(Baseline *baseline, Line *line, GHashTable *seen, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(line->text));
    if (line->kind == LINE_CONFLICT)
        return FAIL(error, "a merge conflict is unresolved; keep the lines of both sides");
    if (line->kind != LINE_ENTRY)
        return true;
    Entry *entry = line_parse(bare, error);
    line->kind = entry ? LINE_ENTRY : LINE_DAMAGED;
    line->accepted = entry ? add_entry(baseline, entry, seen) : NULL;
    return entry;
}

/* With `warnings`, no line is an error. */
static bool read_lines(Baseline *baseline, const char *name, GPtrArray *warnings, GError **error)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < baseline->lines->len; i++) {
        Line *line = baseline->lines->pdata[i];
        g_autoptr(GError) problem = NULL;
        if (read_line(baseline, line, seen, &problem))
            continue;
        bool is_damaged = line->kind == LINE_DAMAGED;
        if (!warnings)
            return FAIL(error, "%s:%u: %s%s", name, i + 1, problem->message,
                        is_damaged ? "; mend it, or run `exitlint baseline` again" : "");
        if (is_damaged)
            g_ptr_array_add(
                warnings, g_strdup_printf("%s:%u: %s; it becomes a comment", name, i + 1, problem->message));
    }
    return true;
}

static guint count_lines(const Baseline *baseline, LineKind kind)
{
    guint count = 0;
    for (guint i = 0; i < baseline->lines->len; i++)
        count += ((const Line *)baseline->lines->pdata[i])->kind == kind;
    return count;
}

static bool check_versions(const Baseline *baseline, const char *name, GError **error)
{
    for (guint i = 0; i < baseline->lines->len; i++) {
        const Line *line = baseline->lines->pdata[i];
        if (line->kind != LINE_HEADER)
            continue;
        g_autofree char *bare = g_strstrip(g_strdup(line->text));
        const char *version = bare + strlen(BASELINE_HEADER);
        if (!g_str_equal(version, "1") && !g_str_equal(version, BASELINE_VERSION))
            return FAIL(
                error,
                "%s is a baseline of version %s, and this exitlint reads up to version " BASELINE_VERSION
                "; upgrade exitlint",
                name, version);
    }
    return true;
}

/* The lines, whatever their ends, with no entries yet. */
static Baseline *split_lines(const char *name, const char *data, gsize size, GError **error)
{
    g_autofree char *text = text_decode(data, size, LEGACY_KEPT);
    if (!text) {
        (void)FAIL(error, "%s is not a baseline: it is not UTF-8 text", name);
        return NULL;
    }
    g_autoptr(Baseline) baseline = baseline_new();
    baseline->has_mark = text_mark_size(data, size);
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    for (const char *start = text; *start;) {
        gsize length = strcspn(start, line_end);
        Line *line = g_new0(Line, 1);
        line->text = g_strndup(start, length + (start[length] != '\0'));
        g_autofree char *bare = g_strstrip(g_strdup(line->text));
        line->kind = kind_of(bare);
        g_ptr_array_add(baseline->lines, line);
        start += strlen(line->text);
    }
    return check_versions(baseline, name, error) ? g_steal_pointer(&baseline) : NULL;
}

static bool has_header(const Baseline *baseline, const char *name, GError **error)
{
    return count_lines(baseline, LINE_HEADER) ||
           FAIL(error, "%s is not a baseline: it lacks the line \"" BASELINE_HEADER BASELINE_VERSION "\"",
                name);
}

Baseline *baseline_parse(const char *name, const char *text, gsize length, GError **error)
{
    g_autoptr(Baseline) baseline = split_lines(name, text, length, error);
    return baseline && has_header(baseline, name, error) && read_lines(baseline, name, NULL, error)
               ? g_steal_pointer(&baseline)
               : NULL;
}

Baseline *baseline_salvage(const char *name, const char *text, gsize length, GPtrArray *warnings,
                           GError **error)
{
    g_autoptr(Baseline) baseline = split_lines(name, text, length, error);
    if (!baseline || !read_lines(baseline, name, warnings, error))
        return NULL;
    if (!baseline->accepted->len && !memchr(text, '#', length)) {
        g_ptr_array_set_size(warnings, 0);
        return baseline_new();
    }
    return baseline->accepted->len || has_header(baseline, name, error) ? g_steal_pointer(&baseline) : NULL;
}

Baseline *baseline_read(const char *path, const Checkout *checkout, GError **error)
{
    g_autofree char *stored = checkout_name(checkout, path);
    GBytes *committed = overlay_content(checkout->overlay, stored);
    gsize length = committed ? g_bytes_get_size(committed) : 0;
    if (committed)
        return baseline_parse(path, length ? g_bytes_get_data(committed, NULL) : "", length, error);
    if (!checkout_has(checkout, stored)) {
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            (void)FAIL(error, "the commit does not have the baseline %s; `git add` it", path);
        else
            (void)FAIL(error, "there is no baseline %s; `exitlint baseline --output %s` writes it", path,
                       path);
        return NULL;
    }
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, &length, error) ? baseline_parse(path, text, length, error)
                                                            : NULL;
}
