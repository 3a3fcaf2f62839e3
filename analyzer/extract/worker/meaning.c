#include "analyzer/extract/worker/meaning.h"

#include "analyzer/extract/worker/context.h"
#include "analyzer/extract/worker/macros.h"
#include "db/base/paths.h"

#include <string.h>
#include <xxhash.h>

/* Measured on template-heavy code: most of a standard header is declarations and uninstantiated templates. */
#define PROJECT_WEIGHT 5

/* What is gathered about one SourceFile. */
typedef struct {
    guint64 marks;   /* their sum */
    guint64 context; /* 0 if it could as well be included at the very start */
    GArray *needs;   /* guint: the files that it includes, or whose macros it uses */
    const char *spelling;
    bool is_system, knows_system;
} Notes;

struct Meaning {
    Macros *macros;
    GArray *marks;     /* guint64 */
    GArray *entered;   /* guint64: the keys of the project files that have been read */
    GArray *notes;     /* Notes, by SourceFile.index */
    GHashTable *files; /* SourceFile *, by key */
    Parse *parse;
};

static void notes_clear(void *data)
{
    g_clear_pointer(&((Notes *)data)->needs, g_array_unref);
}

Meaning *meaning_new(void)
{
    Meaning *meaning = g_new(Meaning, 1);
    *meaning = (Meaning){macros_new(),
                         g_array_new(false, false, sizeof(guint64)),
                         g_array_new(false, false, sizeof(guint64)),
                         g_array_new(false, true, sizeof(Notes)),
                         g_hash_table_new(g_int64_hash, g_int64_equal),
                         NULL};
    g_array_set_clear_func(meaning->notes, notes_clear);
    return meaning;
}

void meaning_free(Meaning *meaning)
{
    macros_free(meaning->macros);
    g_array_unref(meaning->marks);
    g_array_unref(meaning->entered);
    g_array_unref(meaning->notes);
    g_hash_table_unref(meaning->files);
    g_free(meaning);
}

void meaning_put(const Meaning *meaning, GByteArray *bytes)
{
    macros_put(meaning->macros, bytes);
    put_hashes(bytes, meaning->marks);
    put_hashes(bytes, meaning->entered);
}

void meaning_read(Meaning *meaning, Reader *reader)
{
    macros_read(meaning->macros, reader);
    g_array_unref(meaning->marks);
    meaning->marks = read_hashes(reader);
    g_array_unref(meaning->entered);
    meaning->entered = read_hashes(reader);
}

static Notes *notes_of(const Meaning *meaning, const SourceFile *file)
{
    if (file->index >= meaning->notes->len)
        g_array_set_size(meaning->notes, file->index + 1);
    return &g_array_index(meaning->notes, Notes, file->index);
}

static guint64 mix(guint64 first, guint64 second, guint64 third)
{
    const guint64 parts[] = {first, second, third};
    return XXH3_64bits(parts, sizeof parts);
}

static void mark(Meaning *meaning, const SourceFile *file, guint64 place, guint64 what)
{
    guint64 hash = mix(file->key, place, what);
    g_array_append_val(meaning->marks, hash);
    notes_of(meaning, file)->marks += hash;
}

static void need(const Meaning *meaning, const SourceFile *file, const SourceFile *needed)
{
    Notes *notes = notes_of(meaning, file);
    if (!notes->needs)
        notes->needs = g_array_new(false, false, sizeof(guint));
    if (notes->needs->len == 0 || g_array_index(notes->needs, guint, notes->needs->len - 1) != needed->index)
        g_array_append_val(notes->needs, needed->index);
}

static void note_definition(Meaning *meaning, CXCursor cursor, SourceFile *file, unsigned offset)
{
    CXString name = clang_getCursorSpelling(cursor);
    unsigned end = offset;
    const char *text = file ? file_text(meaning->parse, file) : "";
    if (file)
        clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(cursor)), NULL, NULL, NULL, &end);
    bool has_text = file && offset <= end && end <= file->size;
    macros_define(meaning->macros, clang_getCString(name), has_text ? text + offset : "",
                  has_text ? end - offset : 0, file && !file->is_toolchain, file ? file->key : 0, offset);
    clang_disposeString(name);
}

