#include "analyzer/extract/worker/pch/walk.h"

#include "analyzer/extract/cursor.h"

#include <string.h>
#include <xxhash.h>

/* The surroundings of the children of one cursor. */
typedef struct {
    Gatherer *gatherer;
    guint32 scope;
    bool is_in_body, is_instantiated, is_toolchain;
    bool has_objects;  /* the innermost call has such operands as has_object looks for */
    const Ask *call;   /* the call that they may name the function of */
    CXCursor previous; /* child */
} Walk;

Piece *gatherer_piece(const Gatherer *gatherer, Spot place)
{
    return &g_array_index(gatherer->names->pieces, Piece, place.piece);
}

bool gatherer_locate(const Gatherer *gatherer, CXCursor cursor, Spot *place)
{
    return naming_place(gatherer->naming, clang_getCursorLocation(cursor), place);
}

static void keep_ask(const Gatherer *gatherer, const Ask *ask)
{
    guint64 hash = XXH3_64bits(ask, offsetof(Ask, place.offset));
    if (g_hash_table_add(gatherer->asked, GSIZE_TO_POINTER(hash)))
        g_array_append_vals(gatherer->names->asks, ask, 1);
    gatherer_piece(gatherer, ask->place)->has_asks = true;
}

/* What a function's own using-directive nominates is asked as well. */
static void add_ask(const Walk *walk, CXCursor cursor, Ask ask)
{
    const Gatherer *gatherer = walk->gatherer;
    if (!gatherer_locate(gatherer, cursor, &ask.place))
        return;
    if (walk->is_instantiated)
        ask.flags |= ASK_INSTANTIATED | (gatherer->parse->request->kind == JOB_PRECOMPILE ? ASK_EARLY : 0);
    keep_ask(gatherer, &ask);
    for (guint i = 0; i < gatherer->nominated->len && !(ask.flags & ASK_QUALIFIED); i++) {
        ask.scope = g_array_index(gatherer->nominated, guint32, i);
        keep_ask(gatherer, &ask);
    }
}

static void ask_for_definition(const Walk *walk, CXCursor cursor, guint64 class, bool is_open)
{
    if (class && !walk->is_instantiated && !walk->is_toolchain)
        add_ask(walk, cursor,
                (Ask){naming_definition(class), is_open ? 0 : class,
                      .flags = ASK_QUALIFIED | (is_open ? ASK_OPEN : 0)});
}

static Ask open_ask(const Walk *walk, const char *name, bool is_dependent)
{
    guint16 flags = is_dependent ? ASK_DEPENDENT | (walk->is_in_body ? ASK_DEFERRED : ASK_PROBE) : 0;
    return (Ask){naming_name(name), .has = {ANY_CLASS, ANY_CLASS}, .scope = walk->scope,
                 .flags = ASK_OPEN | ASK_FUNCTION | flags};
}

static enum CXChildVisitResult take_first(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    *(CXCursor *)data = cursor;
    return CXChildVisit_Break;
}

static CXCursor first_child(CXCursor cursor)
{
    CXCursor child = clang_getNullCursor();
    clang_visitChildren(cursor, take_first, &child);
    return child;
}

/* An argument before its conversions. A constructor that is written out starts with its class. */
static CXCursor as_written(CXCursor argument, bool *is_converted)
{
    CXCursor inner = clang_getNullCursor();
    if (argument.kind == CXCursor_UnexposedExpr || argument.kind == CXCursor_ParenExpr)
        inner = first_child(argument);
    CXCursor callee = argument.kind == CXCursor_CallExpr ? clang_getCursorReferenced(argument) : inner;
    if (callee.kind == CXCursor_Constructor) {
        if (clang_isReference(first_child(argument).kind))
            return argument;
        *is_converted |= !clang_CXXConstructor_isCopyConstructor(callee) &&
                         !clang_CXXConstructor_isMoveConstructor(callee);
        if (clang_Cursor_getNumArguments(argument) > 0)
            inner = clang_Cursor_getArgument(argument, 0);
        if (!clang_isExpression(inner.kind) ||
            !clang_equalLocations(clang_getCursorLocation(argument), clang_getCursorLocation(inner)))
            return argument;
    } else if (callee.kind == CXCursor_ConversionFunction) {
        *is_converted = true;
        inner = first_child(first_child(argument));
    }
    return clang_isExpression(inner.kind) ? as_written(inner, is_converted) : argument;
}

