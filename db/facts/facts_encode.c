/* Symbols and bodies to bytes. facts_decode.c is the mirror image. */
#include "db/base/bytes.h"
#include "db/facts/facts.h"

static Record finish(RecordKind kind, Key key, GByteArray *bytes, Arena *arena)
{
    Record record = {kind, bytes->len, key, record_hash(kind, key, bytes->data, bytes->len),
                     arena_copy(arena, bytes->data, bytes->len)};
    g_byte_array_unref(bytes);
    return record;
}

static void put_optional_key(GByteArray *bytes, Key key)
{
    bytes_put_number(bytes, key != 0);
    if (key)
        bytes_put_key(bytes, key);
}

static void put_presets(GByteArray *bytes, const Symbol *symbol)
{
    bytes_put_number(bytes, symbol->preset_count);
    for (guint i = 0; i < symbol->preset_count; i++) {
        put_optional_key(bytes, symbol->presets[i].path);
        bytes_put_number(bytes, symbol->presets[i].kind);
        bytes_put_signed(bytes, symbol->presets[i].number);
    }
}

Record symbol_encode(const Symbol *symbol, Arena *arena)
{
    GByteArray *bytes = g_byte_array_sized_new(128);
    bytes_put_number(bytes, symbol->kind);
    bytes_put_number(bytes, symbol->flags);
    bytes_put_string(bytes, symbol->name);
    bytes_put_string(bytes, symbol->signature);
    bytes_put_string(bytes, symbol->overload);
    bytes_put_string(bytes, symbol->attributes);
    put_optional_key(bytes, symbol->owner);
    put_optional_key(bytes, symbol->type);
    put_optional_key(bytes, symbol->file);
    if (symbol->file) {
        bytes_put_number(bytes, symbol->line);
        bytes_put_number(bytes, symbol->column);
        bytes_put_number(bytes, symbol->rank);
    }
    if (symbol->flags & SYMBOL_PRESET)
        put_presets(bytes, symbol);
    bytes_put_number(bytes, symbol->link_count);
    for (guint i = 0; i < symbol->link_count; i++) {
        bytes_put_number(bytes, symbol->links[i].kind);
        bytes_put_key(bytes, symbol->links[i].key);
    }
    return finish(RECORD_SYMBOL, symbol->key, bytes, arena);
}

static void put_value(GByteArray *bytes, const Value *value)
{
    bytes_put_number(bytes, value->kind * 2U + value->is_code);
    switch ((ValueKind)value->kind) {
    case VALUE_UNKNOWN:
    case VALUE_RESULT:
        break;
    case VALUE_CONSTANT:
        bytes_put_signed(bytes, value->number);
        break;
    case VALUE_STRING:
        bytes_put_key(bytes, (Key)value->number);
        break;
    case VALUE_LOCAL:
        bytes_put_number(bytes, (guint64)value->number);
        break;
    case VALUE_FIELD:
    case VALUE_TYPED:
        bytes_put_number(bytes, value->left);
        G_GNUC_FALLTHROUGH;
    case VALUE_FUNCTION:
    case VALUE_GLOBAL:
        bytes_put_number(bytes, value->symbol);
        break;
    case VALUE_BINARY:
        bytes_put_number(bytes, (guint64)value->number);
        G_GNUC_FALLTHROUGH;
    case VALUE_ELEMENT:
        bytes_put_number(bytes, value->right);
        G_GNUC_FALLTHROUGH;
    case VALUE_LOAD:
        bytes_put_number(bytes, value->left);
        break;
    }
}

/* Nearly every place is in the body's own file, a few lines below its name. */
static void put_place(GByteArray *bytes, const Place *place, const Place *near)
{
    bool elsewhere = place->file != near->file;
    bytes_put_signed(bytes, ((gint64)place->line - near->line) * 2 + elsewhere);
    if (elsewhere)
        bytes_put_number(bytes, place->file);
    bytes_put_number(bytes, place->column);
    bytes_put_number(bytes, place->width);
}

static void put_op(GByteArray *bytes, const Body *body, const Op *op)
{
    /* The flags stand between the low three bits of the kind and the rest. */
    bytes_put_number(bytes, (op->kind / 8U * 256 + op->flags) * 8 + op->kind % 8);
    bytes_put_number(bytes, op->scope);
    bytes_put_number(bytes, op->target);
    put_place(bytes, &op->place, &body->place);
    if (op->kind == OP_LEAVE)
        return;
    bytes_put_number(bytes, op->value);
    if (op->kind == OP_THROW || op->kind == OP_CATCH || (op->flags & OP_VIRTUAL))
        bytes_put_number(bytes, op->symbol);
    if (op->kind == OP_THROW) {
        bytes_put_number(bytes, op->origin_file);
        bytes_put_number(bytes, op->origin_line);
    }
    if (op->kind == OP_UNSEEN)
        bytes_put_number(bytes, op->unseen);
    if (op->kind == OP_CALL) {
        bytes_put_number(bytes, op->written);
        bytes_put_number(bytes, op->argument_count);
        for (guint i = 0; i < op->argument_count; i++)
            bytes_put_number(bytes, body->arguments[op->first_argument + i]);
    }
}

static void put_block(GByteArray *bytes, const Body *body, const Block *block)
{
    guint notes = block->needs_bad_value * 2U + block->is_loop_test;
    bytes_put_number(bytes, ((guint64)block->op_count * 4 + notes) * 4 + block->end);
    if (block->end == END_JUMP || block->end == END_BRANCH)
        bytes_put_number(bytes, block->next[0]);
    if (block->end == END_BRANCH) {
        bytes_put_number(bytes, block->next[1]);
        bytes_put_number(bytes, (guint64)block->condition * 2 + block->is_assertion);
        put_place(bytes, &block->place, &body->place);
    }
    for (guint i = 0; i < block->op_count; i++)
        put_op(bytes, body, &body->ops[block->first_op + i]);
}

Record body_encode(const Body *body, Arena *arena)
{
    GByteArray *bytes = g_byte_array_sized_new(512);
    const guint32 header[] = {body->flags,     body->first_line,  body->last_line,
                              body->priority,  body->local_count, body->parameter_count,
                              body->key_count, body->value_count, body->argument_count,
                              body->op_count,  body->scope_count, body->block_count};
    for (gsize i = 0; i < G_N_ELEMENTS(header); i++)
        bytes_put_number(bytes, header[i]);
    for (guint i = 0; i < body->key_count; i++)
        bytes_put_key(bytes, body->keys[i]);
    put_place(bytes, &body->place, &(Place){.line = body->first_line});
    for (guint i = 0; i < body->value_count; i++)
        put_value(bytes, &body->values[i]);
    bytes_put_number(bytes, 0); /* the root scope's parent */
    for (guint i = 1; i < body->scope_count; i++) {
        bytes_put_number(bytes, body->scopes[i].parent);
        put_op(bytes, body, &body->scopes[i].op);
    }
    for (guint i = 0; i < body->block_count; i++)
        put_block(bytes, body, &body->blocks[i]);
    return finish(RECORD_BODY, body->key, bytes, arena);
}
