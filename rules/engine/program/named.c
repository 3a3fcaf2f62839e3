#include "rules/engine/program/named.h"

static GHashTable *index_names(Codebase *codebase)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < codebase->sym_list->len; i++) {
        Sym *sym = codebase->sym_list->pdata[i];
        if (sym->symbol.kind != SYMBOL_VARIABLE && sym->symbol.kind != SYMBOL_FIELD)
            continue;
        List *same = g_hash_table_lookup(names, sym_short_name(sym));
        list_push(codebase, &same, sym);
        g_hash_table_insert(names, (char *)sym_short_name(sym), same);
    }
    return names;
}

Sym *named_made_up(Codebase *codebase, const char *name)
{
    Sym *sym = codebase_sym(codebase, key_of(SYMBOL_FILE, name));
    sym->symbol.name = name;
    return sym;
}

List *named_alike(Codebase *codebase, const char *name)
{
    if (!codebase->named_locks)
        codebase->named_locks = index_names(codebase);
    const char *separator = g_strrstr(name, "::");
    return g_hash_table_lookup(codebase->named_locks, separator ? separator + 2 : name);
}

Sym *named_field(Codebase *codebase, const char *name)
{
    FOR_EACH (Sym, sym, named_alike(codebase, name))
        if (sym->symbol.kind == SYMBOL_FIELD && strcmp(sym->symbol.name, name) == 0)
            return sym;
    return NULL;
}

Sym *named_lock(Codebase *codebase, const Sym *class, const char *name)
{
    Sym *global = NULL;
    FOR_EACH (Sym, sym, named_alike(codebase, name)) {
        if (sym->symbol.kind == SYMBOL_FIELD && class && sym->owner == class)
            return sym;
        if (sym->symbol.kind == SYMBOL_VARIABLE && g_str_has_suffix(sym->symbol.name, name) &&
            (!global || sym->symbol.key < global->symbol.key))
            global = sym;
    }
    return global ? global : named_made_up(codebase, name);
}
