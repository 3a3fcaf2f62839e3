/* The threads that matter with their frames, a line for each of the others, and then the findings. */
#include "reports/hang/hang_report.h"

#include "reports/escape/printable.h"
#include "reports/hang/hang_words.h"
#include "reports/story.h"
#include "reports/terminal.h"

/* docs/backtraces.md states these. */
enum { STACKS_SHOWN = 8, OTHERS_SHOWN = 10, NAMES_SHOWN = 8, ROWS_AT_AN_END = 12 };

static void put_line(const Terminal *terminal, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

static void put_line(const Terminal *terminal, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_put(terminal, style, text);
    g_string_append_c(terminal->out, '\n');
}

/* `bare` is the length of the name that the text starts with. */
static void append_holds(GString *text, gsize bare, const Report *report, const HangThread *thread,
                         const HangFrame *frame)
{
    for (guint i = 0; i < thread->holds->len; i++) {
        const HangHold *hold = thread->holds->pdata[i];
        if (hold->frame != frame)
            continue;
        g_string_append(text, text->len > bare ? "; " : ": ");
        g_string_append_printf(text, hold->taken_at.file ? "holds '%s', locked at " : "holds %s", hold->lock);
        append_place(text, report, &hold->taken_at);
    }
}

static bool is_projects(const HangFrame *frame)
{
    return frame->mapping == MAPPING_PROJECT || frame->mapping == MAPPING_INFERRED;
}

/* Returns whether it says more than the name. */
static bool describe(GString *text, const Report *report, const HangThread *thread, const HangFrame *frame)
{
    static const char *const marks[] = {[STACK_FRAME_CALL] = "??",
                                        [STACK_FRAME_SIGNAL] = "<signal handler called>",
                                        [STACK_FRAME_DEBUGGER] = "<function called from gdb>"};
    g_string_append(text, frame->function ? frame->function : marks[frame->printed->kind]);
    g_string_append(text, frame->mapping == MAPPING_INFERRED ? " (no frame)" : "");
    gsize length = text->len;
    g_autofree char *wait = thread->wait.frame == frame ? hang_wait_text(&thread->wait, false) : NULL;
    if (wait)
        g_string_append_printf(text, ": %s", wait);
    append_holds(text, length, report, thread, frame);
    return text->len > length;
}

static StoryRow *add_row(GPtrArray *rows, char *label, const char *text, bool is_minor)
{
    StoryRow *row = g_new(StoryRow, 1);
    *row = (StoryRow){label, g_strdup(""), printable(text), is_minor};
    g_ptr_array_add(rows, row);
    return row;
}

static bool add_project_row(GPtrArray *rows, const Report *report, const HangThread *thread,
                            const HangFrame *frame)
{
    g_autoptr(GString) text = g_string_new(NULL);
    GString *place = g_string_new(NULL);
    bool matters = describe(text, report, thread, frame);
    append_place(place, report, &frame->at);
    StoryRow *row =
        add_row(rows, frame->printed ? g_strdup_printf("#%u", frame->printed->number) : g_strdup(""),
                text->str, false);
    g_free(row->place);
    row->place = g_string_free(place, FALSE);
    return matters;
}

/* One row for a run of other frames. It names the call that leads into it, and what the graph lacks. */
static void add_outside_row(GPtrArray *rows, const Report *report, const HangThread *thread, guint first,
                            guint end)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint named = 0;
    for (guint i = end; i-- > first && named < NAMES_SHOWN;) {
        const HangFrame *frame = thread->frames->pdata[i];
        g_autoptr(GString) own = g_string_new(NULL);
        bool matters = describe(own, report, thread, frame) || frame->printed->kind != STACK_FRAME_CALL ||
                       frame->mapping == MAPPING_UNKNOWN || g_str_has_suffix(own->str, "exit") ||
                       g_str_equal(own->str, "std::terminate");
        if (!matters && (named || (i > first && (!frame->function || *own->str == '_' ||
                                                 g_str_has_prefix(own->str, "clone")))))
            continue;
        g_string_prepend(text, named++ ? " < " : "");
        g_string_prepend(text, frame->mapping == MAPPING_UNKNOWN ? " (not mapped)" : "");
        g_string_prepend(text, own->str);
    }
    guint low = ((const HangFrame *)thread->frames->pdata[first])->printed->number;
    guint high = ((const HangFrame *)thread->frames->pdata[end - 1])->printed->number;
    add_row(rows, low == high ? g_strdup_printf("#%u", low) : g_strdup_printf("#%u-%u", low, high), text->str,
            true);
}

