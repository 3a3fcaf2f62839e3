#include "analyzer/backtrace/frame_text.h"

#include <string.h>

#define DIGITS "0123456789"

static char *trimmed(const char *start, const char *end)
{
    char *text = g_strstrip(g_strndup(start, (gsize)(end - start)));
    if (strspn(text, "?") == strlen(text) || g_str_equal(text, "n/a"))
        g_clear_pointer(&text, g_free);
    return text;
}

/* Where ":12" starts if the text up to `end` finishes so, or else NULL. */
static const char *number_before(const char *text, const char *end)
{
    const char *at = end;
    while (at > text && g_ascii_isdigit(at[-1]))
        at--;
    return at < end && at - text > 1 && at[-1] == ':' ? at - 1 : NULL;
}

/* "FILE:LINE" or "FILE:LINE:COLUMN", with nothing after it. */
static bool read_place(const char *text, StackFrame *frame)
{
    const char *last = number_before(text, text + strlen(text));
    const char *line = last && number_before(text, last) ? number_before(text, last) : last;
    if (!line)
        return false;
    frame->file = trimmed(text, line);
    frame->line = frame->file ? (guint)MIN(g_ascii_strtoull(line + 1, NULL, 10), G_MAXINT) : 0;
    return true;
}

/* Past the string or character that starts at `at`, if it does end. */
static const char *after_literal(const char *at)
{
    const char *end = at + 1;
    while (*end && *end != *at)
        end += *end == '\\' && end[1] ? 2 : 1;
    return *end ? end + 1 : end;
}

/* Past the round bracket that closes the one at `at`, or NULL. */
static const char *after_brackets(const char *at)
{
    guint depth = 0;
    do {
        depth += (guint)(*at == '(') - (guint)(*at == ')');
        bool is_literal =
            *at == '"' || (*at == '\'' && at[-1] == ' ' && at[1] && (at[1] == '\\' || at[2] == '\''));
        at = is_literal ? after_literal(at) : at + 1;
    } while (depth && *at);
    return depth ? NULL : at;
}

static bool starts_with_word(const char *text, const char *word)
{
    text += strspn(text, " ");
    return g_str_has_prefix(text, word) && (text[strlen(word)] == ' ' || !text[strlen(word)]);
}

/* gdb's list of arguments is the first group that ends the frame or comes before its place. */
static const char *find_arguments(const char *text, const char **end)
{
    for (const char *at = strchr(text, '('); at && (*end = after_brackets(at)); at = strchr(*end, '('))
        if (!**end || starts_with_word(*end, "at") || starts_with_word(*end, "from"))
            return at;
    return NULL;
}

/* From "mutex=0x4040 <pool+8>". */
static char *first_object(const char *arguments, const char *end)
{
    for (const char *at = arguments; (at = g_strstr_len(at, end - at, "=0x"));) {
        at += strlen("=0x");
        at += strspn(at, DIGITS "abcdef");
        at += strspn(at, " ");
        if (*at == '<')
            return trimmed(at + 1, MIN(end, at + strcspn(at, "+>")));
    }
    return NULL;
}

/* "NAME (ARGUMENTS) at FILE:LINE", "... from LIBRARY", or neither. With no address before it, prose has that
 * last form too. */
static bool read_gdb(const char *text, StackFrame *frame)
{
    const char *end = NULL;
    const char *arguments = find_arguments(text, &end);
    if (!arguments || arguments == text)
        return false;
    frame->function = trimmed(text, arguments);
    frame->object = first_object(arguments, end);
    const char *rest = end + strspn(end, " ");
    if (starts_with_word(rest, "at"))
        return read_place(rest + strlen("at"), frame);
    if (starts_with_word(rest, "from")) {
        frame->module = trimmed(rest + strlen("from"), rest + strlen(rest));
        return frame->module && (strchr(frame->module, '/') || strstr(frame->module, ".so"));
    }
    return frame->address || memchr(arguments, '=', (gsize)(end - arguments)) ||
           (arguments[1] == ')' && strchr(text, ' ') == arguments - 1);
}

static guint count_of(const char *text, char letter)
{
    guint count = 0;
    for (; (text = strchr(text, letter)); text++)
        count++;
    return count;
}

