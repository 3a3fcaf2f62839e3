/* The threads and handlers from which a function is called. */
#include "rules/engine/graph/graph.h"
#include "rules/engine/program/link.h"
#include "rules/engine/threads/waiting.h"

static bool runs_its_body(const Function *function)
{
    return !function_is_wide(function) && (!function->model || function->model->follow_body);
}

static void add_at_exit(Runners *runners, Function *function)
{
    if (function && function->kind != FUNCTION_OUTSIDE && runs_its_body(function) &&
        g_hash_table_add(runners->at_exit, function))
        g_ptr_array_add(runners->at_exit_list, function);
}

Runners runners_new(Engine *engine)
{
    Runners runners = {engine, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL), g_ptr_array_new()};
    for (guint i = 0; i < engine->handlers->len; i++) {
        ExitHandler *handler = engine->handlers->pdata[i];
        List *same = g_hash_table_lookup(runners.handlers, handler->code);
        list_push(engine->codebase, &same, handler);
        g_hash_table_insert(runners.handlers, handler->code, same);
        add_at_exit(&runners, handler->code);
    }
    for (guint i = 0; i < runners.at_exit_list->len; i++) {
        Function *function = runners.at_exit_list->pdata[i];
        for (guint k = 0; k < function->target_count; k++)
            add_at_exit(&runners, function->targets[k]);
        for (guint site = 0; site < function_site_count(function); site++) {
            add_at_exit(&runners, function->callees[site]);
            add_at_exit(&runners, graph_indirect_callee(engine->codebase, function, site));
        }
    }
    return runners;
}

void runners_clear(Runners *runners)
{
    g_hash_table_unref(runners->handlers);
    g_hash_table_unref(runners->above);
    g_hash_table_unref(runners->at_exit);
    g_ptr_array_unref(runners->at_exit_list);
}

typedef struct {
    Runners *runners;
    GHashTable *callees; /* each Function * met to the one by which it leads down; NULL for the first */
    GArray *found;       /* Runner */
    bool has_exported;
} Climb;

/* False if no program has the whole chain. */
static bool path_down(const Climb *climb, Function *function, const Trace **path)
{
    Engine *engine = climb->runners->engine;
    Function *callee = g_hash_table_lookup(climb->callees, function);
    *path = NULL;
    if (!callee)
        return true;
    if (!path_down(climb, callee, path))
        return false;
    Trace step = {.function = function, .callee = callee};
    for (guint site = 0; site < function_site_count(function) && !step.op; site++) {
        bool is_direct = function->callees[site] == callee;
        if (is_direct || graph_indirect_callee(engine->codebase, function, site) == callee) {
            step.op = function_site(function, site);
            step.through = is_direct ? NULL : function->callees[site];
        }
    }
    step.next = *path;
    *path = trace_keep(engine->codebase, step);
    return (step.op || function->kind != FUNCTION_BODY) && (*path)->programs != PROGRAMS_NONE;
}

static void add_runner(Climb *climb, Runner runner)
{
    if (path_down(climb, runner.code, &runner.path))
        g_array_append_val(climb->found, runner);
}

static void add_runners(Climb *climb, Function *function)
{
    const Engine *engine = climb->runners->engine;
    for (Role role = ROLE_THREAD; role <= ROLE_TASK; role++)
        if (function_has_role(function, role))
            add_runner(climb, (Runner){RUNNER_THREAD, function,
                                       .start = registrations_of(engine, role, function)->item});
    FOR_EACH (const ExitHandler, handler, g_hash_table_lookup(climb->runners->handlers, function))
        add_runner(climb, (Runner){RUNNER_HANDLER, function, .handler = handler});
    if (function_is_main(function))
        add_runner(climb, (Runner){.kind = RUNNER_MAIN, .code = function});
    if (!climb->has_exported && function_is_project(function) && function_is_exported(function) &&
        !function->roles && !g_hash_table_contains(climb->runners->handlers, function)) {
        climb->has_exported = true;
        add_runner(climb, (Runner){.kind = RUNNER_EXPORTED, .code = function});
    }
}

const List *runners_of(Runners *runners, Function *function)
{
    gpointer known;
    if (g_hash_table_lookup_extended(runners->above, function, NULL, &known))
        return known;
    g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Runner));
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    Climb climb = {runners, callees, found, false};
    g_ptr_array_add(queue, function);
    g_hash_table_insert(callees, function, NULL);
    for (guint i = 0; i < queue->len; i++) {
        Function *at = queue->pdata[i];
        add_runners(&climb, at);
        FOR_EACH (Function, caller, at->callers)
            if (runs_its_body(caller) && !g_hash_table_contains(callees, caller)) {
                g_hash_table_insert(callees, caller, at);
                g_ptr_array_add(queue, caller);
            }
    }
    Codebase *codebase = runners->engine->codebase;
    List *list = NULL;
    for (guint i = found->len; i-- > 0;)
        list_push(codebase, &list,
                  arena_copy(codebase->arena, &g_array_index(found, Runner, i), sizeof(Runner)));
    g_hash_table_insert(runners->above, function, list);
    return list;
}

static ProgramSet programs_of(Engine *engine, const Runner *runner)
{
    const Function *from = runner->start     ? runner->start->from
                           : runner->handler ? runner->handler->registrar
                                             : NULL;
    return programs_meet(engine->codebase, runner->path ? runner->path->programs : runner->code->programs,
                         from ? from->programs : PROGRAMS_ALL);
}

bool runner_is_in(Engine *engine, const Runner *runner, const ExitHandler *handler)
{
    const Function *source = handler->registrar ? handler->registrar : handler->code;
    return engine_same_program(engine, programs_of(engine, runner), source->programs);
}
