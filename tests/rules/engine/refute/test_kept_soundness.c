/* A kept search with an unsound read or outcome is not taken. */
#include "rules/engine/refute/kept.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

enum { DIGEST = 7, BUDGET = 100 };

static const char *const program[] = {"void fail() { exit(1); } void watched() { fail(); }", NULL};

static void answer_nothing(G_GNUC_UNUSED Read *read, G_GNUC_UNUSED void *data)
{
}

static Solved *solve(GBytes *earlier)
{
    Solved *solved = solved_new(program, earlier);
    solver_summary(solved->engine->solver, solved_function(solved, "watched"));
    return solved;
}

static const Effect *exit_of(const Solved *solved, const char *name)
{
    return solver_summary(solved->engine->solver, solved_function(solved, name))->effects[0];
}

/* Keeps a search for the exit of `watched`, and says whether the next analysis takes it. Ends the journal. */
static bool is_taken(const Solved *first, Topic topic, Outcome outcome)
{
    Reads reads = reads_new(first->engine->solver->terms, answer_nothing, NULL);
    Kept kept = kept_new(first->engine->solver, &reads);
    reads_get(&reads, topic);
    kept_add(&kept, DIGEST, BUDGET, outcome);
    kept_clear(&kept);
    reads_clear(&reads);

    g_autoptr(GBytes) journal = solved_finish_journal(first, NULL, &(Summaries){0});
    g_autoptr(Solved) next = solve(journal);
    reads = reads_new(next->engine->solver->terms, answer_nothing, NULL);
    kept = kept_new(next->engine->solver, &reads);
    Claim claim = {.effect = *exit_of(next, "watched")};
    /* As a handler's does, its path starts above the first body. */
    Trace bound = {.function = &(Function){.kind = FUNCTION_BOUND}, .next = claim.effect.path};
    claim.effect.path = &bound;
    bool is_found = kept_find(&kept, &claim, DIGEST, BUDGET);
    kept_clear(&kept);
    reads_clear(&reads);
    return is_found;
}

static bool takes_read(Topic topic, bool has_functions)
{
    g_autoptr(Solved) solved = solve(NULL);
    topic.function = topic.other = has_functions ? solved_function(solved, "watched") : NULL;
    return is_taken(solved, topic, (Outcome){.stop.text = "no way"});
}

TEST(a_read_has_what_its_kind_speaks_of)
{
    for (ReadKind kind = 0; kind < READ_KIND_COUNT; kind++)
        assert_int_equal(takes_read((Topic){.kind = kind}, false), kind == READ_LOCK);
}

TEST(a_read_stays_within_its_functions)
{
    assert_true(takes_read((Topic){READ_WITHIN, .number = 1, .site = 1}, true));
    assert_false(takes_read((Topic){READ_WITHIN, .number = 999}, true));
    assert_false(takes_read((Topic){READ_ALREADY, .site = 999}, true));
    assert_true(takes_read((Topic){READ_ANSWER, .number = ASK_FLOW, .site = 1}, true));
    assert_false(takes_read((Topic){READ_ANSWER, .number = ASK_FLOW, .site = 999}, true));
    assert_false(takes_read((Topic){READ_ANSWER, .number = TELL_REACHED}, true));
}

static bool takes_arrival(Spark trigger, const char *start, bool has_subject)
{
    g_autoptr(Solved) solved = solve(NULL);
    const Effect *exit = exit_of(solved, start);
    Way way = {.path = exit->path, .subject = has_subject ? exit->subject : NULL};
    return is_taken(solved, (Topic){.kind = READ_LOCK},
                    (Outcome){.arrival = {true, .trigger = trigger, .way = way}});
}

TEST(an_outcome_fits_its_claim)
{
    const Spark always = {.text = "always"};
    assert_true(takes_arrival(always, "watched", true));
    assert_false(takes_arrival(always, "fail", true));
    assert_false(takes_arrival(always, "watched", false));
    assert_false(takes_arrival((Spark){0}, "watched", true));
    assert_false(takes_arrival((Spark){TRIGGER_FIRST_USE + 1, .text = "always"}, "watched", true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_read_has_what_its_kind_speaks_of),
                                       cmocka_unit_test(a_read_stays_within_its_functions),
                                       cmocka_unit_test(an_outcome_fits_its_claim)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
