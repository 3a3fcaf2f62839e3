#include "analyzer/gate/wording.h"

#include <string.h>

enum { MAX_BLANK_LINES = 20 };

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (guchar)c > G_MAXINT8;
}

/* A comment's marks in a string cut both sides' text alike. */
static void append_code(GString *code, const char *line)
{
    while (line && *line && !g_str_has_prefix(line, "//")) {
        if (g_str_has_prefix(line, "/*")) {
            const char *end = strstr(line + 2, "*/");
            line = end ? end + 2 : NULL;
        } else if (!g_ascii_isspace(*line++)) {
            g_string_append_c(code, line[-1]);
        }
    }
}

char *wording_of_line(Checkout *text, const Location *at)
{
    GString *code = g_string_new(NULL);
    append_code(code, checkout_line(text, at->file, at->line));
    return g_string_free(code, FALSE);
}

char *wording_of_shape(Checkout *text, const Location *at)
{
    g_autofree char *code = wording_of_line(text, at);
    GString *shape = g_string_new(NULL);
    for (const char *c = code; *c; c++)
        if (!is_in_word(*c) || !is_in_word(c[1]))
            g_string_append_c(shape, is_in_word(*c) ? '_' : *c);
    return g_string_free(shape, FALSE);
}

char *wording_of_callee(Checkout *text, const Location *at)
{
    const char *line = checkout_line(text, at->file, at->line);
    GString *code = g_string_new(NULL);
    append_code(code, line && at->column && at->column <= strlen(line) ? line + at->column - 1 : line);
    return g_string_free(g_string_truncate(code, strcspn(code->str, "(")), FALSE);
}

static void append_neighbour(GString *code, Checkout *text, const Location *at, int direction)
{
    gsize length = code->len;
    for (int i = 1; i <= MAX_BLANK_LINES && code->len == length; i++)
        append_code(code, checkout_line(text, at->file, at->line + (guint)(i * direction)));
}

char *wording_of_passage(Checkout *text, const Location *at)
{
    GString *code = g_string_new(NULL);
    append_neighbour(code, text, at, -1);
    append_code(code, checkout_line(text, at->file, at->line));
    append_neighbour(code, text, at, 1);
    return g_string_free(code, FALSE);
}
