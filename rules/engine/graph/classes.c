#include "rules/engine/graph/classes.h"

#include "rules/engine/program/link.h"

/* Stored facts could describe a class that is its own base. */
enum { MAX_HIERARCHY_DEPTH = 64 };

void classes_find_constructed(Codebase *codebase)
{
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = codebase->functions->pdata[i];
        if (function_has(function, SYMBOL_VIRTUAL | SYMBOL_CONSTRUCTOR) &&
            function_has(function, SYMBOL_EXTERNAL) &&
            !function_has(function, SYMBOL_SYSTEM | SYMBOL_HIDDEN) && function_is_library(function) &&
            function->sym->owner && !function->sym->owner->is_used)
            function->sym->owner->is_constructed = true;
    }
}

static bool reaches(Codebase *codebase, const Sym *from, const Sym *to, LinkKind kind, guint depth)
{
    if (from == to)
        return true;
    for (guint i = 0; i < from->symbol.link_count && depth < MAX_HIERARCHY_DEPTH; i++)
        if (from->symbol.links[i].kind == kind &&
            reaches(codebase, codebase_sym(codebase, from->symbol.links[i].key), to, kind, depth + 1))
            return true;
    return false;
}

bool class_derives(Codebase *codebase, const Sym *type, const Sym *base)
{
    return reaches(codebase, type, base, LINK_BASE, 0);
}

static Sym *find_overrider(Codebase *codebase, Sym *method, const Sym *type, guint depth)
{
    if (type == method->owner)
        return method;
    Sym *inherited = NULL;
    for (guint i = 0; i < type->symbol.link_count && depth < MAX_HIERARCHY_DEPTH; i++) {
        Link link = type->symbol.links[i];
        Sym *linked = codebase_sym(codebase, link.key);
        if (link.kind == LINK_VIRTUAL && reaches(codebase, linked, method, LINK_OVERRIDES, 0))
            return linked;
        if (link.kind != LINK_BASE || (inherited && inherited != method))
            continue;
        Sym *found = find_overrider(codebase, method, linked, depth + 1);
        if (found)
            inherited = found;
    }
    return inherited;
}

Function *class_overrider(Codebase *codebase, Sym *method, const Sym *type)
{
    Sym *overrider = find_overrider(codebase, method, type, 0);
    return overrider ? link_function(codebase, NULL, overrider) : NULL;
}

typedef struct {
    Codebase *codebase;
    Sym *method;
    Sym *inherited; /* leaves out the classes that override this other method; may be NULL */
    GHashTable *seen;
    GPtrArray *targets;
} Collector;

static void collect_overriders(const Collector *collector, Sym *type)
{
    Codebase *codebase = collector->codebase;
    if (!g_hash_table_add(collector->seen, type))
        return;
    if (collector->inherited &&
        find_overrider(codebase, collector->inherited, type, 0) != collector->inherited)
        return;
    Function *overrider = type->is_constructed ? class_overrider(codebase, collector->method, type) : NULL;
    if (overrider && overrider->kind != FUNCTION_OUTSIDE)
        g_ptr_array_add(collector->targets, overrider);
    FOR_EACH (Sym, derived, type->derived)
        collect_overriders(collector, derived);
}

/* NULL if no constructed class at or below `type` has one with a body. */
static Function *overriders_below(Codebase *codebase, Sym *method, Sym *type, Sym *inherited)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    collect_overriders(&(Collector){codebase, method, inherited, seen, targets}, type);
    return codebase_choice(codebase, CHOICE_VIRTUAL, targets);
}

Function *class_virtual_targets(Codebase *codebase, Sym *method, Sym *type)
{
    Key pair = method->symbol.key * 31 + type->symbol.key;
    Function *targets = g_hash_table_lookup(codebase->virtual_calls, &pair);
    if (targets)
        return targets;
    targets = overriders_below(codebase, method, type, NULL);
    if (!targets)
        targets = link_function(codebase, NULL, method);
    g_hash_table_insert(codebase->virtual_calls, arena_copy(codebase->arena, &pair, sizeof pair), targets);
    return targets;
}

