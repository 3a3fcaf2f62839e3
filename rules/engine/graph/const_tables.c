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

Function *const_table_code(Codebase *codebase, const Term *address)
{
    const Term *table = term_object(address);
    bool is_settled = address->kind == TERM_FIELD && !address->sym->is_assigned;
    if (table->kind != TERM_GLOBAL ||
        !((table->sym->symbol.flags & SYMBOL_CONST) || (is_settled && !table->sym->is_assigned)))
        return NULL;
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    Function *initialiser =
        codebase_sym(codebase, key_of(table->sym->symbol.key, "initialiser"))->definitions;
    for (; initialiser; initialiser = initialiser->next_definition) {
        for (guint i = 0; i < initialiser->body.op_count; i++) {
            const Op *op = &initialiser->body.ops[i];
            Function *code = op->kind == OP_STORE && is_slot(initialiser, op->target, address)
                                 ? flow_targets(codebase, initialiser, op->value)
                                 : NULL;
            if (code)
                g_ptr_array_add(targets, code);
        }
    }
    return codebase_choice(codebase, CHOICE_POINTER, targets);
}