/* Whether one class is taken for another can depend on whether it is complete. */
static void note_conversion(const Walk *walk, CXCursor converted, CXCursor written)
{
    CXType from = type_core(cursor_type(written));
    CXType to = type_core(cursor_type(converted));
    if (walk->is_instantiated || walk->is_toolchain || from.data[0] == to.data[0] ||
        from.kind != CXType_Record || type_same(from, to))
        return;
    Naming *naming = walk->gatherer->naming;
    ask_for_definition(walk, converted, naming_target(naming, naming_class_in(from))->entity, true);
    if (converted.kind == CXCursor_CStyleCastExpr)
        ask_for_definition(walk, converted, naming_target(naming, naming_class_in(to))->entity, true);
}

/* If the function that was picked takes it by a constructor, a conversion function or an ellipsis, one for
 * any other class could be as good. */
static void add_argument(const Walk *walk, CXCursor argument, bool is_variadic, Ask *ask)
{
    bool is_converted = is_variadic;
    CXCursor written = as_written(argument, &is_converted);
    note_conversion(walk, argument, written);
    gint64 number = 1;
    bool is_picked = ask && (ask->flags & ASK_CALL);
    bool is_null = written.kind == CXCursor_GNUNullExpr ||
                   (written.kind == CXCursor_IntegerLiteral && cursor_constant(written, &number) && !number);
    if (ask)
        naming_argument(
            walk->gatherer->naming, cursor_type(written), is_picked ? cursor_type(argument) : (CXType){0},
            written.kind == CXCursor_InitListExpr ? ANY_CLASS
                                                  : is_null * CLASS_POINTER | is_converted * CLASS_CONVERTED,
            ask);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static void descend(const Walk *walk, CXCursor cursor, const Ask *call)
{
    Walk inner = *walk;
    inner.call = call;
    inner.previous = clang_getNullCursor();
    inner.is_in_body |= cursor.kind == CXCursor_CompoundStmt;
    clang_visitChildren(cursor, visit, &inner);
}

static bool names_operator(CXCursor operand, Arena *arena)
{
    CXCursor named = operand.kind == CXCursor_DeclRefExpr ? first_child(operand) : operand;
    return named.kind == CXCursor_OverloadedDeclRef &&
           g_str_has_prefix(take_string(clang_getCursorSpelling(named), arena), "operator");
}

/* A parameter or a call, as in `decltype(a + b)` and `declval<T>() + 1`, and unlike the constants of a
 * template's condition. */
static bool is_object(CXCursor operand, Arena *arena)
{
    if (operand.kind != CXCursor_CallExpr && operand.kind != CXCursor_ParenExpr)
        return clang_getCursorReferenced(operand).kind == CXCursor_ParmDecl;
    Cursors parts = cursor_operands(operand, arena);
    bool is_call = operand.kind == CXCursor_CallExpr;
    for (guint i = 0; i < parts.count; i++) {
        if (is_object(parts.at[i], arena))
            return true;
        is_call &= !names_operator(parts.at[i], arena);
    }
    return is_call;
}

static bool has_object(Cursors operands, Arena *arena)
{
    for (guint i = 0; i < operands.count; i++)
        if (is_object(operands.at[i], arena))
            return true;
    return false;
}

static void note_call(const Walk *walk, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    const Target *target = naming_target(walk->gatherer->naming, callee);
    bool is_looked_up = target->is_function && (target->is_in_namespace || target->is_operator);
    bool is_variadic = is_looked_up && clang_Cursor_isVariadic(callee);
    Ask ask = {target->name, .flags = ASK_CALL};
    if (is_looked_up || !(walk->is_instantiated || walk->is_toolchain))
        for (int i = 0, count = clang_Cursor_getNumArguments(call); i < count; i++)
            add_argument(walk, clang_Cursor_getArgument(call, (unsigned)i), is_variadic,
                         is_looked_up ? &ask : NULL);
    if (target->is_operator &&
        (ask.name == naming_name("operator==") || ask.name == naming_name("operator<=>")))
        ask.flags |= ASK_REVERSIBLE;
    Walk around = *walk;
    around.has_objects = !walk->is_in_body &&
                         has_object(cursor_operands(call, walk->gatherer->scratch), walk->gatherer->scratch);
    descend(&around, call, is_looked_up ? &ask : NULL);
}

/* A built-in operator is only chosen where no function for the operand's enum or class is found. */
static void note_operator(const Walk *walk, CXCursor operation)
{
    Gatherer *gatherer = walk->gatherer;
    Cursors operands = cursor_operands(operation, gatherer->scratch);
    bool is_dependent = clang_getCursorType(operation).kind == CXType_Dependent;
    bool is_asked = is_dependent;
    for (guint i = 0; i < operands.count && !is_asked; i++)
        is_asked = cursor_type(as_written(operands.at[i], &is_asked)).kind == CXType_Enum || is_asked;
    if (!is_asked)
        return;
    const char *symbol =
        take_string(operation.kind == CXCursor_UnaryOperator
                        ? clang_getUnaryOperatorKindSpelling(clang_getCursorUnaryOperatorKind(operation))
                        : clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(operation)),
                    gatherer->scratch);
    g_autofree char *name = g_strconcat("operator", symbol, NULL);
    Ask ask = open_ask(walk, name, is_dependent);
    if (!has_object(operands, gatherer->scratch))
        ask.flags &= ~ASK_PROBE;
    if (!is_dependent) {
        ask.flags = ASK_FUNCTION | (operands.count == 2 ? ASK_REVERSIBLE : 0);
        for (guint i = 0; i < operands.count; i++)
            add_argument(walk, operands.at[i], false, &ask);
    }
    add_ask(walk, operation, ask);
}