/* The middle of a long run of frames that neither hold nor wait becomes one row. */
static void fold_rows(GPtrArray *rows, guint first, guint end)
{
    if (end - first <= 2 * ROWS_AT_AN_END + 1)
        return;
    guint count = end - first - 2 * ROWS_AT_AN_END;
    g_autofree char *text = g_strdup_printf("%u rows that --format json lists", count);
    g_ptr_array_remove_range(rows, first + ROWS_AT_AN_END, count);
    add_row(rows, g_strdup("..."), text, true);
    g_ptr_array_insert(rows, (gint)(first + ROWS_AT_AN_END), g_ptr_array_steal_index(rows, rows->len - 1));
}

static GPtrArray *rows_of(const Report *report, const HangThread *thread)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)story_row_free);
    guint plain_from = 0;
    for (guint i = 0, end = 0; i < thread->frames->len; i = MAX(i + 1, end)) {
        for (end = i; end < thread->frames->len && !is_projects(thread->frames->pdata[end]);)
            end++;
        if (end > i) {
            add_outside_row(rows, report, thread, i, end);
        } else if (add_project_row(rows, report, thread, thread->frames->pdata[i])) {
            fold_rows(rows, plain_from, rows->len - 1);
            plain_from = rows->len;
        }
    }
    fold_rows(rows, plain_from, rows->len);
    return rows;
}

static void put_thread(const Terminal *terminal, const HangThread *thread)
{
    g_autofree char *name = hang_thread_name(thread);
    g_autofree char *doing = hang_thread_doing(thread);
    g_autoptr(GPtrArray) rows = rows_of(terminal->report, thread);
    if (thread->is_deadlocked)
        terminal_put(terminal, STYLE_ERROR, "deadlock: ");
    put_line(terminal, STYLE_BOLD, "%s %s", name, doing);
    terminal_put_rows(terminal, rows);
    for (guint i = 0; i < thread->assumptions->len; i++)
        terminal_put_note(terminal, "assumes", thread->assumptions->pdata[i]);
    g_string_append_c(terminal->out, '\n');
}

static void put_other(const Terminal *terminal, const HangThread *thread)
{
    g_autofree char *name = hang_thread_name(thread);
    g_autofree char *doing = hang_thread_doing(thread);
    g_autoptr(GString) holds = g_string_new(NULL);
    for (guint i = 0; i < thread->holds->len; i++)
        g_string_append_printf(holds, "%s '%s'", i ? "," : "; holding",
                               ((const HangHold *)thread->holds->pdata[i])->lock);
    put_line(terminal, STYLE_PLAIN, "%s %s%s%s", name, doing, holds->str,
             thread->assumptions->len ? " (a guess)" : "");
}

/* A single stack is always worth showing. */
static void put_threads(const Terminal *terminal, const GPtrArray *threads)
{
    guint shown = 0;
    for (; shown < MIN(threads->len, STACKS_SHOWN) &&
           (((const HangThread *)threads->pdata[shown])->is_involved || threads->len == 1);
         shown++)
        put_thread(terminal, threads->pdata[shown]);
    guint rest = 0;
    for (guint i = shown; i < threads->len; i++)
        if (i < shown + OTHERS_SHOWN)
            put_other(terminal, threads->pdata[i]);
        else
            rest += ((const HangThread *)threads->pdata[i])->alike->len;
    if (rest)
        put_line(terminal, STYLE_PLAIN, "and %u more thread%s, which --format json lists", rest,
                 rest == 1 ? "" : "s");
    g_string_append(terminal->out, shown < threads->len ? "\n" : "");
}

