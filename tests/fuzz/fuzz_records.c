/* Any bytes as a stored symbol and as a control-flow graph. What decodes must keep the promises of facts.h.
 */
#include "db/facts/facts.h"

static void check_op(const Body *body, const Op *op)
{
    g_assert(op->value < body->value_count && op->scope < body->scope_count &&
             op->place.file < body->key_count);
    g_assert((guint64)op->first_argument + op->argument_count <= body->argument_count);
    for (guint i = 0; i < op->argument_count; i++)
        g_assert(body->arguments[op->first_argument + i] < body->value_count);
    g_assert(op->target < (op->kind == OP_CATCH   ? body->block_count
                           : op->kind == OP_LEAVE ? body->scope_count
                                                  : body->value_count));
}

static void check_body(const Body *body)
{
    g_assert(body->block_count > 0 && body->place.file < body->key_count);
    for (guint32 i = 1; i < body->value_count; i++)
        g_assert(body->values[i].left < i && body->values[i].right < i &&
                 body->values[i].symbol < body->key_count);
    for (guint32 i = 1; i < body->scope_count; i++) {
        g_assert(body->scopes[i].parent < i);
        check_op(body, &body->scopes[i].op);
    }
    for (guint32 i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        g_assert(block->next[0] < body->block_count && block->next[1] < body->block_count);
        g_assert(block->condition < body->value_count &&
                 (guint64)block->first_op + block->op_count <= body->op_count);
        for (guint32 j = 0; j < block->op_count; j++)
            check_op(body, &body->ops[block->first_op + j]);
    }
}

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    g_autoptr(Arena) arena = arena_new();
    Symbol symbol;
    if (symbol_decode(&(Record){RECORD_SYMBOL, (guint32)size, 1, 0, data}, &symbol, arena)) {
        Record first = symbol_encode(&symbol, arena);
        g_assert(symbol_decode(&first, &symbol, arena) && symbol_encode(&symbol, arena).hash == first.hash);
    }
    Body body;
    if (body_decode(&(Record){RECORD_BODY, (guint32)size, 1, 0, data}, &body, arena)) {
        check_body(&body);
        Record first = body_encode(&body, arena);
        g_assert(body_decode(&first, &body, arena) && body_encode(&body, arena).hash == first.hash);
    }
    return 0;
}