Function *class_own_targets(Codebase *codebase, Sym *method, Sym *caller)
{
    return overriders_below(codebase, method, caller->owner, caller);
}

Function *class_destructor(Codebase *codebase, Sym *type)
{
    Sym *destructor = sym_link(codebase, type, LINK_DESTRUCTOR);
    if (!destructor)
        return NULL;
    return destructor->symbol.flags & SYMBOL_VIRTUAL ? class_virtual_targets(codebase, destructor, type)
                                                     : link_function(codebase, NULL, destructor);
}

static void collect_call_operators(Codebase *codebase, const Sym *type, GPtrArray *targets, guint depth)
{
    FOR_EACH (Sym, method, type->call_operators)
        if (method->definitions)
            g_ptr_array_add(targets, link_function(codebase, NULL, method));
    for (guint i = 0; i < type->symbol.link_count && !type->call_operators && depth < MAX_HIERARCHY_DEPTH;
         i++)
        if (type->symbol.links[i].kind == LINK_BASE)
            collect_call_operators(codebase, codebase_sym(codebase, type->symbol.links[i].key), targets,
                                   depth + 1);
}

Function *class_functor(Codebase *codebase, Sym *type)
{
    if (!type->stand_in && type->symbol.kind == SYMBOL_TYPE) {
        g_autoptr(GPtrArray) targets = g_ptr_array_new();
        collect_call_operators(codebase, type, targets, 0);
        type->stand_in = codebase_choice(codebase, CHOICE_FUNCTOR, targets);
    }
    return type->stand_in;
}

Sym *class_built_in(const Function *function, guint32 object)
{
    const Value *address = &function->body.values[object];
    address = address->kind == VALUE_TYPED ? &function->body.values[address->left] : address;
    for (guint site = 0; address->kind == VALUE_LOCAL && site < function_site_count(function); site++) {
        const Function *callee = function->callees[site];
        if (callee && function_has(callee, SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR) && callee->sym->owner &&
            value_is_local(function, op_argument(function, function_site(function, site), 0),
                           address->number))
            return callee->sym->owner;
    }
    return NULL;
}

static void add_derived(GHashTable *set, const Sym *base)
{
    FOR_EACH (Sym, derived, base->derived)
        g_hash_table_add(set, derived);
}

GHashTable *classes_too_deep(const Codebase *codebase)
{
    GHashTable *level = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < codebase->sym_list->len; i++)
        add_derived(level, codebase->sym_list->pdata[i]);
    for (guint depth = 0; depth < MAX_HIERARCHY_DEPTH && g_hash_table_size(level); depth++) {
        g_autoptr(GHashTable) above = level;
        level = g_hash_table_new(NULL, NULL);
        GHashTableIter each;
        gpointer base;
        for (g_hash_table_iter_init(&each, above); g_hash_table_iter_next(&each, &base, NULL);)
            add_derived(level, base);
    }
    return level;
}

static bool misses_method_from(Codebase *codebase, const Sym *type, Sym *base, GHashTable *seen)
{
    if (!g_hash_table_add(seen, base))
        return false;
    if (base->call_operators && !type->stand_in && !class_derives(codebase, type, base))
        return true;
    for (guint i = 0; i < base->symbol.link_count; i++) {
        Link link = base->symbol.links[i];
        if (link.kind == LINK_VIRTUAL && !find_overrider(codebase, codebase_sym(codebase, link.key), type, 0))
            return true;
        if (link.kind == LINK_BASE &&
            misses_method_from(codebase, type, codebase_sym(codebase, link.key), seen))
            return true;
    }
    return false;
}

bool class_misses_method(Codebase *codebase, Sym *type)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return misses_method_from(codebase, type, type, seen);
}
