/* Expressions: the dispatch, names, members, conversions and conditions. */
#include "analyzer/extract/attributes.h"
#include "analyzer/extract/lower/lower.h"

#include <string.h>

static Lowered value(ValueId id)
{
    return (Lowered){id, false};
}

static Lowered address(ValueId id)
{
    return (Lowered){id, true};
}

ValueId mark_code(Lowering *in, ValueId value, CXType type)
{
    return type_holds_code(in->entities, type) ? draft_as_code(in->draft, value) : value;
}

/* Whether its values are not followed. */
static bool is_opaque(CXType type)
{
    return (type.kind >= CXType_Float && type.kind <= CXType_LongDouble) || type.kind == CXType_Int128 ||
           type.kind == CXType_UInt128;
}

/* Whether it is a field of what a parameter points to, and the block has not just used that. */
static bool is_new_field_of_parameter(Lowering *in, ValueId address)
{
    const Value *at = &DRAFT_VALUE(in->draft, address)->value;
    if (at->kind != VALUE_FIELD)
        return false;
    while (at->kind == VALUE_FIELD)
        at = &DRAFT_VALUE(in->draft, at->left)->value;
    const Value *local = &DRAFT_VALUE(in->draft, at->left)->value;
    if (at->kind != VALUE_LOAD || local->kind != VALUE_LOCAL || local->number >= in->draft->parameter_count ||
        (in->last_use == local->number && in->last_use_block == in->draft->block))
        return false;
    in->last_use = local->number;
    in->last_use_block = in->draft->block;
    return true;
}

/* A number that is not followed leaves no other trace of the object that it is read from. */
static void note_lost_read(Lowering *in, CXCursor at, Lowered lowered)
{
    if (!lowered.is_address || in->function->is_system)
        return;
    const Entity *variable = static_at(in, lowered.id);
    if (variable ? variable->initialiser && !variable_is_constexpr(variable->cursor, in->arena)
                 : is_new_field_of_parameter(in, lowered.id))
        draft_emit(in->draft,
                   (DraftOp){.op = {.kind = OP_USE, .flags = OP_READ, .value = lowered.id}, .at = at});
}

static ValueId read_value(Lowering *in, Lowered lowered, CXType type)
{
    bool loads = lowered.is_address && !type_is_object(type) && !type_is_function(type);
    return mark_code(in, loads ? draft_load(in->draft, lowered.id) : lowered.id, type);
}

ValueId lower_value(Lowering *in, CXCursor expression)
{
    Lowered lowered = lower(in, expression, 0);
    CXType type = cursor_type(expression);
    if (is_opaque(type))
        note_lost_read(in, expression, lowered);
    return read_value(in, lowered, type);
}

ValueId lower_address(Lowering *in, CXCursor expression)
{
    CXType type = cursor_type(expression);
    Lowered lowered = lower(in, expression, 0);
    lowered.id = mark_code(in, lowered.id, type);
    if (lowered.is_address || !lowered.id || type_is_function(type))
        return lowered.id;
    ValueId temporary = draft_new_local(in->draft);
    draft_store(in->draft, expression, temporary, lowered.id, 0);
    return mark_code(in, temporary, type);
}

ValueId lower_this(Lowering *in)
{
    if (in->self || !in->has_this)
        return in->self;
    ValueId self = draft_load(in->draft, draft_local(in->draft, 0));
    if (!in->is_lambda)
        return self;
    Entity *captured = entity_named(in->entities, SYMBOL_FIELD, "this");
    return draft_load(in->draft, draft_symbol(in->draft, VALUE_FIELD, self, captured));
}

/* Only a pointer in a local can be a lookup's result or a parameter, so no other dereference is recorded. */
void note_dereference(Lowering *in, CXCursor at, ValueId pointer)
{
    const Value *loaded = &DRAFT_VALUE(in->draft, pointer)->value;
    const Value *local = &DRAFT_VALUE(in->draft, loaded->left)->value;
    if (loaded->kind != VALUE_LOAD || local->kind != VALUE_LOCAL || in->function->is_system ||
        (in->has_this && local->number == 0) ||
        (in->last_use == local->number && in->last_use_block == in->draft->block))
        return;
    in->last_use = local->number;
    in->last_use_block = in->draft->block;
    draft_emit(in->draft, (DraftOp){.op = {.kind = OP_USE, .value = pointer}, .at = at});
}

