#include "analyzer/git/diff.h"

#include <string.h>

/* New lines `first` to `last`. A deletion is the empty span before line `first`: `last` is `first` - 1. */
typedef struct {
    guint first, last;
} Span;

struct Diff {
    GHashTable *files; /* path to GArray of Span, in order */
};

typedef struct {
    Diff *diff;
    GArray *spans; /* of the current file, or NULL if it is deleted */
    guint next_line;
    guint old_left, new_left; /* lines that the current hunk has yet to give */
} Parser;

static GArray *spans_of(Diff *diff, const char *path)
{
    GArray *spans = g_hash_table_lookup(diff->files, path);
    if (!spans) {
        spans = g_array_new(FALSE, FALSE, sizeof(Span));
        g_hash_table_insert(diff->files, g_strdup(path), spans);
    }
    return spans;
}

void diff_add_file(Diff *diff, const char *path)
{
    g_array_append_vals(spans_of(diff, path), &(Span){1, G_MAXUINT}, 1);
}

/* Git puts an unusual path in C's quotes, and a tab after one with a space. NULL for /dev/null. */
static char *new_path(const char *text)
{
    g_autofree char *name = g_strndup(text, strcspn(text, "\t"));
    if (g_str_has_prefix(name, "\"b/") && g_str_has_suffix(name + 1, "\"")) {
        name[strlen(name) - 1] = '\0';
        return g_strcompress(name + strlen("\"b/"));
    }
    return g_str_has_prefix(name, "b/") ? g_strdup(name + strlen("b/")) : NULL;
}

/* "Binary files OLD and NEW differ": a source whose attributes turn diffs off is changed throughout. */
static void read_binary_note(Parser *parser, char *line)
{
    line[strlen(line) - strlen(" differ")] = '\0';
    const char *quoted = strstr(line, " and \"b/");
    const char *name = quoted ? quoted : strstr(line, " and b/");
    g_autofree char *path = name ? new_path(name + strlen(" and ")) : NULL;
    if (path)
        diff_add_file(parser->diff, path);
}

/* Reads "START" or "START,COUNT", and returns what follows. */
static const char *read_range(const char *text, guint *start, guint *count)
{
    char *end = NULL;
    *start = (guint)g_ascii_strtoull(text, &end, 10);
    *count = *end == ',' ? (guint)g_ascii_strtoull(end + 1, &end, 10) : 1;
    return end;
}

static void start_hunk(Parser *parser, const char *ranges)
{
    guint start = 0;
    const char *rest = read_range(ranges, &start, &parser->old_left);
    if (g_str_has_prefix(rest, " +"))
        read_range(rest + 2, &start, &parser->new_left);
    /* An empty range is numbered by the line before it. */
    parser->next_line = parser->new_left ? start : start + 1;
}

static void read_header(Parser *parser, char *line)
{
    if (g_str_has_prefix(line, "+++ ")) {
        g_autofree char *path = new_path(line + strlen("+++ "));
        parser->spans = path ? spans_of(parser->diff, path) : NULL;
    } else if (g_str_has_prefix(line, "@@ -")) {
        start_hunk(parser, line + strlen("@@ -"));
    } else if (g_str_has_prefix(line, "Binary files ") && g_str_has_suffix(line, " differ")) {
        read_binary_note(parser, line);
    }
}

/* Extends the latest span if it ends just before the current line, so a replacement is not a deletion. */
static void mark_through(Parser *parser, guint last)
{
    GArray *spans = parser->spans;
    if (!spans)
        return;
    Span *latest = spans->len ? &g_array_index(spans, Span, spans->len - 1) : NULL;
    if (latest && latest->last + 1 == parser->next_line)
        latest->last = last;
    else
        g_array_append_vals(spans, &(Span){parser->next_line, last}, 1);
}

static void read_hunk_line(Parser *parser, char kind)
{
    if (kind == '\\') /* "\ No newline at end of file" */
        return;
    if (kind == '+' || kind == '-')
        mark_through(parser, parser->next_line - (kind == '-'));
    if (kind != '+' && parser->old_left)
        parser->old_left--;
    if (kind != '-' && parser->new_left) {
        parser->new_left--;
        parser->next_line++;
    }
}

Diff *diff_parse(const char *patch, gsize length)
{
    Parser parser = {.diff = g_new0(Diff, 1)};
    parser.diff->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (gsize start = 0; start < length;) {
        const char *newline = memchr(patch + start, '\n', length - start);
        gsize end = newline ? (gsize)(newline - patch) : length;
        if (parser.old_left || parser.new_left) {
            read_hunk_line(&parser, patch[start]);
        } else {
            g_autofree char *line = g_strndup(patch + start, end - start);
            read_header(&parser, line);
        }
        start = end + 1;
    }
    return parser.diff;
}

void diff_free(Diff *diff)
{
    if (!diff)
        return;
    g_hash_table_unref(diff->files);
    g_free(diff);
}

char **diff_files(const Diff *diff)
{
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(diff->files), (GCompareFunc)g_strcmp0);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const GList *path = paths; path; path = path->next)
        g_strv_builder_add(builder, path->data);
    return g_strv_builder_end(builder);
}

bool diff_touches(const Diff *diff, const char *path, guint first, guint last)
{
    const GArray *spans = path ? g_hash_table_lookup(diff->files, path) : NULL;
    for (guint i = 0; spans && i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        if (span.first <= last && span.last >= first)
            return true;
    }
    return false;
}

bool diff_shows(const Diff *diff, const char *path, guint line)
{
    const GArray *spans = path ? g_hash_table_lookup(diff->files, path) : NULL;
    for (guint i = 0; spans && i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        if (line >= MIN(span.first, span.last) && line <= MAX(span.first, span.last))
            return true;
    }
    return false;
}
