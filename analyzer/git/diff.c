#include "analyzer/git/diff.h"

#include <string.h>

/* New lines `first` to `last`, in place of `old`. A deletion is the empty span before line `first`: `last` is
 * `first` - 1. */
typedef struct {
    guint first, last;
    Lines old;
} Span;

struct Diff {
    GHashTable *files;     /* path to GArray of Span, in order */
    GHashTable *old_names; /* of the renamed files, by their new ones */
};

typedef struct {
    Diff *diff;
    GArray *spans; /* of the current file, or NULL if it is deleted */
    char *renamed; /* the old name that was read last, until the new one follows */
    guint next_line, next_old_line;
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
    g_array_append_vals(spans_of(diff, path), &(Span){1, G_MAXUINT - 1, {1, 0}}, 1);
}

/* Git puts an unusual path in C's quotes, and a tab after one with a space. */
static char *unquoted(const char *text)
{
    g_autofree char *name = g_strndup(text, strcspn(text, "\t"));
    if (*name != '"' || !g_str_has_suffix(name + 1, "\""))
        return g_steal_pointer(&name);
    name[strlen(name) - 1] = '\0';
    return g_strcompress(name + 1);
}

/* NULL for /dev/null. */
static char *new_path(const char *text)
{
    g_autofree char *name = unquoted(text);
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
    parser->next_old_line = parser->old_left ? start : start + 1;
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
    } else if (g_str_has_prefix(line, "rename from ")) {
        g_free(parser->renamed);
        parser->renamed = unquoted(line + strlen("rename from "));
    } else if (g_str_has_prefix(line, "rename to ") && parser->renamed) {
        g_hash_table_insert(parser->diff->old_names, unquoted(line + strlen("rename to ")),
                            g_steal_pointer(&parser->renamed));
    } else if (g_str_has_prefix(line, "@@ -")) {
        start_hunk(parser, line + strlen("@@ -"));
    } else if (g_str_has_prefix(line, "Binary files ") && g_str_has_suffix(line, " differ")) {
        read_binary_note(parser, line);
    }
}

/* Extends the latest span if it ends just before the current line, so a replacement is not a deletion. */
static void mark_through(Parser *parser, guint last, guint old_last)
{
    GArray *spans = parser->spans;
    if (!spans)
        return;
    Span *latest = spans->len ? &g_array_index(spans, Span, spans->len - 1) : NULL;
    if (latest && latest->last + 1 == parser->next_line)
        *latest = (Span){latest->first, last, {latest->old.first, old_last}};
    else
        g_array_append_vals(spans, &(Span){parser->next_line, last, {parser->next_old_line, old_last}}, 1);
}

static void read_hunk_line(Parser *parser, char kind)
{
    if (kind == '\\') /* "\ No newline at end of file" */
        return;
    if (kind == '+' || kind == '-')
        mark_through(parser, parser->next_line - (kind == '-'), parser->next_old_line - (kind == '+'));
    if (kind != '+' && parser->old_left) {
        parser->old_left--;
        parser->next_old_line++;
    }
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
    parser.diff->old_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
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
    g_free(parser.renamed);
    return parser.diff;
}

void diff_free(Diff *diff)
{
    if (!diff)
        return;
    g_hash_table_unref(diff->files);
    g_hash_table_unref(diff->old_names);
    g_free(diff);
}

const char *diff_old_name(const Diff *diff, const char *path)
{
    const char *old = path ? g_hash_table_lookup(diff->old_names, path) : NULL;
    return old ? old : path;
}

/* The last span that starts at or before the line, or one that is empty at the top of the file. */
static Span span_above(const Diff *diff, const char *path, guint line)
{
    const GArray *spans = path ? g_hash_table_lookup(diff->files, path) : NULL;
    Span above = {1, 0, {1, 0}};
    for (guint i = 0; spans && i < spans->len && g_array_index(spans, Span, i).first <= line; i++)
        above = g_array_index(spans, Span, i);
    return above;
}

Lines diff_old_lines(const Diff *diff, const char *path, guint line)
{
    Span span = span_above(diff, path, line);
    guint old = span.old.last + (line - span.last);
    return line && line <= span.last ? span.old : (Lines){old, old};
}

guint diff_old_twin(const Diff *diff, const char *path, guint line)
{
    Span span = span_above(diff, path, line);
    bool has_twin = line > span.last || span.last - span.first == span.old.last - span.old.first;
    return has_twin ? span.old.last + (line - span.last) : 0;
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
