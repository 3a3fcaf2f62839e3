#include "rules/engine/graph/graph.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/home_made.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/named.h"
#include "rules/engine/program/prefetch.h"

static void add_caller(Codebase *codebase, Function *callee, Function *caller)
{
    if (!callee || (callee->callers && callee->callers->item == caller))
        return;
    if (!callee->callers)
        for (guint i = 0; i < callee->target_count; i++)
            add_caller(codebase, callee->targets[i], callee);
    list_push(codebase, &callee->callers, caller);
}

/* A method that only dispatch reaches never runs on an object whose class overrides it. */
static Function *virtual_targets(Codebase *codebase, const Function *function, const Op *op, Sym *method)
{
    bool is_own = function_has(function, SYMBOL_VIRTUAL) && !function->sym->is_named_in_call &&
                  function->sym->owner && value_parameter(function, op_argument(function, op, 0)) == 0;
    Function *own = is_own ? class_own_targets(codebase, method, function->sym) : NULL;
    return link_narrow(codebase, function,
                       own ? own : class_virtual_targets(codebase, method, function->syms[op->symbol]));
}

static void note_given(const Function *function, const Op *store)
{
    Sym *field =
        function->body.values[store->value].is_code && value_parameter(function, store->value) != NO_PARAMETER
            ? value_sym(function, store->target)
            : NULL;
    if (field)
        field->is_given = true;
}

/* NULL for a call through a pointer, which has to wait for the flows. */
static Function *named_callee(Codebase *codebase, const Function *function, const Op *op)
{
    const Value *value = &function->body.values[op->value];
    if (value->kind != VALUE_FUNCTION)
        return NULL;
    Sym *sym = function->syms[value->symbol];
    return op->flags & OP_VIRTUAL ? virtual_targets(codebase, function, op, sym)
                                  : link_function(codebase, function, sym);
}

static Function *link_call(Codebase *codebase, Function *function, const Op *op)
{
    Function *callee = named_callee(codebase, function, op);
    add_caller(codebase, callee, function);
    function->has_special_calls |= !callee || callee->model || callee->kind == FUNCTION_OUTSIDE;
    return callee;
}

/* `is_called` has a flag for each value. */
static void link_other_names(Codebase *codebase, Function *function, const guint8 *is_called)
{
    for (guint i = 0; i < function->body.value_count; i++) {
        const Value *value = &function->body.values[i];
        Sym *sym = function->syms[value->symbol];
        Function *named = value->kind == VALUE_TYPED ? class_functor(codebase, sym) : NULL;
        if (value->kind == VALUE_FUNCTION && !is_called[i] && sym->definitions)
            named = link_function(codebase, function, sym);
        if (named)
            list_push(codebase, &function->named, named);
    }
}

static void link_names(Codebase *codebase, Function *function, GArray *scratch)
{
    guint8 *is_called =
        (guint8 *)g_array_set_size(g_array_set_size(scratch, 0), function->body.value_count)->data;
    function->callees = ARENA_NEW(codebase->arena, Function *, function_site_count(function));
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (op->kind == OP_STORE)
            note_given(function, op);
        if (op->kind != OP_CALL)
            continue;
        function->callees[site] = link_call(codebase, function, op);
        is_called[op->value] |= !(op->flags & OP_VIRTUAL);
    }
    link_other_names(codebase, function, is_called);
}

/* The action by which a site's model runs other code, or NULL. */
static const Action *calling_action(const Function *function, guint site)
{
    const Function *callee = site_special_callee(function, site);
    const Model *model = callee ? callee->model : NULL;
    for (guint i = 0; model && i < model->action_count; i++) {
        ActionKind kind = model->actions[i].kind;
        if (kind == ACTION_SHARED_OWNER || kind == ACTION_CALL || kind == ACTION_ONCE ||
            kind == ACTION_RUN_HOOKS)
            return &model->actions[i];
    }
    return NULL;
}

guint32 graph_callback_value(const Function *function, guint site)
{
    const Action *action = calling_action(function, site);
    if (!action || (action->kind != ACTION_CALL && action->kind != ACTION_ONCE))
        return 0;
    guint index = operand_index(function->callees[site], action->kind == ACTION_CALL ? action->a : action->b);
    return op_argument(function, function_site(function, site), index);
}

Function *graph_indirect_callee(Codebase *codebase, Function *function, guint site)
{
    const Action *action = calling_action(function, site);
    if (!action)
        return NULL;
    if (action->kind == ACTION_SHARED_OWNER)
        return class_destructor(codebase,
                                sym_link(codebase, function->callees[site]->sym->owner, LINK_ARGUMENT));
    if (action->kind == ACTION_RUN_HOOKS)
        return named_made_up(codebase, action->names[0])->stand_in;
    return flow_targets(codebase, function, graph_callback_value(function, site));
}

