/* From the past of a state that has reached a fault, to the tests that the fault depends on. */
#include "rules/engine/refute/reading.h"

static void note_first_use(Reading *reading, FirstUse use)
{
    if (!use.frame)
        return;
    reading->is_possible &= !use.has_run;
    if (use.has_run)
        ((Search *)reading->search)->done_before =
            (Spark){.text = "this runs only on a first use that is over by then",
                    .function = use.frame->function,
                    .place = use.place};
    reading->evidence |= use.evidence;
    reading->first_use = reading->first_use.frame ? reading->first_use : use;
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
    Effect effect = way_effect(&arrival->way, search->claim);
    Reading reading = {.search = search,
                       .effect = &effect,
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
    read_trigger(&reading, state, arrival);
    read_guards(&reading);
    arrival->evidence |= reading.evidence;
    return reading.is_possible;
}
