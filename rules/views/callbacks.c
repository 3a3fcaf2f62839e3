/* What a modelled call runs, going by the body that makes it. A run finds the same in its states. */
#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/program/link.h"
#include "rules/views/drawing.h"

#include <string.h>

typedef struct {
    Codebase *codebase;
    Function *function;
    Callback *found;
    guint count;
} Search;

static void add(Search *search, Callback callback)
{
    if (search->count < MAX_ARGUMENTS)
        search->found[search->count++] = callback;
}

static void add_pointer(Search *search, guint32 value)
{
    if (value)
        add(search, (Callback){flow_targets(search->codebase, search->function, value), EDGE_POINTER, false});
}

static guint32 operand_at(const Function *function, guint site, Operand operand)
{
    return op_argument(function, function_site(function, site),
                       operand_index(function->callees[site], operand));
}

/* The lock() or unlock() of each argument's class. */
static void add_methods(Search *search, guint site, LinkKind kind)
{
    const Function *function = search->function;
    const Op *op = function_site(function, site);
    for (guint i = 0; i < op->argument_count; i++) {
        const Value *value = &function->body.values[op_argument(function, op, i)];
        Sym *method = value->kind == VALUE_TYPED
                          ? sym_link(search->codebase, function->syms[value->symbol], kind)
                          : NULL;
        if (method)
            add(search, (Callback){link_function(search->codebase, function, method), EDGE_IMPLICIT, false});
    }
}

static const Value *untyped(const Function *function, guint32 value)
{
    const Value *at = &function->body.values[value];
    return at->kind == VALUE_TYPED ? &function->body.values[at->left] : at;
}

static bool are_one_object(const Function *function, guint32 left, guint32 right)
{
    const Value *a = untyped(function, left);
    const Value *b = untyped(function, right);
    return a->kind == VALUE_LOCAL && b->kind == VALUE_LOCAL && a->number == b->number;
}

static bool stores_field(const Function *function, const Op *op, guint32 object, const char *name)
{
    const Value *address = op->kind == OP_STORE ? &function->body.values[op->target] : NULL;
    return address && address->kind == VALUE_FIELD && are_one_object(function, address->left, object) &&
           strcmp(sym_short_name(function->syms[address->symbol]), name) == 0;
}

/* What another site of the body has told the local `object` to run when it ends. */
static void add_remembered(Search *search, guint32 object, const Action *action)
{
    const Function *function = search->function;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = function_site(function, site);
        if (action->kind == ACTION_CALL_FIELD && stores_field(function, op, object, action->names[0]))
            add_pointer(search, op->value);
        if (op->kind != OP_CALL || !are_one_object(function, op_argument(function, op, 0), object))
            continue;
        const Action *defer = site_action(function, site, ACTION_DEFER);
        if (defer && action->kind == ACTION_RUN_DEFERRED)
            add_pointer(search, operand_at(function, site, defer->a));
        if (action->kind == ACTION_UNGUARD_ALL && site_action(function, site, ACTION_GUARD_ALL))
            add_methods(search, site, LINK_UNLOCK);
    }
}

static void add_action(Search *search, guint site, const Action *action)
{
    Function *function = search->function;
    Function *code;
    switch (action->kind) {
    case ACTION_CALL:
    case ACTION_ONCE:
        add_pointer(search, graph_callback_value(function, site));
        break;
    case ACTION_SHARED_OWNER:
    case ACTION_RUN_HOOKS:
        code = graph_indirect_callee(search->codebase, function, site);
        if (code)
            add(search,
                (Callback){code, action->kind == ACTION_RUN_HOOKS ? EDGE_POINTER : EDGE_IMPLICIT, false});
        break;
    case ACTION_RETHROW:
        code = flow_targets(search->codebase, function, operand_at(function, site, action->a));
        if (code)
            add(search, (Callback){code, EDGE_POINTER, true});
        break;
    case ACTION_LOCK_ALL:
        add_methods(search, site, LINK_LOCK);
        break;
    case ACTION_UNGUARD_ALL:
    case ACTION_RUN_DEFERRED:
    case ACTION_CALL_FIELD:
        add_remembered(search, op_argument(function, function_site(function, site), 0), action);
        break;
    default:
        break;
    }
}

guint site_callbacks(Codebase *codebase, Function *function, guint site, Callback *found)
{
    const Function *callee = function->callees[site];
    const Model *model = callee ? callee->model : NULL;
    Search search = {codebase, function, found, 0};
    for (guint i = 0; model && i < model->action_count; i++)
        add_action(&search, site, &model->actions[i]);
    return search.count;
}

Function *owned_destructor(Codebase *codebase, const Function *function)
{
    if (!model_action(function->model, ACTION_SHARED_OWNER))
        return NULL;
    return class_destructor(codebase, sym_link(codebase, function->sym->owner, LINK_ARGUMENT));
}
