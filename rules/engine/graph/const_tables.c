#include "rules/engine/graph/const_tables.h"

#include "rules/engine/graph/flow.h"

static bool is_slot(const Function *initialiser, guint32 target, const Term *address)
{
    const Value *slot = &initialiser->body.values[target];
    const Value *index = &initialiser->body.values[slot->right];
    if (address->kind == TERM_GLOBAL)
        return slot->kind == VALUE_GLOBAL;
    if (address->kind == TERM_FIELD)
        return slot->kind == VALUE_FIELD && initialiser->syms[slot->symbol] == address->sym &&
               is_slot(initialiser, slot->left, address->left);
    return slot->kind == VALUE_ELEMENT &&
           (address->right->kind != TERM_CONSTANT || address->right->number == index->number) &&
           is_slot(initialiser, slot->left, address->left);
}

/* Whether neither the slot nor any object around it is ever assigned. */
static bool is_never_assigned(const Term *address)
{
    if (address->sym && flow_holds(address->sym, FLOW_ASSIGNED))
        return false;
    return !term_is_part(address) || is_never_assigned(address->left);
}

static bool is_in_constant_table(const Term *address)
{
    const Term *table = term_object(address);
    return table->kind == TERM_GLOBAL &&
           ((table->sym->symbol.flags & SYMBOL_CONST) || is_never_assigned(address));
}

static void collect_stored(Codebase *codebase, Function *initialiser, const Term *address, GPtrArray *targets)
{
    for (guint i = 0; i < initialiser->body.op_count; i++) {
        const Op *op = &initialiser->body.ops[i];
        if (op->kind != OP_STORE || !is_slot(initialiser, op->target, address))
            continue;
        Function *code = flow_targets(codebase, initialiser, op->value);
        if (code)
            g_ptr_array_add(targets, code);
    }
}

Function *const_table_code(Codebase *codebase, const Term *address)
{
    if (!is_in_constant_table(address))
        return NULL;
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    Function *initialiser = sym_initialiser(codebase, term_object(address)->sym)->definitions;
    for (; initialiser; initialiser = initialiser->next_definition)
        collect_stored(codebase, initialiser, address, targets);
    return codebase_choice(codebase, CHOICE_POINTER, targets);
}
