#include "analyzer/extract/worker/pending.h"

#include "db/facts/facts.h"

#include <string.h>

typedef struct {
    GHashTable *asked, *seen; /* sets of guint64: what is pending, and the pairs of a callee and a type */
    guint64 callee;           /* the hashed name of the call that is being noted */
} Calls;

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

static guint64 hash_spelling(guint64 seed, CXCursor cursor)
{
    CXString spelling = clang_getCursorSpelling(cursor);
    guint64 hash = key_of(seed, clang_getCString(spelling));
    clang_disposeString(spelling);
    return hash;
}

/* False if the set had it already. */
static bool put(GHashTable *set, guint64 hash)
{
    return !g_hash_table_contains(set, &hash) && g_hash_table_add(set, g_memdup2(&hash, sizeof hash));
}

/* The project's inline and template functions that have no body. */
static void ask_for_bodies(GHashTable *asked, const GArray *records)
{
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
            put(asked, hash_name(symbol.name));
    }
}

/* Without its pointers, references and arrays. */
static CXType core_of(CXType type)
{
    type = clang_getCanonicalType(type);
    CXType inner = clang_getPointeeType(type);
    if (inner.kind == CXType_Invalid)
        inner = clang_getArrayElementType(type);
    return inner.kind == CXType_Invalid ? type : core_of(inner);
}

/* The class, enum or class template that a type is made of; or a null cursor. */
static CXCursor class_in(CXType type)
{
    CXCursor class = clang_getTypeDeclaration(core_of(type));
    bool is_class = class.kind == CXCursor_StructDecl || class.kind == CXCursor_ClassDecl ||
                    class.kind == CXCursor_UnionDecl || class.kind == CXCursor_EnumDecl ||
                    class.kind == CXCursor_ClassTemplate;
    return is_class ? class : clang_getNullCursor();
}

/* Of the namespace in which argument-dependent lookup finds, or looks for, what is declared at `cursor`. */
static guint64 hash_namespace(guint64 seed, CXCursor cursor)
{
    while (clang_isDeclaration(cursor.kind) &&
           (cursor.kind != CXCursor_Namespace || clang_Cursor_isInlineNamespace(cursor)))
        cursor = clang_getCursorSemanticParent(cursor);
    seed = key_of(seed, "::");
    return cursor.kind == CXCursor_Namespace ? hash_spelling(seed, cursor) : seed;
}

static enum CXVisitorResult note_base(CXCursor base, CXClientData data);

/* Notes the classes and namespaces that an argument of this type is associated with. */
static void note_type(Calls *calls, CXType type)
{
    type = core_of(type);
    if (!put(calls->seen, calls->callee + GPOINTER_TO_SIZE(type.data[0])))
        return;
    for (int i = 0; i < clang_getNumArgTypes(type); i++)
        note_type(calls, clang_getArgType(type, (unsigned)i));
    if (type.kind == CXType_FunctionProto)
        note_type(calls, clang_getResultType(type));
    CXCursor class = class_in(type);
    if (clang_Cursor_isNull(class))
        return;
    put(calls->asked, hash_spelling(calls->callee, class));
    put(calls->asked, hash_namespace(calls->callee, class));
    for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++)
        note_type(calls, clang_Type_getTemplateArgumentAsType(type, (unsigned)i));
    clang_visitCXXBaseClasses(type, note_base, calls);
}

static enum CXVisitorResult note_base(CXCursor base, CXClientData data)
{
    note_type(data, clang_getCursorType(base));
    return CXVisit_Continue;
}

/* The argument as it was written, before any conversion. */
static enum CXChildVisitResult note_unconverted(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                                CXClientData data)
{
    if (clang_isExpression(cursor.kind))
        note_type(data, clang_getCursorType(cursor));
    return cursor.kind == CXCursor_UnexposedExpr ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static guint64 hash_operator(CXString symbol)
{
    g_autofree char *name = g_strconcat("operator", clang_getCString(symbol), NULL);
    clang_disposeString(symbol);
    return key_of(0, name);
}

/* A built-in operator counts too, since one for an enum can be declared later. */
static enum CXChildVisitResult note_call(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    Calls *calls = data;
    if (cursor.kind == CXCursor_CallExpr)
        calls->callee = hash_spelling(0, cursor);
    else if (cursor.kind == CXCursor_BinaryOperator)
        calls->callee =
            hash_operator(clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(cursor)));
    else
        return CXChildVisit_Recurse;
    clang_visitChildren(cursor, note_unconverted, calls);
    return CXChildVisit_Recurse;
}

