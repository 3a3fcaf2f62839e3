#include "rules/engine/graph/stored.h"

/* Past so many copies from one local or parameter to the next, a value is any. */
enum { MAX_COPIES = 4 };

static const Range *nothing(Terms *terms)
{
    return range_meet(terms, terms->zero, terms->nonzero);
}

static const Range *range_of(Terms *terms, const Function *function, guint32 id, guint copies);

static const Range *range_stored(Terms *terms, const Function *function, const Op *op, guint copies)
{
    if (op->kind != OP_STORE)
        return NULL;
    return op->flags & OP_NEW ? terms->nonzero : range_of(terms, function, op->value, copies);
}

static const Range *range_passed(Terms *terms, const Function *function, guint index, guint copies)
{
    if (!function->callers || function->node || function_is_exported(function))
        return NULL;
    const Range *range = nothing(terms);
    FOR_EACH (const Function, caller, function->callers) {
        if (caller->kind != FUNCTION_BODY)
            return NULL;
        for (guint site = 0; range && site < function_site_count(caller); site++)
            if (caller->callees[site] == function)
                range = range_join(
                    terms, range,
                    range_of(terms, caller, op_argument(caller, function_site(caller, site), index), copies));
    }
    return range;
}

static bool hands_on_local(const Function *function, const Op *op, gint64 local)
{
    for (guint i = 0; i < op->argument_count; i++)
        if (value_is_local(function, op_argument(function, op, i), local))
            return true;
    return op->kind == OP_STORE && value_is_local(function, op->value, local);
}

static const Range *range_of_local(Terms *terms, const Function *function, gint64 local, guint copies)
{
    bool is_parameter = local < function->body.parameter_count;
    const Range *range = is_parameter ? range_passed(terms, function, (guint)local, copies) : nothing(terms);
    for (guint i = 0; range && i < function->body.op_count; i++) {
        const Op *op = &function->body.ops[i];
        if (hands_on_local(function, op, local))
            return NULL;
        if (op->kind <= OP_STORE && value_is_local(function, op->target, local))
            range = range_join(terms, range, range_stored(terms, function, op, copies));
    }
    return range_is_empty(range) ? NULL : range;
}

static const Range *range_of(Terms *terms, const Function *function, guint32 id, guint copies)
{
    const Value *value = &function->body.values[id];
    const Value *left = &function->body.values[value->left];
    switch ((ValueKind)value->kind) {
    case VALUE_CONSTANT:
        return range_between(terms, value->number, value->number);
    case VALUE_FUNCTION:
    case VALUE_LOCAL:
    case VALUE_GLOBAL:
    case VALUE_FIELD:
    case VALUE_STRING:
        return terms->nonzero;
    case VALUE_LOAD:
        return left->kind == VALUE_LOCAL && copies < MAX_COPIES
                   ? range_of_local(terms, function, left->number, copies + 1)
                   : NULL;
    default:
        return NULL;
    }
}

/* The variable or field that a value is the address of, or NULL. */
static const Sym *addressed(const Function *function, guint32 id)
{
    const Value *at = &function->body.values[id];
    while (at->kind == VALUE_ELEMENT || at->kind == VALUE_TYPED)
        at = &function->body.values[at->left];
    return at->kind == VALUE_FIELD || at->kind == VALUE_GLOBAL ? function->syms[at->symbol] : NULL;
}

/* A store to a symbol, or else a place where its address goes somewhere. A function is asked about many. */
struct Touch {
    const Sym *sym; /* NULL ends the list */
    const Op *store;
};

static void add_touch(GArray *touches, Touch touch)
{
    if (touch.sym)
        g_array_append_val(touches, touch);
}

static const Touch *touches_of(Codebase *codebase, Function *function)
{
    if (function->touches)
        return function->touches;
    g_autoptr(GArray) touches = g_array_sized_new(TRUE, FALSE, sizeof(Touch), 1);
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        for (guint i = 0; i < op->argument_count; i++)
            if (op_writes_argument(op, i))
                add_touch(touches, (Touch){addressed(function, op_argument(function, op, i)), NULL});
        if ((op->kind == OP_STORE && !(op->flags & OP_OBJECT)) || op->kind == OP_RETURN)
            add_touch(touches, (Touch){addressed(function, op->value), NULL});
        if (op->kind <= OP_STORE)
            add_touch(touches, (Touch){addressed(function, op->target), op});
    }
    return function->touches = arena_copy(codebase->arena, touches->data, (touches->len + 1) * sizeof(Touch));
}

static void note_touch(Terms *terms, const Function *function, const Op *op, Stored *stored)
{
    stored->is_exposed |= !op;
    if (!op)
        return;
    stored->is_set_by_constructor |= function_has(function, SYMBOL_CONSTRUCTOR);
    stored->is_set_by_others |= !function_has(function, SYMBOL_CONSTRUCTOR);
    const Value *value = &function->body.values[op->value];
    stored->is_emptied |= op->kind == OP_STORE && value->kind == VALUE_CONSTANT && !value->number &&
                          !(function->body.flags & BODY_CONSTANT) &&
                          !function_has(function, SYMBOL_CONSTRUCTOR);
    const Range *range = stored->later ? range_stored(terms, function, op, 0) : NULL;
    stored->range = range_join(terms, stored->range, range);
    if (!(function->body.flags & BODY_CONSTANT))
        stored->later = range_join(terms, stored->later, range);
}

const Stored *stored_in(Codebase *codebase, Terms *terms, Sym *sym)
{
    if (sym->stored)
        return sym->stored;
    Stored stored = {.range = nothing(terms), .later = nothing(terms)};
    FOR_EACH (Function, function, sym->mentions)
        for (const Touch *touch = touches_of(codebase, function); touch->sym; touch++)
            if (touch->sym == sym)
                note_touch(terms, function, touch->store, &stored);
    return sym->stored = arena_copy(codebase->arena, &stored, sizeof stored);
}
