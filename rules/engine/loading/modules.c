#include "rules/engine/loading/modules.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/loading/passing.h"
#include "rules/engine/program/reachers.h"
#include "rules/engine/query/reach.h"

struct Modules {
    Engine *engine;
    GHashTable *by_target[2]; /* char * to Module *: the programs, and the libraries */
    Module programs;          /* what all programs together open and close */
    const Trace *closes;      /* to the first dlclose of all */
    bool has_shared_units;    /* the build says of some unit that it is for a shared object */
    bool knows_links;
    FunctionSet *run[RUN_COUNT]; /* each is NULL until it is asked for */
};

static const FactUnit *unit_of(const Modules *modules, const Function *function)
{
    return &modules->engine->codebase->facts->units[function->unit];
}

Module *module_of(Modules *modules, const Function *function)
{
    const char *target = unit_of(modules, function)->target;
    GHashTable *table = modules->by_target[function_is_library(function)];
    Module *module = g_hash_table_lookup(table, target ? target : "");
    if (!module) {
        module = g_new0(Module, 1);
        module->is_library = function_is_library(function);
        g_hash_table_insert(table, (char *)(target ? target : ""), module);
    }
    return module;
}

/* Flags that are put together at run time have the bits of any like constant of their function. */
static bool may_have_bits(Given flags, gint64 mask)
{
    if (given_value(flags)->kind == VALUE_CONSTANT)
        return given_value(flags)->number & mask;
    for (guint i = 0; i < flags.function->body.value_count; i++) {
        const Value *value = &flags.function->body.values[i];
        if (value->kind == VALUE_CONSTANT && value->number >= mask && value->number < 2 * mask)
            return true;
    }
    return false;
}

/* A library pins itself by the name that dladdr gives, or by its own as a constant. A handle that is never
 * closed does so as well as a flag does. */
static void note_open(Modules *modules, const Passing *open, const Action *action)
{
    const Function *function = open->path->function;
    Module *module = module_of(modules, function);
    bool is_for_good = !action->has_number || may_have_bits(open->b, action->number);
    module->is_pinned |= is_for_good || (function_calls_with(function, ACTION_NAME_LIBRARY) &&
                                         !function_calls_with(function, ACTION_CLOSE_LIBRARY));
    module->opens |= !is_for_good;
    module->opens_for_good |= is_for_good;
    modules->programs.opens |= !module->is_library && !is_for_good;
    modules->programs.opens_for_good |= !module->is_library && is_for_good;
}

static void note_close(Modules *modules, const Trace *path)
{
    Module *module = module_of(modules, path->function);
    module->closes = module->closes ? module->closes : path;
    modules->closes = modules->closes ? modules->closes : path;
    if (!module->is_library && !modules->programs.closes)
        modules->programs.closes = path;
}

/* A module that looks up a name of its own wants another's definition, as a wrapper of a system call does. */
static void note_lookup(Modules *modules, const Passing *lookup)
{
    Codebase *codebase = modules->engine->codebase;
    const Value *name = given_value(lookup->a);
    const Symbol *text =
        name->kind == VALUE_STRING ? &codebase_sym(codebase, (Key)name->number)->symbol : NULL;
    const Sym *sym = text && text->kind == SYMBOL_TEXT ? codebase_sym(codebase, key_of(0, text->name)) : NULL;
    for (const Function *found = sym ? sym->definitions : NULL; found; found = found->next_definition) {
        Module *module = module_of(modules, found);
        if (function_is_library(found) && !sym->is_of_system && !module->looked_up &&
            module != module_of(modules, lookup->path->function))
            module->looked_up = lookup->path;
    }
}

static void note_action(void *data, Function *function, guint site, const Action *action)
{
    Modules *modules = data;
    ActionKind kind = action->kind;
    if (kind != ACTION_OPEN_LIBRARY && kind != ACTION_CLOSE_LIBRARY && kind != ACTION_FIND_SYMBOL)
        return;
    guint32 operand = site_argument(function, site, action->a);
    g_autoptr(GArray) passings =
        passings_of(modules->engine, function, site, kind == ACTION_OPEN_LIBRARY ? 0 : operand,
                    kind == ACTION_OPEN_LIBRARY ? operand : 0);
    for (guint i = 0; i < passings->len; i++) {
        const Passing *passing = &g_array_index(passings, Passing, i);
        passing_note_loss(modules->engine, passing);
        if (kind == ACTION_OPEN_LIBRARY)
            note_open(modules, passing, action);
        else if (kind == ACTION_CLOSE_LIBRARY)
            note_close(modules, passing->path);
        else
            note_lookup(modules, passing);
    }
}

static void note_shared_object(Modules *modules, const Library *library)
{
    for (guint i = 0; library->stays_loaded && !library->is_system && i < library->exports->len; i++) {
        const LibraryExport *export = library->exports->pdata[i];
        const Function *own = codebase_sym(modules->engine->codebase, key_of(0, export->name))->definitions;
        if (own && !own->next_definition && function_is_exported(own))
            module_of(modules, own)->is_pinned = true;
    }
}

Modules *modules_new(Engine *engine)
{
    Modules *modules = g_new0(Modules, 1);
    modules->engine = engine;
    for (gsize i = 0; i < G_N_ELEMENTS(modules->by_target); i++)
        modules->by_target[i] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < engine->codebase->facts->unit_count; i++)
        modules->has_shared_units |= engine->codebase->facts->units[i].flags & FLAGS_FOR_SHARED_OBJECT;
    each_modelled_action(engine, note_action, modules);
    for (guint i = 0; engine->libraries && i < engine->libraries->len; i++)
        note_shared_object(modules, engine->libraries->pdata[i]);
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        if (handler->phase == PHASE_UNLOAD)
            module_of(modules, handler->code)->has_destructor = true;
    }
    return modules;
}

