#include "analyzer/extract/cursor.h"

#include <string.h>

typedef struct {
    Cursors list;
    guint capacity;
    bool expressions_only;
    enum CXCursorKind wanted;
    Arena *arena;
} Collector;

static void collect(Collector *collector, CXCursor cursor)
{
    Cursors *list = &collector->list;
    if (list->count == collector->capacity) {
        collector->capacity = collector->capacity ? collector->capacity * 4 : 2;
        CXCursor *grown = ARENA_NEW(collector->arena, CXCursor, collector->capacity);
        for (guint i = 0; i < list->count; i++)
            grown[i] = list->at[i];
        list->at = grown;
    }
    list->at[list->count++] = cursor;
}

static enum CXChildVisitResult collect_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Collector *collector = data;
    if (!collector->expressions_only || cursor_is_expression(cursor))
        collect(collector, cursor);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult collect_descendant(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Collector *collector = data;
    if (cursor.kind == collector->wanted)
        collect(collector, cursor);
    return cursor.kind == CXCursor_LambdaExpr || cursor_is_class(cursor) ? CXChildVisit_Continue
                                                                         : CXChildVisit_Recurse;
}

static enum CXVisitorResult collect_member(CXCursor cursor, CXClientData data)
{
    collect(data, cursor);
    return CXVisit_Continue;
}

Cursors cursor_children(CXCursor cursor, Arena *arena)
{
    Collector collector = {.arena = arena};
    clang_visitChildren(cursor, collect_child, &collector);
    return collector.list;
}

Cursors cursor_operands(CXCursor cursor, Arena *arena)
{
    Collector collector = {.arena = arena, .expressions_only = true};
    clang_visitChildren(cursor, collect_child, &collector);
    return collector.list;
}

Cursors cursor_descendants(CXCursor cursor, enum CXCursorKind kind, Arena *arena)
{
    Collector collector = {.arena = arena, .wanted = kind};
    clang_visitChildren(cursor, collect_descendant, &collector);
    return collector.list;
}

Cursors type_fields(CXType type, Arena *arena)
{
    Collector collector = {.arena = arena};
    clang_Type_visitFields(type, collect_member, &collector);
    return collector.list;
}

Cursors type_bases(CXType type, Arena *arena)
{
    Collector collector = {.arena = arena};
    clang_visitCXXBaseClasses(type, collect_member, &collector);
    return collector.list;
}

Cursors type_methods(CXType type, Arena *arena)
{
    Collector collector = {.arena = arena};
    clang_visitCXXMethods(type, collect_member, &collector);
    return collector.list;
}

const char *take_string(CXString string, Arena *arena)
{
    const char *text = clang_getCString(string);
    text = arena_string(arena, text ? text : "");
    clang_disposeString(string);
    return text;
}

static bool spelling_is(CXCursor cursor, const char *text, bool as_prefix)
{
    CXString string = clang_getCursorSpelling(cursor);
    const char *spelling = clang_getCString(string);
    bool matches = spelling && (as_prefix ? g_str_has_prefix(spelling, text) : strcmp(spelling, text) == 0);
    clang_disposeString(string);
    return matches;
}

bool cursor_is_named(CXCursor cursor, const char *name)
{
    return spelling_is(cursor, name, false);
}

bool cursor_is_expression(CXCursor cursor)
{
    return clang_isExpression(cursor.kind) || cursor.kind == CXCursor_BuiltinBitCastExpr;
}

/* clang_equalCursors also compares the declarations that they were reached from. */
bool cursor_is_same_expression(CXCursor a, CXCursor b)
{
    return clang_hashCursor(a) == clang_hashCursor(b);
}

bool cursor_is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
           cursor.kind == CXCursor_ConversionFunction;
}

bool cursor_is_class(CXCursor cursor)
{
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
           cursor.kind == CXCursor_UnionDecl;
}

bool cursor_is_closure(CXCursor cursor)
{
    return cursor.kind == CXCursor_ClassDecl && clang_Cursor_isAnonymous(cursor) &&
           spelling_is(cursor, "(lambda", true);
}

/* What a system header's macro writes in the project's own file is the project's: libclang goes by where a
 * macro is expanded. */
bool cursor_is_system(CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);
    return clang_equalLocations(location, clang_getNullLocation()) ||
           clang_Location_isInSystemHeader(location);
}

bool cursor_has_this(CXCursor function)
{
    return cursor_is_function(function) && function.kind != CXCursor_FunctionDecl &&
           !clang_CXXMethod_isStatic(function);
}

bool cursor_is_standard(CXCursor cursor)
{
    CXCursor outermost = clang_getNullCursor();
    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
        if (cursor.kind == CXCursor_Namespace)
            outermost = cursor;
    return outermost.kind == CXCursor_Namespace &&
           (cursor_is_named(outermost, "std") || spelling_is(outermost, "__", true));
}

CXCursor cursor_strip(CXCursor expression, Arena *arena)
{
    while (expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_ParenExpr) {
        Cursors operands = cursor_operands(expression, arena);
        if (operands.count != 1)
            break;
        expression = operands.at[0];
    }
    return expression;
}

