#include "analyzer/extract/worker/prefix.h"

#include "db/base/paths.h"
#include "db/base/text.h"

#include <string.h>

/* Measured on template-heavy code: most of a standard header is declarations and uninstantiated templates. */
#define PROJECT_WEIGHT 5

typedef struct {
    CXCursor cursor;
    unsigned start, end;
    SourceFile *included; /* NULL if it was not found */
} Include;

/* About one SourceFile, and all that it was the first to include. */
typedef struct {
    GArray *includes; /* Include: its own; or NULL */
    guint64 weight;   /* of what is not in the prefix yet */
    int pushes;       /* #pragmas that stay pushed, which a precompiled header would forget */
    bool is_in_cycle; /* includes a file that is still being read, and would then come first */
} Notes;

typedef struct {
    Parse *parse;
    GArray *notes;   /* Notes, by SourceFile.index */
    GArray *headers; /* ScannedHeader */
    guint64 identity;
} Prefix;

/* Reads the directives that a file starts with. */
typedef struct {
    const char *text, *at, *end;
    const CXSourceRangeList *skipped;
    int depth; /* of conditionals */
    char *previous;
    bool is_in_guard;
} Lines;

static bool looking_at(const Lines *lines, const char *text)
{
    return (gsize)(lines->end - lines->at) >= strlen(text) && memcmp(lines->at, text, strlen(text)) == 0;
}

static void advance(Lines *lines)
{
    lines->at += looking_at(lines, "\\\r\n") ? 3 : looking_at(lines, "\\\n") ? 2 : 1;
}

static bool is_at_line_end(const Lines *lines)
{
    return lines->at == lines->end || *lines->at == '\n' || *lines->at == '\r';
}

static bool skip_comment(Lines *lines)
{
    if (looking_at(lines, "//")) {
        while (!is_at_line_end(lines))
            advance(lines);
        return true;
    }
    if (!looking_at(lines, "/*"))
        return false;
    const char *close = memmem(lines->at + 2, (gsize)(lines->end - lines->at - 2), "*/", 2);
    lines->at = close ? close + 2 : lines->end;
    return true;
}

/* False if code or the end of the file comes first. */
static bool find_directive(Lines *lines)
{
    while (lines->at < lines->end) {
        if (g_ascii_isspace(*lines->at))
            lines->at++;
        else if (!skip_comment(lines))
            return *lines->at == '#';
    }
    return false;
}

/* Returns what follows the #, without comments. */
static char *read_directive(Lines *lines)
{
    GString *line = g_string_new(NULL);
    bool is_quoted = false;
    for (lines->at++; !is_at_line_end(lines);) {
        if (!is_quoted && skip_comment(lines))
            continue;
        is_quoted ^= *lines->at == '"';
        g_string_append_c(line, *lines->at);
        advance(lines);
    }
    return g_strstrip(g_string_free(line, false));
}

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* If the directive at `start` begins an inactive branch, goes to the line that ends it. */
static void skip_inactive(Lines *lines, unsigned start)
{
    for (unsigned i = 0; i < lines->skipped->count; i++) {
        if (offset_of(clang_getRangeStart(lines->skipped->ranges[i])) != start)
            continue;
        const char *last =
            MIN(lines->text + offset_of(clang_getRangeEnd(lines->skipped->ranges[i])), lines->end);
        while (last > lines->at && last[-1] != '\n')
            last--;
        lines->at = MAX(lines->at, last);
    }
}

static bool defines_guard(const Lines *lines, const char *line)
{
    if (lines->is_in_guard || lines->depth != 1 || !g_str_has_prefix(line, "define"))
        return false;
    g_autofree char *both = g_strconcat(lines->previous, "\n", line, NULL);
    return g_regex_match_simple(
        "^if(?:ndef\\s|\\s*!\\s*defined\\b)[\\s(]*(\\w+)[\\s)]*\ndefine\\s+\\1(\\s+1)?$", both, G_REGEX_RAW,
        0);
}

/* Whether the headers after this directive may be read before it. A condition may, because the unit's meaning
 * (meaning.h) shows whether it still comes out the same. */
