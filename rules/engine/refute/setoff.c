/* Which of the tests on the way to a fault sets it off, and whether the outside world decides that one. */
#include "rules/engine/query/path_actions.h"
#include "rules/engine/refute/reading.h"

/* That a loop has a turn, or that a callback or an optional part is there, is nothing amiss. That a search
 * comes to its end, with only failure after it, is. */
bool is_routine(const Decider *decider)
{
    const Test *test = decider->test;
    const Sym *sym = test->term && !decider->is_failure ? test_sym(test) : NULL;
    bool is_pointer = sym && (sym->symbol.flags & SYMBOL_POINTER || sym->type);
    return (test_is_of_loop(decider->test) && !decider->is_failure) ||
           (is_pointer && test_operand_range(test) == test->frame->replay->solver->terms->nonzero);
}

static bool is_plain_failure(const Decider *decider)
{
    const Range *status = test_operand_range(decider->test);
    return decider->is_failure || (status && status->at[status->count - 1].high < 0);
}

/* Whether a test of something from outside may have taken the way that deals with a failure. */
static bool is_outside_failure(const Decider *decider)
{
    const Test *test = decider->test;
    OriginKind origin = test_origin(test).kind;
    if (origin < ORIGIN_ARGUMENT)
        return false;
    return is_plain_failure(decider) || (test->block && test->join != NO_JOIN && origin == ORIGIN_OUTSIDE);
}

static bool tests_static(const Test *test)
{
    const Term *operand = term_operand(test->term);
    return operand && term_is_content(operand) && term_object(operand->left)->kind == TERM_GLOBAL;
}

/* Whether a doomed way only says how a failure from outside is dealt with, as a test of a setting does. An
 * assertion, a search and a callee's check of some object are faults of their own. */
static bool deals_with(const Decider *doomed, const Decider *outside)
{
    if (doomed->is_assertion || (doomed->test->evidence & EVIDENCE_INVARIANT) ||
        test_is_of_loop(doomed->test))
        return false;
    return is_plain_failure(outside) || doomed->test->frame == outside->test->frame ||
           tests_static(doomed->test);
}

/* The test that sets the fault off: the first whose way is doomed, or else the last. */
static const Decider *find_primary(const Reading *reading, const Frame *within)
{
    const Decider *last = NULL;
    const Decider *outside = NULL;
    for (guint i = 0; i < reading->deciders->len; i++) {
        const Decider *decider = decider_at(reading, i);
        if (is_routine(decider) || (within && !is_within(decider->test->frame, within)))
            continue;
        last = decider;
        outside = is_outside_failure(decider) ? decider : outside;
        if (decider->is_failure)
            return outside && deals_with(decider, outside) ? outside : decider;
    }
    return outside ? outside : last;
}

bool is_broken_invariant(const Decider *decider)
{
    return decider && ((decider->test->evidence & EVIDENCE_INVARIANT) ||
                       (decider->is_failure && test_origin(decider->test).kind < ORIGIN_ARGUMENT));
}

/* The callers above the story's own path count if they break an invariant, or if that path has no test. */
static const Decider *primary_decider(const Reading *reading)
{
    const Decider *any = find_primary(reading, NULL);
    const Decider *own = find_primary(reading, reading->start);
    return own && !is_broken_invariant(any) ? own : any;
}

/* A computation that rejected a constant would do so every time. */
static bool rejects_constant(const Trace *end)
{
    if (!model_action(end->callee->model, ACTION_COMPUTE) || !end->op)
        return false;
    guint first = function_has(end->callee, SYMBOL_METHOD);
    const Sym *input = first < end->op->argument_count
                           ? value_sym(end->function, op_argument(end->function, end->op, first))
                           : NULL;
    return input && input->symbol.kind == SYMBOL_VARIABLE && (input->symbol.flags & SYMBOL_CONST);
}

/* A model that says "can" names the trigger itself. One that a check would have prevented needs a mistake. */
static bool read_model(Reading *reading, const Effect *effect, Arrival *arrival)
{
    const Trace *end = trace_end(effect->path);
    if (!(end->evidence & (EVIDENCE_MODEL | EVIDENCE_IMPORT)))
        return false;
    const Action *throws =
        effect_is_exception(effect) ? model_action(function_throw_model(end->callee), ACTION_THROW) : NULL;
    bool is_invariant = throws && throws->b.kind && !model_action(end->callee->model, ACTION_REPORT);
    reading->evidence |= is_invariant ? EVIDENCE_INVARIANT : 0;
    reading->evidence |= throws && rejects_constant(end) ? EVIDENCE_NEVER_STORED : 0;
    arrival->trigger =
        trigger_of_model(reading->search, effect, is_invariant ? TRIGGER_INVARIANT : TRIGGER_OUTSIDE);
    return true;
}

