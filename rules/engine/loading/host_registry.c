/* Functions that a plugin gives to the project's own host, which keeps them and calls them later. */
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/loading/leftovers.h"
#include "rules/engine/loading/passing.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/reach.h"

enum { CLEARING_DEPTH = 3 }; /* of the callers of a dlclose that may clear the registry round it */

/* A call from a plugin of a function that another module has. */
typedef struct {
    Function *function;
    guint site;
    Function *callee;
} Crossing;

typedef struct {
    Engine *engine;
    Modules *modules;
    GHashTable *crossings; /* Module * to a List of Crossing */
} Finder;

static const Value *root_of(const Function *function, guint32 value)
{
    const Value *at = &function->body.values[value];
    while (at->kind == VALUE_LOAD || at->kind == VALUE_ELEMENT || at->kind == VALUE_FIELD ||
           at->kind == VALUE_TYPED)
        at = &function->body.values[at->left];
    return at;
}

/* The locals that come to hold what a parameter does, as a node does that is being filled in. */
typedef struct {
    const Function *function;
    bool *holds;
    bool own_object_lasts; /* what parameter 0 leads to is the host's */
} Carriers;

static bool carries(const Carriers *carriers, guint32 value)
{
    const Value *root = root_of(carriers->function, value);
    return root->kind == VALUE_LOCAL && carriers->holds[root->number];
}

/* Returns whether the place outlasts the call. */
static bool put(const Carriers *carriers, guint32 place)
{
    const Value *root = root_of(carriers->function, place);
    if (root->kind != VALUE_LOCAL)
        return root->kind == VALUE_GLOBAL;
    if (root->number == 0 && carriers->own_object_lasts && !carriers->holds[0])
        return true;
    carriers->holds[root->number] = true;
    return false;
}

static bool keeps(const Function *function, guint parameter, bool own_object_lasts, GHashTable *seen);

static bool call_keeps(const Carriers *carriers, guint site, GHashTable *seen)
{
    const Function *function = carriers->function;
    const Function *callee = function->callees[site];
    const Op *op = function_site(function, site);
    for (guint i = 0; callee && i < op->argument_count; i++) {
        if (!carries(carriers, op_argument(function, op, i)))
            continue;
        const Value *first = root_of(function, op_argument(function, op, 0));
        bool lasts = first->kind == VALUE_GLOBAL ||
                     (carriers->own_object_lasts && first->kind == VALUE_LOCAL && first->number == 0);
        if (function_is_project(callee)
                ? keeps(callee, i, lasts, seen)
                : i && op_writes_argument(op, 0) && put(carriers, op_argument(function, op, 0)))
            return true;
        if (op->target && function_is_standard(callee) && put(carriers, op->target))
            return true;
    }
    return false;
}

/* Whether the function puts what the parameter holds where the host finds it again. */
static bool keeps(const Function *function, guint parameter, bool own_object_lasts, GHashTable *seen)
{
    guint64 question = hash_mix(function->id, parameter * 2U + own_object_lasts);
    if (parameter >= function->body.parameter_count || !g_hash_table_add(seen, GSIZE_TO_POINTER(question)))
        return false;
    g_autofree bool *holds = g_new0(bool, function->body.local_count);
    Carriers carriers = {function, holds, own_object_lasts};
    holds[parameter] = true;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = function_site(function, site);
        if (op->kind == OP_STORE ? carries(&carriers, op->value) && put(&carriers, op->target)
                                 : op->kind == OP_CALL && call_keeps(&carriers, site, seen))
            return true;
    }
    return false;
}

/* The host's object comes to a plugin as an argument of its entry, or from a function that takes none. */
static bool is_given_hosts_object(const Crossing *crossing)
{
    const Function *function = crossing->function;
    const Value *root = root_of(function, op_argument(function, function_site(function, crossing->site), 0));
    if (root->kind != VALUE_LOCAL)
        return false;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = function_site(function, site);
        if (op->kind == OP_CALL && value_is_local(function, op->target, root->number))
            return !op->argument_count && function_has(crossing->callee, SYMBOL_METHOD);
    }
    return root->number < function->body.parameter_count && function_is_exported(function) &&
           function_has(function, SYMBOL_C_LINKAGE);
}

/* Where another module calls the function through a pointer, or NULL. */
static const Trace *use_by_host(const Finder *finder, const Module *plugin, Function *code)
{
    FOR_EACH (Function, caller, code->callers) {
        const Trace *use = caller->kind == FUNCTION_CHOICE ? use_by_host(finder, plugin, caller) : NULL;
        if (use)
            return use;
        if (!function_is_project(caller) || module_of(finder->modules, caller) == plugin)
            continue;
        for (guint site = 0; site < function_site_count(caller); site++)
            if (graph_site_calls(finder->engine->codebase, caller, site, code))
                return trace_from_site(finder->engine->codebase, caller, site, NULL);
    }
    return NULL;
}

/* Whether it changes what the keeper does. One that unlinks a node may do so by a bare pointer. */
static bool changes_registry(const Function *function, const Function *keeper)
{
    for (guint i = 0; writes_have(function->writes, WRITES_BY_POINTER) && i < function->body.key_count; i++)
        if (writes_include(keeper->writes, function->syms[i]))
            return true;
    return writes_overlap(function->writes, keeper->writes, NULL);
}

/* To go through a container counts as a write, as does to run the plugin, which calls the keeper. */
static bool call_clears(Engine *engine, const Function *callee, Function *keeper, const Trace *use)
{
    return changes_registry(callee, keeper) && !function_can_reach(engine, callee, keeper) &&
           !(op_is_in_loop(use->function, use->op) && function_can_reach(engine, callee, use->function));
}

