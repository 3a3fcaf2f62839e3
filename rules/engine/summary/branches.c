#include "rules/engine/summary/branches.h"

#include "rules/engine/program/control_flow.h"

/* Adds each block that leads to a marked one. */
static void mark_predecessors(const Body *body, bool *marked)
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

static bool calls_noreturn(const Function *function, const Block *block)
{
    for (guint site = block->first_op; site < block->first_op + block->op_count; site++)
        if (function->callees[site] && function_has(function->callees[site], SYMBOL_NORETURN))
            return true;
    return false;
}

static guint step_branches(const Function *function, const Op *op)
{
    const Body *body = &function->body;
    g_autofree bool *leads_there = g_new0(bool, body->block_count);
    for (guint i = 0; i < body->block_count; i++)
        leads_there[i] = block_has_op(body, &body->blocks[i], op);
    mark_predecessors(body, leads_there);
    guint count = 0;
    for (guint i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        if (block->end != END_BRANCH || leads_there[block->next[0]] == leads_there[block->next[1]] ||
            block_has_op(body, block, op))
            continue;
        const Block *other = &body->blocks[block->next[leads_there[block->next[0]]]];
        count += other->end != END_UNREACHABLE && !calls_noreturn(function, other);
    }
    return count;
}

guint trace_branches(const Trace *path)
{
    guint count = 0;
    for (; path; path = path->next)
        count +=
            function_is_project(path->function) && path->op ? step_branches(path->function, path->op) : 0;
    return count;
}
