#include "rules/engine/query/usage.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/program/link.h"

static void mark(Codebase *codebase, GHashTable *used, Function *function);

static void mark_value(Codebase *codebase, GHashTable *used, const Function *function, const Value *value)
{
    Sym *sym = function->syms[value->symbol];
    if (value->kind == VALUE_FUNCTION && sym->definitions)
        mark(codebase, used, link_function(codebase, function, sym));
    else if (value->kind == VALUE_TYPED)
        mark(codebase, used, class_functor(codebase, sym));
    else if (value->kind == VALUE_GLOBAL)
        mark(codebase, used, sym_initialiser(codebase, sym)->definitions);
}

static void mark(Codebase *codebase, GHashTable *used, Function *function)
{
    if (!function || !g_hash_table_add(used, function))
        return;
    for (guint i = 0; i < function->target_count; i++)
        mark(codebase, used, function->targets[i]);
    for (guint site = 0; site < function_site_count(function); site++)
        if (function_site(function, site)->flags & OP_VIRTUAL)
            mark(codebase, used, function->callees[site]);
    for (guint i = 0; function->kind == FUNCTION_BODY && i < function->body.value_count; i++)
        mark_value(codebase, used, function, &function->body.values[i]);
}

static bool is_own(Codebase *codebase, ProgramSet programs, const Function *function)
{
    return programs_meet(codebase, function->programs, programs) == function->programs;
}

/* A table that an initialiser fills is used only if something names it. */
static bool runs_at_load(const Function *function)
{
    bool calls = function->body.flags & (BODY_AT_LOAD | BODY_AT_UNLOAD);
    for (guint i = 0; (function->body.flags & BODY_INITIALISER) && i < function->body.op_count; i++)
        calls |= function->body.ops[i].kind != OP_STORE;
    return calls;
}

static GHashTable *find_used(Codebase *codebase, ProgramSet programs)
{
    GHashTable *used = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        bool is_linked = !function_is_library(function) &&
                         programs_meet(codebase, function->programs, programs) != PROGRAMS_NONE;
        if (is_linked && function->is_live &&
            (is_own(codebase, programs, function) || function_is_main(function) || runs_at_load(function)))
            mark(codebase, used, function);
    }
    return used;
}

bool programs_use(Engine *engine, ProgramSet programs, const Function *function)
{
    if (!function || function_is_library(function) || is_own(engine->codebase, programs, function))
        return true;
    GHashTable *used = g_hash_table_lookup(engine->usage, GUINT_TO_POINTER(programs));
    if (!used) {
        used = find_used(engine->codebase, programs);
        g_hash_table_insert(engine->usage, GUINT_TO_POINTER(programs), used);
    }
    return g_hash_table_contains(used, function);
}
