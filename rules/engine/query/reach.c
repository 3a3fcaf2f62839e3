#include "rules/engine/query/reach.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/program/link.h"

enum { MAX_POINTER_TARGETS = 2 };

struct Sieve {
    Engine *engine;
    SiteFilter *is_wanted;
    GHashTable *callers; /* each Function * met so far to a List of those that call it */
    GHashTable *leading; /* a set of those that have a wanted site, or can reach one */
    GHashTable *reaches; /* Function * to Reach * */
};

typedef struct Search Search;
struct Search {
    Engine *engine;
    void (*add)(Search *search, Trace entry);
    Sieve *sieve; /* or NULL */
    Reach *reach;
    GPtrArray *queue;
};

bool reach_follows(const Function *function)
{
    return !function_is_wide(function) &&
           (function->kind != FUNCTION_CHOICE || function->choice != CHOICE_POINTER ||
            function->target_count <= MAX_POINTER_TARGETS);
}

static void offer(Search *search, Function *from, const Op *op, Function *callee, Function *through)
{
    if (from && callee && !reach_follows(callee))
        function_note_loss(from, LOSS_REACH);
    if (callee && callee->kind != FUNCTION_OUTSIDE && reach_follows(callee))
        search->add(search, (Trace){.function = from, .op = op, .callee = callee, .through = through});
}

static void offer_callees(Search *search, Function *function)
{
    Codebase *codebase = search->engine->codebase;
    const Model *model = function->model;
    for (guint i = 0; i < function->target_count; i++)
        offer(search, function, NULL, function->targets[i], NULL);
    for (guint site = 0; site < function_site_count(function) && (!model || model->follow_body); site++) {
        const Op *op = function_site(function, site);
        offer(search, function, op, function->callees[site], NULL);
        offer(search, function, op, graph_indirect_callee(codebase, function, site), function->callees[site]);
    }
}

static void search_from(Search search, Function *start)
{
    g_autoptr(GPtrArray) queue = search.queue = g_ptr_array_new();
    offer(&search, NULL, NULL, start, NULL);
    for (guint i = 0; i < queue->len; i++)
        offer_callees(&search, queue->pdata[i]);
}

static void add_to_reach(Search *search, Trace entry)
{
    Codebase *codebase = search->engine->codebase;
    Function *callee = entry.callee;
    if (reach_contains(search->reach, callee) ||
        (search->sieve && !g_hash_table_contains(search->sieve->leading, callee)))
        return;
    const Trace *above = entry.function ? g_hash_table_lookup(search->reach->entries, entry.function) : NULL;
    entry.programs = programs_meet(codebase, callee->programs, above ? above->programs : PROGRAMS_ALL);
    if (entry.programs == PROGRAMS_NONE)
        return;
    g_hash_table_insert(search->reach->entries, callee, arena_copy(codebase->arena, &entry, sizeof entry));
    g_ptr_array_add(search->queue, callee);
    if (callee->kind == FUNCTION_BODY)
        g_ptr_array_add(search->reach->functions, callee);
}

static const Reach *reach_in(Engine *engine, GHashTable *reaches, Sieve *sieve, Function *start)
{
    Reach *reach = g_hash_table_lookup(reaches, start);
    if (reach)
        return reach;
    reach = g_new(Reach, 1);
    *reach = (Reach){g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(reaches, start, reach);
    search_from((Search){engine, add_to_reach, sieve, reach, NULL}, start);
    return reach;
}

const Reach *reach_from(Engine *engine, Function *start)
{
    return reach_in(engine, engine->reaches, NULL, start);
}

Sieve *sieve_new(Engine *engine, SiteFilter *is_wanted)
{
    Sieve *sieve = g_new(Sieve, 1);
    *sieve = (Sieve){engine, is_wanted, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)reach_free)};
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    g_hash_table_unref(sieve->callers);
    g_hash_table_unref(sieve->leading);
    g_hash_table_unref(sieve->reaches);
    g_free(sieve);
}

static void mark_leading(Sieve *sieve, Function *function)
{
    if (g_hash_table_add(sieve->leading, function))
        FOR_EACH (Function, caller, g_hash_table_lookup(sieve->callers, function))
            mark_leading(sieve, caller);
}

static bool has_wanted_site(const Sieve *sieve, const Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++)
        if (sieve->is_wanted(sieve->engine, function, site))
            return true;
    return false;
}

static void add_to_sieve(Search *search, Trace entry)
{
    Sieve *sieve = search->sieve;
    Function *caller = entry.function;
    if (caller && !engine_same_program(sieve->engine, caller->programs, entry.callee->programs))
        return;
    List *callers = g_hash_table_lookup(sieve->callers, entry.callee);
    if (caller && (!callers || callers->item != caller))
        list_push(sieve->engine->codebase, &callers, caller);
    if (g_hash_table_insert(sieve->callers, entry.callee, callers)) {
        g_ptr_array_add(search->queue, entry.callee);
        if (has_wanted_site(sieve, entry.callee))
            mark_leading(sieve, entry.callee);
    } else if (caller && g_hash_table_contains(sieve->leading, entry.callee)) {
        mark_leading(sieve, caller);
    }
}

const Reach *sieve_reach(Sieve *sieve, Function *start)
{
    search_from((Search){.engine = sieve->engine, .add = add_to_sieve, .sieve = sieve}, start);
    return reach_in(sieve->engine, sieve->reaches, sieve, start);
}

void reach_free(Reach *reach)
{
    g_ptr_array_unref(reach->functions);
    g_hash_table_unref(reach->entries);
    g_free(reach);
}

bool reach_contains(const Reach *reach, const Function *function)
{
    return g_hash_table_contains(reach->entries, function);
}

const Trace *reach_path(Engine *engine, const Reach *reach, Function *function, guint site)
{
    Arena *arena = engine->codebase->arena;
    const Trace *entry = g_hash_table_lookup(reach->entries, function);
    Trace step = {.function = function,
                  .op = function_site(function, site),
                  .callee = function->callees[site],
                  .length = PROJECT_STEP,
                  .programs = entry->programs};
    const Trace *path = arena_copy(arena, &step, sizeof step);
    for (; entry->function; entry = g_hash_table_lookup(reach->entries, entry->function)) {
        step = *entry;
        step.next = path;
        step.programs = path->programs;
        step.length = (guint16)MIN(path->length + PROJECT_STEP, G_MAXUINT16);
        step.evidence = path->evidence | choice_evidence(entry->function);
        path = arena_copy(arena, &step, sizeof step);
    }
    return path;
}

Sym *op_static_used(const Function *function, const Op *op)
{
    const Value *value = &function->body.values[op->value];
    return op->kind == OP_USE && !(op->flags & OP_READ) && value->kind == VALUE_GLOBAL
               ? function->syms[value->symbol]
               : NULL;
}

const ExitHandler *engine_destroyer(Engine *engine, const Sym *variable)
{
    return g_hash_table_lookup(engine->destroyers, variable);
}

bool site_uses_destroyed(Engine *engine, const Function *function, guint site)
{
    const Sym *variable = op_static_used(function, function_site(function, site));
    return variable && engine_destroyer(engine, variable);
}