static Lowered lower_constant(Lowering *in, CXCursor expression)
{
    gint64 number;
    return value(cursor_constant(expression, &number) ? draft_constant(in->draft, number) : 0);
}

/* The spelling has its pieces joined and its escapes in one form. A literal with a NUL inside could be equal
 * as text to one with other bytes, so it is only an address within a string. */
static ValueId lower_string(Lowering *in, CXCursor literal)
{
    const char *text = take_string(clang_getCursorSpelling(literal), in->arena);
    ValueId string = draft_string(in->draft, g_str_has_prefix(text, "u8") ? text + 2 : text);
    if (!in->function->is_system)
        DRAFT_VALUE(in->draft, string)->entity = entity_of_text(in->entities, text);
    return strstr(text, "\\000") ? draft_element(in->draft, string, draft_constant(in->draft, 0)) : string;
}

static bool is_integral(CXType type)
{
    return (type.kind >= CXType_Bool && type.kind <= CXType_Int128) || type.kind == CXType_Enum;
}

static Lowered lower_name(Lowering *in, CXCursor expression, CXCursor declaration)
{
    if (expression.kind == CXCursor_DeclRefExpr && clang_CXXMethod_isVirtual(declaration)) {
        Entity *dispatcher = entity_of_dispatcher(in->entities, declaration);
        return value(draft_as_code(in->draft, draft_symbol(in->draft, VALUE_FUNCTION, 0, dispatcher)));
    }
    if (cursor_is_function(declaration))
        return value(function_value(in, declaration));
    if (declaration.kind == CXCursor_EnumConstantDecl)
        return lower_constant(in, expression);
    if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl &&
        declaration.kind != CXCursor_UnexposedDecl) {
        Cursors replacement = cursor_operands(expression, in->arena);
        return replacement.count == 1 ? lower(in, replacement.at[0], 0) : lower_constant(in, expression);
    }
    CXType type = cursor_type(declaration);
    if (declaration.kind == CXCursor_VarDecl && clang_isConstQualifiedType(type) && is_integral(type)) {
        Lowered folded = lower_constant(in, expression);
        if (folded.id)
            return folded;
    }
    return address(variable_address(in, declaration, expression));
}

static Lowered lower_member(Lowering *in, CXCursor expression)
{
    CXCursor member = clang_getCursorReferenced(expression);
    Cursors operands = cursor_operands(expression, in->arena);
    ValueId object = operands.count ? lower_value(in, operands.at[0]) : lower_this(in);
    if (member.kind != CXCursor_FieldDecl)
        return clang_Cursor_isNull(member) ? address(object) : lower_name(in, expression, member);
    if (operands.count && cursor_type(operands.at[0]).kind == CXType_Pointer)
        note_dereference(in, expression, object);
    ValueId field = field_address(in, object, member);
    return address(type_is_reference(cursor_type(member)) ? draft_load(in->draft, field) : field);
}

static Lowered lower_subscript(Lowering *in, CXCursor expression)
{
    Cursors operands = cursor_operands(expression, in->arena);
    if (operands.count != 2)
        return value(0);
    ValueId array = lower_value(in, operands.at[0]);
    ValueId index = lower_value(in, operands.at[1]);
    note_dereference(in, expression, array);
    return address(draft_element(in->draft, array, index));
}

static ValueId convert(Lowering *in, ValueId id, CXType from, CXType to)
{
    if (!id || is_opaque(to) || is_opaque(from))
        return 0;
    if (to.kind == CXType_Bool)
        return draft_with(in->draft, OPERATOR_NE, id, 0);
    Width after = to.kind == CXType_Pointer ? 0 : type_width(to);
    Width before = after && ABS(after) < 64 ? type_width(from) : 0;
    if (!before || width_includes(after, before))
        return id;
    return draft_with(in->draft, width_includes(-after, before) ? OPERATOR_FLIP : OPERATOR_CAST, id, after);
}

