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

/* A place that already holds very many functions gains only those that are named right at it, and holds the
 * others as unknown. */
static bool takes_more(Flows *flows, const FlowNode *from, FlowNode *to)
{
    if (from->is_source || to->target_count < MAX_PASSED_ON)
        return true;
    if (!to->is_full)
        list_push(flows->codebase, &flows->full, to);
    to->is_full = true;
    return false;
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

/* Writing through a pointer writes to whatever was assigned to it, and in the end to the places whose
 * addresses it was given. */
static FlowNode *behind(Flows *flows, FlowNode *node)
{
    if (!node || node->is_source || node->pointer)
        return node;
    if (!node->behind) {
        node_at(flows, &node->behind)->pointer = node;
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
    for (const List *at = from->sent; at && takes_more(flows, from, to); at = at->next)
        add_target(flows, to, at->item);
    if (to->pointer || from->pointer || from == to->behind)
        return;
    list_push(flows->codebase, &to->predecessors, from);
    if (to->behind)
        connect(flows, to->behind, behind(flows, from));
}

static bool is_inside_container(const Function *function, const Value *value)
{
    return value->kind == VALUE_FIELD && (function->syms[value->symbol]->symbol.flags & SYMBOL_SYSTEM) &&
           function->body.values[value->left].is_code;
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
        return is_inside_container(function, value) ? node_of(flows, function, value->left)
                                                    : sym_node(flows, sym);
    case VALUE_GLOBAL:
        return sym->symbol.flags & SYMBOL_SYSTEM ? NULL : sym_node(flows, sym);
    case VALUE_ELEMENT:
    case VALUE_LOAD:
        return node_of(flows, function, value->left);
    default:
        return NULL;
    }
}

/* Whether a value is read from its node's place, rather than being the address of that place or of a part. */
static bool is_loaded(const Function *function, guint32 id)
{
    const Value *value = &function->body.values[id];
    if (value->kind == VALUE_ELEMENT || is_inside_container(function, value))
        return is_loaded(function, value->left);
    return value->kind == VALUE_LOAD;
}

/* The node of a value that is handed to another place. */
static FlowNode *given_node(Flows *flows, const Function *function, guint32 id)
{
    FlowNode *node = node_of(flows, function, id);
    if (!node || !node->place.sym || is_loaded(function, id))
        return node;
    if (!node->address) {
        node_at(flows, &node->address)->behind = node;
        connect(flows, node, node->address);
    }
    return node->address;
}

/* The same if the value may hold a function, else NULL. */
static FlowNode *read_node(Flows *flows, const Function *function, guint32 id)
{
    return function->body.values[id].is_code || function->tracks_handles ? given_node(flows, function, id)
                                                                         : NULL;
}

/* What is left of an address without its fields and elements. */
static guint32 object_of(const Function *function, guint32 address)
{
    const Value *at = &function->body.values[address];
    return at->kind == VALUE_ELEMENT || at->kind == VALUE_FIELD ? object_of(function, at->left) : address;
}

/* What a system function's body does to the objects that it is given is summed up at its call instead. */
static FlowNode *written_node(Flows *flows, const Function *function, guint32 address)
{
    FlowNode *node = node_of(flows, function, address);
    if (function_has(function, SYMBOL_SYSTEM))
        return node && node->place.function && !is_loaded(function, address) ? node : NULL;
    return is_loaded(function, address) ? behind(flows, node) : node;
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
            connect(flows, given_node(flows, caller, argument), local_node(flows, callee, parameter));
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

/* Outside the project. The compiler's builtins do not have C linkage, but they are in no namespace either. */
static bool is_c_function(const Function *callee)
{
    return callee->kind != FUNCTION_CHOICE && !function_is_project(callee) &&
           sym_short_name(callee->sym) == callee->sym->symbol.name;
}

/* A C function that is given the address of a slot or a table first may copy the other arguments into it. */
static void connect_c_call(Flows *flows, const Function *caller, const Op *op)
{
    guint32 first = op_argument(caller, op, 0);
    if (!op_writes_argument(op, 0) || !caller->body.values[first].is_code || is_loaded(caller, first))
        return;
    for (guint i = 1; i < op->argument_count; i++)
        if (caller->body.values[op_argument(caller, op, i)].is_code)
            connect(flows, node_of(flows, caller, op_argument(caller, op, i)),
                    written_node(flows, caller, first));
}

guint32 flow_operand(const Function *caller, const Op *op, const Function *callee, Operand operand)
{
    return operand.kind == OPERAND_RESULT ? op->target
                                          : op_argument(caller, op, operand_index(callee, operand));
}

/* What a model says that the callee loads, stores or exchanges, as the atomic operations do. */
static void connect_action(Flows *flows, const Function *caller, const Op *op, const Function *callee,
                           const Action *action)
{
    guint32 a = flow_operand(caller, op, callee, action->a);
    guint32 b = flow_operand(caller, op, callee, action->b);
    if (action_loads(action) && gives_code(caller, op))
        connect(flows, node_of(flows, caller, a), written_node(flows, caller, op->target));
    if ((action_stores(action) || action->kind == ACTION_SWAP) && caller->body.values[b].is_code)
        connect(flows, given_node(flows, caller, b), written_node(flows, caller, a));
    if (action->kind == ACTION_SWAP && caller->body.values[a].is_code)
        connect(flows, node_of(flows, caller, a), written_node(flows, caller, b));
}

static void connect_thread(Flows *flows, const Function *caller, const Op *op, const Function *callee,
                           const Action *start)
{
    guint32 routine = flow_operand(caller, op, callee, start->a);
    guint32 handle = flow_operand(caller, op, callee, start->b);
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
    else if (function_has(callee, SYMBOL_SYSTEM) && !function_has(callee, SYMBOL_C_LINKAGE) &&
             !model_action(model, ACTION_KEEP_CALLBACK))
        connect_system_call(flows, caller, op, callee);
    if (is_c_function(callee))
        connect_c_call(flows, caller, op);
    for (guint i = 0; model && i < model->action_count; i++)
        connect_action(flows, caller, op, callee, &model->actions[i]);
    connect_call(flows, &call, callee, 0);
}

/* A braced list fills in the fields of a system class, such as a map's pair, without the facts saying that
 * the class can hold a function. So the object that the list makes holds it as well. */
static void add_store(Flows *flows, const Function *function, guint32 address, FlowNode *value)
{
    FlowNode *node = written_node(flows, function, address);
    connect(flows, value, node);
    if (!node || !node->place.sym || !(node->place.sym->symbol.flags & SYMBOL_SYSTEM))
        return;
    guint32 object = object_of(function, address);
    if (function->body.values[object].kind != VALUE_LOAD)
        connect(flows, value, node_of(flows, function, object));
}

static void add_function(Flows *flows, Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        FlowNode *value =
            op->kind == OP_STORE || op->kind == OP_RETURN ? read_node(flows, function, op->value) : NULL;
        if (op->kind == OP_CALL)
            add_call(flows, function, op, function->callees[site]);
        else if (value && op->kind == OP_STORE)
            add_store(flows, function, op->target, value);
        else if (value)
            connect(flows, value, local_node(flows, function, FLOW_RESULT));
    }
}

static bool handles_threads(const Function *function)
{
    const Model *model = function->model;
    return model_action(model, ACTION_THREAD) || model_action(model, ACTION_JOIN) ||
           model_action(model, ACTION_DETACH) || model_action(model, ACTION_CANCEL);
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
            if (takes_more(flows, node, successor))
                add_target(flows, successor, at->item);
        FOR_EACH (PointerCall, call, node->calls)
            connect_call(flows, call, at->item, 0);
    }
}

