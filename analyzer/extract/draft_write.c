/* From a draft to a body record: keeps what is reachable and matters, and numbers it afresh. */
#include "analyzer/extract/draft.h"
#include "analyzer/extract/symbols.h"

#include <string.h>

typedef struct {
    const Draft *draft;
    Entities *entities;
    Extraction *out;
    Arena *arena;
    /* From the draft's numbers to the body's, plus one; 0 means not yet met. */
    guint32 *value_ids, *local_ids, *scope_ids, *block_ids;
    guint32 local_count;
    GHashTable *key_ids, *equal_values;
    GArray *keys, *values, *arguments, *ops, *scopes, *blocks;
    GArray *block_order; /* the draft's numbers, by the body's */
} Writer;

static guint32 write_key(Writer *writer, Entity *entity)
{
    Key key = symbol_write(writer->entities, entity, writer->out);
    guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->key_ids, &key));
    if (!id) {
        g_array_append_val(writer->keys, key);
        id = writer->keys->len;
        g_hash_table_insert(writer->key_ids, &entity->written_as, GUINT_TO_POINTER(id));
    }
    return id - 1;
}

static guint hash_value(gconstpointer data)
{
    const Value *value = data;
    return (((value->left * 31 + value->right) * 31 + value->symbol) * 31 + (guint)value->number) * 31 +
           value->kind;
}

static gboolean same_value(gconstpointer left, gconstpointer right)
{
    const Value *a = left;
    const Value *b = right;
    return a->kind == b->kind && a->is_code == b->is_code && a->left == b->left && a->right == b->right &&
           a->symbol == b->symbol && a->number == b->number;
}

static guint32 write_local(Writer *writer, gint64 index)
{
    if (index < writer->draft->parameter_count)
        return (guint32)index;
    if (!writer->local_ids[index])
        writer->local_ids[index] = ++writer->local_count;
    return writer->local_ids[index] - 1;
}

static guint32 write_value(Writer *writer, ValueId id)
{
    if (!id || writer->value_ids[id])
        return writer->value_ids[id];
    const DraftValue *from = DRAFT_VALUE(writer->draft, id);
    Value value = from->value;
    value.left = write_value(writer, value.left);
    value.right = write_value(writer, value.right);
    if (from->entity && value.kind == VALUE_STRING)
        symbol_write(writer->entities, from->entity, writer->out);
    else if (from->entity)
        value.symbol = write_key(writer, from->entity);
    if (value.kind == VALUE_LOCAL)
        value.number = write_local(writer, value.number);
    guint32 written = GPOINTER_TO_UINT(g_hash_table_lookup(writer->equal_values, &value));
    if (!written) {
        written = writer->values->len;
        g_array_append_val(writer->values, value);
        g_hash_table_insert(writer->equal_values, arena_copy(writer->arena, &value, sizeof value),
                            GUINT_TO_POINTER(written));
    }
    return writer->value_ids[id] = written;
}

typedef struct {
    CXFile file;
    unsigned line, column;
} Position;

static Position position_of(CXSourceLocation location)
{
    Position position;
    clang_getFileLocation(location, &position.file, &position.line, &position.column, NULL);
    return position;
}

static Place place_between(Writer *writer, Position start, Position end)
{
    bool one_line = start.file == end.file && start.line == end.line && end.column > start.column;
    return (Place){write_key(writer, entity_of_file(writer->entities, start.file)), start.line, start.column,
                   one_line ? end.column - start.column : 0};
}

static Place place_of_name(Writer *writer, CXCursor declaration)
{
    CXSourceRange name = clang_Cursor_getSpellingNameRange(declaration, 0, 0);
    Position start = position_of(clang_getCursorLocation(declaration));
    return place_between(writer, start, position_of(clang_getRangeEnd(name)));
}

