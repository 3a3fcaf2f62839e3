#include "analyzer/backtrace/reader.h"

#include "analyzer/backtrace/frame_text.h"
#include "analyzer/backtrace/pasted_text.h"
#include "analyzer/backtrace/repeats.h"
#include "db/base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A margin is what a log or a quotation puts before each line. docs/limits.md states these. */
enum { MAX_MARGIN = 256, MAX_FRAME_LINES = 64 };
enum { MIN_WIDTH = 40 };

/* gdb and gstack, eu-stack, pstack, and systemd's journal. */
#define HEADING                                                                                              \
    "(?:^|\\W)(?:Thread (?<id>\\d++(?:\\.\\d++)?) \\((?:Thread 0x[0-9a-f]++|(?=LWP|process)|Thread )"        \
    "(?: ?\\(?(?:LWP|process) (?<system>\\d++)\\)?)?(?: \"(?<name>[^\"]{0,64}+)\")?"                         \
    "|(?:TID|----- Thread|Stack trace of thread) (?<tid>\\d++)(?::| -----) *+$)"

/* Debian's pstack numbers no frame. */
#define UNNUMBERED                                                                                           \
    "(?:^|\\s)(0x[0-9a-f]++): ([A-Za-z_?][\\w?.$@]*+)(?: \\+ 0x[0-9a-f]++)?(?: \\([-0-9a-fx, .]*+\\))?(?: "  \
    "\\+ [0-9a-f]++)?$"

typedef struct {
    Backtrace *backtrace;
    GRegex *heading, *unnumbered;
    StackThread *thread; /* the last, or NULL */
    guint frame_count;
    gsize width; /* at which a terminal broke the lines, or 0 */
    bool follows_full_line;

    /* The frame that is being read. */
    GString *text, *margin;
    guint number, line_count; /* the count is 0 when no line can go on with it */
    StackFrame *frame;        /* of its longest text that was whole, or NULL */
    bool is_whole;
} Reader;

/* A heading with no frame is replaced, so that the limit on frames bounds the threads too. */
static void start_thread(Reader *reader)
{
    if (reader->thread && !reader->thread->frames->len)
        g_ptr_array_remove_index(reader->backtrace->threads, reader->backtrace->threads->len - 1);
    reader->thread = stack_thread_new();
    g_ptr_array_add(reader->backtrace->threads, reader->thread);
}

static const StackFrame *last_frame(const Reader *reader)
{
    const GPtrArray *frames = reader->thread ? reader->thread->frames : NULL;
    return frames && frames->len ? frames->pdata[frames->len - 1] : NULL;
}

/* A frame that was cut off within its arguments still has its name. */
static StackFrame *cut_frame(const char *text)
{
    const char *arguments = g_str_has_prefix(text, "0x") ? strstr(text, " (") : NULL;
    g_autofree char *closed = arguments ? g_strdup_printf("%.*s ()", (int)(arguments - text), text) : NULL;
    return closed ? frame_text_parse(closed) : NULL;
}

static void end_frame(Reader *reader)
{
    StackFrame *frame = reader->frame ? g_steal_pointer(&reader->frame) : cut_frame(reader->text->str);
    g_string_truncate(reader->text, 0);
    reader->line_count = 0;
    if (!frame)
        return;
    frame->number = reader->number;
    if (!reader->thread || (last_frame(reader) && last_frame(reader)->number >= frame->number))
        start_thread(reader);
    g_ptr_array_add(reader->thread->frames, frame);
    reader->frame_count++;
}

static void add_to_frame(Reader *reader, const char *line)
{
    frame_text_join(reader->text, line);
    reader->line_count++;
    StackFrame *frame = frame_text_parse(reader->text->str);
    reader->is_whole = frame;
    if (frame) {
        stack_frame_free(reader->frame);
        reader->frame = frame;
    }
}

static void start_frame(Reader *reader, guint number, const char *text)
{
    end_frame(reader);
    reader->number = number;
    add_to_frame(reader, text);
}

/* Where "#3 " stands, or NULL. After " = ", it is in the value of a variable. */
static const char *find_number(const char *line)
{
    const char *end = line + strnlen(line, MAX_MARGIN);
    const char *value = g_strstr_len(line, end - line, " = ");
    const char *found = NULL;
    for (const char *at = line; at < (value ? value : end); at++) {
        gsize digits = *at == '#' ? strspn(at + 1, "0123456789") : 0;
        if (!digits || at[digits + 1] != ' ' || (at > line && g_ascii_isalnum(at[-1])))
            continue;
        const char *text = at + digits + 1 + strspn(at + digits + 1, " ");
        if (g_str_has_prefix(text, "0x"))
            return at;
        found = g_ascii_isdigit(*text) ? found : at;
    }
    return found;
}

static bool read_numbered(Reader *reader, const char *line)
{
    const char *margin = reader->margin->str;
    const char *past = after_margin(line, margin);
    bool has_margin = !*after_margin(margin, line) || !*past;
    const char *sign = find_number(has_margin ? past : line);
    if (!sign)
        return false;
    char *rest = NULL;
    guint64 number = g_ascii_strtoull(sign + 1, &rest, 10);
    start_frame(reader, (guint)MIN(number, G_MAXINT), rest + strspn(rest, " "));
    g_string_append_len(g_string_truncate(reader->margin, 0), line, sign - line);
    return true;
}

