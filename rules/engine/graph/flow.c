#include "rules/engine/graph/flow.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/flow_node.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/prefetch.h"

enum { MAX_PASSED_ON = 128 };

/* A call whose arguments go to whatever the node holds. */
typedef struct {
    Function *caller;
    const Op *op;
    guint first_argument;
} PointerCall;

struct Flows {
    Codebase *codebase;
    FlowNode ***locals; /* by a body's index, then by local; the last is what it returns */
    GQueue queue;       /* of the nodes' own links, so there is nothing to free */
    guint node_count;
};

static FlowNode *node_at(Flows *flows, FlowNode **slot)
{
    if (!*slot) {
        *slot = ARENA_NEW(flows->codebase->arena, FlowNode, 1);
        (*slot)->id = ++flows->node_count;
        (*slot)->link.data = *slot;
    }
    return *slot;
}

static void add_target(Flows *flows, FlowNode *node, Function *target)
{
    if (!numbers_add(&node->known, target->index * 2 + 1, flows->codebase->arena))
        return;
    node->target_count++;
    list_push(flows->codebase, &node->targets, target);
    if (!node->is_queued)
        g_queue_push_tail_link(&flows->queue, &node->link);
    node->is_queued = true;
}

/* A place that already holds very many functions gains only those that are named right at it. */
static bool takes_more(const FlowNode *from, const FlowNode *to)
{
    return from->is_source || to->target_count < MAX_PASSED_ON;
}

static FlowNode *source_node(Flows *flows, Function *target)
{
    if (!target->node)
        add_target(flows, node_at(flows, &target->node), target);
    target->node->is_source = true;
    return target->node;
}

static FlowNode *local_node(Flows *flows, const Function *function, guint32 local)
{
    FlowNode ***nodes = &flows->locals[function->index];
    if (!*nodes)
        *nodes = ARENA_NEW(flows->codebase->arena, FlowNode *, function->body.local_count + 1);
    FlowNode *node = node_at(flows, &(*nodes)[local == FLOW_RESULT ? function->body.local_count : local]);
    node->is_local = true;
    node->place = (FlowPlace){.function = function, .local = local};
    return node;
}

static FlowNode *sym_node(Flows *flows, Sym *sym)
{
    if (!sym->node)
        node_at(flows, &sym->node)->place.sym = sym;
    return sym->node;
}

static void connect(Flows *flows, FlowNode *from, FlowNode *to);

/* Writing through a local writes to everything that was assigned to it. */
static FlowNode *behind(Flows *flows, FlowNode *node)
{
    if (!node || !node->is_local)
        return node;
    if (!node->behind) {
        node_at(flows, &node->behind);
        FOR_EACH (FlowNode, predecessor, node->predecessors)
            connect(flows, node->behind, behind(flows, predecessor));
        connect(flows, node->behind, node);
    }
    return node->behind;
}

static void connect(Flows *flows, FlowNode *from, FlowNode *to)
{
    if (!from || !to || from == to || to->is_source ||
        !numbers_add(&from->known, to->id * 2, flows->codebase->arena))
        return;
    list_push(flows->codebase, &from->successors, to);
    for (const List *at = from->sent; at && takes_more(from, to); at = at->next)
        add_target(flows, to, at->item);
    if (!to->is_local || from == to->behind)
        return;
    list_push(flows->codebase, &to->predecessors, from);
    if (to->behind)
        connect(flows, to->behind, behind(flows, from));
}

static FlowNode *node_of(Flows *flows, const Function *function, guint32 id)
{
    const Value *value = &function->body.values[id];
    Sym *sym = function->syms[value->symbol];
    switch ((ValueKind)value->kind) {
    case VALUE_FUNCTION:
        return source_node(flows, link_function(flows->codebase, function, sym));
    case VALUE_TYPED:
        return class_functor(flows->codebase, sym) ? source_node(flows, sym->stand_in) : NULL;
    case VALUE_LOCAL:
        return local_node(flows, function, (guint32)value->number);
    case VALUE_RESULT:
        return local_node(flows, function, FLOW_RESULT);
    case VALUE_FIELD:
        if ((sym->symbol.flags & SYMBOL_SYSTEM) && function->body.values[value->left].is_code)
            return node_of(flows, function, value->left);
        return sym_node(flows, sym);
    case VALUE_GLOBAL:
        return sym->symbol.flags & SYMBOL_SYSTEM ? NULL : sym_node(flows, sym);
    case VALUE_ELEMENT:
    case VALUE_LOAD:
        return node_of(flows, function, value->left);
    default:
        return NULL;
    }
}

