/* Tells pointers that own their object from those that merely refer to one.
 *
 * A variable or field that is only ever given new memory owns it, so no other owner points to the same
 * object. One that is given a parameter, or another pointer's value, is an alias, such as a back pointer. */
#include "rules/engine/graph/graph.h"
#include "rules/engine/program/prefetch.h"

enum { MAX_DEPTH = 6 };

static bool is_new(const Function *function, guint32 value, guint depth);

static bool returns_new(const Function *function, guint depth)
{
    if (!function || function->kind != FUNCTION_BODY)
        return function && function->kind == FUNCTION_OUTSIDE && !function_has(function, SYMBOL_METHOD);
    for (guint i = 0; i < function->body.op_count; i++)
        if (function->body.ops[i].kind == OP_RETURN && !is_new(function, function->body.ops[i].value, depth))
            return false;
    return true;
}

static bool is_only_given_new(const Function *function, gint64 local, guint depth)
{
    for (guint i = 0; i < function->body.op_count; i++) {
        const Op *op = &function->body.ops[i];
        bool assigns = op->kind == OP_STORE || op->kind == OP_CALL;
        if (!assigns || !value_is_local(function, op->target, local))
            continue;
        bool gives_new = op->kind == OP_CALL ? returns_new(function->callees[i], depth)
                                             : is_new(function, op->value, depth);
        if (!gives_new)
            return false;
    }
    return true;
}

static bool is_new(const Function *function, guint32 value, guint depth)
{
    const Value *loaded = &function->body.values[value];
    const Value *local = &function->body.values[loaded->left];
    if (loaded->kind == VALUE_CONSTANT || loaded->kind == VALUE_UNKNOWN)
        return true;
    if (loaded->kind == VALUE_ELEMENT)
        return is_new(function, loaded->left, depth);
    bool reads_local = loaded->kind == VALUE_LOAD && local->kind == VALUE_LOCAL;
    if (!reads_local || local->number < function->body.parameter_count)
        return false;
    return depth >= MAX_DEPTH || is_only_given_new(function, local->number, depth + 1);
}

static void note_target(const Function *function, Sym *pointer, guint32 stored)
{
    const Value *value = &function->body.values[stored];
    if (value->kind == VALUE_CONSTANT)
        return;
    Sym *target = value->kind == VALUE_GLOBAL ? function->syms[value->symbol] : NULL;
    pointer->has_other_targets |= !target || (pointer->only_target && pointer->only_target != target);
    pointer->only_target = pointer->has_other_targets ? NULL : target;
}

static void note_store(const Function *function, const Op *op)
{
    Sym *sym = value_sym(function, op->target);
    if (!sym)
        return;
    sym->is_assigned |= !(function->body.flags & BODY_INITIALISER);
    if (!(sym->symbol.flags & SYMBOL_POINTER))
        return;
    if (function->body.values[op->target].kind != VALUE_LOAD)
        note_target(function, sym, op->value);
    if (sym->type && !sym->is_alias)
        sym->is_alias = !is_new(function, op->value, 0);
}

static void note_site(const Function *function, guint site)
{
    const Op *op = &function->body.ops[site];
    const Function *callee = site_special_callee(function, site);
    bool copies = callee && model_action(callee->model, ACTION_COPY);
    Sym *copy = copies ? value_sym(function, op_argument(function, op, 0)) : NULL;
    if (copy)
        copy->is_alias = true;
    if (op->kind == OP_STORE)
        note_store(function, op);
}

void owners_find(Codebase *codebase)
{
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = body_in_pass(codebase, i);
        for (guint site = 0; function_is_project(function) && site < function->body.op_count; site++)
            note_site(function, site);
    }
    for (guint i = 0; i < codebase->sym_list->len; i++) {
        const Sym *sym = codebase->sym_list->pdata[i];
        if (sym->type && !sym->is_alias)
            sym->type->owner_count++;
    }
}
