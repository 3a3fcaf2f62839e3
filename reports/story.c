#include "reports/story.h"

#include "reports/escape/printable.h"
#include "reports/findings.h"
#include "reports/outcome.h"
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

char *story_other_exceptions(const Finding *finding)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < finding->exceptions->len; i++)
        if (g_strcmp0(finding->exceptions->pdata[i], finding->subject) != 0)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                                   (char *)finding->exceptions->pdata[i]);
    return g_string_free(text, !text->len);
}

char *story_verdict(const Finding *finding)
{
    static const char *const meanings[] = {
        [VERDICT_SUPPORTED] = "",
        [VERDICT_PLAUSIBLE] = " (nothing refutes it, but it rests on an assumption)",
        [VERDICT_UNPROVEN] = " (nothing refutes it, but too little bears it out)",
    };
    const char *name = finding_verdict_name(finding);
    return name ? g_strconcat(name, meanings[finding->verdict], NULL) : NULL;
}

const char *story_trigger(const Finding *finding)
{
    const char *text = finding->trigger.text;
    return text && g_str_has_prefix(text, "when ") ? text + strlen("when ") : text;
}

void story_row_free(StoryRow *row)
{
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

/* Takes `label`, and gives it to row `first` if there is one. */
static void label_rows(GPtrArray *rows, guint first, char *label)
{
    if (first == rows->len) {
        g_free(label);
        return;
    }
    StoryRow *row = rows->pdata[first];
    g_free(row->label);
    row->label = label;
}

static char *place_text(const Report *report, const Location *at)
{
    GString *place = g_string_new(NULL);
    append_place(place, report, at);
    return g_string_free(place, FALSE);
}

/* Steps from `start` that can be folded. The last of a run stays, as it says what the library code comes to.
 */
static guint foldable(const GPtrArray *steps, guint start)
{
    guint stop = start;
    while (stop < steps->len && ((const Step *)steps->pdata[stop])->in_system_header)
        stop++;
    return start > 0 && stop - start > FEWEST_FOLDED ? stop - start - 1 : 0;
}

static void add_part(GPtrArray *rows, const Report *report, const Finding *finding, const StoryPart *part)
{
    guint first = rows->len;
    for (guint i = 0; i < part->steps->len; i++) {
        guint folded = foldable(part->steps, i);
        if (folded)
            add_row(rows, g_strdup("..."), g_strdup_printf("%u steps in system headers", folded), true);
        i += folded;
        const Step *step = part->steps->pdata[i];
        add_row(rows, place_text(report, &step->at), printable(step->text), step->in_system_header);
    }
    label_rows(rows, first, story_label(finding, part));
}

static void add_trigger(GPtrArray *rows, const Report *report, const Finding *finding)
{
    if (!finding->trigger.text)
        return;
    add_row(rows, place_text(report, &finding->trigger.at), printable(story_trigger(finding)), false);
    label_rows(rows, rows->len - 1, g_strdup("when"));
}

static bool passes(const StoryPart *part, const Location *at)
{
    for (guint i = 0; at->file && i < part->steps->len; i++) {
        const Step *step = part->steps->pdata[i];
        bool is_near =
            step->at.line == at->line || (step->first_line <= at->line && at->line <= step->last_line);
        if (is_near && g_strcmp0(step->at.file, at->file) == 0)
            return true;
    }
    return false;
}

static guint parts_before_trigger(const Finding *finding)
{
    for (guint i = 0; i < finding->parts->len; i++)
        if (passes(finding->parts->pdata[i], &finding->trigger.at))
            return i + 1;
    return MIN(finding->parts->len, 1);
}

GPtrArray *story_rows(const Report *report, const Finding *finding)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)story_row_free);
    guint before = parts_before_trigger(finding);
    for (guint i = 0; i < before; i++)
        add_part(rows, report, finding, finding->parts->pdata[i]);
    add_trigger(rows, report, finding);
    for (guint i = before; i < finding->parts->len; i++)
        add_part(rows, report, finding, finding->parts->pdata[i]);
    return rows;
}

/* "error in grow". */
static GString *place_heading(const Finding *finding, const char *function)
{
    GString *text = g_string_new(level_name(finding->level));
    if (function)
        append_printable(g_string_append(text, " in "), function);
    return text;
}

