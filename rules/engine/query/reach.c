#include "rules/engine/query/reach.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/program/link.h"

enum { MAX_POINTER_TARGETS = 2 };

typedef struct {
    Engine *engine;
    Reach *reach;
    GPtrArray *queue;
} Search;

bool reach_follows(const Function *function)
{
    return !function_is_wide(function) &&
           (function->kind != FUNCTION_CHOICE || function->choice != CHOICE_POINTER ||
            function->target_count <= MAX_POINTER_TARGETS);
}

static void add(Search *search, Function *from, const Op *op, Function *callee, Function *through)
{
    Codebase *codebase = search->engine->codebase;
    if (from && callee && !reach_follows(callee))
        function_note_loss(from, LOSS_REACH);
    if (!callee || callee->kind == FUNCTION_OUTSIDE || !reach_follows(callee) ||
        reach_contains(search->reach, callee))
        return;
    const Trace *above = from ? g_hash_table_lookup(search->reach->entries, from) : NULL;
    Trace entry = {.function = from, .op = op, .callee = callee, .through = through};
    entry.programs = programs_meet(codebase, callee->programs, above ? above->programs : PROGRAMS_ALL);
    if (entry.programs == PROGRAMS_NONE)
        return;
    g_hash_table_insert(search->reach->entries, callee, arena_copy(codebase->arena, &entry, sizeof entry));
    g_ptr_array_add(search->queue, callee);
    if (callee->kind == FUNCTION_BODY)
        g_ptr_array_add(search->reach->functions, callee);
}

static void add_callees(Search *search, Function *function)
{
    Codebase *codebase = search->engine->codebase;
    const Model *model = function->model;
    for (guint i = 0; i < function->target_count; i++)
        add(search, function, NULL, function->targets[i], NULL);
    for (guint site = 0; site < function_site_count(function) && (!model || model->follow_body); site++) {
        const Op *op = function_site(function, site);
        add(search, function, op, function->callees[site], NULL);
        add(search, function, op, graph_indirect_callee(codebase, function, site), function->callees[site]);
    }
}

const Reach *reach_from(Engine *engine, Function *start)
{
    Reach *reach = g_hash_table_lookup(engine->reaches, start);
    if (reach)
        return reach;
    reach = g_new(Reach, 1);
    *reach = (Reach){g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(engine->reaches, start, reach);
    Search search = {engine, reach, g_ptr_array_new()};
    add(&search, NULL, NULL, start, NULL);
    for (guint i = 0; i < search.queue->len; i++)
        add_callees(&search, search.queue->pdata[i]);
    g_ptr_array_unref(search.queue);
    return reach;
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
    return op->kind == OP_USE && value->kind == VALUE_GLOBAL ? function->syms[value->symbol] : NULL;
}

const ExitHandler *engine_destroyer(Engine *engine, const Sym *variable)
{
    return g_hash_table_lookup(engine->destroyers, variable);
}
