/* Built-in operators. Only comparisons, masks and offsets keep their meaning; other arithmetic is folded or
 * unknown. */
#include "analyzer/extract/lower.h"

static const struct {
    enum CXBinaryOperatorKind kind;
    Operator op;
} operators[] = {
    {CXBinaryOperator_EQ, OPERATOR_EQ},   {CXBinaryOperator_NE, OPERATOR_NE},
    {CXBinaryOperator_LT, OPERATOR_LT},   {CXBinaryOperator_GE, OPERATOR_GE},
    {CXBinaryOperator_GT, OPERATOR_GT},   {CXBinaryOperator_LE, OPERATOR_LE},
    {CXBinaryOperator_And, OPERATOR_AND}, {CXBinaryOperator_Or, OPERATOR_OR},
    {CXBinaryOperator_Add, OPERATOR_ADD}, {CXBinaryOperator_Sub, OPERATOR_SUB},
};

static ValueId fold(Lowering *in, CXCursor expression, ValueId left, ValueId right)
{
    gint64 number;
    if (!draft_is_constant(in->draft, left, &number) || !draft_is_constant(in->draft, right, &number) ||
        !cursor_constant(expression, &number))
        return 0;
    return draft_constant(in->draft, number);
}

/* A local that is counted is mostly a loop's index, which is not worth following. */
static bool keeps_meaning(Lowering *in, CXCursor operand, ValueId target, Operator op)
{
    enum CXTypeKind type = cursor_type(operand).kind;
    ValueKind place = DRAFT_VALUE(in->draft, target)->value.kind;
    if (type < CXType_Bool || type > CXType_Int128)
        return false;
    return op == OPERATOR_AND || op == OPERATOR_OR || place == VALUE_GLOBAL || place == VALUE_FIELD;
}

/* Applies `op` and `amount` to the operand, and gives its address, or with `gives_old` what it held before.
 */
static Lowered modify(Lowering *in, CXCursor operand, Operator op, ValueId amount, bool gives_old)
{
    Draft *draft = in->draft;
    gint64 number;
    ValueId target = lower_address(in, operand);
    if (!draft_is_constant(draft, amount, &number) || !keeps_meaning(in, operand, target, op)) {
        draft_store(draft, operand, target, 0, 0);
        return (Lowered){gives_old ? 0 : target, !gives_old};
    }
    draft_store(draft, operand, target, draft_binary(draft, op, draft_load(draft, target), amount), 0);
    if (gives_old)
        return (Lowered){draft_binary(draft, OPERATOR_SUB, draft_load(draft, target), amount), false};
    return (Lowered){target, true};
}

static Lowered lower_compound_assignment(Lowering *in, CXCursor expression, Cursors operands)
{
    ValueId amount = lower_value(in, operands.at[1]);
    switch (clang_getCursorBinaryOperatorKind(expression)) {
    case CXBinaryOperator_AddAssign:
        return modify(in, operands.at[0], OPERATOR_ADD, amount, false);
    case CXBinaryOperator_SubAssign:
        return modify(in, operands.at[0], OPERATOR_SUB, amount, false);
    case CXBinaryOperator_AndAssign:
        return modify(in, operands.at[0], OPERATOR_AND, amount, false);
    case CXBinaryOperator_OrAssign:
        return modify(in, operands.at[0], OPERATOR_OR, amount, false);
    default:
        return modify(in, operands.at[0], OPERATOR_ADD, 0, false);
    }
}

Lowered lower_unary(Lowering *in, CXCursor expression)
{
    Cursors operands = cursor_operands(expression, in->arena);
    if (operands.count != 1)
        return (Lowered){0};
    CXCursor operand = operands.at[0];
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(expression);
    switch (kind) {
    case CXUnaryOperator_AddrOf:
        return (Lowered){lower_address(in, operand), false};
    case CXUnaryOperator_Deref: {
        ValueId pointer = lower_value(in, operand);
        note_dereference(in, expression, pointer);
        return (Lowered){pointer, true};
    }
    case CXUnaryOperator_LNot:
        return (Lowered){
            draft_binary(in->draft, OPERATOR_EQ, lower_value(in, operand), draft_constant(in->draft, 0)),
            false};
    case CXUnaryOperator_PreInc:
    case CXUnaryOperator_PostInc:
        return modify(in, operand, OPERATOR_ADD, draft_constant(in->draft, 1),
                      kind == CXUnaryOperator_PostInc);
    case CXUnaryOperator_PreDec:
    case CXUnaryOperator_PostDec:
        return modify(in, operand, OPERATOR_ADD, draft_constant(in->draft, -1),
                      kind == CXUnaryOperator_PostDec);
    case CXUnaryOperator_Extension:
    case CXUnaryOperator_Plus:
        return lower(in, operand, 0);
    default: {
        ValueId value = lower_value(in, operand);
        return (Lowered){fold(in, expression, value, value), false};
    }
    }
}

/* An operator has no place of its own. A macro wrote it if that wrote its last two operands. */
static const char *macro_of_operator(Lowering *in, Cursors operands)
{
    const char *macro = macro_of(in, operands.at[operands.count - 1]);
    return macro && macro == macro_of(in, operands.at[operands.count - 2]) ? macro : NULL;
}

static Lowered lower_truth(Lowering *in, CXCursor expression, Cursors operands)
{
    ValueId result = draft_new_local(in->draft);
    guint32 arms[] = {draft_new_block(in->draft), draft_new_block(in->draft)};
    guint32 after = draft_new_block(in->draft);
    lower_test(in, macro_of_operator(in, operands), expression, arms[1], arms[0]);
    for (int truth = 0; truth < 2; truth++) {
        draft_enter(in->draft, arms[truth]);
        draft_store(in->draft, expression, result, draft_constant(in->draft, truth), 0);
        draft_jump(in->draft, after);
    }
    draft_enter(in->draft, after);
    return (Lowered){result, true};
}

