/* The tests on the way to a fault that the program probably never takes that way. */
#include "rules/engine/graph/stored.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/refute/reading.h"

/* A test in the holder's callee counts three times. */
enum { MANY_GUARDS = 8 };

/* The frame that is pursued while this one is visited, or itself. */
static const Frame *pursued(const Frame *frame)
{
    while (!frame->leg)
        frame = frame->parent;
    return frame;
}

/* What a lock's own wrapper tests, it tested when it took the hold. */
static bool is_in_wrapper(const Decider *decider, const Hold *hold)
{
    for (const Trace *step = hold->taken; step; step = step->next)
        if (step->callee == decider->test->frame->function)
            return true;
    return false;
}

/* The cases of a switch are one test. */
static bool repeats_last(const Reading *reading, guint index)
{
    const Test *test = decider_at(reading, index)->test;
    const Test *last = index ? decider_at(reading, index - 1)->test : NULL;
    return last && test->term && term_operand(test->term) == term_operand(last->term);
}

/* A field that only constructors set says how its object is to be used, and the object's owner knows that. */
static bool tests_setting(const Test *test)
{
    Sym *field = test_sym(test);
    const Stored *stored =
        field && field->symbol.kind == SYMBOL_FIELD ? replay_stored(test->frame->replay, field) : NULL;
    return stored && stored->is_set_by_constructor && !stored->is_exposed && !stored->is_set_by_others;
}

/* A thread that blocks itself does so every time, so code in use has some reason why it never goes that way.
 * The likeliest is a callee's test of data that the holder knows more about than the analysis does. The same
 * goes for a use of what is gone. */
void read_guards(Reading *reading)
{
    const Claim *claim = reading->search->claim;
    if (!claim->is_use && (claim->kind != CLAIM_EVENT || needs_failure(reading->effect)))
        return;
    guint count = 0;
    guint in_callees = 0;
    for (guint i = 0; i < reading->deciders->len; i++) {
        const Decider *decider = decider_at(reading, i);
        bool is_guard = is_within(decider->test->frame, reading->start) && !decider->is_failure &&
                        !test_is_of_loop(decider->test) && !repeats_last(reading, i) &&
                        !is_in_wrapper(decider, &reading->effect->held) &&
                        test_origin(decider->test).kind == ORIGIN_DATA;
        count += is_guard;
        bool is_in_callee = is_guard && !is_routine(decider) &&
                            (claim->is_use || reading->effect->held.lock) &&
                            is_below_start(reading, pursued(decider->test->frame));
        in_callees += is_in_callee;
        reading->evidence |= is_in_callee && reading->effect->held.lock && tests_setting(decider->test)
                                 ? EVIDENCE_ALLOWED_FOR
                                 : 0;
    }
    reading->evidence |= in_callees ? EVIDENCE_GUARDED : 0;
    reading->evidence |= count + 2 * in_callees > MANY_GUARDS ? EVIDENCE_MANY_GUARDS : 0;
}

static bool may_choose_locks(const Test *test)
{
    Function *callee =
        test->kind == TEST_SPLIT ? replay_passed(test->frame->replay, test->site)->call.callee : NULL;
    if (!callee || callee->kind == FUNCTION_OUTSIDE || (callee->model && !callee->model->follow_body))
        return false;
    const Summary *summary = replay_summary(test->frame->replay, callee);
    for (guint i = 1; i < summary->outcome_count; i++)
        if (summary->outcomes[i].hold_count != summary->outcomes[0].hold_count ||
            summary->outcomes[i].released_count != summary->outcomes[0].released_count)
            return true;
    return false;
}

/* Whether the path goes on as if the call that took its lock had failed to. */
static bool ignores_failed_take(const Reading *reading, const Test *test)
{
    const Hold *hold = &reading->search->claim->effect.held;
    if (!hold->lock || test->kind != TEST_OPEN || test->frame->function != hold->taken->function ||
        !hold->taken->callee || !block_has_op(&test->frame->function->body, test->block, hold->taken->op))
        return false;
    return test_operand_range(test) == test->frame->replay->solver->terms->zero &&
           test_origin(test).kind == ORIGIN_DATA &&
           search_read(reading->search, (Topic){READ_UNLOCKED, .function = hold->taken->callee});
}

/* The numbers that the test finds in a flag, or the bits that it finds set. */
static const Range *seen_in(const Test *test)
{
    const Term *term = test->term;
    if (term && term_applies(term, OPERATOR_AND) && !range_has(test->range, 0))
        return range_between(test->frame->replay->solver->terms, term->right->number, term->right->number);
    return test_operand_range(test);
}

void read_history(Reading *reading, const Test *history, GPtrArray *unexplained)
{
    const Claim *claim = reading->search->claim;
    for (const Test *test = history; test; test = test->earlier) {
        if ((test->evidence & EVIDENCE_CHANGED) || (claim->effect.held.lock && may_choose_locks(test)))
            test_add_unexplained(test, unexplained);
        reading->evidence |= ignores_failed_take(reading, test) ? EVIDENCE_KEPT_HOLD : 0;
        Sym *flag = claim->joined && test->kind == TEST_OPEN ? test_sym(test) : NULL;
        if (flag &&
            search_read(reading->search, (Topic){READ_DONE, .function = claim->joined, .sym = flag,
                                                 .term = claim->effect.held.lock, .range = seen_in(test)}))
            reading->evidence |= EVIDENCE_THREAD_DONE;
    }
}