/* The test on which a library throws: the last before the throw. NULL if that is the project's. */
static const Test *library_test(const Test *chain, const Effect *effect)
{
    while (chain && chain->kind != TEST_OPEN && !function_is_project(chain->frame->function))
        chain = chain->outer;
    return effect_is_exception(effect) && chain && !function_is_project(chain->frame->function) ? chain
                                                                                                : NULL;
}

/* A status that a library has kept or worked out may be of its own making. A plain test of its data is a
 * check for misuse, which the project's code has most likely seen to. */
static Evidence library_evidence(const Test *test)
{
    Origin origin = test_origin(test);
    const Function *callee = origin.passed ? origin.passed->call.callee : NULL;
    if (origin.kind != ORIGIN_OUTSIDE)
        return EVIDENCE_INVARIANT | (callee ? 0 : EVIDENCE_GUARDED);
    return callee && model_action(callee->model, ACTION_REPORT) ? EVIDENCE_INVARIANT : 0;
}

/* A library's throw needs a reason of its own, whatever led to the call. */
static bool read_library_throw(Reading *reading, const Test *chain, bool is_broken_already, Arrival *arrival)
{
    const Test *test = library_test(chain, reading->effect);
    if (!test)
        return false;
    Evidence evidence = library_evidence(test);
    reading->evidence |= evidence | (evidence && is_broken_already ? EVIDENCE_GUARDED : 0);
    arrival->trigger =
        trigger_of_test(&(Decider){test, true, false}, evidence ? TRIGGER_INVARIANT : TRIGGER_OUTSIDE);
    return !is_broken_already;
}

bool needs_failure(const Effect *effect)
{
    return effect->kind == EFFECT_EXIT || effect_is_exception(effect);
}

/* A program that looks a key up, and then chooses to exit with a status, is complaining about its input. */
static bool read_lookup(const Reading *reading, const Decider *decider, Arrival *arrival)
{
    if (!decider || reading->effect->kind != EFFECT_EXIT || !decider->is_failure || decider->is_assertion)
        return false;
    const Passed *passed = test_origin(decider->test).passed;
    bool is_standard = passed && passed->call.callee && function_is_standard(passed->call.callee);
    const Function *lookup = is_standard ? lookup_before(passed->frame->function, passed->call.op + 1) : NULL;
    if (lookup)
        arrival->trigger = trigger_of_lookup(decider, lookup);
    return lookup;
}

/* A target of an indirect call that always fails is most likely a stub. */
static void read_untested(Reading *reading, bool is_failure, Arrival *arrival)
{
    bool is_chosen = arrival->evidence & (EVIDENCE_VIRTUAL | EVIDENCE_POINTER);
    if (is_chosen && is_failure && !reading->search->replay.is_from_start)
        reading->evidence |= EVIDENCE_STUB;
    arrival->trigger = reading->first_use.frame ? trigger_of_first_use(reading->search, &reading->first_use)
                                                : look_always("on every call").trigger;
}

static void read_chain(Reading *reading, const Test *chain, Arrival *arrival)
{
    bool is_event = reading->search->claim->kind == CLAIM_EVENT;
    const Decider *test = primary_decider(reading);
    if (is_event && read_lookup(reading, test, arrival))
        return;
    bool is_invariant = is_broken_invariant(test);
    if (!is_invariant && is_event && read_model(reading, reading->effect, arrival))
        return;
    if (is_event && read_library_throw(reading, chain, is_invariant, arrival))
        return;
    bool is_failure = is_event && needs_failure(reading->effect);
    if (!test) {
        read_untested(reading, is_failure, arrival);
        return;
    }
    bool is_outside = test_origin(test->test).kind >= ORIGIN_ARGUMENT;
    is_invariant |= !is_outside && is_failure;
    reading->evidence |= is_invariant ? EVIDENCE_INVARIANT : 0;
    arrival->trigger = trigger_of_test(test, is_invariant ? TRIGGER_INVARIANT
                                             : is_outside ? TRIGGER_OUTSIDE
                                                          : TRIGGER_ALWAYS);
    if (!is_invariant && reading->first_use.frame)
        arrival->trigger = trigger_of_first_use(reading->search, &reading->first_use);
}

/* A misuse may lie on the way without deciding it, as where the code logs a failure and goes on. */
static void read_misuse(const Test *history, Arrival *arrival)
{
    for (const Test *test = history; test && arrival->trigger.kind != TRIGGER_INVARIANT; test = test->earlier)
        if (test->evidence & EVIDENCE_INVARIANT)
            arrival->trigger = trigger_of_test(&(Decider){test, true, false}, TRIGGER_INVARIANT);
}

void read_trigger(Reading *reading, const State *state, Arrival *arrival)
{
    read_chain(reading, state->past.chain, arrival);
    read_misuse(state->past.history, arrival);
}
