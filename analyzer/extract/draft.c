#include "analyzer/extract/draft.h"

enum { MAX_VALUE_DEPTH = 32, SCRAP_BLOCK = 1 };

Draft *draft_new(CXCursor definition)
{
    Draft *draft = g_new0(Draft, 1);
    draft->definition = definition;
    draft->values = g_array_new(FALSE, TRUE, sizeof(DraftValue));
    draft->arguments = g_array_new(FALSE, TRUE, sizeof(ValueId));
    draft->ops = g_array_new(FALSE, TRUE, sizeof(DraftOp));
    draft->scopes = g_array_new(FALSE, TRUE, sizeof(DraftScope));
    draft->blocks = g_array_new(FALSE, TRUE, sizeof(DraftBlock));
    g_array_set_size(draft->values, 1);
    g_array_set_size(draft->ops, 1);
    g_array_set_size(draft->scopes, 1);
    g_array_set_size(draft->blocks, SCRAP_BLOCK + 1);
    return draft;
}

void draft_free(Draft *draft)
{
    g_array_unref(draft->values);
    g_array_unref(draft->arguments);
    g_array_unref(draft->ops);
    g_array_unref(draft->scopes);
    g_array_unref(draft->blocks);
    g_free(draft);
}

static ValueId add_value(Draft *draft, Value value, Entity *entity)
{
    guint depth = 1 + MAX(DRAFT_VALUE(draft, value.left)->depth, DRAFT_VALUE(draft, value.right)->depth);
    if (depth > MAX_VALUE_DEPTH)
        return 0;
    DraftValue added = {value, entity, depth};
    g_array_append_val(draft->values, added);
    return draft->values->len - 1;
}

ValueId draft_constant(Draft *draft, gint64 number)
{
    return add_value(draft, (Value){.kind = VALUE_CONSTANT, .number = number}, NULL);
}

ValueId draft_string(Draft *draft, const char *text)
{
    return add_value(draft, (Value){.kind = VALUE_STRING, .number = (gint64)key_of(0, text)}, NULL);
}

ValueId draft_local(Draft *draft, guint32 index)
{
    return add_value(draft, (Value){.kind = VALUE_LOCAL, .number = index}, NULL);
}

ValueId draft_new_local(Draft *draft)
{
    return draft_local(draft, draft->local_count++);
}

ValueId draft_result(Draft *draft)
{
    return add_value(draft, (Value){.kind = VALUE_RESULT}, NULL);
}

ValueId draft_symbol(Draft *draft, ValueKind kind, ValueId left, Entity *entity)
{
    return add_value(draft, (Value){.kind = kind, .left = left}, entity);
}

ValueId draft_element(Draft *draft, ValueId array, ValueId index)
{
    return add_value(draft, (Value){.kind = VALUE_ELEMENT, .left = array, .right = index}, NULL);
}

ValueId draft_load(Draft *draft, ValueId address)
{
    return address ? add_value(draft, (Value){.kind = VALUE_LOAD, .left = address}, NULL) : 0;
}

bool draft_is_constant(const Draft *draft, ValueId value, gint64 *number)
{
    *number = DRAFT_VALUE(draft, value)->value.number;
    return DRAFT_VALUE(draft, value)->value.kind == VALUE_CONSTANT;
}

ValueId draft_binary(Draft *draft, Operator op, ValueId left, ValueId right)
{
    gint64 a;
    gint64 b;
    if (!left || !right)
        return 0;
    if (draft_is_constant(draft, left, &a) && draft_is_constant(draft, right, &b))
        return draft_constant(draft, operator_apply(op, a, b));
    return add_value(draft, (Value){.kind = VALUE_BINARY, .left = left, .right = right, .number = op}, NULL);
}

ValueId draft_with(Draft *draft, Operator op, ValueId left, gint64 right)
{
    return left ? draft_binary(draft, op, left, draft_constant(draft, right)) : 0;
}

ValueId draft_as_code(Draft *draft, ValueId value)
{
    DraftValue copy = *DRAFT_VALUE(draft, value);
    if (!value || copy.value.is_code || copy.value.kind == VALUE_CONSTANT)
        return value;
    copy.value.is_code = true;
    return add_value(draft, copy.value, copy.entity);
}

guint32 draft_emit(Draft *draft, DraftOp op)
{
    guint32 index = draft->ops->len;
    op.op.scope = draft->scope;
    g_array_append_val(draft->ops, op);
    DraftBlock *block = DRAFT_BLOCK(draft, draft->block);
    if (block->last_op)
        DRAFT_OP(draft, block->last_op)->next = index;
    else
        block->block.first_op = index;
    block->last_op = index;
    return index;
}

void draft_store(Draft *draft, CXCursor at, ValueId address, ValueId value, guint8 flags)
{
    if (address)
        draft_emit(
            draft,
            (DraftOp){.op = {.kind = OP_STORE, .flags = flags, .target = address, .value = value}, .at = at});
}

DraftOp draft_call(Draft *draft, CXCursor at, ValueId callee, const ValueId *arguments, guint count)
{
    DraftOp call = {.op = {.kind = OP_CALL, .value = callee, .first_argument = draft->arguments->len},
                    .at = at};
    call.op.argument_count = (guint16)MIN(count, G_MAXUINT16);
    g_array_append_vals(draft->arguments, arguments, call.op.argument_count);
    return call;
}

void draft_push(Draft *draft, DraftOp op)
{
    op.op.scope = draft->scope;
    DraftScope scope = {draft->scope, op};
    g_array_append_val(draft->scopes, scope);
    draft->scope = draft->scopes->len - 1;
}

void draft_leave(Draft *draft, guint32 scope, CXCursor at)
{
    if (scope != draft->scope)
        draft_emit(draft, (DraftOp){.op = {.kind = OP_LEAVE, .target = scope}, .at = at, .at_end = true});
}

void draft_close(Draft *draft, guint32 scope, CXCursor at)
{
    draft_leave(draft, scope, at);
    draft->scope = scope;
}

guint32 draft_new_block(Draft *draft)
{
    g_array_set_size(draft->blocks, draft->blocks->len + 1);
    return draft->blocks->len - 1;
}

void draft_end(Draft *draft, BlockEnd end)
{
    DRAFT_BLOCK(draft, draft->block)->block.end = end;
    DRAFT_BLOCK(draft, draft->block)->block.is_loop_test = draft->in_loop_test;
    draft->block = SCRAP_BLOCK;
}

void draft_jump(Draft *draft, guint32 block)
{
    DRAFT_BLOCK(draft, draft->block)->block.next[0] = block;
    draft_end(draft, END_JUMP);
}

void draft_branch(Draft *draft, CXCursor at, ValueId condition, guint32 if_true, guint32 if_false)
{
    gint64 number;
    if (draft_is_constant(draft, condition, &number)) {
        draft_jump(draft, number ? if_true : if_false);
        return;
    }
    Block *block = &DRAFT_BLOCK(draft, draft->block)->block;
    DRAFT_BLOCK(draft, draft->block)->tested = at;
    block->is_assertion = draft->in_assertion;
    block->condition = condition;
    block->next[0] = if_true;
    block->next[1] = if_false;
    draft_end(draft, END_BRANCH);
}

void draft_enter(Draft *draft, guint32 block)
{
    draft->block = block;
}

void draft_fall_into(Draft *draft, guint32 block)
{
    draft_jump(draft, block);
    draft_enter(draft, block);
}