void modules_free(Modules *modules)
{
    for (gsize i = 0; i < G_N_ELEMENTS(modules->by_target); i++)
        g_hash_table_unref(modules->by_target[i]);
    for (Occasion occasion = 0; occasion < RUN_COUNT; occasion++)
        g_free(modules->run[occasion]);
    g_free(modules);
}

static bool calls_by_name(const Function *caller, guint site)
{
    const Op *op = function_site(caller, site);
    return caller->callees[site] && caller->body.values[op->value].kind == VALUE_FUNCTION &&
           !(op->flags & OP_VIRTUAL);
}

static void find_links(Modules *modules)
{
    const Codebase *codebase = modules->engine->codebase;
    for (guint i = 0; !modules->knows_links && i < codebase->body_count; i++) {
        const Function *caller = codebase->functions->pdata[i];
        for (guint site = 0; function_is_project(caller) && site < function_site_count(caller); site++) {
            const Function *callee = caller->callees[site];
            if (calls_by_name(caller, site) && function_is_exported(callee) && callee->unit != caller->unit &&
                module_of(modules, callee) != module_of(modules, caller))
                module_of(modules, callee)->is_linked = true;
        }
    }
    modules->knows_links = true;
}

/* What loads a library: the module that looks into it, or the programs if nothing links it. Else NULL. */
static const Module *host_of(Modules *modules, const Module *module)
{
    if (module->looked_up)
        return module_of(modules, module->looked_up->function);
    if (!modules->programs.opens && !modules->programs.opens_for_good)
        return NULL;
    find_links(modules);
    return module->is_linked ? NULL : &modules->programs;
}

bool modules_any_unload(const Modules *modules)
{
    return modules->closes;
}

const Trace *module_unloaded_at(Modules *modules, const Function *function)
{
    const Module *host = host_of(modules, module_of(modules, function));
    return host ? host->closes : NULL;
}

/* Libtool adds the flag for a shared object itself. Sources that were named with no build may be for one. */
static bool may_be_shared(const Modules *modules, const FactUnit *unit)
{
    if (unit->flags & FLAGS_FOR_SHARED_OBJECT)
        return true;
    return unit->target ? g_str_has_suffix(unit->target, "_la") : !modules->has_shared_units;
}

Evidence module_unload_evidence(Modules *modules, const Function *function)
{
    const Module *module = module_of(modules, function);
    const Module *host = host_of(modules, module);
    if (!may_be_shared(modules, unit_of(modules, function)))
        return EVIDENCE_LINKED_IN;
    if (module->is_pinned || (host && host->opens_for_good && !host->opens) ||
        (module->looked_up && !modules->closes))
        return EVIDENCE_STAYS_LOADED;
    return module->looked_up && host && host->closes ? 0 : EVIDENCE_UNLOADED;
}

bool handler_runs_in_dlclose(const ExitHandler *handler)
{
    if (handler->phase == PHASE_UNLOAD)
        return function_is_library(handler->code);
    return (handler->phase == PHASE_STATIC || handler->phase == PHASE_ATEXIT) && handler->registrar &&
           function_is_library(handler->registrar) &&
           !site_action(handler->registrar, handler->site, ACTION_KEEP_CALLBACK);
}

static void mark_run(Codebase *codebase, FunctionSet *run, Function *function)
{
    if (!function || function->index >= run->limit || !reach_follows(function) ||
        !function_set_add(run, function->index))
        return;
    for (guint i = 0; i < function->target_count; i++)
        mark_run(codebase, run, function->targets[i]);
    for (guint site = 0; site < function_site_count(function); site++) {
        mark_run(codebase, run, function->callees[site]);
        mark_run(codebase, run, graph_indirect_callee(codebase, function, site));
    }
}

static void mark_linked(Codebase *codebase, FunctionSet *run)
{
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *caller = codebase->functions->pdata[i];
        bool is_program = function_is_project(caller) && !function_is_library(caller) && caller->is_live;
        for (guint site = 0; is_program && site < function_site_count(caller); site++)
            if (calls_by_name(caller, site) && function_is_library(caller->callees[site]))
                mark_run(codebase, run, caller->callees[site]);
    }
}

static FunctionSet *find_run(Engine *engine, Occasion occasion)
{
    FunctionSet *run = function_set_new(engine->codebase->functions->len);
    for (guint i = 0; occasion == RUN_AT_LOAD && i < engine->initialisers->len; i++)
        if (function_is_library(engine->initialisers->pdata[i]))
            mark_run(engine->codebase, run, engine->initialisers->pdata[i]);
    for (guint i = 0; occasion == RUN_AT_UNLOAD && i < engine->handlers->len; i++)
        if (handler_runs_in_dlclose(engine->handlers->pdata[i]))
            mark_run(engine->codebase, run, ((const ExitHandler *)engine->handlers->pdata[i])->code);
    if (occasion == RUN_BY_PROGRAM)
        mark_linked(engine->codebase, run);
    return run;
}

bool function_is_run(Modules *modules, const Function *function, Occasion occasion)
{
    if (!modules->run[occasion])
        modules->run[occasion] = find_run(modules->engine, occasion);
    return function_set_has(modules->run[occasion], function);
}
