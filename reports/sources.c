#include "reports/sources.h"

#include "db/base/text.h"
#include "reports/escape/printable.h"
#include "reports/scanning/line_hash.h"

#include <string.h>

#define ELLIPSIS "..."

enum { TAB_WIDTH = 8, EXCERPT_CHARACTERS = 200, EXCERPT_LEAD = 60 };

typedef struct {
    const char *start, *end; /* without the byte order mark and the line ending */
    guint hidden;            /* bytes before `start` that columns count */
    bool starts_in_comment, is_ascii;
} Line;

typedef struct {
    GBytes *content; /* NULL when missing */
    GArray *lines;   /* Line */
    guint scanned;   /* the last of them, from 0, whose `starts_in_comment` is set */
    GArray *hashes;  /* LineHash; NULL until one is asked for */
} SourceFile;

struct Sources {
    const Report *report;
    GHashTable *files; /* stored path -> SourceFile */
};

/* The part of a line that a location covers. */
typedef struct {
    const char *from, *to;
} Span;

static void source_file_free(gpointer data)
{
    SourceFile *file = data;
    g_clear_pointer(&file->content, g_bytes_unref);
    g_array_unref(file->lines);
    g_clear_pointer(&file->hashes, g_array_unref);
    g_free(file);
}

Sources *sources_new(const Report *report)
{
    Sources *sources = g_new0(Sources, 1);
    sources->report = report;
    sources->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_file_free);
    return sources;
}

void sources_free(Sources *sources)
{
    g_hash_table_unref(sources->files);
    g_free(sources);
}

static GBytes *read_content(const Report *report, const char *file)
{
    if (report->read_source)
        return report->read_source(file, report->data);
    g_autofree char *path = report->root && !g_path_is_absolute(file)
                                ? g_build_filename(report->root, file, NULL)
                                : g_strdup(file);
    char *content = NULL;
    gsize size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &content, &size, NULL))
        return NULL;
    return g_bytes_new_take(content, size);
}

bool sources_is_outdated(const Sources *sources, const Location *at)
{
    const Report *report = sources->report;
    return at->file && at->line && report->is_outdated && report->is_outdated(at->file, report->data);
}

static bool is_pair(const char *cursor, const char *end, const char *pair)
{
    return end - cursor >= 2 && cursor[0] == pair[0] && cursor[1] == pair[1];
}

/* The closing quote of the literal that opens at `quote`, or the line's last byte. */
static const char *literal_end(const char *quote, const char *end)
{
    const char *cursor = quote + 1;
    while (cursor < end && *cursor != *quote)
        cursor += *cursor == '\\' && cursor + 1 < end ? 2 : 1;
    return cursor < end ? cursor : end - 1;
}

static bool ends_in_comment(const Line *line)
{
    bool in_comment = line->starts_in_comment;
    for (const char *cursor = line->start; cursor < line->end; cursor++) {
        if (is_pair(cursor, line->end, in_comment ? "*/" : "/*")) {
            in_comment = !in_comment;
            cursor++;
        } else if (!in_comment && is_pair(cursor, line->end, "//")) {
            break;
        } else if (!in_comment && (*cursor == '"' || *cursor == '\'')) {
            cursor = literal_end(cursor, line->end);
        }
    }
    return in_comment;
}

static void split_lines(SourceFile *file)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(file->content, &size);
    if (!size)
        return;
    const char *end = text + size;
    Line line = {.hidden = text_mark_size(text, size)};
    for (const char *cursor = text + line.hidden; cursor < end;) {
        line.start = cursor;
        for (line.is_ascii = true; cursor < end && *cursor != '\n' && *cursor != '\r'; cursor++)
            line.is_ascii &= (guchar)*cursor < 0x80;
        line.end = cursor;
        g_array_append_val(file->lines, line);
        if (cursor < end)
            cursor += is_pair(cursor, end, "\r\n") ? 2 : 1;
        line = (Line){0};
    }
}

static const Line *find_line(Sources *sources, const char *path, guint number)
{
    if (!path || !number)
        return NULL;
    SourceFile *file = g_hash_table_lookup(sources->files, path);
    if (!file) {
        file = g_new0(SourceFile, 1);
        file->content = read_content(sources->report, path);
        file->lines = g_array_new(FALSE, FALSE, sizeof(Line));
        if (file->content)
            split_lines(file);
        g_hash_table_insert(sources->files, g_strdup(path), file);
    }
    return number <= file->lines->len ? &g_array_index(file->lines, Line, number - 1) : NULL;
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (guchar)byte >= 0x80;
}