/* The node of a value that may hold a function, else NULL. */
static FlowNode *read_node(Flows *flows, const Function *function, guint32 id)
{
    return function->body.values[id].is_code || function->tracks_handles ? node_of(flows, function, id)
                                                                         : NULL;
}

/* What a system function's body does to the objects that it is given is summed up at its call instead. */
static FlowNode *written_node(Flows *flows, const Function *function, guint32 address)
{
    const Value *at = &function->body.values[address];
    while (at->kind == VALUE_ELEMENT || at->kind == VALUE_FIELD)
        at = &function->body.values[at->left];
    FlowNode *node = node_of(flows, function, address);
    if (function_has(function, SYMBOL_SYSTEM))
        return node && node->is_local && at->kind != VALUE_LOAD ? node : NULL;
    return at->kind == VALUE_LOAD ? behind(flows, node) : node;
}

static bool gives_code(const Function *function, const Op *op)
{
    return op->target && ((op->flags & OP_CODE) || function->tracks_handles);
}

static void connect_call(Flows *flows, const PointerCall *call, Function *callee, guint first_parameter)
{
    const Function *caller = call->caller;
    const Op *op = call->op;
    for (guint i = 0; i < callee->target_count; i++)
        connect_call(flows, call, callee->targets[i], first_parameter + (callee->choice == CHOICE_FUNCTOR));
    if (callee->kind != FUNCTION_BODY)
        return;
    for (guint i = call->first_argument, parameter = first_parameter;
         i < op->argument_count && parameter < callee->body.parameter_count; i++, parameter++) {
        guint32 argument = op_argument(caller, op, i);
        if (caller->body.values[argument].is_code || (caller->tracks_handles && callee->tracks_handles))
            connect(flows, node_of(flows, caller, argument), local_node(flows, callee, parameter));
    }
    if (op->target && function_is_project(callee) &&
        ((op->flags & OP_CODE) || (caller->tracks_handles && callee->tracks_handles)))
        connect(flows, local_node(flows, callee, FLOW_RESULT), written_node(flows, caller, op->target));
}

static bool moves_code(const PointerCall *call)
{
    for (guint i = call->first_argument; i < call->op->argument_count; i++)
        if (call->caller->body.values[op_argument(call->caller, call->op, i)].is_code)
            return true;
    return call->op->flags & OP_CODE;
}

static void watch(Flows *flows, PointerCall call, guint32 pointer)
{
    FlowNode *node = moves_code(&call) ? node_of(flows, call.caller, pointer) : NULL;
    if (node)
        list_push(flows->codebase, &node->calls, arena_copy(flows->codebase->arena, &call, sizeof call));
}

/* A system container or wrapper keeps what it is given, and gives back what it keeps. */
static void connect_system_call(Flows *flows, const Function *caller, const Op *op, const Function *callee)
{
    bool is_method = function_has(callee, SYMBOL_METHOD);
    guint32 object = op_argument(caller, op, 0);
    FlowNode *result = gives_code(caller, op) ? written_node(flows, caller, op->target) : NULL;
    for (guint i = 0; i < op->argument_count; i++) {
        FlowNode *argument = read_node(flows, caller, op_argument(caller, op, i));
        if (!is_method || i == 0)
            connect(flows, argument, result);
        else if (argument && (op->written & 1) && read_node(flows, caller, object))
            connect(flows, argument, written_node(flows, caller, object));
    }
}

static void connect_thread(Flows *flows, const Function *caller, const Op *op, const Function *callee,
                           const Action *start)
{
    guint32 routine = op_argument(caller, op, operand_index(callee, start->a));
    guint32 handle = start->b.kind == OPERAND_RESULT
                         ? op->target
                         : op_argument(caller, op, operand_index(callee, start->b));
    connect(flows, node_of(flows, caller, routine), written_node(flows, caller, handle));
}

