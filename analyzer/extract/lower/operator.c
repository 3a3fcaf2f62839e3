/* Built-in operators. */
#include "analyzer/extract/lower/lower.h"

typedef struct {
    enum CXBinaryOperatorKind kind;
    Operator if_signed, if_unsigned;
} Meaning;

static const Meaning meanings[] = {
    {CXBinaryOperator_EQ, OPERATOR_EQ, OPERATOR_EQ},
    {CXBinaryOperator_NE, OPERATOR_NE, OPERATOR_NE},
    {CXBinaryOperator_LT, OPERATOR_LT, OPERATOR_UNSIGNED_LT},
    {CXBinaryOperator_GE, OPERATOR_GE, OPERATOR_UNSIGNED_GE},
    {CXBinaryOperator_GT, OPERATOR_GT, OPERATOR_UNSIGNED_GT},
    {CXBinaryOperator_LE, OPERATOR_LE, OPERATOR_UNSIGNED_LE},
    {CXBinaryOperator_And, OPERATOR_AND, OPERATOR_AND},
    {CXBinaryOperator_Or, OPERATOR_OR, OPERATOR_OR},
    {CXBinaryOperator_Xor, OPERATOR_XOR, OPERATOR_XOR},
    {CXBinaryOperator_Add, OPERATOR_ADD, OPERATOR_ADD},
    {CXBinaryOperator_Sub, OPERATOR_SUB, OPERATOR_SUB},
    {CXBinaryOperator_Mul, OPERATOR_MUL, OPERATOR_MUL},
    {CXBinaryOperator_Shl, OPERATOR_SHL, OPERATOR_SHL},
    {CXBinaryOperator_Shr, OPERATOR_SHR, OPERATOR_UNSIGNED_SHR},
    {CXBinaryOperator_Div, OPERATOR_DIV, OPERATOR_UNSIGNED_DIV},
    {CXBinaryOperator_Rem, OPERATOR_REM, OPERATOR_UNSIGNED_REM},
};

static bool is_sum(Operator op)
{
    return op == OPERATOR_ADD || op == OPERATOR_SUB;
}

/* Works in a type of this width. An int, or a wider signed type, overflows only by a shift. */
static ValueId compute(Draft *draft, Operator op, ValueId left, ValueId right, Width width)
{
    ValueId exact = draft_binary(draft, op, left, right);
    bool wraps = width > -32;
    if (is_sum(op) && wraps)
        return draft_with(draft, OPERATOR_WRAP, exact, width);
    bool may_not_fit = ABS(width) < 64 && (op == OPERATOR_SHL || (op == OPERATOR_MUL && wraps));
    return may_not_fit ? draft_with(draft, OPERATOR_CAST, exact, width) : exact;
}

/* 0 unless the address is that of a bit-field that holds a number. */
static Width bit_field_width(Lowering *in, ValueId address)
{
    const DraftValue *field = DRAFT_VALUE(in->draft, address);
    if (field->value.kind != VALUE_FIELD || !clang_Cursor_isBitField(field->entity->cursor))
        return 0;
    Width declared = type_width(cursor_type(field->entity->cursor));
    Width bits = clang_getFieldDeclBitWidth(field->entity->cursor);
    return bits <= 0 || bits >= ABS(declared) ? 0 : declared < 0 ? -bits : bits;
}

ValueId as_stored(Lowering *in, ValueId address, ValueId value)
{
    Width width = bit_field_width(in, address);
    return width ? draft_with(in->draft, OPERATOR_CAST, value, width) : value;
}

/* A local that is counted is mostly a loop's index, which is not worth following. */
static bool keeps_meaning(Lowering *in, CXType type, ValueId target, Operator op, ValueId amount)
{
    ValueKind place = DRAFT_VALUE(in->draft, target)->value.kind;
    gint64 number;
    bool is_constant = draft_is_constant(in->draft, amount, &number);
    if (!amount || (!is_constant && !is_sum(op)))
        return false;
    if (type.kind == CXType_Bool)
        return !is_sum(op) && (number == 0 || number == 1);
    if (type.kind < CXType_Bool || type.kind > CXType_LongLong || type.kind == CXType_UInt128)
        return false;
    return !is_sum(op) || place == VALUE_GLOBAL || place == VALUE_FIELD;
}

/* Applies `op` and `amount` to the operand, and gives its address, or with `gives_old` what it held before.
 */
static Lowered modify(Lowering *in, CXCursor operand, Operator op, ValueId amount, bool gives_old)
{
    Draft *draft = in->draft;
    CXType type = cursor_type(operand);
    ValueId target = lower_address(in, operand);
    if (!keeps_meaning(in, type, target, op, amount)) {
        draft_store(draft, operand, target, 0, 0);
        return (Lowered){gives_old ? 0 : target, !gives_old};
    }
    Width width = bit_field_width(in, target);
    width = width ? width : type_width(type);
    amount = draft_with(draft, OPERATOR_CAST, amount, is_sum(op) ? -ABS(width) : width);
    draft_store(draft, operand, target, compute(draft, op, draft_load(draft, target), amount, width), 0);
    if (gives_old)
        return (Lowered){compute(draft, OPERATOR_SUB, draft_load(draft, target), amount, width), false};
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
    case CXBinaryOperator_XorAssign:
        return modify(in, operands.at[0], OPERATOR_XOR, amount, false);
    default:
        return modify(in, operands.at[0], OPERATOR_ADD, 0, false);
    }
}

/* `-x` is a product with -1, and `~x` an exclusive or with it. */
static ValueId lower_inverse(Lowering *in, CXCursor operand, Operator op)
{
    ValueId value = lower_value(in, operand);
    Width width = type_width(cursor_type(operand));
    return width ? compute(in->draft, op, value,
                           draft_constant(in->draft, operator_apply(OPERATOR_CAST, -1, width)), width)
                 : 0;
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
    case CXUnaryOperator_Minus:
        return (Lowered){lower_inverse(in, operand, OPERATOR_MUL), false};
    case CXUnaryOperator_Not:
        return (Lowered){lower_inverse(in, operand, OPERATOR_XOR), false};
    default:
        lower_value(in, operand);
        return (Lowered){0};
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
    in->draft->synchronises |= clang_isVolatileQualifiedType(cursor_type(left)) != 0;
    draft_store(in->draft, expression, target, as_stored(in, target, value),
                type_is_object(cursor_type(left)) ? OP_OBJECT : 0);
    return (Lowered){target, true};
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
    const Meaning *meaning = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(meanings); i++)
        meaning = meanings[i].kind == kind ? &meanings[i] : meaning;
    if (!meaning || !left || !right)
        return 0;
    if (meaning->if_signed <= OPERATOR_NE)
        return draft_binary(in->draft, meaning->if_signed, left, right);
    CXType type = cursor_type(operands.at[0]);
    Width width = type_width(type);
    if (!operator_is_comparison(meaning->if_signed) && (!width || type.kind == CXType_Pointer))
        return 0;
    return compute(in->draft, width > 0 ? meaning->if_unsigned : meaning->if_signed, left, right, width);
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
