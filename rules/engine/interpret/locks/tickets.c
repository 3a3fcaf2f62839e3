/* Ticket locks. A taker draws a number from one word, and waits until another beside it, or the same one,
 * shows that number. It holds the second word until it changes it. */
#include "rules/engine/graph/home_made.h"
#include "rules/engine/interpret/run.h"

/* The call that drew the ticket, if the term is one. */
static const Op *drawing_of(const Run *run, const Term *term)
{
    term = term_operand(term);
    guint32 site = term->site - run->first_name;
    const Function *function = run->function;
    if (term->kind != TERM_FRESH || site >= function->body.op_count)
        return NULL;
    return draws_ticket(function, site) ? &function->body.ops[site] : NULL;
}

static bool are_neighbours(const Term *a, const Term *b)
{
    return term_sym(a) && term_sym(b) && term_object(a)->kind != TERM_LOCAL &&
           (term_object(a) == term_object(b) || (a->kind == TERM_GLOBAL && b->kind == TERM_GLOBAL));
}

/* The address that the loop's test reads, as a value of the body, or 0. */
static guint32 polled_value(const Function *function, const Block *block, guint32 id)
{
    const Value *value = &function->body.values[id];
    if (value->kind == VALUE_BINARY) {
        guint32 left = polled_value(function, block, value->left);
        return left ? left : polled_value(function, block, value->right);
    }
    if (value->kind != VALUE_LOAD)
        return 0;
    const Value *address = &function->body.values[value->left];
    for (guint i = 0; address->kind == VALUE_LOCAL && i < block->op_count; i++) {
        const Op *op = &function->body.ops[block->first_op + i];
        if (op->kind <= OP_STORE && value_is_local(function, op->target, address->number))
            return op->kind == OP_CALL ? op_argument(function, op, 0)
                                       : polled_value(function, block, op->value);
    }
    return address->kind == VALUE_LOCAL ? 0 : value->left;
}

/* The comparison of two values that finds them equal when the condition has this truth, or NULL. */
static const Term *equality(const Term *condition, bool truth)
{
    if (condition->kind != TERM_BINARY || condition->number > OPERATOR_NE)
        return NULL;
    bool are_equal = truth == (condition->number == OPERATOR_EQ);
    return term_is_zero(condition->right) ? equality(condition->left, !are_equal)
           : are_equal                    ? condition
                                          : NULL;
}

void tickets_branch(Run *run, State *state, const Term *condition, guint edge)
{
    condition = condition && run->layout.blocks[run->block].in_loop ? equality(condition, !edge) : NULL;
    if (!condition)
        return;
    const Function *function = run->function;
    const Block *block = &function->body.blocks[run->block];
    const Op *drawing = drawing_of(run, condition->left) ? drawing_of(run, condition->left)
                                                         : drawing_of(run, condition->right);
    guint32 polled = drawing ? polled_value(function, block, block->condition) : 0;
    if (!polled || !drawing->argument_count)
        return;
    const Term *word = run_evaluate(run, state, polled, run->site);
    Call call = {.op = drawing, .callee = function->callees[drawing - function->body.ops]};
    if (are_neighbours(word, run_evaluate(run, state, op_argument(function, drawing, 0), run->site)))
        run_take(run, state, run_hold(run, &call, word, HOLD_SPIN));
}