static Lowered lower_assignment(Lowering *in, CXCursor expression, CXCursor left, CXCursor right)
{
    ValueId value = lower_value(in, right);
    ValueId target = lower_address(in, left);
    draft_store(in->draft, expression, target, value, type_is_object(cursor_type(left)) ? OP_OBJECT : 0);
    return (Lowered){target, true};
}

/* Values are signed 64-bit numbers, so an order between unsigned ones holds only below 2^63. */
static bool is_comparable(Lowering *in, CXCursor operand, ValueId value)
{
    gint64 number;
    enum CXTypeKind kind = cursor_type(operand).kind;
    return !draft_is_constant(in->draft, value, &number) || number >= 0 ||
           (kind != CXType_ULong && kind != CXType_ULongLong && kind != CXType_Pointer);
}

static ValueId lower_arithmetic(Lowering *in, CXCursor expression, Cursors operands)
{
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(expression);
    ValueId left = lower_value(in, operands.at[0]);
    ValueId right = lower_value(in, operands.at[1]);
    if (cursor_type(expression).kind == CXType_Pointer)
        return kind == CXBinaryOperator_Add && cursor_type(operands.at[0]).kind == CXType_Pointer
                   ? draft_element(in->draft, left, right)
                   : 0;
    bool is_order = kind >= CXBinaryOperator_LT && kind <= CXBinaryOperator_GE;
    if (is_order && (!is_comparable(in, operands.at[0], left) || !is_comparable(in, operands.at[1], right)))
        return 0;
    for (gsize i = 0; i < G_N_ELEMENTS(operators); i++)
        if (operators[i].kind == kind)
            return draft_binary(in->draft, operators[i].op, left, right);
    return fold(in, expression, left, right);
}

Lowered lower_binary(Lowering *in, CXCursor expression, ValueId into)
{
    Cursors operands = cursor_operands(expression, in->arena);
    if (operands.count != 2)
        return (Lowered){0};
    if (expression.kind == CXCursor_CompoundAssignOperator)
        return lower_compound_assignment(in, expression, operands);
    switch (clang_getCursorBinaryOperatorKind(expression)) {
    case CXBinaryOperator_Assign:
        return lower_assignment(in, expression, operands.at[0], operands.at[1]);
    case CXBinaryOperator_LAnd:
    case CXBinaryOperator_LOr:
        return lower_truth(in, expression, operands);
    case CXBinaryOperator_Comma:
        lower(in, operands.at[0], 0);
        return lower(in, operands.at[1], into);
    default:
        return (Lowered){lower_arithmetic(in, expression, operands), false};
    }
}

/* An arm's temporaries exist only if the arm runs, so they end with it. */
static void lower_arm(Lowering *in, CXCursor arm, ValueId result, CXType type, guint32 after)
{
    guint32 scope = in->draft->scope;
    if (result)
        initialise(in, result, type, arm);
    else
        lower_discarded(in, arm);
    draft_close(in->draft, scope, arm);
    draft_jump(in->draft, after);
}

/* Whether both arms name objects that already exist. */
static bool chooses_lvalue(Lowering *in, Cursors operands)
{
    for (guint i = operands.count - 2; i < operands.count; i++) {
        enum CXCursorKind kind = cursor_strip(operands.at[i], in->arena).kind;
        if (kind != CXCursor_DeclRefExpr && kind != CXCursor_MemberRefExpr &&
            kind != CXCursor_UnaryOperator && kind != CXCursor_ArraySubscriptExpr)
            return false;
    }
    return true;
}

static Lowered choose_lvalue(Lowering *in, CXCursor expression, Cursors operands)
{
    ValueId result = draft_new_local(in->draft);
    guint32 arms[] = {draft_new_block(in->draft), draft_new_block(in->draft)};
    guint32 after = draft_new_block(in->draft);
    lower_test(in, macro_of_operator(in, operands), operands.at[0], arms[0], arms[1]);
    for (guint i = 0; i < 2; i++) {
        guint32 scope = in->draft->scope;
        draft_enter(in->draft, arms[i]);
        draft_store(in->draft, expression, result, lower_address(in, operands.at[i + 1]), 0);
        draft_close(in->draft, scope, expression);
        draft_jump(in->draft, after);
    }
    draft_enter(in->draft, after);
    return (Lowered){draft_load(in->draft, result), true};
}

Lowered lower_conditional(Lowering *in, CXCursor expression, Cursors operands, ValueId into)
{
    CXType type = cursor_type(expression);
    if (operands.count < 3)
        return (Lowered){0};
    if (operands.count == 3 && type_is_object(type) && chooses_lvalue(in, operands))
        return choose_lvalue(in, expression, operands);
    ValueId result = type.kind == CXType_Void ? 0 : into ? into : draft_new_local(in->draft);
    guint32 first = draft_new_block(in->draft);
    guint32 second = draft_new_block(in->draft);
    guint32 after = draft_new_block(in->draft);
    if (operands.count == 3) {
        lower_test(in, macro_of_operator(in, operands), operands.at[0], first, second);
        draft_enter(in->draft, first);
        lower_arm(in, operands.at[1], result, type, after);
    } else {
        initialise(in, result, type, operands.at[0]);
        draft_branch(in->draft, operands.at[0], draft_load(in->draft, result), after, second);
    }
    draft_enter(in->draft, second);
    lower_arm(in, operands.at[operands.count - 1], result, type, after);
    draft_enter(in->draft, after);
    if (!into)
        push_destruction(in, expression, result, type, 0);
    return (Lowered){result, true};
}
