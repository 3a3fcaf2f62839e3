/* The calls that a function makes while it holds a lock. */
#include "rules/blind/exposure.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/views/drawing.h"

void held_calls_index(Drawing *drawing, guint count)
{
    for (guint i = 0; i < count; i++) {
        const HeldSite *held = &g_array_index(drawing->engine->solver->held_sites, HeldSite, i);
        guint64 key = site_key(held->function, held->site);
        const char *name = drawing_lock_name(drawing, held->lock);
        if (!held_site_is_lock(drawing->engine, held) ||
            key_map_find(&drawing->releases, hash_mix(key, GPOINTER_TO_SIZE(name))))
            continue;
        List **locks = (List **)key_map_slot(&drawing->held, key);
        bool is_known = false;
        FOR_EACH (const Term, lock, *locks)
            is_known |= drawing_lock_name(drawing, lock) == name;
        if (!is_known)
            list_push(drawing->codebase, locks, (void *)held->lock);
    }
}

void draw_held_call(Drawing *drawing, const Function *function, guint site, GraphCall call)
{
    FOR_EACH (const Term, lock, key_map_find(&drawing->held, site_key(function, site))) {
        const Sym *variable = lock_sym(lock);
        GraphHeldCall row = {call.caller,
                             call.line,
                             call.list,
                             call.kind,
                             .lock = drawing_lock_name(drawing, lock),
                             .variable = variable ? drawing_sym_name(drawing, variable) : NULL,
                             .file = call.file};
        graph_add_held_call(drawing->graph, row);
        FOR_EACH (const char, alias, g_hash_table_lookup(drawing->aliases, row.lock)) {
            row.lock = alias;
            row.is_alias = true;
            graph_add_held_call(drawing->graph, row);
        }
    }
}