static void add_call(Flows *flows, Function *caller, const Op *op, Function *callee)
{
    PointerCall call = {caller, op, 0};
    if (!callee) {
        watch(flows, call, op->value);
        return;
    }
    if (!caller->tracks_handles && !moves_code(&call))
        return;
    const Model *model = callee->model;
    const Action *calls = model_action(model, ACTION_CALL);
    const Action *start = model_action(model, ACTION_THREAD);
    if (calls && calls->a.kind == OPERAND_THIS)
        watch(flows, (PointerCall){caller, op, 1}, op_argument(caller, op, 0));
    else if (start)
        connect_thread(flows, caller, op, callee, start);
    else if (function_has(callee, SYMBOL_SYSTEM) && !function_has(callee, SYMBOL_C_LINKAGE))
        connect_system_call(flows, caller, op, callee);
    connect_call(flows, &call, callee, 0);
}

static void add_function(Flows *flows, Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        FlowNode *value =
            op->kind == OP_STORE || op->kind == OP_RETURN ? read_node(flows, function, op->value) : NULL;
        if (op->kind == OP_CALL)
            add_call(flows, function, op, function->callees[site]);
        else if (value)
            connect(flows, value,
                    op->kind == OP_STORE ? written_node(flows, function, op->target)
                                         : local_node(flows, function, FLOW_RESULT));
    }
}

static bool handles_threads(const Function *function)
{
    const Model *model = function->model;
    return model_action(model, ACTION_THREAD) || model_action(model, ACTION_JOIN) ||
           model_action(model, ACTION_DETACH);
}

/* Follows system wrappers all the way, and the project's own for `depth` calls. */
static void track_handles(const Function *callee, guint depth)
{
    FOR_EACH (Function, caller, callee->callers) {
        bool is_project = function_is_project(caller);
        if (caller->tracks_handles)
            continue;
        caller->tracks_handles = true;
        if (!is_project || (depth > 1 && caller->body.parameter_count > function_has(caller, SYMBOL_METHOD)))
            track_handles(caller, depth - is_project);
    }
}

static void pass_on(Flows *flows, FlowNode *node)
{
    const List *sent = node->sent;
    node->sent = node->targets;
    node->is_queued = false;
    for (const List *at = node->sent; at != sent; at = at->next) {
        FOR_EACH (FlowNode, successor, node->successors)
            if (takes_more(node, successor))
                add_target(flows, successor, at->item);
        FOR_EACH (PointerCall, call, node->calls)
            connect_call(flows, call, at->item, 0);
    }
}

void flows_solve(Codebase *codebase)
{
    Flows *flows = codebase->flows = ARENA_NEW(codebase->arena, Flows, 1);
    flows->codebase = codebase;
    flows->locals = ARENA_NEW(codebase->arena, FlowNode **, codebase->body_count);

    for (guint i = 0; i < codebase->functions->len; i++)
        if (handles_threads(codebase->functions->pdata[i]))
            track_handles(codebase->functions->pdata[i], 2);
    for (guint i = 0; i < codebase->body_count; i++)
        add_function(flows, body_in_pass(codebase, i));
    while (!g_queue_is_empty(&flows->queue))
        pass_on(flows, g_queue_pop_head_link(&flows->queue)->data);
}

FlowNode *flow_node(Codebase *codebase, const Function *function, guint32 value)
{
    return function->kind == FUNCTION_BODY ? node_of(codebase->flows, function, value) : NULL;
}

Function *flow_targets(Codebase *codebase, Function *function, guint32 value)
{
    FlowNode *node = flow_node(codebase, function, value);
    if (node && node->targets && !node->choice) {
        g_autoptr(GPtrArray) targets = g_ptr_array_new();
        FOR_EACH (Function, target, node->targets)
            g_ptr_array_add(targets, target);
        node->choice = codebase_choice(codebase, CHOICE_POINTER, targets);
    }
    return node ? node->choice : NULL;
}
