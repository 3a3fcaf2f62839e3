/* From the past of a state that has reached a fault, to the evidence that its story rests on and its trigger.
 */
#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/path_actions.h"
#include "rules/engine/query/plain_hold.h"
#include "rules/engine/query/thread_order.h"
#include "rules/engine/refute/search.h"

/* A test in the holder's callee counts three times. */
enum { MANY_GUARDS = 8 };

typedef struct {
    const Search *search;
    const Frame *start;   /* in which the claim's path starts */
    const Frame *handler; /* in which its handler starts, or NULL */
    GArray *deciders;     /* Decider, oldest first */
    GHashTable *seen;     /* a set of Test * */
    FirstUse first_use;
    guint32 evidence;
    bool is_possible;
} Reading;

static bool is_within(const Frame *frame, const Frame *outer)
{
    while (frame && frame != outer)
        frame = frame->parent;
    return outer && frame;
}

static bool is_below_start(const Reading *reading, const Frame *frame)
{
    return frame != reading->start && is_within(frame, reading->start) && !is_within(frame, reading->handler);
}

/* The frame that is pursued while this one is visited, or itself. */
static const Frame *pursued(const Frame *frame)
{
    while (!frame->leg)
        frame = frame->parent;
    return frame;
}

static void note_first_use(Reading *reading, FirstUse use)
{
    if (!use.frame)
        return;
    reading->is_possible &= !use.has_run;
    reading->evidence |= use.evidence;
    reading->first_use = reading->first_use.frame ? reading->first_use : use;
}

static Decider *decider_at(const Reading *reading, guint index)
{
    return &g_array_index(reading->deciders, Decider, index);
}

static guint find_decider(const Reading *reading, const Test *test)
{
    guint index = 0;
    while (index < reading->deciders->len && decider_at(reading, index)->test != test)
        index++;
    return index;
}

/* Which side of a fork a process is on is no condition, nor how a library's constructor went. A handler's own
 * code sets nothing off. */
static bool can_decide(const Reading *reading, const Test *test)
{
    const Passed *passed = test->kind == TEST_SPLIT ? replay_passed(test->frame->replay, test->site) : NULL;
    const Function *callee = passed ? passed->call.callee : NULL;
    if (callee && (model_action(callee->model, ACTION_FORK) ||
                   (function_has(callee, SYMBOL_SYSTEM) && function_has(callee, SYMBOL_CONSTRUCTOR))))
        return false;
    return test->kind != TEST_ONCE && function_is_project(test->frame->function) &&
           !is_within(test->frame, reading->handler);
}

static void add_decider(Reading *reading, Decider decider)
{
    guint index = find_decider(reading, decider.test);
    if (index < reading->deciders->len) {
        decider_at(reading, index)->is_failure |= decider.is_failure;
        decider_at(reading, index)->is_assertion |= decider.is_assertion;
    } else if (can_decide(reading, decider.test)) {
        g_array_append_val(reading->deciders, decider);
    }
}

/* A branch that a state could take only one way stands for the tests that made it that state. */
static void add_deciders(Reading *reading, const Test *chain)
{
    for (const Test *test = chain; test && g_hash_table_add(reading->seen, (void *)test);
         test = test->outer) {
        const Test *reason = test->kind == TEST_DECIDED ? test_reason(test) : test;
        if (!reason)
            continue;
        add_decider(reading, (Decider){reason, test->is_failure, test->block && test->block->is_assertion});
        if (reason != test)
            add_deciders(reading, reason);
    }
}

static int compare_depths(gconstpointer left, gconstpointer right)
{
    return (int)((const Decider *)left)->test->depth - (int)((const Decider *)right)->test->depth;
}

/* Set-up that the holder of a lock does itself is no guess: it runs some time. So does what an object does
 * once in its life, where the story starts. */
static bool counts_first_use(const Reading *reading, const Frame *frame)
{
    bool holds = reading->search->claim->effect.held.lock;
    return function_is_project(frame->function) &&
           (is_below_start(reading, frame) ||
            (frame == reading->start && !holds && !function_has(frame->function, SYMBOL_DESTRUCTOR)));
}

/* Set-up explains its own test, which then is no decider. */
static void find_first_uses(Reading *reading, const Test *chain)
{
    for (const Test *test = chain; test; test = test->outer) {
        const Test *reason = test->kind == TEST_DECIDED ? test_reason(test) : test;
        FirstUse use = reason && counts_first_use(reading, test->frame)
                           ? first_use_of(reading->search, test, reason)
                           : (FirstUse){0};
        note_first_use(reading, use);
        if (use.frame && find_decider(reading, reason) < reading->deciders->len)
            g_array_remove_index(reading->deciders, find_decider(reading, reason));
    }
}

/* That a loop has a turn, or that a callback or an optional part is there, is nothing amiss. That a search
 * comes to its end, with only failure after it, is. */
static bool is_routine(const Decider *decider)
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