bool cursor_is_variable_instance(CXCursor cursor)
{
    if (cursor.kind != CXCursor_UnexposedDecl || clang_Cursor_hasVarDeclGlobalStorage(cursor) != 1)
        return false;
    CXString name = clang_getCursorSpelling(cursor);
    bool is_named = identifier_length(clang_getCString(name)); /* a structured binding is not */
    clang_disposeString(name);
    return is_named;
}

bool cursor_constant(CXCursor expression, gint64 *number)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (!result)
        return false;
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *number = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

gsize identifier_length(const char *text)
{
    gsize length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}

/* An empty range gives one token. In a macro, clang_getToken would read on to where the next one is spelled,
 * which can be most of the file away. */
const char *token_at(CXTranslationUnit unit, CXSourceLocation location, Arena *arena)
{
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit, clang_getRange(location, location), &tokens, &count);
    const char *text = count ? take_string(clang_getTokenSpelling(unit, *tokens), arena) : "";
    clang_disposeTokens(unit, tokens, count);
    return text;
}

CXSourceLocation cursor_start(CXCursor cursor)
{
    return clang_getRangeStart(clang_getCursorExtent(cursor));
}

static const char *skip_comment(const char *text)
{
    const char *closer = text[1] == '*' ? "*/" : "\n";
    const char *end = strstr(text + 2, closer);
    return end ? end + strlen(closer) : text + strlen(text);
}

static const char *skip_literal(const char *text)
{
    const char *at = text + 1;
    while (*at && *at != *text && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

const char *text_skip_quoted(const char *text)
{
    if (text[0] == '/' && (text[1] == '*' || text[1] == '/'))
        return skip_comment(text);
    bool is_character = *text == '\'' && !g_ascii_isxdigit(text[-1]); /* else it separates digits */
    return *text == '"' || is_character ? skip_literal(text) : text;
}

guint statement_header_parts(const char *text, guint *filled)
{
    const char *at = strchr(text, '(');
    guint parts = 1;
    *filled = 0;
    at = at ? at + 1 : "";
    for (int depth = 1; *at && parts <= 3;) {
        depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        if (depth == 0)
            break;
        const char *end = text_skip_quoted(at);
        bool is_blank = g_ascii_isspace(*at) || *at == '\\' || (*at == '/' && end != at);
        if (*at == ';' && depth == 1)
            parts++;
        else if (!is_blank)
            *filled |= 1U << (parts - 1);
        at = end == at ? at + 1 : end;
    }
    return parts;
}

CXType cursor_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool type_is_reference(CXType canonical)
{
    return canonical.kind == CXType_LValueReference || canonical.kind == CXType_RValueReference;
}

bool type_is_array(CXType canonical)
{
    return canonical.kind == CXType_ConstantArray || canonical.kind == CXType_IncompleteArray ||
           canonical.kind == CXType_VariableArray;
}

bool type_is_function(CXType canonical)
{
    return canonical.kind == CXType_FunctionProto || canonical.kind == CXType_FunctionNoProto;
}

bool type_is_object(CXType canonical)
{
    return canonical.kind == CXType_Record || type_is_array(canonical);
}

bool type_has_variable_size(CXType type)
{
    while (type.kind == CXType_Pointer || (type_is_array(type) && type.kind != CXType_VariableArray))
        type = clang_getCanonicalType(type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                                                  : clang_getArrayElementType(type));
    return type.kind == CXType_VariableArray;
}

CXType type_referent(CXType type)
{
    type = clang_getCanonicalType(type);
    return type_is_reference(type) ? clang_getCanonicalType(clang_getPointeeType(type)) : type;
}

CXType type_element(CXType canonical)
{
    while (type_is_array(canonical))
        canonical = clang_getCanonicalType(clang_getArrayElementType(canonical));
    return canonical;
}

CXType type_core(CXType canonical)
{
    canonical = type_element(canonical);
    while (canonical.kind == CXType_Pointer || canonical.kind == CXType_MemberPointer ||
           type_is_reference(canonical))
        canonical = type_element(clang_getCanonicalType(clang_getPointeeType(canonical)));
    return canonical;
}

bool type_same(CXType a, CXType b)
{
    if (a.kind != b.kind || a.kind == CXType_Invalid)
        return false;
    return clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b));
}

Width type_width(CXType canonical)
{
    if (canonical.kind == CXType_Int || canonical.kind == CXType_Bool)
        return canonical.kind == CXType_Int ? -32 : 1;
    if (canonical.kind == CXType_Enum)
        return type_width(
            clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(canonical))));
    if (canonical.kind == CXType_Atomic)
        return type_width(clang_getCanonicalType(clang_Type_getValueType(canonical)));
    if (canonical.kind == CXType_Pointer ||
        (canonical.kind >= CXType_Char_U && canonical.kind <= CXType_ULongLong))
        return clang_Type_getSizeOf(canonical) * 8;
    return canonical.kind >= CXType_Char_S && canonical.kind <= CXType_LongLong
               ? clang_Type_getSizeOf(canonical) * -8
               : 0;
}