/* A loop over a class with no such members looks for the functions in the class's namespaces. */
static void note_loop(const Walk *walk, CXCursor loop)
{
    Cursors parts = cursor_operands(loop, walk->gatherer->scratch);
    CXType range = parts.count ? cursor_type(parts.at[0]) : (CXType){0};
    for (guint i = 0; i < 2 && range.kind == CXType_Record && !walk->is_instantiated; i++) {
        Ask ask = open_ask(walk, i ? "end" : "begin", false);
        ask.flags |= ASK_CALL;
        naming_argument(walk->gatherer->naming, range, (CXType){0}, 0, &ask);
        add_ask(walk, loop, ask);
    }
}

static void ask_in(const Walk *walk, CXCursor reference, CXCursor qualifier, Ask ask)
{
    ask.scope = walk->scope;
    if (qualifier.kind == CXCursor_NamespaceRef) {
        ask.scope = naming_scope(walk->gatherer->naming, clang_getCursorReferenced(qualifier));
        ask.flags |= ASK_QUALIFIED;
    }
    add_ask(walk, reference, ask);
}

static Ask ask_for(const Walk *walk, const Target *target)
{
    Ask ask = walk->call && walk->call->name == target->name
                  ? *walk->call
                  : (Ask){target->name, .has = {ANY_CLASS, ANY_CLASS}};
    ask.picked = target->entity;
    ask.picked_scope = target->scope;
    ask.flags |= target->is_function ? ASK_FUNCTION : 0;
    return ask;
}

/* Whether the reference before it is written as its qualifier, and not only visited first. */
static bool follows_directly(const Walk *walk, CXCursor reference)
{
    unsigned start = 0;
    unsigned qualifier = 0;
    clang_getSpellingLocation(clang_getCursorLocation(reference), NULL, NULL, NULL, &start);
    clang_getSpellingLocation(clang_getCursorLocation(walk->previous), NULL, NULL, NULL, &qualifier);
    return start ==
           qualifier + strlen(take_string(clang_getCursorSpelling(walk->previous), walk->gatherer->scratch)) +
               2;
}

