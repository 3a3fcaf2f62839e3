#include "analyzer/extract/worker/meaning.h"

#include "analyzer/extract/worker/macros.h"

#include <xxhash.h>

/* What is gathered about one SourceFile. */
typedef struct {
    bool is_system, knows_system;
    bool is_read_once; /* in the whole unit, and that is in this parse */
} Notes;

struct Meaning {
    Macros *macros;
    GArray *marks;   /* guint64 */
    GArray *entered; /* guint64: the keys of the project files that have been read */
    GArray *notes;   /* Notes, by SourceFile.index */
    Parse *parse;
};

Meaning *meaning_new(void)
{
    Meaning *meaning = g_new(Meaning, 1);
    *meaning =
        (Meaning){macros_new(), g_array_new(false, false, sizeof(guint64)),
                  g_array_new(false, false, sizeof(guint64)), g_array_new(false, true, sizeof(Notes)), NULL};
    return meaning;
}

void meaning_free(Meaning *meaning)
{
    macros_free(meaning->macros);
    g_array_unref(meaning->marks);
    g_array_unref(meaning->entered);
    g_array_unref(meaning->notes);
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

static void mark(Meaning *meaning, const SourceFile *file, guint64 place, guint64 what)
{
    const guint64 parts[] = {file->key, place, what};
    guint64 hash = XXH3_64bits(parts, sizeof parts);
    g_array_append_val(meaning->marks, hash);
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
}

static void note_include(Meaning *meaning, CXCursor cursor, const SourceFile *file, unsigned offset)
{
    const SourceFile *included = parse_file(meaning->parse, clang_getIncludedFile(cursor));
    if (!file->is_toolchain)
        mark(meaning, file, offset, included ? included->key : 0);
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

/* Whether a file is a system header can depend on who includes it first, and extraction goes by that. */
static void note_entry(Meaning *meaning, const SourceFile *file)
{
    if (file->is_toolchain || hashes_contain(meaning->entered, file->key))
        return;
    g_array_append_val(meaning->entered, file->key);
    Notes *notes = notes_of(meaning, file);
    notes->is_read_once = !file->includer || file->includer->is_generated ||
                          clang_isFileMultipleIncludeGuarded(meaning->parse->unit, file->handle);
    if (!notes->knows_system && file->includer)
        notes->is_system = clang_Location_isInSystemHeader(file->directive);
    mark(meaning, file, G_MAXUINT64 - notes->is_system, 0);
}

/* A condition can test a macro whose name is pasted together, which leaves no record of a use. */
static void note_branches(Meaning *meaning)
{
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(meaning->parse->unit);
    for (unsigned i = 0; i < skipped->count; i++) {
        unsigned start = 0;
        unsigned end = 0;
        const SourceFile *file =
            parse_file_at(meaning->parse, clang_getRangeStart(skipped->ranges[i]), &start);
        clang_getFileLocation(clang_getRangeEnd(skipped->ranges[i]), NULL, NULL, NULL, &end);
        if (file && notes_of(meaning, file)->is_read_once)
            mark(meaning, file, start, end);
    }
    clang_disposeSourceRangeList(skipped);
}

guint64 meaning_add(Meaning *meaning, Parse *parse)
{
    meaning->parse = parse;
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit, meaning);
    for (guint i = 0; i < parse->files->len; i++) {
        const SourceFile *file = parse->files->pdata[i];
        if (file->is_entered && !file->is_generated)
            note_entry(meaning, file);
    }
    note_branches(meaning);
    hashes_sort(meaning->marks);
    guint64 digest = 0;
    for (guint i = 0; i < meaning->marks->len; i++)
        if (i == 0 ||
            g_array_index(meaning->marks, guint64, i) != g_array_index(meaning->marks, guint64, i - 1))
            digest += g_array_index(meaning->marks, guint64, i);
    return digest;
}
