/* Tells pointers that own their object from those that merely refer to one.
 *
 * A variable or field that is only ever given new memory owns it, so no other owner points to the same
 * object. One that is given a parameter, or another pointer's value, is an alias, such as a back pointer. So
 * is a pointer in a class whose objects are copied whole. */
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"

static bool is_pointer(const Sym *sym)
{
    return sym->symbol.flags & SYMBOL_POINTER;
}

static bool is_in_copied_class(const Sym *sym, GHashTable *copied)
{
    return sym->symbol.kind == SYMBOL_FIELD && g_hash_table_contains(copied, sym->owner);
}

static bool has_copied_object(const Sym *sym, GHashTable *copied)
{
    if (is_pointer(sym))
        return flow_points_to(sym, FLOW_COPIED);
    return flow_holds(sym, FLOW_COPIED) || is_in_copied_class(sym, copied);
}

/* Each round reaches the classes that are nested one level deeper. */
static GHashTable *find_copied_classes(const Codebase *codebase)
{
    GHashTable *copied = g_hash_table_new(NULL, NULL);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (guint i = 0; i < codebase->sym_list->len; i++) {
            const Sym *sym = codebase->sym_list->pdata[i];
            if (sym->type && has_copied_object(sym, copied))
                has_grown |= g_hash_table_add(copied, sym->type);
        }
    }
    return copied;
}

void owners_find(Codebase *codebase)
{
    g_autoptr(GHashTable) copied = find_copied_classes(codebase);
    for (guint i = 0; i < codebase->sym_list->len; i++) {
        Sym *sym = codebase->sym_list->pdata[i];
        if (is_pointer(sym)) {
            sym->only_target = flow_only_variable(sym);
            sym->is_alias = flow_holds(sym, FLOW_BORROWED) || is_in_copied_class(sym, copied);
        } else {
            sym->is_alias = flow_holds(sym, FLOW_SHARED);
        }
        if (sym->type && sym->symbol.preset_count && !is_pointer(sym))
            sym->type->has_presets = true;
        if (sym->type && !sym->is_alias)
            sym->type->owner_count++;
    }
}
