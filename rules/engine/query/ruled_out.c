#include "rules/engine/query/ruled_out.h"

#include "rules/engine/program/control_flow.h"

/* A callee, as one call enters it. */
typedef struct {
    const Function *callee, *caller;
    const Op *call;
} Entry;

/* Whether the local is assigned, or its address passed on. */
static bool is_changed(const Function *function, guint local)
{
    for (guint i = 0; i < function->body.op_count; i++) {
        const Op *op = &function->body.ops[i];
        if (op->kind != OP_CALL && op->kind != OP_STORE)
            continue;
        if (value_is_local(function, op->target, local))
            return true;
        for (guint k = 0; k < op->argument_count; k++)
            if (value_is_local(function, op_argument(function, op, k), local))
                return true;
    }
    return false;
}

/* False if the callee's value is no constant. */
static bool evaluate(const Entry *entry, guint32 index, gint64 *number)
{
    const Value *value = &entry->callee->body.values[index];
    gint64 right;
    if (value->kind == VALUE_BINARY && evaluate(entry, value->left, number) &&
        evaluate(entry, value->right, &right)) {
        *number = operator_apply((Operator)value->number, *number, right);
        return true;
    }
    guint parameter = value_parameter(entry->callee, index);
    if (parameter != NO_PARAMETER && !is_changed(entry->callee, parameter))
        value = &entry->caller->body.values[op_argument(entry->caller, entry->call, parameter)];
    *number = value->number;
    return value->kind == VALUE_CONSTANT;
}

static bool may_branch(const Block *block, guint edge, const void *entry)
{
    gint64 truth;
    return !evaluate(entry, block->condition, &truth) || edge == !truth;
}

/* An op in a catch clause or a clean-up has no way to it from the entry, whatever the arguments. */
static bool is_step_ruled_out(const Trace *step)
{
    const Function *caller = step->function;
    const Function *callee = step->next->function;
    if (!op_can_follow(callee, NULL, step->next->op))
        return false;
    for (guint site = 0; site < function_site_count(caller); site++) {
        Entry entry = {callee, caller, function_site(caller, site)};
        Obstacles constants = {.may_branch = may_branch, .data = &entry};
        if (caller->callees[site] == step->callee &&
            op_is_reached(&callee->body, NULL, step->next->op, &constants))
            return false;
    }
    return true;
}

bool path_is_ruled_out(const Trace *path)
{
    for (; path->next; path = path->next)
        if (path->op && path->next->op && !path->through && is_step_ruled_out(path))
            return true;
    return false;
}
