#include "rules/engine/values/fixed.h"

/* The ops that write to one local. */
typedef struct {
    guint32 first, count;
    bool varies;
} Writers;

static const Value *root_of(const Body *body, guint32 address)
{
    const Value *at = &body->values[address];
    while (at->kind == VALUE_FIELD || at->kind == VALUE_ELEMENT)
        at = &body->values[at->left];
    return at;
}

/* NULL unless the address is the local or a field of it. */
static const Term *address_of(Terms *terms, const Function *function, guint32 address)
{
    const Value *at = &function->body.values[address];
    if (at->kind == VALUE_LOCAL)
        return term_local(terms, at->number);
    const Term *object = at->kind == VALUE_FIELD ? address_of(terms, function, at->left) : NULL;
    return object ? term_field(terms, object, function->syms[at->symbol]) : NULL;
}

/* An initialiser zeroes the whole, and then stores its constants one after the other. */
static void note_write(const Body *body, guint32 index, Writers *writers)
{
    const Op *op = &body->ops[index];
    const Value *value = &body->values[op->value];
    ValueKind target = body->values[op->target].kind;
    bool fits = writers->count ? target == VALUE_FIELD && index == writers->first + writers->count
                               : target == VALUE_LOCAL && (op->flags & OP_OBJECT) && value->number == 0;
    writers->varies |= !fits || op->kind != OP_STORE || value->kind != VALUE_CONSTANT;
    writers->first = writers->count++ ? writers->first : index;
}

static void note_block(const Body *body, const Block *block, Writers *writers)
{
    for (guint32 i = block->first_op; i < block->first_op + block->op_count; i++) {
        const Op *op = &body->ops[i];
        const Value *root = op->kind == OP_STORE || op->kind == OP_CALL ? root_of(body, op->target) : NULL;
        if (!root || root->kind != VALUE_LOCAL)
            continue;
        note_write(body, i, &writers[root->number]);
        writers[root->number].varies |= writers[root->number].first < block->first_op;
    }
}

static const Cell *parts_of(Terms *terms, const Function *function, Writers writers, Arena *arena)
{
    Cell *parts = ARENA_NEW(arena, Cell, writers.count);
    for (guint32 i = 1; i < writers.count; i++) {
        const Op *op = &function->body.ops[writers.first + i];
        const Term *address = address_of(terms, function, op->target);
        for (guint32 k = 0; k + 1 < i; k++)
            address = parts[k].address == address ? NULL : address;
        if (!address)
            return NULL;
        parts[i - 1] = (Cell){address, term_constant(terms, function->body.values[op->value].number)};
    }
    return parts;
}

const Cell *const *fixed_locals(Terms *terms, const Function *function, Arena *arena)
{
    const Body *body = &function->body;
    g_autofree Writers *writers = g_new0(Writers, body->local_count + 1);
    for (guint32 i = 0; i < body->block_count; i++)
        note_block(body, &body->blocks[i], writers);
    const Cell **fixed = NULL;
    for (guint32 i = body->parameter_count; i < body->local_count; i++) {
        if (writers[i].varies || writers[i].count < 2 || writers[i].count > MAX_CELLS / 6)
            continue;
        fixed = fixed ? fixed : ARENA_NEW(arena, const Cell *, body->local_count);
        fixed[i] = parts_of(terms, function, writers[i], arena);
    }
    return fixed;
}