static bool pass_directive(Lines *lines, const char *line)
{
    if (g_str_has_prefix(line, "endif"))
        return --lines->depth > 0 || !lines->is_in_guard;
    if (g_str_has_prefix(line, "if"))
        lines->depth++;
    else if (defines_guard(lines, line))
        lines->is_in_guard = true;
    else if (!g_str_has_prefix(line, "el"))
        return g_regex_match_simple("^pragma\\s+(once|warning|(GCC|clang)\\s+diagnostic)\\b", line,
                                    G_REGEX_RAW, 0);
    return true;
}

static Notes *notes_of(const Prefix *prefix, const SourceFile *file)
{
    if (file->index >= prefix->notes->len)
        g_array_set_size(prefix->notes, file->index + 1);
    return &g_array_index(prefix->notes, Notes, file->index);
}

static const Include *include_at(const GArray *includes, unsigned start)
{
    for (guint i = 0; i < includes->len; i++)
        if (g_array_index(includes, Include, i).start == start)
            return &g_array_index(includes, Include, i);
    return NULL;
}

/* const Include *: those that come before anything else in the file that could bear on them. */
static GPtrArray *leading_includes(const Prefix *prefix, SourceFile *file, const GArray *includes)
{
    GPtrArray *leading = g_ptr_array_new();
    const char *text = file_text(prefix->parse, file);
    CXSourceRangeList *skipped = clang_getSkippedRanges(prefix->parse->unit, file->handle);
    Lines lines = {text, text + text_mark_size(text, file->size), text + file->size, .skipped = skipped};
    for (bool goes_on = true; goes_on && find_directive(&lines);) {
        unsigned start = (unsigned)(lines.at - text);
        char *line = read_directive(&lines);
        const Include *include = include_at(includes, start);
        if (include && !g_str_has_prefix(line, "include_next"))
            g_ptr_array_add(leading, (void *)include);
        else
            goes_on = pass_directive(&lines, line);
        g_free(lines.previous);
        lines.previous = line;
        skip_inactive(&lines, start);
    }
    g_free(lines.previous);
    clang_disposeSourceRangeList(skipped);
    return leading;
}

/* <cstdio> and its like have lines outside their guard, but may be included any number of times. */
static bool is_guarded(const Parse *parse, const SourceFile *file)
{
    static const char *const repeatable[] = {"assert.h", "float.h", "limits.h", "stdarg.h", "stddef.h", NULL};
    return clang_isFileMultipleIncludeGuarded(parse->unit, file->handle) ||
           (file->is_toolchain &&
            (!*path_extension(file->real) || g_strv_contains(repeatable, strrchr(file->real, '/') + 1)));
}

/* A file that its includer finds beside itself is named by its path. */
static const char *directive_for(Parse *parse, const Include *include, const SourceFile *includer)
{
    const char *name = parse_string(parse, clang_getCursorSpelling(include->cursor));
    g_autofree char *folder = g_path_get_dirname(includer->name);
    g_autofree char *beside = path_absolute(folder, name);
    bool is_angled = include->end <= includer->size && includer->text[include->end - 1] == '>';
    bool is_beside = g_str_equal(session_real_path(parse->session, beside), include->included->real);
    g_autofree char *directive = is_angled ? g_strdup_printf("#include <%s>\n", name)
                                           : g_strdup_printf("#include \"%s\"\n", is_beside ? beside : name);
    return arena_string(parse->arena, directive);
}

static void append(Prefix *prefix, const SourceFile *file, const char *directive)
{
    guint64 weight = notes_of(prefix, file)->weight;
    for (const SourceFile *outer = file; outer; outer = outer->includer)
        notes_of(prefix, outer)->weight -= weight;
    prefix->identity = input_digest(file->stored, prefix->identity);
    ScannedHeader header = {prefix->identity, (guint32)MIN(weight, G_MAXINT32), directive};
    g_array_append_val(prefix->headers, header);
}

static void add_leading(Prefix *prefix, SourceFile *file);

