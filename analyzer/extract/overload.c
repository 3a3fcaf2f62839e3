#include "analyzer/extract/overload.h"

#include <string.h>

/* The function that a lambda is written in, or else the function itself. */
static CXCursor outside_lambdas(CXCursor function)
{
    CXCursor parent = clang_getCursorSemanticParent(function);
    CXCursor outer = clang_getCursorSemanticParent(parent);
    return cursor_is_closure(parent) && cursor_is_function(outer) ? outside_lambdas(outer) : function;
}

static bool is_written_at(CXCursor function, CXCursor pattern)
{
    CXSourceLocation at = clang_getCursorLocation(function);
    return clang_equalLocations(at, clang_getCursorLocation(pattern)) ||
           clang_equalLocations(at, clang_getCursorLocation(clang_getCursorDefinition(pattern)));
}

/* All instantiations of a template are one function. An explicit specialisation is another. */
static CXCursor as_written(CXCursor function)
{
    CXCursor pattern = clang_getSpecializedCursorTemplate(function);
    return !clang_Cursor_isNull(pattern) && is_written_at(function, pattern) ? as_written(pattern) : function;
}

static bool has_c_name(Entities *entities, CXCursor function)
{
    return function.kind == CXCursor_FunctionDecl &&
           !g_str_has_prefix(take_string(clang_Cursor_getMangling(function), entities->arena), "_Z");
}

/* Clang spells a type with no name as "(lambda at /src/a.cpp:3:14)". */
static void append_without_places(GString *text, const char *spelling)
{
    for (const char *at = strstr(spelling, " at "); at; at = strstr(spelling, " at ")) {
        g_string_append_len(text, spelling, at - spelling);
        spelling = at + strlen(" at ");
        while (*spelling && !(*spelling == ')' && g_ascii_isdigit(spelling[-1])))
            spelling++;
    }
    g_string_append(text, spelling);
}

const char *overload_of(Entities *entities, CXCursor function)
{
    static const char *const references[] = {
        [CXRefQualifier_None] = "", [CXRefQualifier_LValue] = " &", [CXRefQualifier_RValue] = " &&"};
    function = outside_lambdas(function);
    if (has_c_name(entities, function))
        return "";
    function = as_written(function);
    CXType type = clang_getCanonicalType(clang_getCursorType(function));
    g_autoptr(GString) text = g_string_new("(");
    for (int i = 0; i < clang_getNumArgTypes(type); i++) {
        CXType parameter = clang_getCanonicalType(clang_getArgType(type, (unsigned)i));
        g_string_append(text, i ? ", " : "");
        append_without_places(text, take_string(clang_getTypeSpelling(parameter), entities->arena));
    }
    if (clang_isFunctionTypeVariadic(type))
        g_string_append(text, text->len > 1 ? ", ..." : "...");
    g_string_append(text, clang_CXXMethod_isConst(function) ? ") const" : ")");
    g_string_append(text, references[clang_Type_getCXXRefQualifier(type)]);
    return arena_string(entities->arena, text->str);
}