static void put_match(const Terminal *terminal, const HangMatch *match, bool is_first)
{
    const Finding *finding = match->finding;
    put_line(terminal, STYLE_LABEL, "This finding %smatches%s:", is_first ? "" : "also ",
             match->is_guess ? ", if what is assumed above holds" : "");
    terminal_put_headline(terminal, finding);
    terminal_put_story(terminal, &finding, 1);
    terminal_put_note(terminal, "baseline", finding->in_baseline ? "it is accepted there" : NULL);
    terminal_put_note(terminal, "fingerprint", finding->fingerprint);
    g_string_append_c(terminal->out, '\n');
}

static void put_no_match(const Terminal *terminal)
{
    const Results *results = terminal->report->results;
    g_autoptr(GString) off = g_string_new(NULL);
    for (guint i = 0; i < results->rules_off->len; i++)
        g_string_append_printf(off, "%s%s", i ? "," : "", (const char *)results->rules_off->pdata[i]);
    put_line(terminal, STYLE_WARNING, "No finding matches this backtrace.");
    if (!hang_count_frames(terminal->report->hang, MAPPING_PROJECT))
        put_line(terminal, STYLE_PLAIN,
                 "No frame is in the analysed code: it may be of another program, or lack symbols.");
    else if (off->len)
        put_line(terminal, STYLE_PLAIN, "Not all rules were on: `--rule %s` tries the others.", off->str);
    if (results->suppressed_count)
        put_line(terminal, STYLE_PLAIN, "The %u that comments silence were not compared.",
                 results->suppressed_count);
}

static void append_unknown_names(GString *text, const Hang *hang)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < hang->threads->len; i++) {
        const GPtrArray *frames = ((const HangThread *)hang->threads->pdata[i])->frames;
        for (guint k = 0; k < frames->len && names->len <= NAMES_SHOWN; k++) {
            const HangFrame *frame = frames->pdata[k];
            if (frame->mapping == MAPPING_UNKNOWN &&
                !g_ptr_array_find_with_equal_func(names, frame->function, g_str_equal, NULL))
                g_ptr_array_add(names, frame->function);
        }
    }
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s %s", i ? "," : ":",
                               i < NAMES_SHOWN ? (char *)names->pdata[i] : "...");
}

static void put_mapping(const Terminal *terminal, const Hang *hang)
{
    guint unknown = hang_count_frames(hang, MAPPING_UNKNOWN);
    guint nameless = hang_count_frames(hang, MAPPING_NO_SYMBOL);
    g_autoptr(GString) text = g_string_new(unknown + nameless ? " Not mapped: " : "");
    if (nameless)
        g_string_append_printf(text, "%u with no symbol%s", nameless, unknown ? ", and " : "");
    if (unknown)
        g_string_append_printf(text, "%u that the graph lacks", unknown);
    append_unknown_names(text, hang);
    put_line(terminal, STYLE_PLAIN, "Frames: %u in the project, %u outside it.%s%s",
             hang_count_frames(hang, MAPPING_PROJECT), hang_count_frames(hang, MAPPING_OUTSIDE), text->str,
             text->len ? "." : "");
}

GString *report_hang_text(const Report *report)
{
    g_autoptr(Sources) sources = sources_new(report);
    const Terminal terminal = {g_string_new(NULL), report, sources};
    const Hang *hang = report->hang;
    put_threads(&terminal, hang->threads);
    for (guint i = 0; i < hang->matches->len; i++)
        put_match(&terminal, &g_array_index(hang->matches, HangMatch, i), i == 0);
    if (!hang->matches->len)
        put_no_match(&terminal);
    put_mapping(&terminal, hang);
    for (guint i = 0; i < hang->limitations->len; i++)
        terminal_put_note(&terminal, "limited", hang->limitations->pdata[i]);
    return terminal.out;
}