/* A cast, written or not. One that keeps the type keeps an lvalue an lvalue. */
static Lowered lower_conversion(Lowering *in, CXCursor expression, CXCursor operand, ValueId into)
{
    CXType from = cursor_type(operand);
    CXType to = cursor_type(expression);
    if (to.kind == CXType_Void) {
        lower_discarded(in, operand);
        return value(0);
    }
    Lowered lowered = lower(in, operand, type_is_object(to) ? into : 0);
    if (type_is_object(to) || type_same(from, to))
        return lowered;
    if (is_opaque(from) || is_opaque(to))
        note_lost_read(in, operand, lowered);
    return value(convert(in, read_value(in, lowered, from), from, to));
}

static Lowered lower_operands(Lowering *in, Cursors operands)
{
    for (guint i = 0; i < operands.count; i++)
        lower(in, operands.at[i], 0);
    return value(0);
}

/* GNU `a ?: b` lists `a` three times. */
static bool is_short_conditional(Lowering *in, Cursors operands)
{
    return operands.count == 4 && cursor_is_same_expression(cursor_strip(operands.at[0], in->arena),
                                                            cursor_strip(operands.at[1], in->arena));
}

/* va_arg looks like a conversion of its list. */
static bool is_va_arg(CXCursor expression, CXCursor operand)
{
    CXType list = cursor_type(operand);
    return list.kind == CXType_Pointer && !type_same(list, cursor_type(expression)) &&
           cursor_is_named(clang_getTypeDeclaration(clang_getPointeeType(list)), "__va_list_tag");
}

/* What did not compile has a type that is not known, or a name that was never resolved. */
static bool is_broken(Lowering *in, CXCursor expression, Cursors operands)
{
    if (!in->entities->mistakes->len)
        return false;
    CXType first = cursor_type(operands.at[0]);
    return cursor_type(expression).kind == CXType_Dependent || first.kind == CXType_Overload ||
           (type_is_function(first) && (operands.count > 1 || cursor_type(expression).kind == CXType_Void));
}

static Lowered lower_unexposed(Lowering *in, CXCursor expression, ValueId into)
{
    Cursors operands = cursor_operands(expression, in->arena);
    if (operands.count == 0)
        return is_integral(cursor_type(expression)) ? lower_constant(in, expression) : value(0);
    if (is_broken(in, expression, operands))
        return lower_broken_call(in, expression, operands);
    if (operands.count == 1 && !is_va_arg(expression, operands.at[0]))
        return lower_conversion(in, expression, operands.at[0], into);
    if (is_short_conditional(in, operands))
        return lower_conditional(in, expression, operands, into);
    const char *token = token_at(in->entities->unit, cursor_start(expression), in->arena);
    if (g_str_has_prefix(token, "__atomic_") || g_str_has_prefix(token, "__c11_atomic_"))
        return lower_atomic(in, expression, token, operands);
    gint64 chosen;
    if (operands.count == 3 && strcmp(token, "__builtin_choose_expr") == 0 &&
        cursor_constant(operands.at[0], &chosen))
        return lower(in, operands.at[chosen ? 1 : 2], into);
    return lower_operands(in, operands);
}

static Lowered lower_cast(Lowering *in, CXCursor expression, ValueId into)
{
    Cursors operands = cursor_operands(expression, in->arena);
    if (!operands.count)
        return value(0);
    if (operands.count > 1 && type_has_variable_size(cursor_type(expression)))
        lower_operands(in, (Cursors){operands.at, operands.count - 1});
    Lowered lowered = lower_conversion(in, expression, operands.at[operands.count - 1], into);
    if (expression.kind == CXCursor_CXXDynamicCastExpr && !lowered.is_address)
        return value(0);
    return lowered;
}

static Lowered lower_statement_expression(Lowering *in, CXCursor expression)
{
    Cursors outer = cursor_children(expression, in->arena);
    Cursors statements = outer.count ? cursor_children(outer.at[0], in->arena) : outer;
    CXType type = cursor_type(expression);
    ValueId result = type.kind == CXType_Void ? 0 : draft_new_local(in->draft);
    guint32 scope = in->draft->scope;
    for (guint i = 0; i < statements.count; i++) {
        if (result && i + 1 == statements.count && clang_isExpression(statements.at[i].kind))
            initialise(in, result, type, statements.at[i]);
        else
            lower_statement(in, statements.at[i]);
    }
    draft_close(in->draft, scope, expression);
    return address(result);
}

