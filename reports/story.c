#include "reports/story.h"

#include "reports/printable.h"
#include "reports/summary.h"

#include <string.h>

/* A row that stands for fewer steps than this would save nothing. */
enum { FEWEST_FOLDED = 2 };

/* An annotation has little room, and the end of a story matters as much as its start. */
enum { PLAIN_ROWS_AT_AN_END = 8 };

static bool is_within(const char *path, const char *folder)
{
    gsize length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length] || length == 1);
}

void append_path(GString *out, const Report *report, const char *file)
{
    if (!report->root || !report->cwd || g_path_is_absolute(file) || strcmp(report->root, report->cwd) == 0) {
        append_printable(out, file);
        return;
    }
    g_autofree char *path = g_build_filename(report->root, file, NULL);
    if (!is_within(report->cwd, report->root) && !is_within(report->root, report->cwd)) {
        append_printable(out, path);
        return;
    }
    g_autofree char *folder = g_canonicalize_filename(report->cwd, "/");
    while (!is_within(path, folder)) {
        g_string_append(out, "../");
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
    const char *rest = path + strlen(folder);
    append_printable(out, rest + (*rest == '/'));
}

void append_place(GString *out, const Report *report, const Location *at)
{
    if (!at->file)
        return;
    append_path(out, report, at->file);
    if (at->line)
        g_string_append_printf(out, ":%u", at->line);
}

char *story_sentence(const Report *report, const char *text)
{
    g_autoptr(GRegex) place = g_regex_new("^([^:']+):\\d+: | at ([^:']+):\\d+$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!text || !g_regex_match(place, text, 0, &match))
        return printable(text);
    int start = 0;
    int end = 0;
    g_match_info_fetch_pos(match, g_match_info_get_match_count(match) - 1, &start, &end);
    g_autofree char *before = g_strndup(text, (gsize)start);
    g_autofree char *file = g_strndup(text + start, (gsize)(end - start));
    GString *out = g_string_new(NULL);
    append_printable(out, before);
    append_path(out, report, file);
    append_printable(out, text + end);
    return g_string_free(out, FALSE);
}

static bool has_several_threads(const Finding *finding)
{
    const GPtrArray *parts = finding->parts;
    for (guint i = 1; i < parts->len; i++)
        if (((const StoryPart *)parts->pdata[i])->thread != ((const StoryPart *)parts->pdata[0])->thread)
            return true;
    return false;
}

guint story_thread_number(const Finding *finding, const StoryPart *part)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < finding->parts->len; i++) {
        guint thread = ((const StoryPart *)finding->parts->pdata[i])->thread;
        if (thread == part->thread)
            break;
        g_hash_table_add(earlier, GUINT_TO_POINTER(thread));
    }
    return g_hash_table_size(earlier) + 1;
}

static bool labels_name_threads(const Finding *finding)
{
    for (guint i = 0; i < finding->parts->len; i++) {
        const char *label = ((const StoryPart *)finding->parts->pdata[i])->label;
        if (label && g_str_match_string("thread", label, FALSE) && !strstr(label, "thread_local"))
            return true;
    }
    return false;
}

/* A part's label, which names its thread if the finding has several. The caller frees it. */
static char *story_label(const Finding *finding, const StoryPart *part)
{
    GString *label = g_string_new(NULL);
    append_printable(label, part->label);
    if (has_several_threads(finding) && !labels_name_threads(finding))
        g_string_append_printf(label, " (thread %u)", story_thread_number(finding, part));
    return g_string_free(label, FALSE);
}

char *story_count(const Finding *finding)
{
    if (finding->count <= 1)
        return NULL;
    guint others = finding->count - 1;
    return g_strdup_printf("this finding also stands for %u other place%s", others, plural(others));
}

static void row_free(gpointer data)
{
    StoryRow *row = data;
    g_free(row->label);
    g_free(row->place);
    g_free(row->text);
    g_free(row);
}

/* Takes `place` and `text`. */
static void add_row(GPtrArray *rows, char *place, char *text, bool minor)
{
    StoryRow *row = g_new0(StoryRow, 1);
    *row = (StoryRow){g_strdup(""), place, text, minor};
    g_ptr_array_add(rows, row);
}