static void ask_after_previous(const Walk *walk, CXCursor reference, Ask ask)
{
    ask_in(walk, reference, walk->previous, ask);
    if (walk->previous.kind == CXCursor_NamespaceRef && !follows_directly(walk, reference))
        ask_in(walk, reference, clang_getNullCursor(), ask);
}

void gatherer_offer(const Gatherer *gatherer, CXCursor declaration, Spot place, guint32 scope)
{
    const Target *target = naming_target(gatherer->naming, declaration);
    Offer offer = {target->name, target->entity, .place = place, .scope = scope};
    if (target->is_function) {
        offer.flags = OFFER_FUNCTION;
        naming_parameters(gatherer->naming, declaration, &offer);
    }
    if (declaration.kind == CXCursor_FunctionDecl || declaration.kind == CXCursor_VarDecl)
        offer.flags |= OFFER_OF_FIRST;
    g_array_append_val(gatherer->names->offers, offer);
}

/* `struct S *` declares S if nothing has. */
static void note_elaboration(const Walk *walk, CXCursor reference, CXCursor class)
{
    unsigned offset = 0;
    CXFile handle = NULL;
    clang_getSpellingLocation(clang_getCursorLocation(reference), &handle, NULL, NULL, &offset);
    SourceFile *file = parse_file(walk->gatherer->parse, handle);
    if (!file || !file->is_entered)
        return;
    const char *text = file_text(walk->gatherer->parse, file);
    const char *word = text + MIN(offset, file->size);
    while (word > text && g_ascii_isspace(word[-1]))
        word--;
    while (word > text && g_ascii_isalpha(word[-1]))
        word--;
    Spot place;
    bool is_keyword = strncmp(word, "struct ", strlen("struct ")) == 0 ||
                      strncmp(word, "class ", strlen("class ")) == 0 ||
                      strncmp(word, "union ", strlen("union ")) == 0;
    if (is_keyword && gatherer_locate(walk->gatherer, reference, &place))
        gatherer_offer(walk->gatherer, class, place, walk->scope);
}

static void note_type_name(const Walk *walk, CXCursor reference)
{
    if (walk->is_instantiated || walk->is_toolchain)
        return;
    CXCursor named = clang_getCursorReferenced(reference);
    const Target *target = naming_target(walk->gatherer->naming, named);
    if (!target->is_in_namespace)
        return;
    if (cursor_is_class(named) && target->scope == walk->scope)
        note_elaboration(walk, reference, named);
    ask_after_previous(walk, reference, ask_for(walk, target));
}

static enum CXChildVisitResult take_qualifier(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                              CXClientData data)
{
    if (cursor.kind != CXCursor_NamespaceRef)
        return CXChildVisit_Break;
    *(CXCursor *)data = cursor;
    return CXChildVisit_Continue;
}

static CXCursor qualifier_of(CXCursor cursor)
{
    CXCursor qualifier = clang_getNullCursor();
    clang_visitChildren(cursor, take_qualifier, &qualifier);
    return qualifier;
}

static void note_value_name(const Walk *walk, CXCursor reference)
{
    const Target *target = naming_target(walk->gatherer->naming, clang_getCursorReferenced(reference));
    if ((target->is_in_namespace || target->is_operator) &&
        (target->is_function || !(walk->is_instantiated || walk->is_toolchain)))
        ask_in(walk, reference, qualifier_of(reference), ask_for(walk, target));
}

/* A using-declaration takes all that it finds. So does a template, until it is instantiated. */
static void note_overloads(const Walk *walk, CXCursor reference, CXCursor parent)
{
    if (parent.kind == CXCursor_MemberRefExpr || walk->is_instantiated)
        return;
    const char *name = take_string(clang_getCursorSpelling(reference), walk->gatherer->scratch);
    Ask ask = open_ask(walk, name, parent.kind != CXCursor_UsingDeclaration);
    if (g_str_has_prefix(name, "operator") && !walk->has_objects)
        ask.flags &= ~ASK_PROBE;
    ask_in(walk, reference, qualifier_of(parent), ask);
}

