/* Bytes to symbols and bodies. The bytes come from a file, so every index is checked. */
#include "db/base/bytes.h"
#include "db/facts/facts.h"

#include <xxhash.h>

#define ANY_NUMBER ((guint64)G_MAXUINT32 + 1)

enum { MAX_LOCALS = 1 << 24 };

typedef struct {
    Reader reader;
    Body *body;
    guint32 *arguments;
    Op *ops;
    guint argument_count, op_count; /* read so far */
} BodyReader;

static Key read_optional_key(Reader *reader)
{
    return reader_index(reader, 2) ? reader_key(reader) : 0;
}

static void read_presets(Reader *reader, Symbol *symbol, Arena *arena)
{
    symbol->preset_count = (guint8)reader_index(reader, G_MAXUINT8 + 1);
    Preset *presets = ARENA_NEW(arena, Preset, symbol->preset_count);
    for (guint i = 0; i < symbol->preset_count; i++) {
        presets[i].path = read_optional_key(reader);
        presets[i].kind = reader_index(reader, PRESET_FUNCTION + 1);
        presets[i].number = reader_signed(reader);
        reader->failed |= presets[i].kind >= PRESET_GLOBAL && !presets[i].number;
    }
    symbol->presets = presets;
}

bool symbol_decode(const Record *record, Symbol *symbol, Arena *arena)
{
    Reader reader = {record->data, record->data + record->size, record->kind != RECORD_SYMBOL};
    *symbol = (Symbol){.key = record->key};
    symbol->kind = reader_index(&reader, SYMBOL_TEXT + 1);
    symbol->flags = reader_index(&reader, ANY_NUMBER);
    symbol->name = reader_string(&reader);
    symbol->signature = reader_string(&reader);
    symbol->overload = reader_string(&reader);
    symbol->attributes = reader_string(&reader);
    symbol->owner = read_optional_key(&reader);
    symbol->type = read_optional_key(&reader);
    symbol->file = read_optional_key(&reader);
    if (symbol->file) {
        symbol->line = reader_index(&reader, ANY_NUMBER);
        symbol->column = reader_index(&reader, ANY_NUMBER);
        symbol->rank = (guint8)reader_index(&reader, G_MAXUINT8 + 1);
    }
    if (symbol->flags & SYMBOL_PRESET)
        read_presets(&reader, symbol, arena);
    symbol->link_count = reader_count(&reader);
    Link *links = ARENA_NEW(arena, Link, symbol->link_count);
    for (guint i = 0; i < symbol->link_count; i++) {
        links[i].kind = reader_index(&reader, LINK_OVERRIDES + 1);
        links[i].key = reader_key(&reader);
    }
    symbol->links = links;
    return !reader.failed && reader.at == reader.end;
}

static void read_value(Reader *reader, const Body *body, guint index, Value *value)
{
    guint32 head = reader_index(reader, index ? (VALUE_TYPED + 1) * 2 : 1);
    value->kind = (guint8)(head / 2);
    value->is_code = head & 1;
    switch ((ValueKind)value->kind) {
    case VALUE_UNKNOWN:
    case VALUE_RESULT:
        break;
    case VALUE_CONSTANT:
        value->number = reader_signed(reader);
        break;
    case VALUE_STRING:
        value->number = (gint64)reader_key(reader);
        break;
    case VALUE_LOCAL:
        value->number = reader_index(reader, body->local_count);
        break;
    case VALUE_FIELD:
    case VALUE_TYPED:
        value->left = reader_index(reader, index);
        G_GNUC_FALLTHROUGH;
    case VALUE_FUNCTION:
    case VALUE_GLOBAL:
        value->symbol = reader_index(reader, body->key_count);
        break;
    case VALUE_BINARY:
        value->number = reader_index(reader, OPERATOR_WRAP + 1);
        G_GNUC_FALLTHROUGH;
    case VALUE_ELEMENT:
        value->right = reader_index(reader, index);
        G_GNUC_FALLTHROUGH;
    case VALUE_LOAD:
        value->left = reader_index(reader, index);
        break;
    }
}

static bool lacks_width(const Value *values, const Value *value)
{
    const Value *width = &values[value->right];
    return value->kind == VALUE_BINARY && operator_is_conversion((Operator)value->number) &&
           (width->kind != VALUE_CONSTANT || !width->number || width->number < -64 || width->number > 64);
}

static Place read_place(Reader *reader, const Body *body, Place near)
{
    gint64 step = reader_signed(reader);
    bool elsewhere = step & 1;
    Place place = {near.file, (guint32)(near.line + (guint64)((step - elsewhere) / 2)), 0, 0};
    if (elsewhere)
        place.file = reader_index(reader, body->key_count);
    place.column = reader_index(reader, ANY_NUMBER);
    place.width = reader_index(reader, ANY_NUMBER);
    return place;
}

static void read_arguments(BodyReader *in, Op *op)
{
    guint room = in->body->argument_count - in->argument_count;
    op->written = reader_index(&in->reader, ANY_NUMBER);
    op->argument_count = (guint16)reader_index(&in->reader, MIN(room, G_MAXUINT16) + 1);
    op->first_argument = in->argument_count;
    for (guint i = 0; i < op->argument_count; i++)
        in->arguments[in->argument_count++] = reader_index(&in->reader, in->body->value_count);
}

