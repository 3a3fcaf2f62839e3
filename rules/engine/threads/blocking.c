/* Calls and loops that can go on for ever. */
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/threads/waiting.h"

#include <errno.h>

enum { PAUSE_WRAPPERS = 2, PAUSE_WRAPPER_OPS = 24, NO_BLOCK = G_MAXUINT32 };

Operand signal_operand(const Function *callee)
{
    static const ActionKind namers[] = {ACTION_CONDITION, ACTION_TAKE_ONE, ACTION_GIVE_ONE};
    for (gsize i = 0; i < G_N_ELEMENTS(namers); i++)
        if (model_action(callee->model, namers[i]))
            return model_action(callee->model, namers[i])->a;
    return function_has(callee, SYMBOL_METHOD) ? (Operand){.kind = OPERAND_THIS}
                                               : (Operand){.kind = OPERAND_PARAMETER, .parameter = 1};
}

bool semaphore_is_lock(const Term *subject)
{
    const Sym *sym = lock_sym(subject);
    return sym && sym->may_start_at_one && !sym->starts_otherwise;
}

bool site_can_block(Engine *engine, const Function *function, guint site)
{
    if (!function->callees[site] || function_is_standard(function))
        return false;
    if (site_action(function, site, ACTION_WAIT))
        return !site_action(function, site, ACTION_STOPPABLE) && !site_action(function, site, ACTION_JOIN);
    return blocking_action(engine, function, site, ACTION_BLOCK) ||
           blocking_action(engine, function, site, ACTION_READ_DESCRIPTOR) ||
           blocking_action(engine, function, site, ACTION_READ_STREAM);
}

static bool has_no_time_limit(Engine *engine, const Trace *path, const Action *block)
{
    if (!block || !block->b.kind)
        return true;
    const Term *value = operand_along(engine, path, block->b);
    if (value->kind != TERM_CONSTANT)
        return false;
    return block->number_is_mask ? !(value->number & block->number) : value->number == block->number;
}

static bool is_standard_input(const Term *stream)
{
    const Term *variable = term_is_content(stream) ? stream->left : stream;
    return variable->kind == TERM_GLOBAL && (variable->sym->symbol.flags & SYMBOL_SYSTEM);
}

static bool expects_no_data(const Function *function)
{
    const Value *values = function->body.values;
    for (guint i = 0; i < function->body.value_count; i++)
        if (values[i].kind == VALUE_BINARY && values[i].number <= OPERATOR_NE &&
            values[values[i].right].kind == VALUE_CONSTANT && values[values[i].right].number == EAGAIN)
            return true;
    return false;
}

/* As poll and select do. */
static bool asks_for_readiness(Engine *engine, const Function *function, guint site)
{
    const Action *block = blocking_action(engine, function, site, ACTION_BLOCK);
    return block && block->b.kind && !block->number_is_mask;
}

static bool has_asked_before(Engine *engine, const Trace *step)
{
    const Function *function = step->function;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Function *callee = function->callees[site];
        bool asks = asks_for_readiness(engine, function, site);
        for (guint inner = 0; callee && !asks && inner < function_site_count(callee); inner++)
            asks = asks_for_readiness(engine, callee, inner);
        if (asks && op_can_follow(function, function_site(function, site), step->op))
            return true;
    }
    return false;
}

/* The code asks first whether there is input, or allows for a descriptor that does not block. */
static bool seems_ready(Engine *engine, const Trace *path)
{
    for (; path; path = path->next)
        if (function_is_project(path->function) &&
            (expects_no_data(path->function) || has_asked_before(engine, path)))
            return true;
    return false;
}

bool path_blocks(Engine *engine, const Trace *path, Evidence *evidence)
{
    const Function *callee = trace_end(path)->callee;
    if (model_action(callee->model, ACTION_WAIT))
        return true;
    const Action *stream = callee_blocking_action(engine, callee, ACTION_READ_STREAM);
    const Action *descriptor = callee_blocking_action(engine, callee, ACTION_READ_DESCRIPTOR);
    if (!has_no_time_limit(engine, path, callee_blocking_action(engine, callee, ACTION_BLOCK)) ||
        (stream && !is_standard_input(operand_along(engine, path, stream->a))) ||
        (descriptor && path_is_file(operand_along(engine, path, descriptor->a))))
        return false;
    *evidence |= EVIDENCE_STILL_BLOCKED;
    *evidence |= (stream || descriptor) && seems_ready(engine, path) ? EVIDENCE_BRIEF_WAIT : 0;
    return true;
}

