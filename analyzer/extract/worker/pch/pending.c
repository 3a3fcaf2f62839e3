#include "analyzer/extract/worker/pch/pending.h"

#include "analyzer/extract/worker/pch/naming.h"
#include "db/facts/facts.h"

#include <string.h>

typedef struct {
    const GArray *pending;
    Parse *parse;
    bool is_supplied;
} Search;

/* The same for a template and its instantiations, qualified or not. All operators count as one. */
static guint64 hash_name(const char *name)
{
    if (strstr(name, "operator"))
        return key_of(0, "operator");
    g_autofree char *plain = g_strndup(name, strcspn(name, "<"));
    const char *colon = strrchr(plain, ':');
    return key_of(0, colon ? colon + 1 : plain);
}

GArray *pending_find(const GArray *records)
{
    GArray *pending = g_array_new(false, false, sizeof(guint64));
    g_autoptr(GArray) defined = g_array_new(false, false, sizeof(guint64));
    for (guint i = 0; i < records->len; i++)
        if (g_array_index(records, Record, i).kind == RECORD_BODY)
            g_array_append_val(defined, g_array_index(records, Record, i).key);
    hashes_sort(defined);
    g_autoptr(Arena) arena = arena_new();
    for (guint i = 0; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        Symbol symbol;
        if (record->kind == RECORD_SYMBOL && symbol_decode(record, &symbol, arena) &&
            symbol.kind == SYMBOL_FUNCTION &&
            (symbol.flags & (SYMBOL_INLINE | SYMBOL_SYSTEM)) == SYMBOL_INLINE &&
            !sorted_hashes_contain(defined, record->key))
            g_array_append_vals(pending, &(guint64){hash_name(symbol.name)}, 1);
    }
    hashes_sort(pending);
    return pending;
}

static bool is_in_instantiation(Parse *parse, CXDiagnostic diagnostic)
{
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        const char *note =
            parse_string(parse, clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, i)));
        if (g_str_has_prefix(note, "in instantiation of function") ||
            g_str_has_prefix(note, "in instantiation of member function"))
            return true;
    }
    return false;
}

bool pending_has_failed(Parse *header)
{
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(header->unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
            is_in_instantiation(header, diagnostic))
            return true;
    }
    return false;
}

static bool is_template(CXCursor function)
{
    for (CXCursor at = function; clang_isDeclaration(at.kind); at = clang_getCursorSemanticParent(at))
        if (at.kind == CXCursor_FunctionTemplate || at.kind == CXCursor_ClassTemplate ||
            at.kind == CXCursor_ClassTemplatePartialSpecialization)
            return true;
    return false;
}

static bool is_from_header(const Search *search, CXCursor cursor)
{
    CXSourceLocation first = clang_getCursorLocation(clang_getCanonicalCursor(cursor));
    const SourceFile *home = parse_file_at(search->parse, first, NULL);
    return home && !home->is_entered;
}

static bool defines_template(const Search *search, CXCursor cursor)
{
    return is_template(cursor) && clang_isCursorDefinition(cursor) && is_from_header(search, cursor) &&
           sorted_hashes_contain(search->pending,
                                 hash_name(parse_string(search->parse, clang_getCursorSpelling(cursor))));
}

/* One for a class that the header does not know changes nothing there. */
static bool specialises(const Search *search, CXCursor partial)
{
    for (int i = 0; i < clang_Cursor_getNumTemplateArguments(partial); i++) {
        CXCursor class = naming_class_in(clang_Cursor_getTemplateArgumentType(partial, (unsigned)i));
        if (!clang_Cursor_isNull(class) && !is_from_header(search, class))
            return false;
    }
    return is_from_header(search, clang_getSpecializedCursorTemplate(partial));
}

static bool supplies(const Search *search, CXCursor cursor)
{
    if (!clang_equalCursors(clang_getCanonicalCursor(cursor), cursor))
        return defines_template(search, cursor);
    if (cursor.kind != CXCursor_ClassTemplatePartialSpecialization)
        return false;
    const SourceFile *file = parse_file_at(search->parse, clang_getCursorLocation(cursor), NULL);
    return file && file->is_entered && !file->is_toolchain && specialises(search, cursor);
}

static enum CXChildVisitResult visit(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    Search *search = data;
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec)
        return CXChildVisit_Recurse;
    search->is_supplied = clang_isDeclaration(cursor.kind) && supplies(search, cursor);
    return search->is_supplied ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool pending_is_supplied(const GArray *pending, Parse *parse)
{
    Search search = {pending, parse, false};
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit, &search);
    return search.is_supplied;
}
