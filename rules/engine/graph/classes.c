#include "rules/engine/graph/classes.h"

#include "rules/engine/program/link.h"

/* Stored facts could describe a class that is its own base. */
enum { MAX_HIERARCHY_DEPTH = 64 };

void classes_find_constructed(Program *program)
{
    for (guint i = 0; i < program->body_count; i++) {
        const Function *function = program->functions->pdata[i];
        if (function_has(function, SYMBOL_VIRTUAL | SYMBOL_CONSTRUCTOR) &&
            function_has(function, SYMBOL_EXTERNAL) &&
            !function_has(function, SYMBOL_SYSTEM | SYMBOL_HIDDEN) && function_is_library(function) &&
            function->sym->owner && !function->sym->owner->is_used)
            function->sym->owner->is_constructed = true;
    }
}

static bool reaches(Program *program, const Sym *from, const Sym *to, LinkKind kind, guint depth)
{
    if (from == to)
        return true;
    for (guint i = 0; i < from->symbol.link_count && depth < MAX_HIERARCHY_DEPTH; i++)
        if (from->symbol.links[i].kind == kind &&
            reaches(program, program_sym(program, from->symbol.links[i].key), to, kind, depth + 1))
            return true;
    return false;
}

bool class_derives(Program *program, const Sym *type, const Sym *base)
{
    return reaches(program, type, base, LINK_BASE, 0);
}

static Sym *find_overrider(Program *program, Sym *method, const Sym *type, guint depth)
{
    if (type == method->owner)
        return method;
    Sym *inherited = NULL;
    for (guint i = 0; i < type->symbol.link_count && depth < MAX_HIERARCHY_DEPTH; i++) {
        Link link = type->symbol.links[i];
        Sym *linked = program_sym(program, link.key);
        if (link.kind == LINK_VIRTUAL && reaches(program, linked, method, LINK_OVERRIDES, 0))
            return linked;
        if (link.kind == LINK_BASE && (!inherited || inherited == method)) {
            Sym *found = find_overrider(program, method, linked, depth + 1);
            inherited = found ? found : inherited;
        }
    }
    return inherited;
}

Function *class_overrider(Program *program, Sym *method, const Sym *type)
{
    Sym *overrider = find_overrider(program, method, type, 0);
    return overrider ? link_function(program, NULL, overrider) : NULL;
}

static void collect_overriders(Program *program, Sym *method, Sym *type, GHashTable *seen, GPtrArray *targets)
{
    if (!g_hash_table_add(seen, type))
        return;
    Function *overrider = type->is_constructed ? class_overrider(program, method, type) : NULL;
    if (overrider && overrider->kind != FUNCTION_OUTSIDE)
        g_ptr_array_add(targets, overrider);
    FOR_EACH (Sym, derived, type->derived)
        collect_overriders(program, method, derived, seen, targets);
}

Function *class_virtual_targets(Program *program, Sym *method, Sym *type)
{
    Key pair = method->symbol.key * 31 + type->symbol.key;
    Function *known = g_hash_table_lookup(program->virtual_calls, &pair);
    if (known)
        return known;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    collect_overriders(program, method, type, seen, targets);
    known = targets->len ? program_choice(program, CHOICE_VIRTUAL, targets)
                         : link_function(program, NULL, method);
    g_hash_table_insert(program->virtual_calls, arena_copy(program->arena, &pair, sizeof pair), known);
    return known;
}

static void collect_heirs(Program *program, Sym *method, Sym *caller, Sym *type, GPtrArray *targets,
                          guint depth)
{
    if (depth > MAX_HIERARCHY_DEPTH || find_overrider(program, caller, type, 0) != caller)
        return;
    Function *overrider = type->is_constructed ? class_overrider(program, method, type) : NULL;
    if (overrider && overrider->kind != FUNCTION_OUTSIDE)
        g_ptr_array_add(targets, overrider);
    FOR_EACH (Sym, derived, type->derived)
        collect_heirs(program, method, caller, derived, targets, depth + 1);
}

Function *class_own_targets(Program *program, Sym *method, Sym *caller)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    collect_heirs(program, method, caller, caller->owner, targets, 0);
    return program_choice(program, CHOICE_VIRTUAL, targets);
}

Function *class_destructor(Program *program, Sym *type)
{
    Sym *destructor = sym_link(program, type, LINK_DESTRUCTOR);
    if (!destructor)
        return NULL;
    return destructor->symbol.flags & SYMBOL_VIRTUAL ? class_virtual_targets(program, destructor, type)
                                                     : link_function(program, NULL, destructor);
}

static void collect_call_operators(Program *program, const Sym *type, GPtrArray *targets, guint depth)
{
    FOR_EACH (Sym, method, type->call_operators)
        if (method->definitions)
            g_ptr_array_add(targets, link_function(program, NULL, method));
    for (guint i = 0; i < type->symbol.link_count && !type->call_operators && depth < MAX_HIERARCHY_DEPTH;
         i++)
        if (type->symbol.links[i].kind == LINK_BASE)
            collect_call_operators(program, program_sym(program, type->symbol.links[i].key), targets,
                                   depth + 1);
}

Function *class_functor(Program *program, Sym *type)
{
    if (!type->stand_in && type->symbol.kind == SYMBOL_TYPE) {
        g_autoptr(GPtrArray) targets = g_ptr_array_new();
        collect_call_operators(program, type, targets, 0);
        type->stand_in = program_choice(program, CHOICE_FUNCTOR, targets);
    }
    return type->stand_in;
}
