/* The outcomes of a test that nothing rules out, and that are still not to be expected. */
#include "rules/engine/graph/stored.h"
#include "rules/engine/refute/search.h"

/* Whether `term` can be in `range`, given only that `known` is in `within`. */
static bool agrees(Terms *terms, const Term *known, const Range *within, const Term *term, const Range *range)
{
    static const State empty = {.is_replayed = true};
    Memory memory = {.terms = terms};
    State state;
    state_assign(&state, &empty);
    return !within || !state_assume(&memory, &state, known, within) ||
           state_assume(&memory, &state, term, range);
}

/* The path knew better before a call that may have changed the value, and that need not have. */
static bool needs_change(Terms *terms, const Test *test)
{
    const Term *operand = term_operand(test->term);
    if (!(operand->flags & TERM_HAS_CURRENT) || test->block->is_loop_test)
        return false;
    const Term *unchanged = term_unchanged(terms, operand);
    for (const Test *earlier = test->earlier; earlier; earlier = earlier->earlier) {
        const Term *then = earlier->op ? NULL : term_operand(earlier->term);
        if (!then || then == operand || then->depth != operand->depth ||
            term_unchanged(terms, then) != unchanged)
            continue;
        bool is_polled = earlier->block && earlier->block->is_loop_test;
        return !is_polled && !agrees(terms, term_unchanged(terms, earlier->term), earlier->range,
                                     term_unchanged(terms, test->term), test->range);
    }
    return false;
}

/* All the numbers that the analysed code can leave at an address; NULL if that is any, or if it leaves none.
 */
static const Range *possible_at(const Replay *replay, const Term *address)
{
    Terms *terms = replay->solver->terms;
    Sym *sym = address->sym;
    const Stored *stored = sym && !(sym->symbol.flags & SYMBOL_SYSTEM) ? replay_stored(replay, sym) : NULL;
    if (!stored || stored->is_exposed)
        return NULL;
    if (address->kind == TERM_GLOBAL && !replay_initial(replay, address))
        return NULL;
    if (address->kind == TERM_FIELD && range_is_empty(stored->range))
        return NULL;
    if (term_object(address)->kind != TERM_GLOBAL && sym->owner && sym->owner->has_presets)
        return NULL;
    const Term *initial = term_object(address)->kind == TERM_GLOBAL ? replay_initial(replay, address) : NULL;
    if (initial && initial->kind == TERM_CONSTANT)
        return range_join(terms, stored->range, range_between(terms, initial->number, initial->number));
    return initial || stored->is_set_by_constructor ? stored->range
                                                    : range_join(terms, stored->range, terms->zero);
}

/* A library's user can set its variables, and the structures that it passes. */
static bool is_users_to_set(const Test *test, const Term *address)
{
    const Frame *first = test->frame;
    while (first->parent)
        first = first->parent;
    const Term *object = term_object(address);
    if (object->kind == TERM_GLOBAL)
        return function_is_library(first->function) &&
               (object->sym->symbol.flags & (SYMBOL_EXTERNAL | SYMBOL_HIDDEN)) == SYMBOL_EXTERNAL;
    return object->kind == TERM_PARAMETER && function_is_exported(first->function) &&
           (object->number || !function_has(first->function, SYMBOL_METHOD));
}

static bool needs_unstored_value(const Replay *replay, const Test *test)
{
    const Term *operand = term_operand(test->term);
    return term_is_content(operand) && !is_users_to_set(test, operand->left) &&
           !agrees(replay->solver->terms, operand, possible_at(replay, operand->left), test->term,
                   test->range);
}

/* A timed or tried call fails with the code for "not now", which its caller singles out, or else on misuse.
 */
static bool is_other_code(const Test *test, Origin origin)
{
    const Model *model =
        origin.passed && origin.passed->call.callee ? origin.passed->call.callee->model : NULL;
    const Range *status = test_operand_range(test);
    return (model_action(model, ACTION_LOCK) || model_action(model, ACTION_RETAKE)) && test->is_failure &&
           status && range_has(status, 0) && range_has(status, 1);
}

/* A call that a model knows only to be reliable may answer a question with 1. One that acts gives a status.
 */
static bool is_misuse(const Test *test)
{
    Origin origin = test_origin(test);
    if (origin.kind != ORIGIN_MISUSE)
        return is_other_code(test, origin);
    const Range *status = test_operand_range(test);
    bool acts = origin.passed->call.callee->model->action_count > 1;
    return test->is_failure || (status && !range_has(status, 0) && (acts || !range_has(status, 1)));
}

guint32 weigh_test(Replay *replay, const Test *test)
{
    const Function *function = test->frame->function;
    if (!function_is_project(function))
        return 0;
    guint32 evidence =
        function->body.blocks[test->block->next[test->edge]].needs_bad_value ? EVIDENCE_BAD_VALUE : 0;
    if (!test->term)
        return evidence;
    Terms *terms = replay->solver->terms;
    evidence |= needs_change(terms, test) ? EVIDENCE_CHANGED : 0;
    evidence |= needs_unstored_value(replay, test) ? EVIDENCE_NEVER_STORED : 0;
    return evidence | (is_misuse(test) ? EVIDENCE_INVARIANT : 0);
}