/* Clang records an expansion for #ifdef and defined() too, if the macro is defined. */
static void note_use(Meaning *meaning, CXCursor cursor, const SourceFile *file, unsigned offset)
{
    CXString name = clang_getCursorSpelling(cursor);
    Macro *macro = macros_find(meaning->macros, clang_getCString(name));
    clang_disposeString(name);
    /* The last case is an include guard, met when a file is entered again. */
    if (!macro || (file->is_toolchain && !*macro->text) ||
        (macro->file == file->key && macro->offset > offset))
        return;
    mark(meaning, file, offset, macros_hash(meaning->macros, macro));
    const SourceFile *home = *macro->text ? g_hash_table_lookup(meaning->files, &macro->file) : NULL;
    if (home)
        need(meaning, file, home);
}

/* A file that its includer finds beside itself is named by its path. That would make it no system header. */
static const char *spelling_of(Parse *parse, CXCursor directive, SourceFile *includer, const SourceFile *file)
{
    const char *name = parse_string(parse, clang_getCursorSpelling(directive));
    unsigned end = 0;
    clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(directive)), NULL, NULL, NULL, &end);
    const char *text = file_text(parse, includer);
    g_autofree char *folder = g_path_get_dirname(includer->name);
    g_autofree char *beside = path_absolute(folder, name);
    g_autofree char *spelling = NULL;
    if (end > 0 && end <= includer->size && text[end - 1] != '"')
        spelling = g_strdup_printf("<%s>", name);
    else if (!g_str_equal(session_real_path(parse->session, beside), file->real))
        spelling = g_strdup_printf("\"%s\"", name);
    else if (!clang_Location_isInSystemHeader(clang_getCursorLocation(directive)))
        spelling = g_strdup_printf("\"%s\"", beside);
    return spelling ? arena_string(parse->arena, spelling) : NULL;
}

static void note_include(Meaning *meaning, CXCursor cursor, SourceFile *file, unsigned offset)
{
    const SourceFile *included = parse_file(meaning->parse, clang_getIncludedFile(cursor));
    if (included)
        need(meaning, file, included);
    if (file->is_toolchain)
        return;
    mark(meaning, file, offset, included ? included->key : 0);
    if (included && meaning->parse->request->kind == JOB_SCAN && !notes_of(meaning, included)->spelling)
        notes_of(meaning, included)->spelling = spelling_of(meaning->parse, cursor, file, included);
}

static enum CXChildVisitResult visit(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    Meaning *meaning = data;
    if (!clang_isPreprocessing(cursor.kind))
        return CXChildVisit_Continue;
    CXSourceLocation location = clang_getCursorLocation(cursor);
    unsigned offset = 0;
    SourceFile *file = parse_file_at(meaning->parse, location, &offset);
    if (cursor.kind == CXCursor_MacroDefinition)
        note_definition(meaning, cursor, file, offset);
    if (!file || file->is_generated)
        return CXChildVisit_Continue;
    Notes *notes = notes_of(meaning, file);
    if (!notes->knows_system)
        notes->is_system = clang_Location_isInSystemHeader(location);
    notes->knows_system = true;
    if (cursor.kind == CXCursor_MacroExpansion)
        note_use(meaning, cursor, file, offset);
    else if (cursor.kind == CXCursor_InclusionDirective)
        note_include(meaning, cursor, file, offset);
    return CXChildVisit_Continue;
}

/* A header may follow the declarations of another header. Those of the source file are for one unit alone,
 * and a header that follows them may be meant to see them. */