/* A scope's op runs in an outer scope, so `scope_limit` keeps unwinding finite. */
static void read_op(BodyReader *in, Op *op, guint scope_limit)
{
    Reader *reader = &in->reader;
    const Body *body = in->body;
    guint32 head = reader_index(reader, (G_MAXUINT8 + 1) * 16ULL);
    op->kind = (guint8)(head / 8 / 256 * 8 + head % 8);
    reader->failed |= op->kind > OP_UNSEEN;
    op->flags = (guint8)(head / 8);
    op->scope = reader_index(reader, scope_limit);
    op->target = reader_index(reader, op->kind == OP_LEAVE   ? body->scope_count
                                      : op->kind == OP_CATCH ? body->block_count
                                                             : body->value_count);
    op->place = read_place(reader, body, body->place);
    if (op->kind == OP_LEAVE)
        return;
    op->value = reader_index(reader, body->value_count);
    if (op->kind == OP_THROW || op->kind == OP_CATCH || (op->flags & OP_VIRTUAL))
        op->symbol = reader_index(reader, body->key_count);
    if (op->kind == OP_THROW) {
        op->origin_file = reader_index(reader, body->key_count);
        op->origin_line = reader_index(reader, ANY_NUMBER);
    }
    if (op->kind == OP_UNSEEN)
        op->unseen = reader_index(reader, UNSEEN_STATEMENT + 1);
    if (op->kind == OP_CALL)
        read_arguments(in, op);
}

static void read_block(BodyReader *in, Block *block)
{
    Reader *reader = &in->reader;
    const Body *body = in->body;
    guint32 head = reader_index(reader, ((guint64)body->op_count - in->op_count + 1) * 16);
    *block = (Block){.first_op = in->op_count,
                     .op_count = head / 16,
                     .end = head % 4,
                     .is_loop_test = head & 4,
                     .needs_bad_value = head & 8};
    if (block->end == END_JUMP || block->end == END_BRANCH)
        block->next[0] = reader_index(reader, body->block_count);
    if (block->end == END_BRANCH) {
        block->next[1] = reader_index(reader, body->block_count);
        guint32 test = reader_index(reader, (guint64)body->value_count * 2);
        block->condition = test / 2;
        block->is_assertion = test & 1;
        block->place = read_place(reader, body, body->place);
    }
    for (guint i = 0; i < block->op_count; i++) {
        Op *op = &in->ops[in->op_count++];
        read_op(in, op, body->scope_count);
        reader->failed |= op->kind == OP_CATCH;
    }
}

static bool read_header(Reader *reader, Body *body)
{
    body->flags = reader_index(reader, ANY_NUMBER);
    body->first_line = reader_index(reader, ANY_NUMBER);
    body->last_line = reader_index(reader, ANY_NUMBER);
    body->priority = reader_index(reader, ANY_NUMBER);
    body->local_count = reader_index(reader, MAX_LOCALS);
    body->parameter_count = reader_index(reader, (guint64)body->local_count + 1);
    body->key_count = reader_count(reader);
    body->value_count = reader_count(reader);
    body->argument_count = reader_count(reader);
    body->op_count = reader_count(reader);
    body->scope_count = reader_count(reader);
    body->block_count = reader_count(reader);
    return !reader->failed && body->key_count && body->value_count && body->scope_count && body->block_count;
}

static const Scope *read_scopes(BodyReader *in, Arena *arena)
{
    Scope *scopes = ARENA_NEW(arena, Scope, in->body->scope_count);
    reader_index(&in->reader, 1);
    for (guint i = 1; i < in->body->scope_count; i++) {
        scopes[i].parent = reader_index(&in->reader, i);
        read_op(in, &scopes[i].op, i);
        in->reader.failed |= scopes[i].op.kind != OP_CALL && scopes[i].op.kind != OP_CATCH;
    }
    return scopes;
}

static bool read_head(Reader *reader, const Record *record, Body *body, Arena *arena)
{
    *body = (Body){.key = record->key};
    if (!read_header(reader, body))
        return false;
    Key *keys = ARENA_NEW(arena, Key, body->key_count);
    for (guint i = 0; i < body->key_count; i++)
        keys[i] = reader_key(reader);
    body->keys = keys;
    body->place = read_place(reader, body, (Place){.line = body->first_line});
    return !reader->failed;
}

bool body_decode_head(const Record *record, Body *body, Arena *arena)
{
    Reader reader = {record->data, record->data + record->size, record->kind != RECORD_BODY};
    return read_head(&reader, record, body, arena);
}

bool body_decode(const Record *record, Body *body, Arena *arena)
{
    BodyReader in = {.reader = {record->data, record->data + record->size, record->kind != RECORD_BODY},
                     .body = body};
    if (!read_head(&in.reader, record, body, arena))
        return false;
    Value *values = ARENA_NEW(arena, Value, body->value_count);
    for (guint i = 0; i < body->value_count; i++) {
        read_value(&in.reader, body, i, &values[i]);
        in.reader.failed |= lacks_width(values, &values[i]);
    }
    body->values = values;
    body->arguments = in.arguments = ARENA_NEW(arena, guint32, body->argument_count);
    body->ops = in.ops = ARENA_NEW(arena, Op, body->op_count);
    body->scopes = read_scopes(&in, arena);
    Block *blocks = ARENA_NEW(arena, Block, body->block_count);
    for (guint i = 0; i < body->block_count; i++)
        read_block(&in, &blocks[i]);
    body->blocks = blocks;
    return !in.reader.failed && in.reader.at == in.reader.end && in.op_count == body->op_count &&
           in.argument_count == body->argument_count;
}

/* Its first and last line follow its flags, and the other places are counted from the first. */
guint64 body_hash_unplaced(const Record *record)
{
    Reader reader = {record->data, record->data + record->size, false};
    guint64 flags = reader_number(&reader);
    reader_number(&reader);
    reader_number(&reader);
    return XXH3_64bits_withSeed(reader.at, (gsize)(reader.end - reader.at), flags);
}