/* The row of a finding whose story is not told says how it differs from `told`. */
static void add_own_place(GPtrArray *rows, const Report *report, const Finding *finding, const Finding *told)
{
    GString *text = place_heading(finding, finding->function);
    if (finding->subject && g_strcmp0(finding->subject, told->subject) != 0) {
        append_printable(g_string_append(text, ", about '"), finding->subject);
        g_string_append_c(text, '\'');
    }
    g_autofree char *others = story_other_exceptions(finding);
    if (others)
        append_printable(g_string_append(text, ", which also throws "), others);
    if (finding->beyond_baseline)
        append_printable(g_string_append(text, ", beyond the baseline: "), finding->beyond_baseline);
    if (finding->worsened)
        append_printable(g_string_append(text, ", worse: "), finding->worsened);
    if (finding->verdict != VERDICT_SUPPORTED)
        g_string_append_printf(text, " (%s)", finding_verdict_name(finding));
    if (finding->count > 1 && !finding->other_places->len)
        g_string_append_printf(text, ", and %u other place%s", finding->count - 1,
                               plural(finding->count - 1));
    if (finding->confirmation)
        g_string_append_printf(text, "; %s", confirmation_outcome_name(finding->confirmation->outcome));
    if (finding_shown_fingerprint(report, finding))
        append_printable(g_string_append(text, "; fingerprint "), finding->fingerprint);
    add_row(rows, place_text(report, &finding->at), g_string_free(text, FALSE), false);
}

/* Each row names the finding's own place, since that is where a suppression comment has to go. */
static void add_other_places(GPtrArray *rows, const Report *report, const Finding *finding)
{
    for (guint i = 0; i < finding->other_places->len; i++) {
        const Step *place = finding->other_places->pdata[i];
        GString *text = place_heading(finding, place->function);
        if (finding->at.file)
            append_place(g_string_append(text, ", counted with "), report, &finding->at);
        add_row(rows, place_text(report, &place->at), g_string_free(text, FALSE), false);
    }
}

GPtrArray *story_places(const Report *report, const Finding *const *group, guint count)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)story_row_free);
    for (guint i = 0; i < count; i++) {
        if (i)
            add_own_place(rows, report, group[i], group[0]);
        add_other_places(rows, report, group[i]);
    }
    label_rows(rows, 0, g_strdup("also at"));
    return rows;
}

char *story_frame(const Step *frame, guint number)
{
    return g_strdup_printf("#%u %s%s%s", number, frame->function ? frame->function : "??",
                           frame->text ? " " : "", frame->text ? frame->text : "");
}

GPtrArray *story_stack(const Report *report, const Finding *finding)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)story_row_free);
    for (guint i = 0; finding->confirmation && i < finding->confirmation->stack->len; i++) {
        const Step *frame = finding->confirmation->stack->pdata[i];
        g_autofree char *text = story_frame(frame, i);
        add_row(rows, place_text(report, &frame->at), printable(text),
                !frame->at.file || frame->in_system_header);
    }
    label_rows(rows, 0, g_strdup("stack"));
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

static void append_plain_rows(GString *out, const GPtrArray *rows)
{
    for (guint i = 0; i < rows->len;)
        i = append_plain_part(out, rows, i);
}

static void append_plain_note(GString *out, const char *label, const char *text)
{
    if (!text)
        return;
    g_string_append_printf(out, "\n%s: ", label);
    append_printable(out, text);
}

static void append_plain_outcome(GString *out, const Report *report, const Confirmation *confirmation)
{
    g_autofree char *outcome = outcome_text(confirmation);
    g_autofree char *injection = outcome_injection(report, confirmation);
    append_plain_note(out, "confirmation", outcome);
    append_plain_note(out, "injected", injection);
    append_plain_note(out, "caveat", confirmation_caveat(confirmation));
}

char *story_plain(const Report *report, const Finding *finding)
{
    g_autofree char *verdict = story_verdict(finding);
    g_autofree char *count = story_count(finding);
    g_autofree char *others = story_other_exceptions(finding);
    g_autoptr(GPtrArray) rows = story_rows(report, finding);
    g_autoptr(GPtrArray) places = story_places(report, &finding, 1);
    g_autoptr(GPtrArray) stack = story_stack(report, finding);
    GString *out = g_string_new(finding_is_accepted(report, finding) ? "Accepted in the baseline: " : NULL);
    append_printable(out, finding->message);
    append_plain_note(out, "verdict", verdict);
    append_plain_outcome(out, report, finding->confirmation);
    append_plain_rows(out, rows);
    append_plain_rows(out, stack);
    for (guint i = 0; i < finding->assumptions->len; i++)
        append_plain_note(out, "assumes", finding->assumptions->pdata[i]);
    append_plain_note(out, "also throws", others);
    append_plain_note(out, "baseline", finding->beyond_baseline);
    append_plain_note(out, "worse", finding->worsened);
    append_plain_note(out, "count", count);
    append_plain_note(out, "help", finding->help);
    append_plain_rows(out, places);
    return g_string_free(out, FALSE);
}
