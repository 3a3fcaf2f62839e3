#include "analyzer/gate/touch.h"

#include <string.h>

enum { MAX_DECLARATION_LINES = 20 };

static bool runs_into_next_line(const char *line)
{
    line = line ? line + strspn(line, " \t") : NULL;
    return line && *line && *line != '#' && !strpbrk(line, ";{}") && !g_str_has_suffix(line, ":") &&
           !g_str_has_prefix(line, "//") && !g_str_has_suffix(line, "*/");
}

/* The facts give the line of the name, but the type may stand above it and the initialiser below. */
static bool touches_declaration(const Diff *diff, const Location *name, Checkout *checkout)
{
    guint first = name->line, last = name->line;
    while (first > 1 && name->line - first < MAX_DECLARATION_LINES &&
           runs_into_next_line(checkout_line(checkout, name->file, first - 1)))
        first--;
    for (; last - name->line < MAX_DECLARATION_LINES; last++) {
        const char *line = checkout_line(checkout, name->file, last);
        if (!line || !*line || strchr(line, ';'))
            break;
    }
    return diff_touches(diff, name->file, first, last);
}

static bool touches_part(const Diff *diff, const StoryPart *part)
{
    for (guint i = 0; i < part->steps->len; i++) {
        const Step *step = part->steps->pdata[i];
        if (diff_touches(diff, step->at.file, step->at.line, step->at.line) ||
            diff_touches(diff, step->at.file, step->first_line, step->last_line))
            return true;
    }
    return false;
}

bool touches_story(const Diff *diff, const Finding *finding, Checkout *checkout)
{
    guint line = MAX(finding->at.line, 1); /* a shared object has no lines */
    if (diff_touches(diff, finding->at.file, line, line))
        return true;
    for (guint i = 0; i < finding->parts->len; i++)
        if (touches_part(diff, finding->parts->pdata[i]))
            return true;
    return diff_touches(diff, finding->subject_at.file, 1, G_MAXUINT) &&
           touches_declaration(diff, &finding->subject_at, checkout);
}