/* A unit's instantiations are among its children. */
static enum CXChildVisitResult note_instantiation(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                                  CXClientData data)
{
    bool is_function = clang_isDeclaration(cursor.kind) && clang_Cursor_getNumArguments(cursor) >= 0;
    if (is_function && !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)))
        clang_visitChildren(cursor, note_call, data);
    return CXChildVisit_Continue;
}

GArray *pending_find(Parse *header, const GArray *records)
{
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    ask_for_bodies(asked, records);
    clang_visitChildren(clang_getTranslationUnitCursor(header->unit), note_instantiation,
                        &(Calls){asked, seen, 0});
    GArray *pending = g_array_new(false, false, sizeof(guint64));
    g_autoptr(GList) hashes = g_hash_table_get_keys(asked);
    for (const GList *link = hashes; link; link = link->next)
        g_array_append_vals(pending, link->data, 1);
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

static enum CXChildVisitResult count_required(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                              CXClientData data)
{
    *(int *)data +=
        cursor.kind == CXCursor_ParmDecl && clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor));
    return CXChildVisit_Continue;
}

/* Whether calls of its name have looked where `place` declares it, and had an argument of each class that it
 * needs. A conversion to another class beats nothing but an ellipsis, and is not looked for. */
static bool adds_overload(const Search *search, CXCursor function, CXCursor place)
{
    if (function.kind != CXCursor_FunctionDecl && function.kind != CXCursor_FunctionTemplate)
        return false;
    guint64 name = hash_spelling(0, function);
    if (!sorted_hashes_contain(search->pending, hash_namespace(name, place)))
        return false;
    int required = 0;
    clang_visitChildren(function, count_required, &required);
    for (int i = 0; i < required; i++) {
        CXCursor class = class_in(clang_getArgType(clang_getCursorType(function), (unsigned)i));
        if (!clang_Cursor_isNull(class) &&
            !sorted_hashes_contain(search->pending, hash_spelling(name, class)))
            return false;
    }
    return true;
}

static bool brings_overload(const Search *search, CXCursor using)
{
    CXCursor named = clang_getCursorReferenced(using);
    for (unsigned i = 0; i < clang_getNumOverloadedDecls(named); i++)
        if (adds_overload(search, clang_getOverloadedDecl(named, i), using))
            return true;
    return false;
}

/* One for a class that the header does not know changes nothing there. */
static bool specialises(const Search *search, CXCursor partial)
{
    for (int i = 0; i < clang_Cursor_getNumTemplateArguments(partial); i++) {
        CXCursor class = class_in(clang_Cursor_getTemplateArgumentType(partial, (unsigned)i));
        if (!clang_Cursor_isNull(class) && !is_from_header(search, class))
            return false;
    }
    return is_from_header(search, clang_getSpecializedCursorTemplate(partial));
}

static bool supplies(const Search *search, CXCursor cursor)
{
    if (!clang_equalCursors(clang_getCanonicalCursor(cursor), cursor) &&
        cursor.kind != CXCursor_UsingDeclaration)
        return defines_template(search, cursor);
    const SourceFile *file = parse_file_at(search->parse, clang_getCursorLocation(cursor), NULL);
    if (!file || !file->is_entered || file->is_toolchain)
        return false;
    if (cursor.kind == CXCursor_ClassTemplatePartialSpecialization)
        return specialises(search, cursor);
    if (cursor.kind == CXCursor_UsingDeclaration)
        return brings_overload(search, cursor);
    return clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)) &&
           adds_overload(search, cursor, cursor);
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
