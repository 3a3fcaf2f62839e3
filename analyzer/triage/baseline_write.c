#include "analyzer/triage/baseline_write.h"

#include "analyzer/triage/baseline_line.h"
#include "analyzer/triage/baseline_private.h"
#include "analyzer/triage/fingerprint.h"

#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

/* An entry's line, and the comments above it. Those of a fixed entry stay where it was. */
typedef struct {
    char *line;
    GString *notes;
    bool is_fixed;
} Row;

typedef struct {
    const BaselineRun *run;
    GPtrArray *rows;
    GHashTable *row_of; /* Accepted * to its Row */
    GHashTable *taken;  /* the fingerprints of the rows */
} Sheet;

static void row_free(gpointer data)
{
    Row *row = data;
    g_free(row->line);
    g_string_free(row->notes, TRUE);
    g_free(row);
}

static bool can_judge(const BaselineRun *run, const Accepted *accepted)
{
    return baseline_can_judge(accepted->entry, run->results, &run->scope);
}

/* `accepted` may be NULL. */
static void add_row(Sheet *sheet, const Accepted *accepted, const Entry *entry, bool is_fixed)
{
    Row *row = g_memdup2(&(Row){line_format(entry), g_string_new(NULL), is_fixed}, sizeof(Row));
    g_ptr_array_add(sheet->rows, row);
    g_hash_table_insert(sheet->row_of, (Accepted *)accepted, row);
    if (!is_fixed)
        g_hash_table_add(sheet->taken, g_strdup(entry->fingerprint));
}

/* An entry that is kept unjudged may have the fingerprint that its twin has now. */
static void make_unique(const Sheet *sheet, Entry *entry)
{
    for (guint rank = 0; g_hash_table_contains(sheet->taken, entry->fingerprint); rank++) {
        g_autofree char *known = entry->fingerprint;
        entry->fingerprint = fingerprint_with_rank(known, rank);
    }
}

static void add_found(Sheet *sheet, const Found *found, const char *reason)
{
    Entry *entry = found->entry;
    const Entry *old = found->accepted ? found->accepted->entry : NULL;
    bool is_news = !old || !entry_covers(old, entry);
    entry->reason = g_strdup(old && (old->reason || !is_news) ? old->reason : reason);
    /* What it seems to have lost may only be out of sight. */
    if (old && old->version > 1 && !can_judge(sheet->run, found->accepted)) {
        if (!is_news) {
            entry->place_count = 0;
            g_ptr_array_set_size(entry->exceptions, 0);
        }
        entry_widen(entry, old);
    }
    make_unique(sheet, entry);
    add_row(sheet, found->accepted, entry, false);
}

static const char *line_end_of(const Baseline *baseline)
{
    const Line *first = baseline->lines->len ? baseline->lines->pdata[0] : NULL;
    return first && g_str_has_suffix(first->text, "\r\n") ? "\r\n" : "\n";
}

static void move_text(GString *to, GString *from)
{
    g_string_append(to, from->str);
    g_string_truncate(from, 0);
}

/* Gives each comment to the entry below it. Those that a blank line or the header parts from the first entry
 * go to `top`, and those after the last to `bottom`. */
static void place_notes(const Baseline *baseline, const Sheet *sheet, GString *top, GString *bottom)
{
    bool is_top = true;
    for (guint i = 0; i < baseline->lines->len; i++) {
        const Line *line = baseline->lines->pdata[i];
        g_autofree char *text = g_strchomp(g_strdup(line->text));
        if (line->kind == LINE_NOTE || line->kind == LINE_DAMAGED)
            g_string_append_printf(bottom, "%s%s%s", line->kind == LINE_DAMAGED ? "# " : "", text,
                                   line_end_of(baseline));
        is_top &= line->kind != LINE_ENTRY;
        if (line->kind == LINE_ENTRY)
            move_text(((Row *)g_hash_table_lookup(sheet->row_of, line->accepted))->notes, bottom);
        else if (is_top && (line->kind == LINE_HEADER || !*text))
            move_text(top, bottom);
    }
    if (is_top)
        move_text(top, bottom);
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    return strcmp((*(Row *const *)left)->line, (*(Row *const *)right)->line);
}

GString *baseline_record(Baseline *baseline, const BaselineRun *run, const char *reason)
{
    baseline_match(baseline, run->results, run->checkout, true);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    g_autoptr(GHashTable) row_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Sheet sheet = {run, rows, row_of, taken};
    for (guint i = 0; i < baseline->accepted->len; i++) {
        const Accepted *accepted = baseline->accepted->pdata[i];
        if (!accepted->found)
            add_row(&sheet, accepted, accepted->entry, can_judge(run, accepted));
    }
    for (guint i = 0; i < baseline->found->len; i++)
        add_found(&sheet, baseline->found->pdata[i], reason);
    g_ptr_array_sort(rows, compare_rows);

    const char *line_end = line_end_of(baseline);
    GString *text = g_string_append(g_string_new(BASELINE_HEADER BASELINE_VERSION), line_end);
    g_autoptr(GString) bottom = g_string_new(NULL);
    place_notes(baseline, &sheet, text, bottom);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        g_string_append(text, row->notes->str);
        if (!row->is_fixed)
            g_string_append(g_string_append(text, row->line), line_end);
    }
    return g_string_append(text, bottom->str);
}

GString *baseline_prune(Baseline *baseline, const BaselineRun *run)
{
    baseline_match(baseline, run->results, run->checkout, true);
    GString *text = g_string_new(baseline->has_mark ? UTF8_MARK : "");
    for (guint i = 0; i < baseline->lines->len; i++) {
        const Line *line = baseline->lines->pdata[i];
        if (!line->accepted || line->accepted->found || !can_judge(run, line->accepted))
            g_string_append(text, line->text);
    }
    return text;
}
