#include "rules/engine/query/path_actions.h"

#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/reach.h"

bool path_calls_first(const Trace *path, ActionKind kind)
{
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next))
        for (guint site = 0;
             site < step->function->body.op_count && function_site(step->function, site) != step->op; site++)
            if (site_action(step->function, site, kind))
                return true;
    return false;
}

bool function_reaches_action(Engine *engine, Function *function, ActionKind kind)
{
    const GPtrArray *reached = reach_from(engine, function)->functions;
    for (guint i = 0; i < reached->len; i++)
        for (guint site = 0; site < function_site_count(reached->pdata[i]); site++)
            if (site_action(reached->pdata[i], site, kind))
                return true;
    return false;
}

/* A clean-up is in no block, and is taken to come after everything. */
static bool step_calls_later(Engine *engine, const Trace *step, ActionKind kind)
{
    const Function *function = step->function;
    for (guint site = 0; site < function_site_count(function); site++) {
        Function *callee = function->callees[site];
        if (!callee)
            continue;
        bool is_later = site >= function->body.op_count ||
                        op_can_follow(function, step->op, function_site(function, site));
        if (is_later && (site_action(function, site, kind) || function_reaches_action(engine, callee, kind)))
            return true;
    }
    return false;
}

bool path_calls_later(Engine *engine, const Trace *path, ActionKind kind)
{
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next))
        if (step_calls_later(engine, step, kind))
            return true;
    return false;
}

bool step_is_followed_by(const Trace *step, ActionKind kind)
{
    const Body *body = &step->function->body;
    const Block *block = op_block(body, step->op);
    if (!block)
        return false;
    for (guint site = (guint)(step->op - body->ops) + 1; site < block->first_op + block->op_count; site++)
        if (site_action(step->function, site, kind))
            return true;
    return false;
}

const Function *lookup_before(const Function *function, const Op *op)
{
    const Function *last = NULL;
    for (guint site = 0; site < function->body.op_count && function_site(function, site) != op; site++)
        if (site_action(function, site, ACTION_INSPECT) && function_site(function, site)->argument_count > 1)
            last = function->callees[site];
    return last;
}