static Place place_of(Writer *writer, CXCursor cursor, bool at_end)
{
    if (clang_isDeclaration(cursor.kind) && !at_end)
        return place_of_name(writer, cursor);
    CXSourceRange extent = clang_getCursorExtent(cursor);
    Position start = position_of(clang_getRangeStart(extent));
    Position end = position_of(clang_getRangeEnd(extent));
    if (!start.file || !end.file)
        return place_of_name(writer, writer->draft->definition);
    if (at_end) {
        start = end;
        start.column -= start.column > 1;
    } else if (start.line != end.line && cursor.kind == CXCursor_CallExpr) {
        /* In a chain of calls over several lines, each stands on the line of its own name. */
        Cursors operands = cursor_operands(cursor, writer->arena);
        if (operands.count && operands.at[0].kind == CXCursor_MemberRefExpr)
            start = position_of(clang_getCursorLocation(operands.at[0]));
    }
    return place_between(writer, start, end);
}

static bool is_dropped(const Draft *draft, const DraftOp *op)
{
    const DraftValue *callee = DRAFT_VALUE(draft, op->op.value);
    bool is_implicit = op->op.kind == OP_CALL && (op->op.flags & OP_IMPLICIT);
    return is_implicit && !(op->op.flags & OP_VIRTUAL) && callee->value.kind == VALUE_FUNCTION &&
           entity_is_inert(callee->entity);
}

static bool is_empty(const Draft *draft, const Block *block)
{
    for (guint32 at = block->first_op; at; at = DRAFT_OP(draft, at)->next)
        if (!is_dropped(draft, DRAFT_OP(draft, at)))
            return false;
    return true;
}

/* Gives the block its number, looking through empty ones, and queues it. */
static guint32 number_block(Writer *writer, guint32 id)
{
    const Draft *draft = writer->draft;
    for (guint hops = 0; hops < 64; hops++) {
        const Block *block = &DRAFT_BLOCK(draft, id)->block;
        if (block->end != END_JUMP || block->needs_bad_value || !is_empty(draft, block))
            break;
        id = block->next[0];
    }
    if (!writer->block_ids[id]) {
        g_array_append_val(writer->block_order, id);
        writer->block_ids[id] = writer->block_order->len;
    }
    return writer->block_ids[id] - 1;
}

static guint32 write_scope(Writer *writer, guint32 id);

static void write_origin(Writer *writer, CXCursor cursor, Op *op)
{
    CXFile file;
    clang_getSpellingLocation(clang_getCursorLocation(cursor), &file, &op->origin_line, NULL, NULL);
    op->origin_file = write_key(writer, entity_of_file(writer->entities, file));
}

static Op write_op(Writer *writer, const DraftOp *from)
{
    Op op = from->op;
    op.scope = write_scope(writer, op.scope);
    op.target = op.kind == OP_LEAVE   ? write_scope(writer, op.target)
                : op.kind == OP_CATCH ? number_block(writer, op.target)
                                      : write_value(writer, op.target);
    op.value = write_value(writer, op.value);
    op.symbol = from->entity ? write_key(writer, from->entity) : 0;
    op.place = from->location
                   ? place_between(writer, position_of(*from->location), position_of(*from->location))
                   : place_of(writer, from->at, from->at_end);
    if (op.kind == OP_THROW)
        write_origin(writer, from->at, &op);
    op.first_argument = writer->arguments->len;
    for (guint i = 0; i < op.argument_count; i++) {
        guint32 argument = write_value(
            writer, g_array_index(writer->draft->arguments, ValueId, from->op.first_argument + i));
        g_array_append_val(writer->arguments, argument);
    }
    return op;
}

static guint32 write_scope(Writer *writer, guint32 id)
{
    if (!id)
        return 0;
    if (!writer->scope_ids[id]) {
        const DraftScope *from = DRAFT_SCOPE(writer->draft, id);
        guint32 written = write_scope(writer, from->parent);
        if (!is_dropped(writer->draft, &from->op)) {
            Scope scope = {written, write_op(writer, &from->op)};
            written = writer->scopes->len;
            g_array_append_val(writer->scopes, scope);
        }
        writer->scope_ids[id] = written + 1;
    }
    return writer->scope_ids[id] - 1;
}