static guint64 context_of(const Meaning *meaning, const SourceFile *file)
{
    Parse *parse = meaning->parse;
    SourceFile *includer = file->includer;
    if (!includer || includer->is_generated || includer->is_toolchain)
        return 0;
    unsigned offset = 0;
    parse_file_at(parse, file->directive, &offset);
    const char *text = file_text(parse, includer);
    IncludeContext context = context_after(text, MIN(offset, includer->size));
    bool is_in_source = g_str_equal(includer->real, parse->request->source);
    guint64 outer = notes_of(meaning, includer)->context;
    bool is_free = !outer && (context == CONTEXT_BARE || (context == CONTEXT_TOP && !is_in_source));
    return is_free ? 0 : mix(includer->key, offset, outer);
}

/* Whether a file is a system header can depend on who includes it first, and extraction goes by that. */
static void note_entry(Meaning *meaning, const SourceFile *file)
{
    if (file->is_toolchain || hashes_contain(meaning->entered, file->key))
        return;
    g_array_append_val(meaning->entered, file->key);
    guint64 context = context_of(meaning, file);
    Notes *notes = notes_of(meaning, file);
    notes->context = context;
    if (!notes->knows_system && file->includer)
        notes->is_system = clang_Location_isInSystemHeader(file->directive);
    mark(meaning, file, G_MAXUINT64 - notes->is_system, context);
}

guint64 meaning_add(Meaning *meaning, Parse *parse)
{
    meaning->parse = parse;
    for (guint i = 0; i < parse->files->len; i++)
        g_hash_table_insert(meaning->files, &((SourceFile *)parse->files->pdata[i])->key,
                            parse->files->pdata[i]);
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit, meaning);
    for (guint i = 0; i < parse->files->len; i++) {
        const SourceFile *file = parse->files->pdata[i];
        notes_of(meaning, file);
        if (file->is_entered && !file->is_generated)
            note_entry(meaning, file);
    }
    hashes_sort(meaning->marks);
    guint64 digest = 0;
    for (guint i = 0; i < meaning->marks->len; i++)
        if (i == 0 ||
            g_array_index(meaning->marks, guint64, i) != g_array_index(meaning->marks, guint64, i - 1))
            digest += g_array_index(meaning->marks, guint64, i);
    return digest;
}

/* The marks of a file and of all that it needs. */
static guint64 deep_marks(const Meaning *meaning, guint index, guint8 *is_seen)
{
    if (is_seen[index])
        return 0;
    is_seen[index] = true;
    const Notes *notes = &g_array_index(meaning->notes, Notes, index);
    guint64 marks = notes->marks;
    for (guint i = 0; notes->needs && i < notes->needs->len; i++)
        marks += deep_marks(meaning, g_array_index(notes->needs, guint, i), is_seen);
    return marks;
}

/* <cstdio> and its like have lines outside their guard, but may be included any number of times. */
static bool is_guarded(const Parse *parse, const SourceFile *file)
{
    return clang_isFileMultipleIncludeGuarded(parse->unit, file->handle) ||
           (file->is_toolchain && !*path_extension(file->real));
}

GArray *meaning_headers(const Meaning *meaning, Parse *parse)
{
    GArray *headers = g_array_new(false, false, sizeof(ScannedHeader));
    g_autofree guint8 *is_seen = g_new(guint8, parse->files->len);
    for (guint i = 0; i < parse->files->len; i++) {
        SourceFile *file = parse->files->pdata[i];
        if (!file->is_entered || file->is_generated || g_str_equal(file->real, parse->request->source) ||
            !is_guarded(parse, file))
            continue;
        file_text(parse, file);
        memset(is_seen, 0, parse->files->len);
        const Notes *notes = notes_of(meaning, file);
        gsize weight = file->size * (file->is_toolchain ? 1 : PROJECT_WEIGHT);
        ScannedHeader header = {mix(file->key, deep_marks(meaning, i, is_seen), 0),
                                (guint32)MIN(weight, G_MAXINT32),
                                notes->spelling && !notes->context ? notes->spelling : ""};
        g_array_append_val(headers, header);
    }
    return headers;
}