static void add_step(GPtrArray *rows, const Report *report, const Step *step)
{
    GString *place = g_string_new(NULL);
    append_place(place, report, &step->at);
    add_row(rows, g_string_free(place, FALSE), printable(step->text), step->in_system_header);
}

static bool same_step(const Step *a, const Step *b)
{
    return a->at.line == b->at.line && g_strcmp0(a->at.file, b->at.file) == 0 &&
           g_strcmp0(a->text, b->text) == 0;
}

/* How many of the last steps can be left out because `told` ends with them too. The first step always stays.
 */
static guint shared_ending(const GPtrArray *steps, const GPtrArray *told)
{
    guint count = 0;
    while (told && count + 1 < steps->len && count < told->len &&
           same_step(steps->pdata[steps->len - 1 - count], told->pdata[told->len - 1 - count]))
        count++;
    return count >= FEWEST_FOLDED ? count : 0;
}

/* Steps from `start` that can be folded. The last of a run stays, as it says what the library code comes to.
 */
static guint foldable(const GPtrArray *steps, guint start, guint end)
{
    guint stop = start;
    while (stop < end && ((const Step *)steps->pdata[stop])->in_system_header)
        stop++;
    return start > 0 && stop - start > FEWEST_FOLDED ? stop - start - 1 : 0;
}

static void add_steps(GPtrArray *rows, const Report *report, const GPtrArray *steps, const GPtrArray *told)
{
    guint shared = shared_ending(steps, told);
    guint end = steps->len - shared;
    for (guint i = 0; i < end; i++) {
        guint folded = foldable(steps, i, end);
        if (folded)
            add_row(rows, g_strdup("..."), g_strdup_printf("%u steps in system headers", folded), true);
        i += folded;
        add_step(rows, report, steps->pdata[i]);
    }
    if (shared)
        add_row(rows, g_strdup("..."),
                g_strdup_printf("%u more steps, as in the first of this group", shared), true);
}

GPtrArray *story_rows(const Report *report, const Finding *finding, const Finding *told)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);
    for (guint i = 0; i < finding->parts->len; i++) {
        const StoryPart *part = finding->parts->pdata[i];
        const StoryPart *told_part = told && i < told->parts->len ? told->parts->pdata[i] : NULL;
        guint first = rows->len;
        add_steps(rows, report, part->steps, told_part ? told_part->steps : NULL);
        if (first < rows->len) {
            StoryRow *row = rows->pdata[first];
            g_free(row->label);
            row->label = story_label(finding, part);
        }
    }
    return rows;
}

/* Appends the part that starts at row `first`, and returns where the next one starts. */
static guint append_plain_part(GString *out, const GPtrArray *rows, guint first)
{
    guint end = first + 1;
    while (end < rows->len && !*((const StoryRow *)rows->pdata[end])->label)
        end++;
    for (guint i = first; i < end; i++) {
        if (i == first + PLAIN_ROWS_AT_AN_END && end - i >= PLAIN_ROWS_AT_AN_END + FEWEST_FOLDED) {
            g_string_append_printf(out, "\n  ...  %u more lines", end - PLAIN_ROWS_AT_AN_END - i);
            i = end - PLAIN_ROWS_AT_AN_END;
        }
        const StoryRow *row = rows->pdata[i];
        if (*row->label)
            g_string_append_printf(out, "\n%s:", row->label);
        g_string_append_printf(out, "\n  %s%s%s", row->place, *row->place ? "  " : "", row->text);
    }
    return end;
}

char *story_plain(const Report *report, const Finding *finding)
{
    GString *out = g_string_new(NULL);
    append_printable(out, finding->message);
    g_autoptr(GPtrArray) rows = story_rows(report, finding, NULL);
    for (guint i = 0; i < rows->len;)
        i = append_plain_part(out, rows, i);
    for (guint i = 0; i < finding->assumptions->len; i++)
        append_printable(g_string_append(out, "\nassumes: "), finding->assumptions->pdata[i]);
    g_autofree char *count = story_count(finding);
    if (count)
        g_string_append_printf(out, "\ncount: %s", count);
    if (finding->help)
        append_printable(g_string_append(out, "\nhelp: "), finding->help);
    return g_string_free(out, FALSE);
}
