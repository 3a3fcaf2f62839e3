#include "rules/engine/interpret/replay/replay.h"
#include "rules/engine/program/control_flow.h"

static bool never_returns(Solver *solver, Function *callee)
{
    if (function_has(callee, SYMBOL_NORETURN))
        return true;
    bool may_end = callee->traits & (TRAIT_EXITS | TRAIT_THROWS | TRAIT_ENDS);
    return may_end && function_is_project(callee) && !callee->model &&
           !solver_summary(solver, callee)->outcome_count;
}

static bool site_never_returns(Solver *solver, const Function *function, guint32 site)
{
    return function->callees[site] && never_returns(solver, function->callees[site]);
}

/* As a fatal logger's temporary does. */
static bool clean_up_never_returns(Solver *solver, const Function *function, const Op *leave)
{
    const Body *body = &function->body;
    for (guint32 scope = leave->scope; scope > leave->target; scope = body->scopes[scope].parent)
        if (site_never_returns(solver, function, body->op_count + scope - 1))
            return true;
    return false;
}

static bool is_dead_end(Solver *solver, const Function *function, const Block *block)
{
    for (guint32 site = block->first_op; site < block->first_op + block->op_count; site++) {
        const Op *op = &function->body.ops[site];
        if (op->kind == OP_THROW || site_never_returns(solver, function, site) ||
            (op->kind == OP_LEAVE && clean_up_never_returns(solver, function, op)))
            return true;
    }
    return block->end == END_UNREACHABLE;
}

static guint count_doomed_successors(const Shape *shape, const Block *block)
{
    guint count = 0;
    for (guint edge = 0; edge < block_successor_count(block); edge++)
        count += shape->is_doomed[block->next[edge]];
    return count;
}

/* Starting from all doomed, a loop is doomed if its ways out are. Starting from none, a loop never is. */
static void settle_doom(Shape *shape, const bool *ends, bool start)
{
    const Body *body = &shape->function->body;
    for (guint i = 0; i < body->block_count; i++)
        shape->is_doomed[i] = start;
    for (bool again = true; again;) {
        again = false;
        for (guint ordinal = shape->layout.count; ordinal-- > 0;) {
            guint32 id = shape->layout.order[ordinal];
            const Block *block = &body->blocks[id];
            bool is_doomed = ends[id] || (block->end != END_RETURN && count_doomed_successors(shape, block) ==
                                                                          block_successor_count(block));
            again |= is_doomed != shape->is_doomed[id];
            shape->is_doomed[id] = is_doomed;
        }
    }
}

Shape *shape_new(Solver *solver, Function *function)
{
    const Body *body = &function->body;
    Shape *shape = g_new(Shape, 1);
    *shape = (Shape){function, layout_new(body), g_new(bool, body->block_count),
                     g_new0(guint32, body->block_count), false};
    for (guint i = 0; i < body->scope_count; i++)
        shape->has_clauses |= shape->layout.catcher[i];
    g_autofree bool *ends = g_new(bool, body->block_count);
    for (guint i = 0; i < body->block_count; i++)
        ends[i] = is_dead_end(solver, function, &body->blocks[i]);
    settle_doom(shape, ends, true);
    if (shape->is_doomed[0]) /* it may be a thread's endless loop */
        settle_doom(shape, ends, false);
    return shape;
}

void shape_free(Shape *shape)
{
    layout_clear(&shape->layout);
    g_free(shape->is_doomed);
    g_free(shape->joins);
    g_free(shape);
}

bool shape_is_failure(const Shape *shape, const Block *block, guint edge)
{
    return shape->is_doomed[block->next[edge]] && !shape->is_doomed[block->next[!edge]];
}

/* The blocks, by ordinal, that the ways from a branch have come to and not yet left. */
typedef struct {
    guint8 *marks;
    guint count, least;
    bool has_ended; /* some way has left the function */
} Front;

enum { IN_FRONT = 1, PASSED };

static void advance(const Shape *shape, Front *front, guint32 id)
{
    const Block *block = &shape->function->body.blocks[id];
    front->marks[shape->layout.blocks[id].ordinal] = PASSED;
    front->has_ended |= !block_successor_count(block);
    for (guint edge = 0; edge < block_successor_count(block); edge++) {
        guint32 ordinal = shape->layout.blocks[block->next[edge]].ordinal;
        if (front->marks[ordinal] || (shape->is_doomed[block->next[edge]] && !shape->is_doomed[id]))
            continue;
        front->marks[ordinal] = IN_FRONT;
        front->count++;
        front->least = MIN(front->least, ordinal);
    }
}

static guint32 find_join(const Shape *shape, guint32 branch)
{
    g_autofree guint8 *marks = g_new0(guint8, shape->layout.count);
    Front front = {.marks = marks, .least = G_MAXUINT};
    advance(shape, &front, branch);
    while (front.count && !front.has_ended) {
        while (marks[front.least] != IN_FRONT)
            front.least++;
        guint32 id = shape->layout.order[front.least];
        if (--front.count == 0)
            return id;
        advance(shape, &front, id);
    }
    return NO_JOIN;
}

guint32 shape_join(Shape *shape, guint32 block)
{
    if (!shape->joins[block])
        shape->joins[block] = find_join(shape, block);
    return shape->joins[block];
}
