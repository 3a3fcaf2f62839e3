#include "rules/engine/query/creation.h"

/* How many calls may lie between a pointer's owner and the function that sets the mutex up. */
enum { FACTORY_DEPTH = 4 };

static bool is_called_by(const Function *function, const Function *caller, guint depth)
{
    if (function == caller)
        return true;
    FOR_EACH (const Function, next, depth ? function->callers : NULL)
        if (is_called_by(next, caller, depth - 1))
            return true;
    return false;
}

static bool sets_pointer(const Function *function, const Op *op, const Sym *pointer)
{
    const Value *values = function->body.values;
    for (guint i = 0; op->kind == OP_CALL && i < op->argument_count; i++) {
        const Value *argument = &values[op_argument(function, op, i)];
        if ((argument->kind == VALUE_FIELD || argument->kind == VALUE_GLOBAL) &&
            function->syms[argument->symbol] == pointer)
            return true;
    }
    const Value *target = &values[op->target];
    return op->kind == OP_STORE && (target->kind == VALUE_FIELD || target->kind == VALUE_GLOBAL) &&
           function->syms[target->symbol] == pointer && values[op->value].kind != VALUE_CONSTANT;
}

/* The op that gives a store its value, if that is the call just before it; else the op itself. */
static const Op *source_of(const Function *function, const Op *op)
{
    const Value *value = &function->body.values[op->value];
    const Value *from = &function->body.values[value->left];
    bool is_result = op->kind == OP_STORE && op > function->body.ops && op[-1].kind == OP_CALL &&
                     value->kind == VALUE_LOAD && from->kind == VALUE_LOCAL &&
                     value_is_local(function, op[-1].target, from->number);
    return is_result ? op - 1 : op;
}

static bool makes_plain(const Function *function, const Op *op, const Effect *mark)
{
    const Function *callee = function->callees[op - function->body.ops];
    return callee && op != mark->context->op && is_called_by(mark->path->function, callee, FACTORY_DEPTH) &&
           !is_called_by(mark->context->function, callee, FACTORY_DEPTH);
}

bool lock_is_made_without(const Term *lock, const Effect *mark)
{
    const Term *object = term_object(lock);
    const Sym *pointer = term_is_content(object) ? object->left->sym : NULL;
    if (!pointer || !mark->context || term_object(mark->subject)->kind != TERM_FRESH)
        return false;
    bool is_made = false;
    FOR_EACH (const Function, function, pointer->mentions) {
        for (const Op *op = function->body.ops; op < function->body.ops + function->body.op_count; op++) {
            if (!sets_pointer(function, op, pointer))
                continue;
            if (!makes_plain(function, source_of(function, op), mark))
                return false;
            is_made = true;
        }
    }
    return is_made;
}