/* False if the prefix cannot take it, short of taking all of `includer`. */
static bool add_include(Prefix *prefix, const Include *include, const SourceFile *includer)
{
    SourceFile *file = include->included;
    if (!file)
        return true;
    if (!is_guarded(prefix->parse, file))
        return false;
    unsigned first = offset_of(file->directive);
    if (file->includer != includer || first < include->start || first > include->end)
        return true;
    add_leading(prefix, file);
    const Notes *notes = notes_of(prefix, file);
    if (notes->is_in_cycle || notes->pushes != 0)
        return false;
    append(prefix, file, directive_for(prefix->parse, include, includer));
    return true;
}

/* What a system header includes would be no system header if it were included on its own. */
static void add_leading(Prefix *prefix, SourceFile *file)
{
    const GArray *includes = notes_of(prefix, file)->includes;
    if (!includes || file->is_toolchain ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(g_array_index(includes, Include, 0).cursor)))
        return;
    g_autoptr(GPtrArray) leading = leading_includes(prefix, file, includes);
    for (guint i = 0; i < leading->len && add_include(prefix, leading->pdata[i], file); i++)
        continue;
}

static void note_cycle(const Prefix *prefix, const SourceFile *file, const SourceFile *included)
{
    const SourceFile *outer = file;
    while (outer && outer != included)
        outer = outer->includer;
    for (; outer && file != outer; file = file->includer)
        notes_of(prefix, file)->is_in_cycle = true;
}

static enum CXChildVisitResult note_include(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    const Prefix *prefix = data;
    if (cursor.kind != CXCursor_InclusionDirective)
        return CXChildVisit_Continue;
    Include include = {cursor, 0, offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor))),
                       parse_file(prefix->parse, clang_getIncludedFile(cursor))};
    const SourceFile *file = parse_file_at(prefix->parse, clang_getCursorLocation(cursor), &include.start);
    if (!file)
        return CXChildVisit_Continue;
    Notes *notes = notes_of(prefix, file);
    if (!notes->includes)
        notes->includes = g_array_new(false, false, sizeof(Include));
    g_array_append_val(notes->includes, include);
    note_cycle(prefix, file, include.included);
    return CXChildVisit_Continue;
}

static int count_of(const SourceFile *file, const char *words)
{
    int count = 0;
    const char *end = file->text + file->size;
    for (const char *at = file->text; (at = memmem(at, (gsize)(end - at), words, strlen(words))); at++)
        count++;
    return count;
}

static void note_content(const Prefix *prefix, SourceFile *file)
{
    file_text(prefix->parse, file);
    int pushes = file->is_toolchain
                     ? 0
                     : count_of(file, "push_macro") - count_of(file, "pop_macro") +
                           count_of(file, "visibility push") - count_of(file, "visibility pop");
    for (const SourceFile *outer = file; outer; outer = outer->includer) {
        notes_of(prefix, outer)->weight += file->size * (file->is_toolchain ? 1 : PROJECT_WEIGHT);
        notes_of(prefix, outer)->pushes += pushes;
    }
}

/* Every precompiled header starts with those of -include, so they need no directive. */
static bool add_forced(Prefix *prefix, const SourceFile *source)
{
    int pushes = 0;
    for (guint i = 0; i < source->index; i++) {
        const SourceFile *file = prefix->parse->files->pdata[i];
        if (file->includer == source->includer) {
            pushes += notes_of(prefix, file)->pushes;
            append(prefix, file, "");
        }
    }
    return pushes == 0;
}

static void notes_clear(void *data)
{
    g_clear_pointer(&((Notes *)data)->includes, g_array_unref);
}

GArray *prefix_find(Parse *scan)
{
    g_autoptr(GArray) notes = g_array_new(false, true, sizeof(Notes));
    g_array_set_clear_func(notes, notes_clear);
    Prefix prefix = {scan, notes, g_array_new(false, false, sizeof(ScannedHeader)), 0};
    clang_visitChildren(clang_getTranslationUnitCursor(scan->unit), note_include, &prefix);
    for (guint i = 0; i < scan->files->len; i++)
        if (((SourceFile *)scan->files->pdata[i])->is_entered)
            note_content(&prefix, scan->files->pdata[i]);
    SourceFile *source =
        g_hash_table_lookup(scan->files_by_path, session_real_path(scan->session, scan->request->source));
    if (!source || !add_forced(&prefix, source))
        return g_array_set_size(prefix.headers, 0);
    add_leading(&prefix, source);
    return prefix.headers;
}
