#include "rules/engine/program/control_flow.h"

#include <string.h>

bool block_has_op(const Body *body, const Block *block, const Op *op)
{
    return op >= body->ops + block->first_op && op < body->ops + block->first_op + block->op_count;
}

/* The blocks have their ops in order. */
const Block *op_block(const Body *body, const Op *op)
{
    guint low = 0;
    for (guint high = body->block_count; low < high;) {
        const Block *middle = &body->blocks[(low + high) / 2];
        if (op >= body->ops + middle->first_op + middle->op_count)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return low < body->block_count && block_has_op(body, &body->blocks[low], op) ? &body->blocks[low] : NULL;
}

typedef struct {
    const Body *body;
    const Op *goal;
    const Obstacles *obstacles;
    GPtrArray *queue; /* Block * */
    bool *is_queued;
} Walk;

static void queue_successors(const Walk *walk, const Block *block)
{
    const Obstacles *obstacles = walk->obstacles;
    for (guint edge = 0; edge < block_successor_count(block); edge++) {
        guint32 next = block->next[edge];
        bool is_closed = block->end == END_BRANCH && obstacles->may_branch &&
                         !obstacles->may_branch(block, edge, obstacles->data);
        if (is_closed || walk->is_queued[next])
            continue;
        walk->is_queued[next] = true;
        g_ptr_array_add(walk->queue, (void *)&walk->body->blocks[next]);
    }
}

/* Walks from op number `first` to the block's end, and says whether it met the goal. */
static bool walk_block(const Walk *walk, const Block *block, gsize first)
{
    const bool *barriers = walk->obstacles->barriers;
    bool has_goal = block_has_op(walk->body, block, walk->goal) && walk->goal >= walk->body->ops + first;
    gsize end = has_goal ? (gsize)(walk->goal - walk->body->ops) : block->first_op + block->op_count;
    if (barriers && memchr(barriers + first, true, end - first))
        return false;
    if (has_goal)
        return true;
    queue_successors(walk, block);
    return !walk->goal && block->end == END_RETURN;
}

bool op_is_reached(const Body *body, const Op *from, const Op *to, const Obstacles *obstacles)
{
    const Block *start = from ? op_block(body, from) : body->blocks;
    if (!start)
        return false;
    g_autofree bool *is_queued = g_new0(bool, body->block_count);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    Walk walk = {body, to, obstacles, queue, is_queued};
    bool is_reached = walk_block(&walk, start, from ? (gsize)(from - body->ops) + 1 : start->first_op);
    for (guint i = 0; i < queue->len && !is_reached; i++) {
        const Block *block = queue->pdata[i];
        is_reached = walk_block(&walk, block, block->first_op);
    }
    return is_reached;
}

bool op_can_follow(const Function *function, const Op *from, const Op *to)
{
    return op_is_reached(&function->body, from, to, &(Obstacles){0});
}

bool op_is_in_loop(const Function *function, const Op *op)
{
    return op_can_follow(function, op, op);
}

void blocks_mark_predecessors(const Body *body, bool *marked)
{
    for (bool again = true; again;) {
        again = false;
        for (guint i = body->block_count; i-- > 0;) {
            for (guint k = 0; k < block_successor_count(&body->blocks[i]) && !marked[i]; k++) {
                marked[i] = marked[body->blocks[i].next[k]];
                again |= marked[i];
            }
        }
    }
}

static void mark_reached(const Body *body, guint32 id, guint32 last, bool *marked)
{
    if (id == last || marked[id])
        return;
    marked[id] = true;
    for (guint edge = 0; edge < block_successor_count(&body->blocks[id]); edge++)
        mark_reached(body, body->blocks[id].next[edge], last, marked);
}

bool *blocks_reached(const Body *body, guint32 first, guint32 last)
{
    bool *marked = g_new0(bool, body->block_count);
    mark_reached(body, first, last, marked);
    return marked;
}