static Lowered lower_throw(Lowering *in, CXCursor expression)
{
    Cursors operands = cursor_operands(expression, in->arena);
    DraftOp op = {.op = {.kind = OP_THROW}, .at = expression};
    if (operands.count) {
        CXType type = cursor_type(operands.at[0]);
        lower(in, operands.at[0], type_is_object(type) ? draft_new_local(in->draft) : 0);
        op.entity = entity_of_type(in->entities, type);
    } else {
        op.op.flags = OP_ANY;
        op.op.value = in->clause ? draft_constant(in->draft, in->clause) : 0;
    }
    draft_emit(in->draft, op);
    draft_end(in->draft, END_UNREACHABLE);
    return value(0);
}

/* Only the size of a variable-length array is evaluated. A type's size is listed twice. */
static Lowered lower_size(Lowering *in, CXCursor expression)
{
    Lowered size = lower_constant(in, expression);
    Cursors operands = size.id ? (Cursors){0} : cursor_operands(expression, in->arena);
    operands.count = (operands.count + 1) / 2;
    lower_operands(in, operands);
    return size;
}

/* Its operand is evaluated only to find an object's dynamic type. */
static Lowered lower_typeid(Lowering *in, CXCursor expression)
{
    Cursors operands = cursor_operands(expression, in->arena);
    const Class *class = operands.count ? class_of(in->entities, cursor_type(operands.at[0])) : NULL;
    return class && class->is_polymorphic ? lower_operands(in, operands) : value(0);
}

Lowered lower(Lowering *in, CXCursor expression, ValueId into)
{
    switch (expression.kind) {
    case CXCursor_UnexposedExpr:
        return lower_unexposed(in, expression, into);
    case CXCursor_DeclRefExpr:
        return lower_name(in, expression, clang_getCursorReferenced(expression));
    case CXCursor_MemberRefExpr:
        return lower_member(in, expression);
    case CXCursor_CallExpr:
        return lower_call(in, expression, into, false);
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXDynamicCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
        return lower_cast(in, expression, into);
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_SizeOfPackExpr:
    case CXCursor_ConceptSpecializationExpr:
    case CXCursor_RequiresExpr:
        return lower_constant(in, expression);
    case CXCursor_UnaryExpr:
        return lower_size(in, expression);
    case CXCursor_CXXNullPtrLiteralExpr:
    case CXCursor_GNUNullExpr:
        return value(draft_constant(in->draft, 0));
    case CXCursor_StringLiteral:
        return address(lower_string(in, expression));
    case CXCursor_CXXThisExpr:
        return value(lower_this(in));
    case CXCursor_UnaryOperator:
        return lower_unary(in, expression);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return lower_binary(in, expression, into);
    case CXCursor_ConditionalOperator:
        return lower_conditional(in, expression, cursor_operands(expression, in->arena), into);
    case CXCursor_ArraySubscriptExpr:
        return lower_subscript(in, expression);
    case CXCursor_InitListExpr:
    case CXCursor_CXXParenListInitExpr:
        return lower_list(in, expression, into);
    case CXCursor_StmtExpr:
        return lower_statement_expression(in, expression);
    case CXCursor_GenericSelectionExpr:
        return lower_generic(in, expression, into);
    case CXCursor_CXXThrowExpr:
        return lower_throw(in, expression);
    case CXCursor_CXXNewExpr:
        return lower_new(in, expression);
    case CXCursor_CXXDeleteExpr:
        lower_delete(in, expression);
        return value(0);
    case CXCursor_LambdaExpr:
        return lower_lambda(in, expression, into);
    case CXCursor_AddrLabelExpr:
        note_label_address(in, expression);
        return value(0);
    case CXCursor_CXXTypeidExpr:
        return lower_typeid(in, expression);
    case CXCursor_FloatingLiteral:
        return value(0);
    default:
        return lower_operands(in, cursor_operands(expression, in->arena));
    }
}

