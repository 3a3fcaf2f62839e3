/* From the values of a body to terms. */
#include "rules/engine/interpret/run.h"

/* A loop that waits on shared memory ends when another thread changes it. */
static const Term *load(Run *run, const State *state, const Term *address, guint32 site)
{
    if (run->function->body.blocks[run->block].is_loop_test && !run->is_entering &&
        term_object(address)->kind != TERM_LOCAL &&
        state_range(&run->memory, state, state_load(&run->memory, state, address)))
        return run_fresh(run, site, address->hash, 0);
    if (spin_is_polled(run, state, address))
        return run_fresh(run, site, address->hash, 0);
    return state_load(&run->memory, state, address);
}

static const Term *evaluate_binary(Run *run, const State *state, const Value *value, guint32 site)
{
    const Term *left = run_evaluate(run, state, value->left, site);
    const Term *right = run_evaluate(run, state, value->right, site);
    run_note_tested(run, left);
    run_note_tested(run, right);
    return term_binary(run->terms, (Operator)value->number, left, right);
}

const Term *run_evaluate(Run *run, const State *state, guint32 id, guint32 site)
{
    const Value *value = &run->function->body.values[id];
    Terms *terms = run->terms;
    Sym *sym = run->function->syms[value->symbol];
    const Term *left = NULL;
    if (value->kind >= VALUE_FIELD && value->kind != VALUE_BINARY)
        left = value->left ? run_evaluate(run, state, value->left, site) : run_fresh(run, site, id, 0);
    switch ((ValueKind)value->kind) {
    case VALUE_CONSTANT:
        return term_constant(terms, value->number);
    case VALUE_STRING:
        return term_string(terms, value->number);
    case VALUE_FUNCTION:
        return term_code(terms, run_ask(run, (Question){.kind = ASK_LINK, .sym = sym}).function);
    case VALUE_LOCAL:
        return run_local(run, value->number);
    case VALUE_GLOBAL:
        return term_global(terms, sym);
    case VALUE_RESULT:
        return run_result_address(run);
    case VALUE_FIELD:
        return term_field(terms, left, sym);
    case VALUE_ELEMENT:
        return term_element(terms, left,
                            value->right ? run_evaluate(run, state, value->right, site)
                                         : run_fresh(run, site, id, 0));
    case VALUE_LOAD:
        return load(run, state, left, site);
    case VALUE_BINARY:
        return evaluate_binary(run, state, value, site);
    case VALUE_TYPED:
        return left;
    default:
        return run_fresh(run, site, 0, 0);
    }
}
