#include "rules/engine/program/status.h"

#include "rules/engine/program/control_flow.h"

/* The addresses of the last two copies of the status, as values of the body, or 0. */
typedef struct {
    guint32 newer, older;
} Copies;

/* A block is visited at most twice: while some copy of the status is left, and once none is. */
typedef struct {
    guint32 block, first_op;
    Copies copies;
} Visit;

typedef struct {
    const Function *function;
    gint64 status;
    EndsPath *ends;
    void *data;
    GArray *queue;   /* Visit */
    bool *is_queued; /* two for each block */
    StatusFate fate;
} Walk;

static bool is_same_place(const Function *function, guint32 copy, guint32 address)
{
    const Value *place = &function->body.values[copy];
    return copy && (copy == address ||
                    (place->kind == VALUE_LOCAL && value_is_local(function, address, place->number)));
}

static bool reads_copy(const Function *function, Copies copies, guint32 id)
{
    const Value *value = &function->body.values[id];
    return value->kind == VALUE_LOAD && (is_same_place(function, copies.newer, value->left) ||
                                         is_same_place(function, copies.older, value->left));
}

static Copies copies_after(const Function *function, Copies copies, const Op *op)
{
    if (op->kind == OP_STORE && reads_copy(function, copies, op->value))
        return (Copies){op->target, function->body.values[op->value].left};
    if (op->kind != OP_STORE && op->kind != OP_CALL)
        return copies;
    return (Copies){is_same_place(function, copies.newer, op->target) ? 0 : copies.newer,
                    is_same_place(function, copies.older, op->target) ? 0 : copies.older};
}

/* False if the value rests on anything but the status and constants. */
static bool evaluate(Walk *walk, Copies copies, guint32 id, gint64 *number)
{
    const Value *value = &walk->function->body.values[id];
    *number = value->kind == VALUE_CONSTANT ? value->number : walk->status;
    if (value->kind != VALUE_BINARY)
        return value->kind == VALUE_CONSTANT || reads_copy(walk->function, copies, id);
    gint64 left;
    gint64 right;
    if (!evaluate(walk, copies, value->left, &left) || !evaluate(walk, copies, value->right, &right))
        return false;
    bool is_equality = value->number == OPERATOR_EQ || value->number == OPERATOR_NE;
    walk->fate.is_singled_out |= is_equality && left == walk->status && right == walk->status;
    *number = operator_apply((Operator)value->number, left, right);
    return true;
}

static void add_visit(Walk *walk, guint32 block, Copies copies)
{
    Visit visit = {block, walk->function->body.blocks[block].first_op, copies};
    bool *is_queued = &walk->is_queued[block * 2 + (copies.newer || copies.older)];
    if (!*is_queued)
        g_array_append_val(walk->queue, visit);
    *is_queued = true;
}

static bool ends_path(const Walk *walk, guint32 site)
{
    Function *callee = walk->function->callees[site];
    return callee &&
           (function_has(callee, SYMBOL_NORETURN) || (walk->ends && walk->ends(callee, walk->data)));
}

static void visit_block(Walk *walk, Visit visit)
{
    const Body *body = &walk->function->body;
    const Block *block = &body->blocks[visit.block];
    for (guint32 site = visit.first_op; site < block->first_op + block->op_count; site++) {
        const Op *op = &body->ops[site];
        if (op->kind == OP_THROW || ends_path(walk, site))
            return;
        visit.copies = copies_after(walk->function, visit.copies, op);
    }
    walk->fate.can_return |= block->end == END_RETURN;
    gint64 truth = 0;
    bool is_decided = block->end == END_BRANCH && evaluate(walk, visit.copies, block->condition, &truth);
    for (guint edge = 0; edge < block_successor_count(block); edge++)
        if (!is_decided || edge == (truth == 0))
            add_visit(walk, block->next[edge], visit.copies);
}

StatusFate status_fate(const Function *function, const Op *call, gint64 status, EndsPath *ends, void *data)
{
    const Body *body = &function->body;
    const Block *start = call ? op_block(body, call) : NULL;
    if (!start)
        return (StatusFate){.can_return = true};
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(Visit));
    g_autofree bool *is_queued = g_new0(bool, (gsize)body->block_count * 2);
    Walk walk = {function, status, ends, data, queue, is_queued, {0}};
    visit_block(&walk,
                (Visit){(guint32)(start - body->blocks), (guint32)(call - body->ops) + 1, {call->target, 0}});
    for (guint i = 0; i < queue->len; i++)
        visit_block(&walk, g_array_index(queue, Visit, i));
    return walk.fate;
}