/* The last word, if it is "FILE:LINE", "(LIBRARY+0x12)" or "(LIBRARY + 0x12)". Returns where it starts. */
static const char *read_ending(const char *text, StackFrame *frame)
{
    const char *bracket = g_str_has_suffix(text, ")") ? strrchr(text, '(') : NULL;
    const char *plus = bracket ? strchr(bracket, '+') : NULL;
    if (plus && strstr(plus, "0x")) {
        frame->module = trimmed(bracket + 1, strrchr(bracket, '+'));
        return bracket;
    }
    const char *blank = strrchr(text, ' ');
    const char *root = g_strrstr(text, " /");
    const char *path =
        root && (root == text || root[-1] != '-') ? root : blank; /* a library follows a dash */
    return path && read_place(path, frame) ? path : text + strlen(text);
}

/* eu-stack's "NAME - LIBRARY", which the line with its place may follow. `text` starts with a blank. */
static bool read_symbol(const char *text, StackFrame *frame)
{
    const char *end = read_ending(text, frame);
    if (g_str_has_prefix(text, " - 1 "))
        text += strlen(" - 1");
    const char *dash = text < end ? g_strrstr_len(text, end - text, " - ") : NULL;
    if (dash && !frame->module)
        frame->module = trimmed(dash + strlen(" - "), end);
    frame->function = text < end ? trimmed(text, dash ? dash : end) : NULL;
    const char *name = frame->function ? frame->function : "";
    return count_of(name, '(') == count_of(name, ')') &&
           (count_of(name, '<') <= count_of(name, '>') || strstr(name, "operator<"));
}

static bool read_frame(const char *text, StackFrame *frame)
{
    if (g_str_has_prefix(text, "0x") && g_ascii_isxdigit(text[2])) {
        char *rest = NULL;
        frame->address = g_ascii_strtoull(text, &rest, 16);
        if (!starts_with_word(rest, "in"))
            return (!*rest || *rest == ' ') && read_symbol(rest, frame);
        text = rest + strspn(rest, " ") + strlen("in");
        if (read_gdb(text + strspn(text, " "), frame))
            return true;
        /* A sanitizer's frame has no arguments, and its place follows the name. */
        return !frame->function && !strstr(text, " (") && read_symbol(text, frame) && frame->file;
    }
    if (g_str_has_prefix(text, "<signal handler called>"))
        frame->kind = STACK_FRAME_SIGNAL;
    else if (g_str_has_prefix(text, "<function called from gdb>"))
        frame->kind = STACK_FRAME_DEBUGGER;
    return frame->kind != STACK_FRAME_CALL || read_gdb(text, frame);
}

StackFrame *frame_text_parse(const char *text)
{
    g_autoptr(StackFrame) frame = g_new0(StackFrame, 1);
    g_autofree char *bare = g_strstrip(g_strdup(text));
    for (gsize length = strlen(bare); length && strchr("`| ", bare[length - 1]);)
        bare[--length] = '\0';
    return read_frame(bare, frame) ? g_steal_pointer(&frame) : NULL;
}

bool frame_text_goes_on(const StackFrame *frame, const char *text, const char *line)
{
    if (frame->file)
        return strspn(line, DIGITS) == strlen(line);
    if (starts_with_word(line, "at") || starts_with_word(line, "from"))
        return !frame->module;
    bool is_gdb = strstr(text, " in ") || !frame->address;
    if (is_gdb)
        return !frame->module && line[strspn(line, " ")] == '(';
    return number_before(line, line + strlen(line)) && !strstr(line, ": ");
}

/* A terminal breaks a line anywhere, and gdb and mail do so at a blank, which mail drops. */
void frame_text_join(GString *text, const char *line)
{
    static const char *const words[] = {" in", " at", " from", ",", "const", "void"};
    bool is_at_blank = starts_with_word(line, "at") || starts_with_word(line, "from") ||
                       (*line == '/' && !strstr(text->str, " at ") && !strstr(text->str, " from ") &&
                        !strstr(text->str, " /"));
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        is_at_blank |= g_str_has_suffix(text->str, words[i]);
    g_string_append(text, is_at_blank ? " " : "");
    g_string_append(text, line);
}