static bool pauses(Engine *engine, const Function *callee, guint wrappers)
{
    if (!callee || callee_blocking_action(engine, callee, ACTION_PAUSE))
        return callee;
    if (callee->model)
        return model_action(callee->model, ACTION_RETAKE) && !model_action(callee->model, ACTION_WAIT);
    for (guint site = 0;
         wrappers && callee->body.op_count <= PAUSE_WRAPPER_OPS && site < callee->body.op_count; site++)
        if (pauses(engine, callee->callees[site], wrappers - 1))
            return true;
    return false;
}

bool function_is_pause(Engine *engine, const Function *function)
{
    return pauses(engine, function, 0);
}

/* For each block, the one before it on a shortest way from `first`. The caller frees it. */
static guint32 *find_predecessors(const Body *body, guint32 first)
{
    guint32 *before = g_new(guint32, body->block_count);
    for (guint i = 0; i < body->block_count; i++)
        before[i] = NO_BLOCK;
    g_autofree guint32 *queue = g_new(guint32, body->block_count + 1);
    guint count = 0;
    queue[count++] = first;
    for (guint i = 0; i < count; i++)
        for (guint edge = 0; edge < block_successor_count(&body->blocks[queue[i]]); edge++) {
            guint32 next = body->blocks[queue[i]].next[edge];
            if (before[next] != NO_BLOCK)
                continue;
            before[next] = queue[i];
            queue[count++] = next;
        }
    return before;
}

/* Adds the places that a test reads. False if it also depends on something else. */
static bool add_tested(Engine *engine, const Function *function, guint32 id, List **places)
{
    const Value *value = &function->body.values[id];
    if (value->kind == VALUE_BINARY)
        return add_tested(engine, function, value->left, places) &&
               add_tested(engine, function, value->right, places);
    const Term *name = access_path(engine, function, id);
    if (term_is_content(name) && term_sym(name->left) && term_object(name->left)->kind != TERM_LOCAL) {
        list_push(engine->codebase, places, (void *)name->left);
        return true;
    }
    return name->kind == TERM_CONSTANT;
}

static bool block_may_change(const Function *function, const Block *block, const Sym *sym)
{
    for (guint site = block->first_op; site < block->first_op + block->op_count; site++) {
        const Function *callee = function->callees[site];
        if (site_changes(function, site) == sym)
            return true;
        if (function->body.ops[site].kind != OP_CALL)
            continue;
        if (!callee ||
            (callee->kind == FUNCTION_OUTSIDE && !callee->model && !function_has(callee, SYMBOL_SYSTEM)))
            return true;
        if (!callee->model &&
            (writes_include(callee->writes, sym) || writes_have(callee->writes, WRITES_UNKNOWN)))
            return true;
    }
    return false;
}

const List *loop_spins_on(Engine *engine, const Function *function, const Block *block)
{
    const Body *body = &function->body;
    guint32 first = (guint32)(block - body->blocks);
    g_autofree guint32 *before = find_predecessors(body, first);
    g_autoptr(GPtrArray) loop = g_ptr_array_new();
    for (guint32 at = before[first]; at != NO_BLOCK; at = at == first ? NO_BLOCK : before[at])
        g_ptr_array_add(loop, (void *)&body->blocks[at]);
    List *places = NULL;
    for (guint i = 0; i < loop->len; i++) {
        const Block *turn = loop->pdata[i];
        if (turn->end == END_BRANCH && !add_tested(engine, function, turn->condition, &places))
            return NULL;
    }
    FOR_EACH (const Term, place, places)
        for (guint i = 0; i < loop->len; i++)
            if (block_may_change(function, loop->pdata[i], term_sym(place)))
                return NULL;
    return places;
}

const List *site_polls(Engine *engine, const Function *function, guint site)
{
    const Block *block =
        function->callees[site] ? op_block(&function->body, function_site(function, site)) : NULL;
    if (!block || !((block->is_loop_test && site_action(function, site, ACTION_LOAD)) ||
                    pauses(engine, function->callees[site], PAUSE_WRAPPERS)))
        return NULL;
    return loop_spins_on(engine, function, block);
}
