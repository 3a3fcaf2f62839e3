#include "rules/engine/graph.h"

#include "rules/engine/classes.h"
#include "rules/engine/flow.h"
#include "rules/engine/link.h"

static void add_caller(Program *program, Function *callee, Function *caller)
{
    if (!callee || (callee->callers && callee->callers->item == caller))
        return;
    if (!callee->callers)
        for (guint i = 0; i < callee->target_count; i++)
            add_caller(program, callee->targets[i], callee);
    list_push(program, &callee->callers, caller);
}

/* A method that only dispatch reaches never runs on an object whose class overrides it. */
static Function *virtual_targets(Program *program, const Function *function, const Op *op, Sym *method)
{
    bool is_own = function_has(function, SYMBOL_VIRTUAL) && !function->sym->is_named_in_call &&
                  function->sym->owner && value_parameter(function, op_argument(function, op, 0)) == 0;
    Function *own = is_own ? class_own_targets(program, method, function->sym) : NULL;
    return own ? own : class_virtual_targets(program, method, function->syms[op->symbol]);
}

static void link_named_calls(Program *program, Function *function)
{
    function->callees = ARENA_NEW(program->arena, Function *, function_site_count(function));
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        const Value *value = &function->body.values[op->value];
        if (op->kind == OP_STORE && value->is_code && value_parameter(function, op->value) != NO_PARAMETER &&
            value_sym(function, op->target))
            value_sym(function, op->target)->is_given = true;
        if (op->kind != OP_CALL || value->kind != VALUE_FUNCTION)
            continue;
        Sym *sym = function->syms[value->symbol];
        function->callees[site] = op->flags & OP_VIRTUAL ? virtual_targets(program, function, op, sym)
                                                         : link_function(program, function, sym);
        add_caller(program, function->callees[site], function);
    }
}

Function *graph_indirect_callee(Program *program, Function *function, guint site)
{
    const Function *callee = function->callees[site];
    const Model *model = callee ? callee->model : NULL;
    for (guint i = 0; model && i < model->action_count; i++) {
        const Action *action = &model->actions[i];
        if (action->kind == ACTION_SHARED_OWNER)
            return class_destructor(program, sym_link(program, callee->sym->owner, LINK_ARGUMENT));
        if (action->kind != ACTION_CALL && action->kind != ACTION_ONCE)
            continue;
        guint index = operand_index(callee, action->kind == ACTION_CALL ? action->a : action->b);
        return flow_targets(program, function, op_argument(function, function_site(function, site), index));
    }
    return NULL;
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
    if (callee->sym && callee->sym->owner && model_action(function->model, ACTION_GUARD))
        callee->sym->owner->is_guarded = true;
    if (!model_action(callee->model, ACTION_LOCK_ALL))
        return;
    for (guint i = 0; i < op->argument_count; i++) {
        const Value *argument = &function->body.values[op_argument(function, op, i)];
        if (argument->kind == VALUE_TYPED)
            function->syms[argument->symbol]->is_guarded = true;
    }
}

static void link_indirect_calls(Program *program, Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (op->kind == OP_CALL && !function->callees[site]) {
            function->callees[site] = flow_targets(program, function, op->value);
            add_caller(program, function->callees[site], function);
        } else if (op->kind == OP_CALL) {
            add_caller(program, graph_indirect_callee(program, function, site), function);
            note_guarded(function, op, function->callees[site]);
        }
    }
}

static void mark_live(Program *program, Function *function)
{
    if (!function || function->is_live)
        return;
    function->is_live = true;
    for (guint i = 0; i < function->target_count; i++)
        mark_live(program, function->targets[i]);
    for (guint site = 0; site < function_site_count(function); site++) {
        mark_live(program, function->callees[site]);
        mark_live(program, graph_indirect_callee(program, function, site));
    }
    for (guint i = 0; function->kind == FUNCTION_BODY && i < function->body.value_count; i++) {
        const Value *value = &function->body.values[i];
        if (value->kind == VALUE_FUNCTION && !function->syms[value->symbol]->definitions)
            continue;
        if (value->kind == VALUE_FUNCTION)
            mark_live(program, link_function(program, function, function->syms[value->symbol]));
        else if (value->kind == VALUE_TYPED)
            mark_live(program, class_functor(program, function->syms[value->symbol]));
    }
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

void graph_build(Program *program)
{
    Function **bodies =
        arena_copy(program->arena, program->functions->pdata, program->body_count * sizeof(Function *));
    classes_find_constructed(program);

    for (guint i = 0; i < program->body_count; i++)
        link_named_calls(program, bodies[i]);
    flows_solve(program);
    for (guint i = 0; i < program->body_count; i++)
        link_indirect_calls(program, bodies[i]);
    for (guint i = 0; i < program->body_count; i++) {
        traits_compute(program, bodies[i]);
        if (is_emitted(bodies[i]))
            mark_live(program, bodies[i]);
    }
    owners_find(program);
}