static void write_block(Writer *writer, guint32 id)
{
    Block block = DRAFT_BLOCK(writer->draft, id)->block;
    guint32 first = writer->ops->len;
    for (guint32 at = block.first_op; at; at = DRAFT_OP(writer->draft, at)->next) {
        const DraftOp *from = DRAFT_OP(writer->draft, at);
        if (is_dropped(writer->draft, from) ||
            (from->op.kind == OP_LEAVE &&
             write_scope(writer, from->op.scope) == write_scope(writer, from->op.target)))
            continue;
        Op op = write_op(writer, from);
        g_array_append_val(writer->ops, op);
    }
    block.first_op = first;
    block.op_count = writer->ops->len - first;
    block.condition = write_value(writer, block.condition);
    CXCursor tested = DRAFT_BLOCK(writer->draft, id)->tested;
    if (block.end == END_BRANCH && !clang_Cursor_isNull(tested))
        block.place = place_of(writer, tested, false);
    if (block.end == END_JUMP || block.end == END_BRANCH)
        block.next[0] = number_block(writer, block.next[0]);
    if (block.end == END_BRANCH)
        block.next[1] = number_block(writer, block.next[1]);
    g_array_append_val(writer->blocks, block);
}

static Writer writer_new(const Draft *draft, Entities *entities, Extraction *out)
{
    Writer writer = {.draft = draft, .entities = entities, .out = out, .arena = entities->scratch};
    writer.value_ids = ARENA_NEW(writer.arena, guint32, draft->values->len);
    writer.local_ids = ARENA_NEW(writer.arena, guint32, draft->local_count);
    writer.scope_ids = ARENA_NEW(writer.arena, guint32, draft->scopes->len);
    writer.block_ids = ARENA_NEW(writer.arena, guint32, draft->blocks->len);
    writer.local_count = draft->parameter_count;
    writer.key_ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    writer.equal_values = g_hash_table_new(hash_value, same_value);
    writer.keys = g_array_new(FALSE, TRUE, sizeof(Key));
    writer.values = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Value)), 1);
    writer.arguments = g_array_new(FALSE, TRUE, sizeof(guint32));
    writer.ops = g_array_new(FALSE, TRUE, sizeof(Op));
    writer.scopes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Scope)), 1);
    writer.blocks = g_array_new(FALSE, TRUE, sizeof(Block));
    writer.block_order = g_array_new(FALSE, TRUE, sizeof(guint32));
    return writer;
}

static void writer_clear(Writer *writer)
{
    GArray *arrays[] = {writer->keys,   writer->values, writer->arguments,  writer->ops,
                        writer->scopes, writer->blocks, writer->block_order};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_hash_table_unref(writer->key_ids);
    g_hash_table_unref(writer->equal_values);
    arena_clear(writer->arena);
}

static void add_record(Writer *writer, Entity *function, Place place)
{
    const Draft *draft = writer->draft;
    CXSourceRange extent = clang_getCursorExtent(draft->definition);
    Body body = {
        .key = symbol_write(writer->entities, function, writer->out),
        .flags = draft->flags,
        .place = place,
        .first_line = position_of(clang_getRangeStart(extent)).line,
        .last_line = position_of(clang_getRangeEnd(extent)).line,
        .priority = draft->priority,
        .parameter_count = draft->parameter_count,
        .local_count = writer->local_count,
        .key_count = writer->keys->len,
        .value_count = writer->values->len,
        .argument_count = writer->arguments->len,
        .op_count = writer->ops->len,
        .scope_count = writer->scopes->len,
        .block_count = writer->blocks->len,
        .keys = (const Key *)(void *)writer->keys->data,
        .values = (const Value *)(void *)writer->values->data,
        .arguments = (const guint32 *)(void *)writer->arguments->data,
        .ops = (const Op *)(void *)writer->ops->data,
        .scopes = (const Scope *)(void *)writer->scopes->data,
        .blocks = (const Block *)(void *)writer->blocks->data,
    };
    Record record = body_encode(&body, writer->out->arena);
    g_array_append_val(writer->out->records, record);
}

void draft_write(const Draft *draft, Entities *entities, Entity *function, Extraction *out)
{
    if (function->variable && draft->ops->len == 1)
        return;
    Writer writer = writer_new(draft, entities, out);
    Place place = place_of_name(&writer, draft->definition);
    number_block(&writer, 0);
    for (guint i = 0; i < writer.block_order->len; i++)
        write_block(&writer, g_array_index(writer.block_order, guint32, i));
    if (writer.ops->len || !function->variable)
        add_record(&writer, function, place);
    writer_clear(&writer);
}
