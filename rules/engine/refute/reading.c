/* From the past of a state that has reached a fault, to the evidence that its story rests on and its trigger.
 */
#include "rules/engine/query/thread_order.h"
#include "rules/engine/refute/search.h"

typedef struct {
    const Search *search;
    const Frame *start;   /* in which the claim's path starts */
    const Frame *handler; /* in which its handler starts, or NULL */
    GPtrArray *deciding;  /* Test *: the open tests that the fault depends on, oldest first */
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

static void note_first_use(Reading *reading, FirstUse use)
{
    if (!use.frame)
        return;
    reading->is_possible &= !use.has_run;
    reading->evidence |= use.evidence;
    reading->first_use = reading->first_use.frame ? reading->first_use : use;
}

/* A branch that a state could take only one way stands for the tests that made it that state. */
static void add_deciding(Reading *reading, const Test *test)
{
    for (; test; test = test->outer) {
        const Test *reason = test->kind == TEST_DECIDED ? test_reason(test) : test;
        if (!reason || g_ptr_array_find(reading->deciding, reason, NULL))
            continue;
        if (reason != test)
            add_deciding(reading, reason);
        else if (function_is_project(test->frame->function) && !is_within(test->frame, reading->handler))
            g_ptr_array_add(reading->deciding, (void *)test);
    }
}

static int compare_depths(gconstpointer left, gconstpointer right)
{
    return (int)(*(const Test *const *)left)->depth - (int)(*(const Test *const *)right)->depth;
}

/* Set-up that the holder of a lock does itself is no guess: it runs some time. */
static bool counts_first_use(const Reading *reading, const Frame *frame)
{
    bool holds = reading->search->claim->effect.held.lock;
    return function_is_project(frame->function) &&
           (is_below_start(reading, frame) || (frame == reading->start && !holds));
}

/* Set-up explains its own test, which then leaves the deciding ones. */
static void find_first_uses(Reading *reading, const Frame *frame, const Test *chain)
{
    for (; frame->parent; frame = frame->parent)
        if (frame->call.op && counts_first_use(reading, frame->parent))
            note_first_use(reading, first_use_of_once(reading->search, frame));
    for (const Test *test = chain; test; test = test->outer) {
        const Test *reason = test->kind == TEST_DECIDED ? test_reason(test) : test;
        FirstUse use = reason && counts_first_use(reading, test->frame)
                           ? first_use_of_test(reading->search, test, reason)
                           : (FirstUse){0};
        note_first_use(reading, use);
        if (use.frame)
            g_ptr_array_remove(reading->deciding, (void *)reason);
    }
}

/* Whether a test of something from outside took the way that deals with a failure. */
static bool is_outside_failure(const Test *test)
{
    if (test_origin(test).kind < ORIGIN_ARGUMENT)
        return false;
    const Range *status = test_operand_range(test);
    bool is_negative = status && status->at[status->count - 1].high < 0;
    return test->is_failure || is_negative ||
           (test->block && test->join != NO_JOIN && test_origin(test).kind == ORIGIN_OUTSIDE);
}

/* The test that sets the fault off: the first whose way is doomed, or else the last. What is tested after a
 * failure from outside only says how that is dealt with, unless it is asserted. */
static const Test *primary_test(const Reading *reading)
{
    const Test *last = NULL;
    const Test *outside = NULL;
    for (guint i = 0; i < reading->deciding->len; i++) {
        const Test *test = reading->deciding->pdata[i];
        if (test->block && test->block->is_loop_test)
            continue;
        last = test;
        if (is_outside_failure(test))
            outside = test;
        if (test->is_failure)
            return outside && !(test->block && test->block->is_assertion) ? outside : test;
    }
    return outside ? outside : last;
}

static bool is_broken_invariant(const Test *test)
{
    OriginKind origin = test_origin(test).kind;
    return (test->evidence & EVIDENCE_INVARIANT) || (test->is_failure && origin < ORIGIN_ARGUMENT);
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
    arrival->trigger =
        trigger_of_model(reading->search, effect->path, is_invariant ? TRIGGER_INVARIANT : TRIGGER_OUTSIDE);
    return true;
}

static bool needs_failure(const Effect *effect)
{
    return effect->kind == EFFECT_EXIT || effect_is_exception(effect);
}

static void read_trigger(Reading *reading, Arrival *arrival)
{
    bool is_event = reading->search->claim->kind == CLAIM_EVENT;
    const Test *test = primary_test(reading);
    bool is_invariant = test && is_broken_invariant(test);
    if (!is_invariant && is_event && read_model(reading, &arrival->effect, arrival))
        return;
    if (!test) {
        arrival->trigger = reading->first_use.frame
                               ? trigger_of_first_use(reading->search, &reading->first_use)
                               : look_always("on every call").trigger;
        return;
    }
    bool is_outside = test_origin(test).kind >= ORIGIN_ARGUMENT;
    is_invariant |= !is_outside && is_event && needs_failure(&arrival->effect);
    reading->evidence |= is_invariant ? EVIDENCE_INVARIANT : 0;
    arrival->trigger = trigger_of_test(test, is_invariant ? TRIGGER_INVARIANT
                                             : is_outside ? TRIGGER_OUTSIDE
                                                          : TRIGGER_ALWAYS);
    if (!is_invariant && reading->first_use.frame)
        arrival->trigger = trigger_of_first_use(reading->search, &reading->first_use);
}

/* A thread that blocks itself does so every time, so code in use has some reason why it never goes that way.
 * The likeliest is a callee's test of data that the holder knows more about than the analysis does. */
static void read_guards(Reading *reading, const Arrival *arrival)
{
    if (reading->search->claim->kind != CLAIM_EVENT || needs_failure(&arrival->effect) ||
        !arrival->effect.held.lock)
        return;
    guint count = 0;
    for (guint i = 0; i < reading->deciding->len; i++) {
        const Test *test = reading->deciding->pdata[i];
        count += is_below_start(reading, test->frame) && !test->is_failure &&
                 test_origin(test).kind == ORIGIN_DATA && !(test->block && test->block->is_loop_test);
    }
    reading->evidence |= (count > 0 ? EVIDENCE_GUARDED : 0) | (count > 1 ? EVIDENCE_GUARDED_TWICE : 0);
}

static void read_history(Reading *reading, const Test *history, GPtrArray *unexplained)
{
    const Claim *claim = reading->search->claim;
    for (const Test *test = history; test; test = test->earlier) {
        if (test->evidence & EVIDENCE_CHANGED)
            test_add_unexplained(test, unexplained);
        Sym *flag = claim->joined && test->kind == TEST_OPEN ? test_sym(test) : NULL;
        if (flag && thread_says_done(reading->search->engine, claim->joined, claim->effect.held.lock, flag,
                                     test_operand_range(test)))
            reading->evidence |= EVIDENCE_THREAD_DONE;
    }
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

bool read_arrival(const Search *search, const Frame *frame, const State *state, Arrival *arrival,
                  GPtrArray *unexplained)
{
    g_autoptr(GPtrArray) deciding = g_ptr_array_new();
    Reading reading = {
        .search = search, .deciding = deciding, .evidence = state->past.evidence, .is_possible = true};
    find_frames(&reading, frame);
    add_deciding(&reading, state->past.chain);
    g_ptr_array_sort(deciding, compare_depths);
    for (guint i = 0; i < deciding->len; i++)
        test_add_unexplained(deciding->pdata[i], unexplained);
    term_add_unexplained(frame->replay, search->taken, unexplained);
    find_first_uses(&reading, frame, state->past.chain);
    read_history(&reading, state->past.history, unexplained);
    read_trigger(&reading, arrival);
    read_guards(&reading, arrival);
    arrival->evidence |= reading.evidence;
    return reading.is_possible;
}
