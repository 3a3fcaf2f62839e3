/* Signs of how long a thread runs, from the shape of its routine. */
#include "rules/engine/loading/leftovers.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/reach.h"

enum { SERVING_DEPTH = 3 }; /* a loop that lies deeper is a part of some task, and not the thread's purpose */

/* A loop whose test orders two numbers counts up to an end. */
static bool is_uncounted(const Block *block, G_GNUC_UNUSED guint edge, const void *body)
{
    const Value *test = &((const Body *)body)->values[block->condition];
    return block->end != END_BRANCH || !block->is_loop_test || test->kind != VALUE_BINARY ||
           test->number < OPERATOR_LT || test->number > OPERATOR_UNSIGNED_LE;
}

static bool repeats(const Function *function, const Op *op)
{
    return op_is_reached(&function->body, op, op, &(Obstacles){NULL, is_uncounted, &function->body});
}

typedef bool SiteTest(const Function *function, guint site);

static bool has_site(const Function *function, SiteTest *test, guint depth)
{
    for (guint i = 0; function && reach_follows(function) && i < function->target_count; i++)
        if (has_site(function->targets[i], test, depth))
            return true;
    for (guint site = 0; function && function_is_project(function) && site < function_site_count(function);
         site++)
        if (test(function, site) || (depth > 1 && has_site(function->callees[site], test, depth - 1)))
            return true;
    return false;
}

static bool goes_on(const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    return site_action(function, site, ACTION_WAIT) || (op->kind == OP_CALL && repeats(function, op));
}

/* After its last loop, it wakes another thread or sets a variable, as one does that is waited for. */
static bool tells_of_end(const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    bool sets = op->kind == OP_STORE && value_sym(function, op->target) &&
                (value_sym(function, op->target)->symbol.flags & SYMBOL_VOLATILE);
    bool tells = sets || site_action(function, site, ACTION_WAKE) ||
                 site_action(function, site, ACTION_SET) || site_action(function, site, ACTION_UPDATE);
    if (!tells || !op_block(&function->body, op) || op_is_in_loop(function, op))
        return false;
    for (guint later = 0; later < function->body.op_count; later++)
        if (op_can_follow(function, op, function_site(function, later)) &&
            (goes_on(function, later) || has_site(function->callees[later], goes_on, SERVING_DEPTH - 1)))
            return false;
    return true;
}

static bool uses_thread_local(const Function *function, guint site)
{
    const Sym *variable = op_static_used(function, function_site(function, site));
    return variable && (variable->symbol.flags & SYMBOL_THREAD_LOCAL);
}

Evidence thread_linger_evidence(const Function *routine)
{
    if (has_site(routine, uses_thread_local, SERVING_DEPTH))
        return EVIDENCE_STAYS_LOADED;
    if (has_site(routine, tells_of_end, 1))
        return EVIDENCE_ALLOWED_FOR;
    return has_site(routine, goes_on, SERVING_DEPTH) ? 0 : EVIDENCE_AT_ONCE;
}
