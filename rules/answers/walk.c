/* Searches of the call graph that look at no condition. */
#include "rules/answers/inquiry.h"
#include "rules/engine/graph/graph.h"

static void meet(Walk *walk, Function *function, Function *from)
{
    if (!function || walk_has(walk, function))
        return;
    g_hash_table_insert(walk->links, function, from);
    g_ptr_array_add(walk->functions, function);
}

static Walk walk_new(const GPtrArray *starts)
{
    Walk walk = {g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < starts->len; i++)
        meet(&walk, starts->pdata[i], NULL);
    return walk;
}

void walk_clear(Walk *walk)
{
    g_ptr_array_unref(walk->functions);
    g_hash_table_unref(walk->links);
}

Walk walk_up(const GPtrArray *starts)
{
    Walk walk = walk_new(starts);
    for (guint i = 0; i < walk.functions->len; i++)
        FOR_EACH (Function, caller, ((Function *)walk.functions->pdata[i])->callers)
            meet(&walk, caller, walk.functions->pdata[i]);
    return walk;
}

Walk walk_down(Codebase *codebase, const GPtrArray *starts)
{
    Walk walk = walk_new(starts);
    for (guint i = 0; i < walk.functions->len; i++) {
        Function *function = walk.functions->pdata[i];
        for (guint k = 0; k < function->target_count && !function_is_wide(function); k++)
            meet(&walk, function->targets[k], function);
        for (guint site = 0; site < function_site_count(function) && function_body_runs(function); site++) {
            Function *callees[MAX_CALLEES];
            for (guint k = 0, count = site_callees(codebase, function, site, true, callees); k < count; k++)
                meet(&walk, callees[k], function);
        }
    }
    return walk;
}

Function *walk_origin(const Walk *walk, Function *function)
{
    for (Function *next; (next = g_hash_table_lookup(walk->links, function));)
        function = next;
    return function;
}

const Trace *trace_from_caller(Codebase *codebase, Function *caller, const Trace *rest)
{
    guint site = 0;
    while (site + 1 < function_site_count(caller) &&
           !graph_site_calls(codebase, caller, site, rest->function))
        site++;
    return trace_from_site(codebase, caller, site, rest);
}

const Trace *walk_path(const Walk *walk, Codebase *codebase, Function *function, const Trace *rest)
{
    Function *callee = g_hash_table_lookup(walk->links, function);
    if (!callee)
        return rest;
    return trace_from_caller(codebase, function, walk_path(walk, codebase, callee, rest));
}

bool walk_is_passed(const Walk *walk, const Trace *path)
{
    while (path && !walk_starts_at(walk, path->function) &&
           !(path->callee && walk_starts_at(walk, path->callee)))
        path = path->next;
    return path;
}

const Trace *take_site(const Desk *desk, const Effect *take)
{
    for (const Trace *step = take->path; step; step = step->next) {
        const GArray *deeds = sites_deeds(desk->sites, step->function);
        for (guint i = 0; i < deeds->len; i++) {
            const Deed *deed = &g_array_index(deeds, Deed, i);
            if (deed->kind == DEED_TAKE && function_site(step->function, deed->site) == step->op &&
                lock_sym(deed->lock) == lock_sym(take->subject))
                return step;
        }
    }
    return trace_last_in_project(take->path);
}