void lower_discarded(Lowering *in, CXCursor expression)
{
    guint32 scope = in->draft->scope;
    CXCursor stripped = cursor_strip(expression, in->arena);
    if (stripped.kind == CXCursor_CallExpr)
        lower_call(in, stripped, 0, true);
    else
        lower(in, stripped.kind == CXCursor_DeclRefExpr ? expression : stripped, 0);
    draft_close(in->draft, scope, expression);
}

/* `likely(x)` and its kin mean `x`. */
static CXCursor strip_condition(Lowering *in, CXCursor condition)
{
    CXCursor stripped = cursor_strip(condition, in->arena);
    if (stripped.kind == CXCursor_CallExpr && clang_Cursor_getNumArguments(stripped) == 2 &&
        cursor_is_named(stripped, "__builtin_expect"))
        return strip_condition(in, clang_Cursor_getArgument(stripped, 0));
    return stripped;
}

static void lower_branch(Lowering *in, CXCursor condition, guint32 if_true, guint32 if_false);

static bool lower_logic(Lowering *in, CXCursor condition, guint32 if_true, guint32 if_false)
{
    bool is_not = condition.kind == CXCursor_UnaryOperator &&
                  clang_getCursorUnaryOperatorKind(condition) == CXUnaryOperator_LNot;
    enum CXBinaryOperatorKind kind = condition.kind == CXCursor_BinaryOperator
                                         ? clang_getCursorBinaryOperatorKind(condition)
                                         : CXBinaryOperator_Invalid;
    if (!is_not && kind != CXBinaryOperator_LAnd && kind != CXBinaryOperator_LOr)
        return false;
    Cursors operands = cursor_operands(condition, in->arena);
    if (operands.count != (is_not ? 1 : 2))
        return false;
    if (is_not) {
        lower_branch(in, operands.at[0], if_false,
                     if_true); /* NOLINT(readability-suspicious-call-argument) */
        return true;
    }
    guint32 second = draft_new_block(in->draft);
    lower_branch(in, operands.at[0], kind == CXBinaryOperator_LAnd ? second : if_true,
                 kind == CXBinaryOperator_LAnd ? if_false : second);
    draft_enter(in->draft, second);
    lower_branch(in, operands.at[1], if_true, if_false);
    return true;
}

static void lower_branch(Lowering *in, CXCursor condition, guint32 if_true, guint32 if_false)
{
    if (lower_logic(in, strip_condition(in, condition), if_true, if_false))
        return;
    guint32 scope = in->draft->scope;
    ValueId tested = lower_value(in, condition);
    draft_close(in->draft, scope, condition);
    gint64 number;
    if (!draft_is_constant(in->draft, tested, &number) && cursor_constant(condition, &number))
        tested = draft_constant(in->draft, number);
    draft_branch(in->draft, condition, tested, if_true, if_false);
}

/* Whether the word, or its plural, ends at `text`, as in CHECK_EQ and checkThat but not in CHECKSUM. */
static bool ends_word(const char *text)
{
    text += g_ascii_tolower(*text) == 's' && !g_ascii_isalpha(text[1]);
    return !g_ascii_isalpha(*text) || (g_ascii_isupper(*text) && g_ascii_islower(text[-1]));
}

static bool names_assertion(const char *name)
{
    static const char *const words[] = {"assert",       "assertion",     "check",     "verify",
                                        "require",      "ensure",        "enforce",   "expects",
                                        "precondition", "postcondition", "invariant", "bug_on"};
    for (const char *at = name; at && (g_ascii_isalnum(*at) || *at == '_'); at++)
        for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
            if (g_ascii_tolower(*at) == *words[i] &&
                g_ascii_strncasecmp(at, words[i], strlen(words[i])) == 0 && ends_word(at + strlen(words[i])))
                return true;
    return false;
}

void lower_test(Lowering *in, const char *macro, CXCursor condition, guint32 if_true, guint32 if_false)
{
    bool in_assertion = in->draft->in_assertion;
    in->draft->in_assertion |= names_assertion(macro);
    lower_branch(in, condition, if_true, if_false);
    in->draft->in_assertion = in_assertion;
}

const char *macro_of(Lowering *in, CXCursor cursor)
{
    return in->function->is_system ? NULL : entities_macro_at(in->entities, cursor);
}
