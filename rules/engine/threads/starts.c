#include "rules/engine/threads/starts.h"

#include "rules/engine/graph/flow.h"

bool site_passes_code(Codebase *codebase, Function *caller, guint site, const Function *code)
{
    const Op *op = function_site(caller, site);
    for (guint i = 0; i < op->argument_count; i++)
        if (function_can_be(flow_targets(codebase, caller, op_argument(caller, op, i)), code))
            return true;
    return false;
}

static void add_start(Codebase *codebase, Registration start, GHashTable *seen, GArray *starts)
{
    if (function_is_project(start.from)) {
        g_array_append_val(starts, start);
        return;
    }
    FOR_EACH (Function, caller, g_hash_table_add(seen, start.from) ? start.from->callers : NULL)
        for (guint site = 0; site < function_site_count(caller); site++)
            if (caller->callees[site] == start.from &&
                (!function_is_project(caller) || site_passes_code(codebase, caller, site, start.code)))
                add_start(codebase, (Registration){start.code, caller, site}, seen, starts);
}

GArray *thread_starts(Engine *engine, Function *routine)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(Registration));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (Role role = ROLE_THREAD; role <= ROLE_TASK; role++)
        FOR_EACH (const Registration, start, registrations_of(engine, role, routine))
            add_start(engine->codebase, *start, seen, starts);
    return starts;
}
