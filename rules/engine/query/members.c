#include "rules/engine/query/members.h"

typedef struct {
    const Constraint *constraint;
    const Sym *member;
    bool is_set;
} Search;

static bool names_member(const Search *search, const Function *function, guint32 value)
{
    const Value *at = &function->body.values[value];
    return at->kind == VALUE_FIELD && function->syms[at->symbol] == search->member;
}

static bool constant_may_fit(const Search *search, const Function *function, guint32 value)
{
    const Value *given = &function->body.values[value];
    return given->kind != VALUE_CONSTANT || range_has(search->constraint->range, given->number);
}

static bool argument_may_fit(const Search *search, const Function *constructor, guint index)
{
    for (guint site = 0; site < constructor->body.op_count; site++) {
        const Op *op = &constructor->body.ops[site];
        if (op->kind <= OP_STORE && value_is_local(constructor, op->target, index))
            return true;
    }
    FOR_EACH (const Function, caller, constructor->callers) {
        for (guint site = 0; site < function_site_count(caller); site++)
            if (caller->callees[site] == constructor &&
                constant_may_fit(search, caller, op_argument(caller, function_site(caller, site), index)))
                return true;
        if (caller->kind != FUNCTION_BODY)
            return true;
    }
    return !constructor->callers || function_is_exported(constructor);
}

static bool store_may_fit(const Search *search, const Function *function, const Op *op)
{
    if (op->kind != OP_STORE || !function_has(function, SYMBOL_CONSTRUCTOR))
        return true;
    guint parameter = value_parameter(function, op->value);
    return parameter == NO_PARAMETER ? constant_may_fit(search, function, op->value)
                                     : argument_may_fit(search, function, parameter);
}

/* Whoever gets the member's address can store anything. */
static bool op_may_fit(Search *search, const Function *function, const Op *op)
{
    if (op->kind != OP_STORE && op->kind != OP_CALL && op->kind != OP_RETURN)
        return false;
    for (guint i = 0; i < op->argument_count; i++)
        if (names_member(search, function, op_argument(function, op, i)))
            return true;
    bool is_store = names_member(search, function, op->target);
    search->is_set |= is_store;
    return names_member(search, function, op->value) || (is_store && store_may_fit(search, function, op));
}

static bool may_hold(const Constraint *constraint)
{
    Search search = {constraint, constraint->term->left->sym, false};
    FOR_EACH (const Function, function, search.member->mentions)
        for (guint site = 0; site < function_site_count(function); site++)
            if (op_may_fit(&search, function, function_site(function, site)))
                return true;
    return !search.is_set;
}

bool members_allow(const Effect *effect)
{
    for (guint i = 0; i < effect->when.constraint_count; i++) {
        const Term *term = effect->when.constraints[i].term;
        bool is_member = term->kind == TERM_INITIAL && term->left->kind == TERM_FIELD &&
                         term->left->left->kind == TERM_PARAMETER;
        if (is_member && !may_hold(&effect->when.constraints[i]))
            return false;
    }
    return true;
}