bool graph_site_calls(Codebase *codebase, Function *caller, guint site, const Function *callee)
{
    return caller->callees[site] == callee || graph_indirect_callee(codebase, caller, site) == callee;
}

bool graph_is_given_code(const Function *function, guint32 value, const Function *targets)
{
    if (!targets || !function_is_wide(targets) || !value_sym(function, value) ||
        !value_sym(function, value)->is_given)
        return false;
    const Value *root = &function->body.values[value];
    while (root->kind == VALUE_LOAD || root->kind == VALUE_FIELD)
        root = &function->body.values[root->left];
    return root->kind == VALUE_LOCAL && root->number < function->body.parameter_count;
}

static void note_guarded(const Function *function, const Op *op, const Function *callee)
{
    if (model_action(function->model, ACTION_GUARD) && callee->sym && callee->sym->owner)
        callee->sym->owner->is_guarded = true;
    if (!model_action(callee->model, ACTION_LOCK_ALL))
        return;
    for (guint i = 0; i < op->argument_count; i++) {
        const Value *argument = &function->body.values[op_argument(function, op, i)];
        if (argument->kind == VALUE_TYPED)
            function->syms[argument->symbol]->is_guarded = true;
    }
}

/* A library's list of hooks is a made-up name, whose stand-in is the choice of all that is added to it. */
static void link_hooks(Codebase *codebase, Function *function)
{
    for (guint site = 0; function->has_special_calls && site < function_site_count(function); site++) {
        const Function *callee = function->callees[site];
        const Action *action = callee ? model_action(callee->model, ACTION_ADD_HOOK) : NULL;
        guint32 value =
            action ? op_argument(function, function_site(function, site), operand_index(callee, action->a))
                   : 0;
        Function *hook = value ? flow_targets(codebase, function, value) : NULL;
        if (!hook)
            continue;
        Sym *list = named_made_up(codebase, action->names[0]);
        g_autoptr(GPtrArray) hooks = g_ptr_array_new();
        g_ptr_array_add(hooks, hook);
        g_ptr_array_add(hooks, list->stand_in ? list->stand_in : hook);
        list->stand_in = codebase_choice(codebase, CHOICE_LINKER, hooks);
    }
}

static void link_indirect_calls(Codebase *codebase, Function *function)
{
    if (!function->has_special_calls && !function->model)
        return;
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (op->kind == OP_CALL && !function->callees[site]) {
            function->callees[site] = flow_targets(codebase, function, op->value);
            add_caller(codebase, function->callees[site], function);
        } else if (op->kind == OP_CALL) {
            add_caller(codebase, graph_indirect_callee(codebase, function, site), function);
            note_guarded(function, op, function->callees[site]);
        }
    }
}

static void mark_live(Codebase *codebase, Function *function)
{
    if (!function || function->is_live)
        return;
    function->is_live = true;
    prefetch_callees(function);
    for (guint i = 0; i < function->target_count; i++)
        mark_live(codebase, function->targets[i]);
    for (guint site = 0; site < function_site_count(function); site++) {
        mark_live(codebase, function->callees[site]);
        mark_live(codebase, graph_indirect_callee(codebase, function, site));
    }
    FOR_EACH (Function, named, function->named)
        mark_live(codebase, named);
}

/* An inline or static function that nothing names is never emitted, unless its instantiation was asked for.
 */
static bool is_emitted(const Function *function)
{
    if (function->body.flags & (BODY_AT_LOAD | BODY_AT_UNLOAD | BODY_INITIALISER))
        return true;
    if (!function_is_project(function))
        return false;
    if (function_has(function, SYMBOL_VIRTUAL) && function->sym->owner &&
        function->sym->owner->is_constructed)
        return true;
    bool is_explicit = function_has(function, SYMBOL_INSTANTIATED) && !function->callers &&
                       !function_has(function, SYMBOL_LAMBDA | SYMBOL_IMPLICIT | SYMBOL_VIRTUAL);
    return function_has(function, SYMBOL_EXTERNAL) && (is_explicit || !function_has(function, SYMBOL_INLINE));
}

void graph_build(Codebase *codebase)
{
    g_autoptr(GArray) scratch = g_array_new(FALSE, TRUE, 1);
    classes_find_constructed(codebase);
    for (guint i = 0; i < codebase->body_count; i++)
        link_names(codebase, body_in_pass(codebase, i), scratch);
    flows_solve(codebase);
    for (guint i = 0; i < codebase->body_count; i++)
        link_hooks(codebase, body_in_pass(codebase, i));
    for (guint i = 0; i < codebase->body_count; i++)
        link_indirect_calls(codebase, body_in_pass(codebase, i));
    home_made_find(codebase);
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        traits_compute(codebase, function);
        if (is_emitted(function))
            mark_live(codebase, function);
    }
    flows_solve_contents(codebase);
    owners_find(codebase);
}
