/* Signs of how long a thread runs, from the shape of its routine. */
#include "rules/engine/loading/leftovers.h"
#include "rules/engine/loading/passing.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/reach.h"
#include "rules/engine/threads/waiting.h"

enum { SERVING_DEPTH = 3 }; /* a loop that lies deeper is a part of some task, and not the thread's purpose */

static bool reads_local(const Body *body, guint32 value)
{
    return body->values[value].kind == VALUE_LOAD &&
           body->values[body->values[value].left].kind == VALUE_LOCAL;
}

/* A loop counts up to an end if its test orders two numbers or compares two positions, or it is over a range.
 */
static bool is_uncounted(const Block *block, G_GNUC_UNUSED guint edge, const void *data)
{
    const Function *function = data;
    const Body *body = &function->body;
    if (block->end != END_BRANCH || !block->is_loop_test)
        return true;
    if (!block->condition)
        return false;
    for (guint site = block->first_op; site < block->first_op + block->op_count; site++) {
        const Function *callee = function->callees[site];
        if (callee && function_is_standard(callee) && body->ops[site].argument_count == 2 &&
            g_str_has_prefix(sym_short_name(callee->sym), "operator"))
            return false;
    }
    const Value *test = &body->values[block->condition];
    if (test->kind != VALUE_BINARY || !operator_is_comparison((Operator)test->number))
        return true;
    return test->number < OPERATOR_LT &&
           (block->op_count || !reads_local(body, test->left) || !reads_local(body, test->right));
}

static bool repeats(const Function *function, const Op *op)
{
    return op_is_reached(&function->body, op, op, &(Obstacles){NULL, is_uncounted, function});
}

static bool has_site(Engine *engine, const Function *function, SiteFilter *test, guint depth)
{
    for (guint i = 0; function && reach_follows(function) && i < function->target_count; i++)
        if (has_site(engine, function->targets[i], test, depth))
            return true;
    for (guint site = 0; function && function_is_project(function) && site < function_site_count(function);
         site++)
        if (test(engine, function, site) ||
            (depth > 1 && has_site(engine, function->callees[site], test, depth - 1)))
            return true;
    return false;
}

static bool goes_on(G_GNUC_UNUSED Engine *engine, const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    return site_action(function, site, ACTION_WAIT) || (op->kind == OP_CALL && repeats(function, op));
}

static bool takes_time(Engine *engine, const Function *function, guint site)
{
    return goes_on(engine, function, site) || blocking_action(engine, function, site, ACTION_PAUSE) ||
           blocking_action(engine, function, site, ACTION_BLOCK);
}

/* Whether a function other than the teller names the variable, and waits. One that is not known may be so. */
static bool is_awaited(Engine *engine, const Function *teller, const Sym *news)
{
    FOR_EACH (const Function, other, news ? news->mentions : NULL)
        if (other != teller && has_site(engine, other, takes_time, SERVING_DEPTH - 1))
            return true;
    return !news;
}

/* After its last loop, it wakes another thread or sets a variable that is waited for. */
static bool tells_of_end(Engine *engine, const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Sym *news = value_sym(function, op->kind == OP_STORE ? op->target : op_argument(function, op, 0));
    bool tells = (op->kind == OP_STORE && news && (news->symbol.flags & SYMBOL_VOLATILE)) ||
                 site_action(function, site, ACTION_WAKE) || site_action(function, site, ACTION_SET) ||
                 site_action(function, site, ACTION_UPDATE);
    if (!tells || !op_block(&function->body, op) || op_is_in_loop(function, op) ||
        !is_awaited(engine, function, news))
        return false;
    for (guint later = 0; later < function->body.op_count; later++)
        if (op_can_follow(function, op, function_site(function, later)) &&
            (takes_time(engine, function, later) ||
             has_site(engine, function->callees[later], takes_time, SERVING_DEPTH - 1)))
            return false;
    return true;
}

static bool uses_thread_local(G_GNUC_UNUSED Engine *engine, const Function *function, guint site)
{
    const Sym *variable = op_static_used(function, function_site(function, site));
    return variable && (variable->symbol.flags & SYMBOL_THREAD_LOCAL);
}

/* Where a function sets the flag and then waits, or NULL. */
static const Trace *sets_and_waits(Engine *engine, Function *function, const Sym *flag)
{
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = function_site(function, site);
        bool sets = op->kind == OP_STORE
                        ? value_sym(function, op->target) == flag
                        : site_action(function, site, ACTION_SET) && op_is_given(function, op, flag);
        for (guint later = site + 1; sets && later < function->body.op_count; later++)
            if ((goes_on(engine, function, later) ||
                 has_site(engine, function->callees[later], goes_on, SERVING_DEPTH - 1)) &&
                op_can_follow(function, op, function_site(function, later)))
                return trace_from_site(engine->codebase, function, later, NULL);
    }
    return NULL;
}

static const Trace *stop_by_value(Engine *engine, Function *routine, const Function *function, guint32 value)
{
    const Value *at = &function->body.values[value];
    if (at->kind == VALUE_BINARY)
        return stop_by_value(engine, routine, function, at->left);
    const Sym *flag = value_sym(function, value);
    FOR_EACH (Function, other, flag ? flag->mentions : NULL) {
        const Trace *stop =
            function_can_reach(engine, routine, other) || function_can_reach(engine, other, routine)
                ? NULL
                : sets_and_waits(engine, other, flag);
        if (stop)
            return stop;
    }
    return NULL;
}

static const Trace *stop_by_test(Engine *engine, Function *routine, const Function *function,
                                 const Block *test)
{
    const Trace *stop = stop_by_value(engine, routine, function, test->condition);
    for (guint site = test->first_op; !stop && site < test->first_op + test->op_count; site++)
        stop =
            stop_by_value(engine, routine, function, op_argument(function, function_site(function, site), 0));
    return stop;
}

static const Trace *stop_within(Engine *engine, Function *routine, const Function *function, guint depth)
{
    const Trace *stop = NULL;
    if (!function || !function_is_project(function))
        return NULL;
    for (guint i = 0; !stop && i < function->body.block_count; i++)
        if (function->body.blocks[i].is_loop_test)
            stop = stop_by_test(engine, routine, function, &function->body.blocks[i]);
    for (guint site = 0; !stop && depth > 1 && site < function->body.op_count; site++)
        stop = stop_within(engine, routine, function->callees[site], depth - 1);
    return stop;
}

void weigh_unjoined_thread(Engine *engine, Leftover *thread)
{
    if (has_site(engine, thread->code, uses_thread_local, SERVING_DEPTH))
        thread->evidence |= EVIDENCE_STAYS_LOADED;
    if (has_site(engine, thread->code, tells_of_end, 1))
        thread->evidence |= EVIDENCE_ALLOWED_FOR;
    if (!has_site(engine, thread->code, takes_time, SERVING_DEPTH))
        thread->evidence |= EVIDENCE_AT_ONCE;
    thread->undone = stop_within(engine, thread->code, thread->code, SERVING_DEPTH);
}