static bool read_unnumbered(Reader *reader, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!strstr(line, "0x") || !g_regex_match(reader->unnumbered, line, 0, &match))
        return false;
    g_autofree char *text = g_match_info_expand_references(match, "\\1 \\2", NULL);
    end_frame(reader);
    start_frame(reader, last_frame(reader) ? last_frame(reader)->number + 1 : 0, text);
    end_frame(reader);
    return true;
}

static char *fetch(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);
    if (text && !*text)
        g_clear_pointer(&text, g_free);
    return text;
}

static bool read_heading(Reader *reader, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if ((!strstr(line, "hread ") && !strstr(line, "TID ")) || strstr(line, "=0x") ||
        !g_regex_match(reader->heading, line, 0, &match))
        return false;
    end_frame(reader);
    start_thread(reader);
    char *tid = fetch(match, "tid");
    g_autofree char *system = tid ? g_strdup(tid) : fetch(match, "system");
    reader->thread->id = tid ? tid : fetch(match, "id");
    reader->thread->name = fetch(match, "name");
    reader->thread->system_id = system ? g_ascii_strtoull(system, NULL, 10) : 0;
    return true;
}

static void read_further(Reader *reader, const char *line)
{
    const char *rest = after_margin(line, reader->margin->str);
    if (!reader->line_count || !rest[strspn(rest, " ")])
        return;
    if (reader->line_count < MAX_FRAME_LINES && (!reader->is_whole || reader->follows_full_line ||
                                                 frame_text_goes_on(reader->frame, reader->text->str, rest)))
        add_to_frame(reader, rest);
    else
        reader->line_count = 0;
}

/* The length of the longest line with a frame's number, if several have it. */
static gsize terminal_width(const char *text)
{
    gsize width = 0;
    guint count = 0;
    for (const char *line = text, *end = strchr(line, '\n'); end; line = end + 1, end = strchr(line, '\n')) {
        gsize length = memchr(line, '#', (gsize)(end - line)) ? (gsize)(end - line) : 0;
        count = length > width ? 1 : count + (length == width);
        width = MAX(width, length);
    }
    return count > 1 && width >= MIN_WIDTH ? width : 0;
}

static void read_lines(Reader *reader, char *text)
{
    reader->width = terminal_width(text);
    for (char *line; reader->frame_count <= BACKTRACE_MAX_FRAMES && (line = strsep(&text, "\n"));) {
        bool is_full = reader->width && strlen(line) == reader->width;
        if (!read_heading(reader, g_strchomp(line)) && !read_numbered(reader, line) &&
            !read_unnumbered(reader, line))
            read_further(reader, line);
        reader->follows_full_line = is_full;
    }
    end_frame(reader);
}

/* Returns how many frames there are. */
static guint read_text(Backtrace *backtrace, char *text)
{
    g_autoptr(GRegex) heading = g_regex_new(HEADING, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GRegex) unnumbered = g_regex_new(UNNUMBERED, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GString) frame_text = g_string_new(NULL);
    g_autoptr(GString) margin = g_string_new(NULL);
    Reader reader = {backtrace, heading, unnumbered, .text = frame_text, .margin = margin};
    read_lines(&reader, text);
    return reader.frame_count;
}

Backtrace *backtrace_parse(const char *data, gsize size, const char *name, GError **error)
{
    static const char remedy[] = "keep only the threads that matter";
    if (size > BACKTRACE_MAX_BYTES) {
        (void)FAIL(error, "%s is larger than %d MiB, the limit for a backtrace; %s", name,
                   BACKTRACE_MAX_BYTES >> 20, remedy);
        return NULL;
    }
    g_autoptr(Backtrace) backtrace = backtrace_new();
    g_autofree char *text = pasted_text(data, size);
    guint count = read_text(backtrace, text);
    backtrace_drop_repeats(backtrace);
    if (count > BACKTRACE_MAX_FRAMES || backtrace->threads->len > BACKTRACE_MAX_THREADS)
        (void)FAIL(error, "%s has more than %d frames or %d threads, the limits for a backtrace; %s", name,
                   BACKTRACE_MAX_FRAMES, BACKTRACE_MAX_THREADS, remedy);
    else if (!count)
        (void)FAIL(error,
                   "%s has no stack frames; a backtrace is the output of gdb's 'thread apply all bt', of "
                   "eu-stack or of pstack",
                   name);
    else
        return g_steal_pointer(&backtrace);
    return NULL;
}

Backtrace *backtrace_read(const char *path, GError **error)
{
    bool is_input = g_str_equal(path, "-");
    const char *name = is_input ? "standard input" : path;
    g_autofree char *data = g_malloc(BACKTRACE_MAX_BYTES + 1);
    FILE *file = is_input ? stdin : fopen(path, "rbe");
    gsize size = file ? fread(data, 1, BACKTRACE_MAX_BYTES + 1, file) : 0;
    int fault = !file || ferror(file) ? errno : 0;
    if (file && !is_input)
        (void)fclose(file);
    if (!fault)
        return backtrace_parse(data, size, name, error);
    (void)FAIL(error, "cannot read %s: %s", name, g_strerror(fault));
    return NULL;
}
