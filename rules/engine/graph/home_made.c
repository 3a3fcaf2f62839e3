#include "rules/engine/graph/home_made.h"

#include "rules/engine/program/control_flow.h"

enum { TINY_OPS = 6, MAX_WRAPPERS = 2, TAKER_OPS = 48 };

static bool adds_atomically(const Function *callee, guint wrappers)
{
    const Action *update = callee ? model_action(callee->model, ACTION_UPDATE) : NULL;
    if (update || !callee || !wrappers || callee->body.op_count > TINY_OPS)
        return update && update->update == UPDATE_ADD;
    for (guint site = 0; site < callee->body.op_count; site++)
        if (adds_atomically(callee->callees[site], wrappers - 1))
            return true;
    return false;
}

static bool has_loop(const Body *body)
{
    for (guint i = 0; i < body->block_count; i++)
        for (guint edge = 0; edge < block_successor_count(&body->blocks[i]); edge++)
            if (body->blocks[i].next[edge] <= i)
                return true;
    return false;
}

bool draws_ticket(const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    return function->body.op_count <= TAKER_OPS && site < function->body.op_count && op->kind == OP_CALL &&
           op->target && function_is_project(function) &&
           adds_atomically(function->callees[site], MAX_WRAPPERS) && has_loop(&function->body) &&
           !op_is_in_loop(function, op);
}

static void note_start(const Function *function, guint site)
{
    const Function *callee = site_special_callee(function, site);
    const Action *start = callee ? model_action(callee->model, ACTION_START_COUNT) : NULL;
    if (!start)
        return;
    const Op *op = function_site(function, site);
    Sym *semaphore = value_sym(function, op_argument(function, op, operand_index(callee, start->a)));
    const Value *count = &function->body.values[op_argument(function, op, operand_index(callee, start->b))];
    bool is_other = count->kind == VALUE_CONSTANT && count->number != 1;
    if (semaphore) {
        semaphore->starts_otherwise |= is_other;
        semaphore->may_start_at_one |= !is_other;
    }
}

/* The variable or field that a site changes atomically by this kind of action, or NULL. */
static Sym *atomic_word(const Function *function, guint site, ActionKind kind)
{
    const Function *callee = site_special_callee(function, site);
    const Action *action = callee ? model_action(callee->model, kind) : NULL;
    if (!action || function_has(callee, SYMBOL_CONSTRUCTOR))
        return NULL;
    const Value *word =
        &function->body
             .values[op_argument(function, function_site(function, site), operand_index(callee, action->a))];
    word = word->kind == VALUE_TYPED ? &function->body.values[word->left] : word;
    return word->kind == VALUE_FIELD || word->kind == VALUE_GLOBAL ? function->syms[word->symbol] : NULL;
}

static void note_spin(const Function *function, guint site)
{
    Sym *word = function->body.op_count <= TAKER_OPS ? atomic_word(function, site, ACTION_UPDATE) : NULL;
    if (!word || (word->symbol.flags & SYMBOL_POINTER))
        return;
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    const Action *update = model_action(callee->model, ACTION_UPDATE);
    const Value *value = &function->body.values[op_argument(function, op, operand_index(callee, update->b))];
    bool sets_mark = !update->b.kind || (value->kind == VALUE_CONSTANT && value->number);
    word->is_spun_on |=
        update->update == UPDATE_SWAP && sets_mark && op->target && op_is_in_loop(function, op);
}

bool changes_spin_word(const Function *function, guint site)
{
    const Sym *updated = atomic_word(function, site, ACTION_UPDATE);
    const Sym *word = updated ? updated : atomic_word(function, site, ACTION_SET);
    return word && word->is_spun_on;
}

void home_made_find(Codebase *codebase)
{
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = codebase->functions->pdata[i];
        for (guint site = 0; function->has_special_calls && site < function->body.op_count; site++) {
            note_start(function, site);
            note_spin(function, site);
        }
    }
    monitors_find(codebase);
}
