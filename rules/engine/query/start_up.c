#include "rules/engine/query/start_up.h"

#include "rules/engine/program/control_flow.h"

enum { MAX_DEPTH = 4 };

/* False if the function can also run at load time, or on a thread of its own. */
static bool add_callers(GHashTable *registrars, const Function *function)
{
    if (!g_hash_table_add(registrars, (void *)function))
        return true;
    FOR_EACH (const Function, caller, function->callers)
        if (!add_callers(registrars, caller))
            return false;
    return !function->roles && !function_runs_at_load(function);
}

static bool can_return(const Function *function)
{
    return !function->instance || function->instance->summary.outcome_count;
}

static bool follows_registrar(GHashTable *registrars, const Function *function, const Op *op)
{
    const Body *body = &function->body;
    if (!op || op < body->ops || op >= body->ops + body->op_count)
        return true;
    for (guint site = 0; site < body->op_count; site++)
        if (g_hash_table_contains(registrars, function->callees[site]) &&
            can_return(function->callees[site]) && op_can_follow(function, &body->ops[site], op))
            return true;
    return false;
}

static bool is_early(GHashTable *registrars, const Function *function, const Op *op, guint depth)
{
    if (function->kind != FUNCTION_BODY || function->roles || function_is_exported(function) || !depth ||
        follows_registrar(registrars, function, op))
        return false;
    FOR_EACH (const Function, caller, function->callers) {
        guint calls = 0;
        for (guint site = 0; site < function_site_count(caller); site++) {
            calls += caller->callees[site] == function;
            if (caller->callees[site] == function &&
                !is_early(registrars, caller, function_site(caller, site), depth - 1))
                return false;
        }
        if (!calls)
            return false;
    }
    return function->callers || function_is_main(function);
}

bool precedes_registration(const ExitHandler *handler, const Trace *step)
{
    const Function *registrar = handler->registrar;
    if (!registrar || handler->phase != PHASE_ATEXIT || step->function == registrar)
        return false;
    g_autoptr(GHashTable) registrars = g_hash_table_new(NULL, NULL);
    if (!add_callers(registrars, registrar))
        return false;
    g_hash_table_add(registrars, registrar->callees[handler->site]);
    for (const Trace *below = step; below; below = below->next)
        if (below->callee && g_hash_table_contains(registrars, below->callee))
            return false;
    return is_early(registrars, step->function, step->op, MAX_DEPTH);
}
