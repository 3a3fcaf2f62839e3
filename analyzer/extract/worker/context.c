#include "analyzer/extract/worker/context.h"

#include "db/base/text.h"

#include <string.h>

typedef struct {
    const char *at, *end;
    int depth;
    char last; /* the last character of code, or 0 */
} Cursor;

static bool looking_at(const Cursor *cursor, const char *text)
{
    return (gsize)(cursor->end - cursor->at) >= strlen(text) && memcmp(cursor->at, text, strlen(text)) == 0;
}

/* Stops after `closer`, or before the end of a line that is not continued. */
static void skip_in_line(Cursor *cursor, char closer)
{
    while (cursor->at < cursor->end && *cursor->at != '\n') {
        char character = *cursor->at++;
        if (character == closer)
            return;
        if (character == '\\' && cursor->at < cursor->end)
            cursor->at += looking_at(cursor, "\r\n") ? 2 : 1;
    }
}

static bool skip_comment(Cursor *cursor)
{
    if (looking_at(cursor, "//")) {
        skip_in_line(cursor, '\n');
        return true;
    }
    if (!looking_at(cursor, "/*"))
        return false;
    const char *close = memmem(cursor->at + 2, (gsize)(cursor->end - cursor->at - 2), "*/", 2);
    cursor->at = close ? close + 2 : cursor->end;
    return true;
}

static void judge_directive(Cursor *cursor, const char *line)
{
    line += strspn(line, "# \t");
    if (g_str_has_prefix(line, "undef") && !cursor->last)
        cursor->last = ';';
    if (!g_str_has_prefix(line, "pragma") ||
        !(strstr(line, "pack") || strstr(line, "visibility") || strstr(line, "attribute") ||
          strstr(line, "push_macro") || strstr(line, "pop_macro")))
        return;
    cursor->depth += strstr(line, "pop") || strstr(line, "pack()") ? -1 : 1;
}

static void skip_directive(Cursor *cursor)
{
    const char *start = cursor->at;
    while (cursor->at < cursor->end && *cursor->at != '\n') {
        if (skip_comment(cursor))
            continue;
        char character = *cursor->at++;
        if (character == '"')
            skip_in_line(cursor, character);
        else if (character == '\\' && cursor->at < cursor->end)
            cursor->at += looking_at(cursor, "\r\n") ? 2 : 1;
    }
    g_autofree char *line = g_strndup(start, (gsize)(cursor->at - start));
    judge_directive(cursor, line);
}

IncludeContext context_after(const char *text, gsize size)
{
    Cursor cursor = {text + text_mark_size(text, size), text + size, 0, 0};
    while (cursor.at < cursor.end) {
        char character = *cursor.at;
        if (character == '#') {
            skip_directive(&cursor);
        } else if (character != '/' || !skip_comment(&cursor)) {
            cursor.at++;
            if (character == '"' || character == '\'')
                skip_in_line(&cursor, character);
            cursor.depth += (character == '{') - (character == '}');
            cursor.last = g_ascii_isspace(character) ? cursor.last : character;
        }
    }
    if (cursor.depth != 0 || (cursor.last && cursor.last != ';' && cursor.last != '}'))
        return CONTEXT_NESTED;
    return cursor.last ? CONTEXT_TOP : CONTEXT_BARE;
}