static Span find_span(const Line *line, const Location *at)
{
    Span span = {line->start, line->end};
    if (!at->column) {
        while (span.from < line->end && g_ascii_isspace(*span.from))
            span.from++;
        return span;
    }
    gsize offset = at->column > line->hidden ? at->column - 1 - line->hidden : 0;
    span.from += MIN(offset, (gsize)(line->end - line->start));
    span.to = span.from + MIN((gsize)MAX(at->width, 1), (gsize)(line->end - span.from));
    if (!at->width && span.from < line->end && is_word_byte(*span.from))
        while (span.to < line->end && is_word_byte(*span.to))
            span.to++;
    return span;
}

/* Characters of the line that start before `place`. */
static guint characters_before(const Line *line, const char *place)
{
    if (line->is_ascii)
        return (guint)(place - line->start);
    guint count = 0;
    for (const char *cursor = line->start; cursor < place; count++)
        next_character(&cursor, line->end);
    return count;
}

Columns sources_columns(Sources *sources, const Location *at)
{
    const Line *line = find_line(sources, at->file, at->line);
    if (!line)
        return (Columns){MAX(at->column, 1), MAX(at->column, 1) + MAX(at->width, 1)};
    Span span = find_span(line, at);
    guint start = characters_before(line, span.from) + 1;
    guint end = characters_before(line, span.to) + 1;
    return (Columns){start, MAX(end, start + 1)};
}

/* Where to start showing the line so that the span's start is well inside the excerpt. */
static const char *excerpt_start(const Line *line, Span span)
{
    const char *cursor = line->start;
    guint before = characters_before(line, span.from);
    if (before > EXCERPT_CHARACTERS - EXCERPT_LEAD && characters_before(line, line->end) > EXCERPT_CHARACTERS)
        for (guint i = 0; i < before - EXCERPT_LEAD; i++)
            next_character(&cursor, line->end);
    return cursor;
}

/* Returns the cells that it took, given the cells used so far. */
static guint append_shown(GString *text, gunichar character, guint cells)
{
    if (character == '\t') {
        guint blanks = TAB_WIDTH - cells % TAB_WIDTH;
        g_string_append_printf(text, "%*s", (int)blanks, "");
        return blanks;
    }
    character = printable_character(character);
    g_string_append_unichar(text, character);
    return character_width(character);
}

Excerpt sources_excerpt(Sources *sources, const Location *at)
{
    const Line *line = find_line(sources, at->file, at->line);
    if (!line)
        return (Excerpt){0};
    Span span = find_span(line, at);
    const char *cursor = at->column ? excerpt_start(line, span) : line->start;
    Excerpt excerpt = {.shifted = cursor != line->start};
    GString *text = g_string_new(excerpt.shifted ? ELLIPSIS : "");
    for (guint count = 0, cells = 0; cursor < line->end && count < EXCERPT_CHARACTERS; count++) {
        const char *start = cursor;
        cells += append_shown(text, next_character(&cursor, line->end), cells);
        if (start < span.from)
            excerpt.from = text->len;
        if (start < span.to)
            excerpt.to = text->len;
    }
    if (cursor < line->end)
        g_string_append(text, ELLIPSIS);
    excerpt.text = g_string_free(text, FALSE);
    return excerpt;
}

void excerpt_clear(Excerpt *excerpt)
{
    g_clear_pointer(&excerpt->text, g_free);
}

bool sources_starts_in_comment(Sources *sources, const char *file, guint line)
{
    const Line *found = find_line(sources, file, line);
    if (!found)
        return false;
    SourceFile *source = g_hash_table_lookup(sources->files, file);
    for (; source->scanned + 1 < line; source->scanned++) {
        Line *last = &g_array_index(source->lines, Line, source->scanned);
        last[1].starts_in_comment = ends_in_comment(last);
    }
    return found->starts_in_comment;
}

char *sources_line_hash(Sources *sources, const char *file, guint line)
{
    if (!find_line(sources, file, line))
        return NULL;
    SourceFile *source = g_hash_table_lookup(sources->files, file);
    if (!source->hashes)
        source->hashes = line_hashes(source->content);
    return line_hash_text(&g_array_index(source->hashes, LineHash, line - 1));
}
