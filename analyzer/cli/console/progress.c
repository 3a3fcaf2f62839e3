#include "analyzer/cli/console/progress.h"

#include "reports/escape/defuse.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, DEFAULT_COLUMNS = 80 };

static bool is_on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

char *progress_line(guint done, guint total, const char *path, guint columns)
{
    GString *line = g_string_new("[");
    for (guint i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, (guint64)(i + 1) * total <= (guint64)done * BAR_WIDTH ? '#' : '.');
    g_string_append_printf(line, "] %u/%u ", done, total);
    /* The end of a path says the most. Only ASCII is sure to take one column a byte. */
    gsize room = columns > line->len ? columns - line->len - 1 : 0;
    gsize length = path ? strlen(path) : 0;
    for (gsize i = length > room ? length - room : 0; i < length; i++)
        g_string_append_c(line, g_ascii_isprint(path[i]) ? path[i] : '?');
    defuse_text(line);
    g_string_truncate(line, MIN(line->len, columns - 1));
    return g_string_free(line, FALSE);
}

static void progress_note(const char *note)
{
    /* The cursor goes back to the start, so that the line stays tidy if anything else is printed. */
    if (is_on_terminal())
        fprintf(stderr, "\r\033[K%s\r", note);
}

void progress_show(guint done, guint total, const char *path)
{
    struct winsize size = {0};
    bool has_size = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col;
    g_autofree char *line = progress_line(done, total, path, has_size ? size.ws_col : DEFAULT_COLUMNS);
    progress_note(line);
}

void progress_clear(void)
{
    progress_note("");
}