static bool tests_object(const Test *test)
{
    const Term *operand = term_operand(test->term);
    return !operand || (term_is_content(operand) && term_object(operand->left)->kind != TERM_GLOBAL);
}

/* Whether a doomed way only says how a failure from outside is dealt with, as a test of a setting does. An
 * assertion, a search and a callee's check of some object are faults of their own. */
static bool deals_with(const Decider *doomed, const Decider *outside)
{
    if (doomed->is_assertion || (doomed->test->evidence & EVIDENCE_INVARIANT) ||
        test_is_of_loop(doomed->test))
        return false;
    return is_plain_failure(outside) || doomed->test->frame == outside->test->frame ||
           !tests_object(doomed->test);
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

static bool is_broken_invariant(const Decider *decider)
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
        effect_is_exception(effect) ? model_action(end->callee->model, ACTION_THROW) : NULL;
    bool is_invariant = throws && throws->b.kind;
    reading->evidence |= is_invariant ? EVIDENCE_INVARIANT : 0;
    reading->evidence |= throws && rejects_constant(end) ? EVIDENCE_NEVER_STORED : 0;
    arrival->trigger =
        trigger_of_model(reading->search, effect->path, is_invariant ? TRIGGER_INVARIANT : TRIGGER_OUTSIDE);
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

/* An error code that a library has kept may be of its own making. */
static bool tests_outside_call(const Test *test)
{
    Origin origin = test_origin(test);
    const Function *callee = origin.passed ? origin.passed->call.callee : NULL;
    return origin.kind == ORIGIN_OUTSIDE && !(callee && model_action(callee->model, ACTION_REPORT));
}

/* Unless a library throws for something outside, the program has misused it, whatever led to the call. */
static bool read_library_throw(Reading *reading, const Test *chain, bool is_broken_already, Arrival *arrival)
{
    const Test *test = library_test(chain, &arrival->effect);
    if (!test)
        return false;
    bool is_outside = tests_outside_call(test);
    reading->evidence |= is_outside ? 0 : is_broken_already ? EVIDENCE_GUARDED : EVIDENCE_INVARIANT;
    arrival->trigger =
        trigger_of_test(&(Decider){test, true, false}, is_outside ? TRIGGER_OUTSIDE : TRIGGER_INVARIANT);
    return !is_broken_already;
}

static bool needs_failure(const Effect *effect)
{
    return effect->kind == EFFECT_EXIT || effect_is_exception(effect);
}

/* A program that looks a key up, and then chooses to exit with a status, is complaining about its input. */
static bool read_lookup(const Decider *decider, Arrival *arrival)
{
    if (!decider || arrival->effect.kind != EFFECT_EXIT || !decider->is_failure || decider->is_assertion)
        return false;
    const Passed *passed = test_origin(decider->test).passed;
    bool is_standard = passed && passed->call.callee && function_is_standard(passed->call.callee);
    const Function *lookup = is_standard ? lookup_before(passed->frame->function, passed->call.op + 1) : NULL;
    if (lookup)
        arrival->trigger = trigger_of_lookup(decider, lookup);
    return lookup;
}

static void read_trigger(Reading *reading, const Test *chain, Arrival *arrival)
{
    bool is_event = reading->search->claim->kind == CLAIM_EVENT;
    const Decider *test = primary_decider(reading);
    if (is_event && read_lookup(test, arrival))
        return;
    bool is_invariant = is_broken_invariant(test);
    if (!is_invariant && is_event && read_model(reading, &arrival->effect, arrival))
        return;
    if (is_event && read_library_throw(reading, chain, is_invariant, arrival))
        return;
    if (!test) {
        bool is_chosen = arrival->evidence & (EVIDENCE_VIRTUAL | EVIDENCE_POINTER);
        reading->evidence |=
            is_chosen && is_event && needs_failure(&arrival->effect) && !reading->search->replay.is_from_start
                ? EVIDENCE_STUB
                : 0;
        arrival->trigger = reading->first_use.frame
                               ? trigger_of_first_use(reading->search, &reading->first_use)
                               : look_always("on every call").trigger;
        return;
    }
    bool is_outside = test_origin(test->test).kind >= ORIGIN_ARGUMENT;
    is_invariant |= !is_outside && is_event && needs_failure(&arrival->effect);
    reading->evidence |= is_invariant ? EVIDENCE_INVARIANT : 0;
    arrival->trigger = trigger_of_test(test, is_invariant ? TRIGGER_INVARIANT
                                             : is_outside ? TRIGGER_OUTSIDE
                                                          : TRIGGER_ALWAYS);
    if (!is_invariant && reading->first_use.frame)
        arrival->trigger = trigger_of_first_use(reading->search, &reading->first_use);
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

/* A thread that blocks itself does so every time, so code in use has some reason why it never goes that way.
 * The likeliest is a callee's test of data that the holder knows more about than the analysis does. The same
 * goes for a use of what is gone. */
static void read_guards(Reading *reading, const Arrival *arrival)
{
    const Claim *claim = reading->search->claim;
    if (!claim->is_use && (claim->kind != CLAIM_EVENT || needs_failure(&arrival->effect)))
        return;
    guint count = 0;
    guint in_callees = 0;
    for (guint i = 0; i < reading->deciders->len; i++) {
        const Decider *decider = decider_at(reading, i);
        bool is_guard = is_within(decider->test->frame, reading->start) && !decider->is_failure &&
                        !test_is_of_loop(decider->test) && !repeats_last(reading, i) &&
                        !is_in_wrapper(decider, &arrival->effect.held) &&
                        test_origin(decider->test).kind == ORIGIN_DATA;
        count += is_guard;
        in_callees += is_guard && !is_routine(decider) && (claim->is_use || arrival->effect.held.lock) &&
                      is_below_start(reading, pursued(decider->test->frame));
    }
    reading->evidence |= in_callees ? EVIDENCE_GUARDED : 0;
    reading->evidence |= count + 2 * in_callees > MANY_GUARDS ? EVIDENCE_MANY_GUARDS : 0;
}

static bool may_choose_locks(const Test *test)
{
    const Function *callee =
        test->kind == TEST_SPLIT ? replay_passed(test->frame->replay, test->site)->call.callee : NULL;
    if (!callee || !callee->instance)
        return false;
    const Summary *summary = &callee->instance->summary;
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
           zero_means_unlocked(reading->search->engine, hold->taken->callee);
}

static void read_history(Reading *reading, const Test *history, GPtrArray *unexplained)
{
    const Claim *claim = reading->search->claim;
    for (const Test *test = history; test; test = test->earlier) {
        if ((test->evidence & EVIDENCE_CHANGED) || (claim->effect.held.lock && may_choose_locks(test)))
            test_add_unexplained(test, unexplained);
        reading->evidence |= ignores_failed_take(reading, test) ? EVIDENCE_KEPT_HOLD : 0;
        Sym *flag = claim->joined && test->kind == TEST_OPEN ? test_sym(test) : NULL;
        if (flag && thread_says_done(reading->search->engine, claim->joined, claim->effect.held.lock, flag,
                                     test_operand_range(test)))
            reading->evidence |= EVIDENCE_THREAD_DONE;
    }
}

/* A misuse may lie on the way without deciding it, as where the code logs a failure and goes on. */
static void read_misuse(const Test *history, Arrival *arrival)
{
    for (const Test *test = history; test && arrival->trigger.kind != TRIGGER_INVARIANT; test = test->earlier)
        if (test->evidence & EVIDENCE_INVARIANT)
            arrival->trigger = trigger_of_test(&(Decider){test, true, false}, TRIGGER_INVARIANT);
}

static void find_frames(Reading *reading, const Frame *frame)
{
    for (; frame; frame = frame->parent) {
        if (frame->leg->claim != reading->search->claim && frame->leg->is_first)
            reading->handler = frame;
        else if (frame->leg->claim == reading->search->claim && frame->leg->starts_path)
            reading->start = frame;
    }
}

static const char *spell_deciders(const Reading *reading)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < reading->deciders->len; i++) {
        const Decider *decider = decider_at(reading, i);
        bool is_outside = test_origin(decider->test).kind >= ORIGIN_ARGUMENT;
        Spark spark = trigger_of_test(decider, is_outside                     ? TRIGGER_OUTSIDE
                                               : is_broken_invariant(decider) ? TRIGGER_INVARIANT
                                                                              : TRIGGER_ALWAYS);
        g_string_append_printf(lines, "  %s:%u  %s\n",
                               function_file(decider->test->frame->function, spark.place.file),
                               spark.place.line, spark.text);
    }
    return arena_string(reading->search->engine->codebase->arena, lines->str);
}

bool read_arrival(const Search *search, const Frame *frame, const State *state, Arrival *arrival,
                  GPtrArray *unexplained)
{
    g_autoptr(GArray) deciders = g_array_new(FALSE, FALSE, sizeof(Decider));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Reading reading = {.search = search,
                       .deciders = deciders,
                       .seen = seen,
                       .evidence = state->past.evidence,
                       .is_possible = true};
    find_frames(&reading, frame);
    add_deciders(&reading, state->past.chain);
    g_array_sort(deciders, compare_depths);
    for (guint i = 0; i < deciders->len; i++)
        test_add_unexplained(decider_at(&reading, i)->test, unexplained);
    term_add_unexplained(frame->replay, search->taken, unexplained);
    arrival->tests = search->keeps_account ? spell_deciders(&reading) : "";
    find_first_uses(&reading, state->past.chain);
    read_history(&reading, state->past.history, unexplained);
    read_trigger(&reading, state->past.chain, arrival);
    read_misuse(state->past.history, arrival);
    read_guards(&reading, arrival);
    arrival->evidence |= reading.evidence;
    return reading.is_possible;
}