static void add_lookups(Flows *flows)
{
    g_autoptr(GArray) lookups = lookups_find(flows->codebase);
    for (guint i = 0; i < lookups->len; i++) {
        const Lookup *lookup = &g_array_index(lookups, Lookup, i);
        connect(flows, source_node(flows, lookup->target),
                lookup->address == FLOW_RESULT ? local_node(flows, lookup->function, FLOW_RESULT)
                                               : written_node(flows, lookup->function, lookup->address));
    }
}

static void mark_cut(FlowNode *node)
{
    if (node->is_cut)
        return;
    node->is_cut = true;
    FOR_EACH (FlowNode, successor, node->successors)
        mark_cut(successor);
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
    add_lookups(flows);
    while (!g_queue_is_empty(&flows->queue))
        pass_on(flows, g_queue_pop_head_link(&flows->queue)->data);
    FOR_EACH (FlowNode, node, flows->full)
        mark_cut(node);
}

FlowNode *flow_node(Codebase *codebase, const Function *function, guint32 value)
{
    return function->kind == FUNCTION_BODY ? node_of(codebase->flows, function, value) : NULL;
}

bool flow_is_cut(Codebase *codebase, const Function *function, guint32 value)
{
    const FlowNode *node = codebase->flows->full ? flow_node(codebase, function, value) : NULL;
    return node && node->is_cut;
}

/* A model can speak for a variable or field in which no function is seen. */
static Function *modelled_target(Codebase *codebase, const Function *function, guint32 value)
{
    Sym *pointer = function->body.values[value].is_code ? value_sym(function, value) : NULL;
    const Model *model = pointer ? sym_model(codebase, pointer) : NULL;
    bool is_for_pointer = model && (!model->is_builtin || model_action(model, ACTION_POINTER));
    is_for_pointer |=
        pointer && models_find_throwing(codebase->models, pointer->symbol.name, pointer->symbol.signature);
    return is_for_pointer ? codebase_outside(codebase, pointer) : NULL;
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
    return node && node->choice ? link_narrow(codebase, function, node->choice)
                                : modelled_target(codebase, function, value);
}

/* For each node that the target has reached, the one that it came from first. */
static GHashTable *spread(const Function *target)
{
    GHashTable *came_from = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_hash_table_insert(came_from, target->node, NULL);
    g_ptr_array_add(queue, target->node);
    for (guint i = 0; i < queue->len; i++) {
        FlowNode *node = queue->pdata[i];
        FOR_EACH (FlowNode, successor, node->successors) {
            if (g_hash_table_contains(came_from, successor) || !list_contains(successor->targets, target))
                continue;
            g_hash_table_insert(came_from, successor, node);
            g_ptr_array_add(queue, successor);
        }
    }
    return came_from;
}

GArray *flow_route(Codebase *codebase, const Function *function, guint32 value, const Function *target)
{
    const FlowNode *node = flow_node(codebase, function, value);
    if (!node || !list_contains(node->targets, target))
        return NULL;
    g_autoptr(GHashTable) came_from = spread(target);
    GArray *route = g_array_new(FALSE, FALSE, sizeof(FlowPlace));
    for (; node; node = g_hash_table_lookup(came_from, node))
        if (node->place.sym || node->place.function)
            g_array_prepend_vals(route, &node->place, 1);
    return route;
}
