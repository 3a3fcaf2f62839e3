#include "rules/engine/contention/routes.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/lock_identity.h"

bool lock_is_global(const Term *lock)
{
    return term_is_entry(lock) && !(lock->flags & TERM_HAS_PARAMETER);
}

const List *locks_held_along(Engine *engine, const Trace *calls, const List *locks)
{
    List *all = (List *)locks;
    for (const Trace *step = calls; step; step = step->next) {
        const Term *const *held = step->op
                                      ? solver_held_at_calls(engine->solver, step->function,
                                                             function_op_number(step->function, step->op) - 1)
                                      : NULL;
        for (; held && *held; held++)
            list_push(engine->codebase, &all, (void *)*held);
    }
    return all;
}

static bool is_barred(Engine *engine, const Function *caller, guint site, const Detour *detour)
{
    for (const Term *const *held = solver_held_at_calls(engine->solver, caller, site); held && *held; held++)
        if (list_contains(detour->locks, *held) || list_contains(detour->fields, lock_sym(*held)))
            return true;
    return false;
}

static bool has_live_callers(const Function *function)
{
    FOR_EACH (const Function, caller, function->callers)
        if (caller != function && caller->is_live)
            return true;
    return false;
}

/* Returns whether a route can start in the function. */
static bool find_start(const Engine *engine, const Function *function, StartKind *kind)
{
    bool is_called = has_live_callers(function);
    if (function_is_main(function))
        *kind = START_MAIN;
    else if (function_starts_as_thread(function))
        *kind = START_THREAD;
    else if (is_exit_handler(engine, function))
        *kind = START_HANDLER;
    else if (!is_called && function_is_library(function) && !function_runs_at_load(function))
        *kind = START_ENTRY;
    else
        *kind = START_GUESSED;
    return function->kind == FUNCTION_BODY &&
           (*kind != START_GUESSED || !is_called || function->roles || function_is_exported(function));
}

/* Of several calls, the last is the likeliest to come after the threads have started. A body's step has no op
 * if the detour bars them all. */
static Trace step_between(Engine *engine, Function *caller, Function *callee, const Detour *detour)
{
    Trace step = {.function = caller, .callee = callee};
    for (guint site = 0; site < function_site_count(caller); site++)
        if (graph_site_calls(engine->codebase, caller, site, callee) &&
            (!step.op || site < caller->body.op_count) && !is_barred(engine, caller, site, detour)) {
            step.op = function_site(caller, site);
            step.through = caller->callees[site] == callee ? NULL : caller->callees[site];
        }
    return step;
}

/* `steps` has each function that was met, with its calls down to the first in the queue. */
static void add_callers(Engine *engine, Function *callee, const Detour *detour, GHashTable *steps,
                        GPtrArray *queue)
{
    const Function *goal = queue->pdata[0];
    FOR_EACH (Function, caller, callee->callers) {
        if (!caller->is_live || g_hash_table_contains(steps, caller) ||
            !engine_same_program(engine, caller->programs, goal->programs))
            continue;
        Trace step = step_between(engine, caller, callee, detour);
        step.next = g_hash_table_lookup(steps, callee);
        if (step.op || caller->kind != FUNCTION_BODY) {
            g_hash_table_insert(steps, caller, g_memdup2(&step, sizeof step));
            g_ptr_array_add(queue, caller);
        }
    }
}

Route route_to(Engine *engine, Function *function, const Detour *detour)
{
    g_autoptr(GHashTable) steps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_hash_table_insert(steps, function, NULL);
    g_ptr_array_add(queue, function);
    Route route = {.kind = START_GUESSED};
    for (guint i = 0; i < queue->len && route.kind == START_GUESSED; i++) {
        Function *at = queue->pdata[i];
        StartKind kind;
        if (find_start(engine, at, &kind) && !list_contains(detour->starts, at) &&
            (kind != START_GUESSED || !route.start))
            route = (Route){.kind = kind, .start = at};
        add_callers(engine, at, detour, steps, queue);
    }
    route.calls = trace_joined(engine->codebase, g_hash_table_lookup(steps, route.start), NULL);
    return route;
}

const List *route_registrations(const Engine *engine, const Route *route)
{
    if (route->kind != START_THREAD)
        return NULL;
    Role role = function_has_role(route->start, ROLE_THREAD) ? ROLE_THREAD : ROLE_TASK;
    return registrations_of(engine, role, route->start);
}

/* Counts a call in a loop as two. */
static guint count_calls(Engine *engine, Function *caller, const Function *callee)
{
    guint count = caller->kind != FUNCTION_BODY;
    for (guint site = 0; site < function_site_count(caller); site++)
        if (graph_site_calls(engine->codebase, caller, site, callee))
            count += 1 + op_is_in_loop(caller, function_site(caller, site));
    return count;
}

/* How often a function runs, going by its one chain of callers. */
static Crowd count_runs(Engine *engine, Function *function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Crowd crowd = CROWD_ONE;
    while (!function_is_main(function) && !function_runs_at_load(function)) {
        Function *only = NULL;
        guint count = 0;
        FOR_EACH (Function, caller, function->callers)
            if (caller->is_live) {
                only = caller;
                count += count_calls(engine, caller, function);
            }
        if (count > 1 || !g_hash_table_add(seen, function))
            return CROWD_MANY;
        if (!only)
            return CROWD_LIKELY_ONE;
        if (function->roles || function_is_exported(function))
            crowd = CROWD_LIKELY_ONE;
        function = only;
    }
    return crowd;
}

Crowd route_crowd(Engine *engine, const Route *route)
{
    const List *starts = route_registrations(engine, route);
    if (!starts)
        return route->kind <= START_HANDLER ? CROWD_ONE : CROWD_MANY;
    const Registration *start = starts->item;
    if (starts->next || !function_is_project(start->from) ||
        op_is_in_loop(start->from, function_site(start->from, start->site)))
        return CROWD_MANY;
    return count_runs(engine, start->from);
}
