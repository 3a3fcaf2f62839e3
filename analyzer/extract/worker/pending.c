#include "analyzer/extract/worker/pending.h"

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
    GArray *names = g_array_new(false, false, sizeof(guint64));
    g_autoptr(GArray) defined = g_array_new(false, false, sizeof(guint64));
    for (guint i = 0; i < records->len; i++)
        if (g_array_index(records, Record, i).kind == RECORD_BODY)
            g_array_append_val(defined, g_array_index(records, Record, i).key);
    hashes_sort(defined);
    g_autoptr(Arena) arena = arena_new();
    for (guint i = 0; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        Symbol symbol;
        if (record->kind != RECORD_SYMBOL || !symbol_decode(record, &symbol, arena) ||
            symbol.kind != SYMBOL_FUNCTION ||
            (symbol.flags & (SYMBOL_INLINE | SYMBOL_SYSTEM)) != SYMBOL_INLINE ||
            sorted_hashes_contain(defined, record->key))
            continue;
        guint64 name = hash_name(symbol.name);
        if (!hashes_contain(names, name))
            g_array_append_val(names, name);
    }
    return names;
}

static bool is_template(CXCursor function)
{
    for (CXCursor at = function; clang_isDeclaration(at.kind); at = clang_getCursorSemanticParent(at))
        if (at.kind == CXCursor_FunctionTemplate || at.kind == CXCursor_ClassTemplate ||
            at.kind == CXCursor_ClassTemplatePartialSpecialization)
            return true;
    return false;
}

static bool supplies(const Search *search, CXCursor cursor)
{
    CXCursor first = clang_getCanonicalCursor(cursor);
    if (clang_equalCursors(first, cursor) || !is_template(cursor) || !clang_isCursorDefinition(cursor))
        return false;
    const SourceFile *home = parse_file_at(search->parse, clang_getCursorLocation(first), NULL);
    return home && !home->is_entered &&
           hashes_contain(search->pending,
                          hash_name(parse_string(search->parse, clang_getCursorSpelling(cursor))));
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
    if (pending->len > 0)
        clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit, &search);
    return search.is_supplied;
}