guint32 gatherer_nominee(const Gatherer *gatherer, CXCursor directive)
{
    return naming_scope(gatherer->naming, clang_getCursorReferenced(qualifier_of(directive)));
}

static void note_inner_declaration(const Walk *walk, CXCursor cursor, CXCursor parent)
{
    Gatherer *gatherer = walk->gatherer;
    Spot place;
    if (cursor.kind == CXCursor_UsingDirective) {
        guint32 nominee = gatherer_nominee(gatherer, cursor);
        g_array_append_val(gatherer->nominated, nominee);
    }
    if (walk->is_instantiated || cursor.kind == CXCursor_ParmDecl || cursor.kind == CXCursor_FieldDecl)
        return;
    /* A friend that is defined in its class is found wherever the class is. */
    bool is_hidden = parent.kind == CXCursor_FriendDecl && clang_isCursorDefinition(cursor);
    bool may_be_outer = cursor.kind == CXCursor_EnumConstantDecl || cursor_is_class(cursor) ||
                        (parent.kind == CXCursor_FriendDecl && !is_hidden);
    const Target *target = may_be_outer ? naming_target(gatherer->naming, cursor) : NULL;
    if (target && target->is_in_namespace &&
        clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)) &&
        gatherer_locate(gatherer, cursor, &place))
        gatherer_offer(gatherer, cursor, place, target->scope);
}

static void note_expression(const Walk *walk, CXCursor cursor)
{
    if (cursor.kind == CXCursor_DeclRefExpr)
        note_value_name(walk, cursor);
    else if (cursor.kind == CXCursor_BinaryOperator || cursor.kind == CXCursor_UnaryOperator ||
             cursor.kind == CXCursor_CompoundAssignOperator)
        note_operator(walk, cursor);
    else if (walk->is_instantiated || walk->is_toolchain)
        return;
    else if (cursor.kind == CXCursor_MemberRefExpr)
        ask_for_definition(walk, cursor,
                           naming_target(walk->gatherer->naming, clang_getCursorReferenced(cursor))->owner,
                           false);
    else if (cursor.kind == CXCursor_CStyleCastExpr) {
        Cursors operands = cursor_operands(cursor, walk->gatherer->scratch);
        if (operands.count > 0)
            note_conversion(walk, cursor, as_written(operands.at[operands.count - 1], &(bool){false}));
    }
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Walk *walk = data;
    /* A constructor's initialisers come before its block. */
    walk->is_in_body |= cursor.kind == CXCursor_MemberRef && !clang_isExpression(parent.kind);
    if (cursor.kind == CXCursor_TypeRef || cursor.kind == CXCursor_TemplateRef ||
        cursor.kind == CXCursor_NamespaceRef)
        note_type_name(walk, cursor);
    else if (cursor.kind == CXCursor_OverloadedDeclRef)
        note_overloads(walk, cursor, parent);
    else if (cursor.kind == CXCursor_CXXForRangeStmt)
        note_loop(walk, cursor);
    else if (clang_isExpression(cursor.kind))
        note_expression(walk, cursor);
    else if (clang_isDeclaration(cursor.kind))
        note_inner_declaration(walk, cursor, parent);
    bool is_wrapper = cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr;
    if (cursor.kind == CXCursor_CallExpr)
        note_call(walk, cursor);
    else if (!clang_isReference(cursor.kind) || cursor.kind == CXCursor_CXXBaseSpecifier)
        descend(walk, cursor, is_wrapper ? walk->call : NULL);
    walk->previous = cursor;
    return CXChildVisit_Continue;
}

void gatherer_walk(Gatherer *gatherer, CXCursor declaration, Spot place, bool is_instantiated)
{
    Walk walk = {gatherer, naming_scope(gatherer->naming, clang_getCursorSemanticParent(declaration)),
                 .is_instantiated = is_instantiated,
                 .is_toolchain = gatherer_piece(gatherer, place)->is_toolchain};
    descend(&walk, declaration, NULL);
    g_array_set_size(gatherer->nominated, 0);
    arena_clear(gatherer->scratch);
}