/* Whether a function that runs round the dlclose changes the registry. */
static bool host_clears(Engine *engine, const Function *closer, Function *keeper, const Trace *use,
                        guint depth)
{
    for (guint site = 0; site < function_site_count(closer); site++) {
        const Op *op = function_site(closer, site);
        const Function *callee = closer->callees[site];
        guint32 place = op->kind == OP_CALL && op_writes_argument(op, 0) ? op_argument(closer, op, 0) : 0;
        if (callee && function_is_project(callee)
                ? call_clears(engine, callee, keeper, use)
                : writes_include(keeper->writes,
                                 value_sym(closer, op->kind == OP_STORE ? op->target : place)))
            return true;
    }
    FOR_EACH (const Function, caller, depth > 1 ? closer->callers : NULL)
        if (host_clears(engine, caller, keeper, use, depth - 1))
            return true;
    return false;
}

static bool hands_code(const Crossing *crossing, const Crossing *like)
{
    const Function *function = crossing->function;
    const Op *op = function_site(function, crossing->site);
    for (guint i = 0; crossing->callee == like->callee && i < op->argument_count; i++)
        if (root_of(function, op_argument(function, op, i))->kind > VALUE_STRING &&
            function->body.values[op_argument(function, op, i)].kind != VALUE_LOAD)
            return true;
    return false;
}

/* Any other call of the plugin's that changes what the keeper does may take the function back. Returns
 * whether it can be left. */
static bool weigh_takers(const Finder *finder, const Crossing *giving, Leftover *left)
{
    const Module *plugin = module_of(finder->modules, giving->function);
    FOR_EACH (const Crossing, other, g_hash_table_lookup(finder->crossings, plugin)) {
        if (other == giving || hands_code(other, giving) || !changes_registry(other->callee, giving->callee))
            continue;
        if (function_is_run(finder->modules, other->function, RUN_AT_UNLOAD))
            return false;
        left->undone = trace_from_site(finder->engine->codebase, other->function, other->site, NULL);
    }
    const Trace *closes = module_unloaded_at(finder->modules, giving->function);
    left->evidence |= host_clears(finder->engine, closes->function, giving->callee, left->use, CLEARING_DEPTH)
                          ? EVIDENCE_ALLOWED_FOR
                          : 0;
    return true;
}

/* The first of the functions that the host calls. They come in a table, or one by one. */
static bool choose_code(const Finder *finder, const Module *plugin, Function *code, Leftover *left)
{
    for (guint i = 0; code && i < code->target_count; i++)
        if (choose_code(finder, plugin, code->targets[i], left))
            return true;
    if (!code || !function_is_project(code) || module_of(finder->modules, code) != plugin)
        return false;
    left->code = code;
    left->use = use_by_host(finder, plugin, code);
    return left->use;
}

static bool gives_code(const Finder *finder, const Crossing *crossing, guint32 argument, Leftover *left)
{
    Codebase *codebase = finder->engine->codebase;
    Function *function = crossing->function;
    const Module *plugin = module_of(finder->modules, function);
    const Value *value = &function->body.values[argument];
    const Function *table = value->kind == VALUE_GLOBAL
                                ? sym_initialiser(codebase, function->syms[value->symbol])->definitions
                                : NULL;
    FOR_EACH (Function, named, table ? table->named : NULL)
        if (choose_code(finder, plugin, named, left))
            return true;
    return value->is_code && choose_code(finder, plugin, flow_targets(codebase, function, argument), left);
}

static void check_crossing(const Finder *finder, const Crossing *crossing, GArray *leftovers)
{
    const Op *op = function_site(crossing->function, crossing->site);
    Leftover left = {.kind = LEFT_IN_HOST};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < op->argument_count; i++) {
        if (!gives_code(finder, crossing, op_argument(crossing->function, op, i), &left) ||
            !keeps(crossing->callee, i, is_given_hosts_object(crossing), seen))
            continue;
        left.path = trace_from_site(finder->engine->codebase, crossing->function, crossing->site, NULL);
        if (weigh_takers(finder, crossing, &left))
            g_array_append_val(leftovers, left);
        return;
    }
}

static void list_crossings(const Finder *finder, Function *function, GPtrArray *all)
{
    Codebase *codebase = finder->engine->codebase;
    Module *plugin = module_of(finder->modules, function);
    List *list = g_hash_table_lookup(finder->crossings, plugin);
    for (guint site = 0; site < function_site_count(function); site++) {
        Function *callee = function->callees[site];
        while (callee && callee->target_count && reach_follows(callee))
            callee = callee->targets[0];
        if (!callee || !function_is_project(callee) ||
            (module_of(finder->modules, callee) == plugin && !function_has(callee, SYMBOL_INLINE)))
            continue;
        Crossing crossing = {function, site, callee};
        list_push(codebase, &list, arena_copy(codebase->arena, &crossing, sizeof crossing));
        g_ptr_array_add(all, list->item);
    }
    g_hash_table_insert(finder->crossings, plugin, list);
}

void leftovers_add_in_host(Engine *engine, Modules *modules, GArray *leftovers)
{
    g_autoptr(GHashTable) crossings = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    Finder finder = {engine, modules, crossings};
    for (guint i = 0; modules_any_unload(modules) && i < engine->codebase->body_count; i++) {
        Function *function = engine->codebase->functions->pdata[i];
        if (function->is_live && function_is_project(function) && function_is_library(function) &&
            module_unloaded_at(modules, function))
            list_crossings(&finder, function, all);
    }
    for (guint i = 0; i < all->len; i++)
        check_crossing(&finder, all->pdata[i], leftovers);
}
