/* A sound state or summary passes, and each kind of damage is named. */
#include "rules/engine/summary/invariants.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static Solved *solve(void)
{
    return solved_new(WORDS("void leave(int status) { if (status) exit(status); }\n"
                            "void hold(int status) { pthread_mutex_lock(&a); leave(status); }\n"),
                      NULL);
}

TEST(a_damaged_state_is_named)
{
    Terms *terms = terms_new();
    const Term *x = term_parameter(terms, 0);
    const State sound = {
        .constraint_count = 1, .constraints = {{x, terms->zero}}, .cell_count = 1, .cells = {{x, x}}};
    assert_null(states_breach(&sound, 1));

    State damaged = sound;
    damaged.next = (State *)&sound;
    assert_holds(states_breach(&damaged, 1), "within its bound");
    damaged = sound;
    damaged.hold_count = 256;
    assert_holds(states_breach(&damaged, 1), "within its arrays");
    damaged.hold_count = 1;
    assert_holds(states_breach(&damaged, 1), "a hold has a lock");
    damaged = sound;
    damaged.cells[damaged.cell_count++] = sound.cells[0];
    assert_holds(states_breach(&damaged, 1), "one cell");
    damaged = sound;
    damaged.constraints[damaged.constraint_count++] = sound.constraints[0];
    assert_holds(states_breach(&damaged, 1), "one constraint");
    damaged.constraints[0].range = range_meet(terms, terms->zero, terms->nonzero);
    assert_holds(states_breach(&damaged, 1), "impossible path");
    terms_free(terms);
}

TEST(a_damaged_summary_is_named)
{
    g_autoptr(Solved) solved = solve();
    Terms *terms = solved->engine->solver->terms;
    Function *leave = solved_function(solved, "leave");
    const Summary *sound = solver_summary(solved->engine->solver, leave);
    assert_null(summary_breach(sound, leave));
    assert_holds(summary_breach(sound, solved_function(solved, "hold")), "starts in the function");

    Effect effect = *sound->effects[0];
    const Effect *effects[] = {&effect};
    assert_holds(summary_breach(&(Summary){.settled = effects, .settled_count = 1}, leave), "can settle");
    effect.when.constraints = &(Constraint){term_fresh(terms, 0, 0, 0), terms->zero};
    assert_holds(summary_breach(&(Summary){.effects = effects, .effect_count = 1}, leave), "in entry terms");

    Hold local = {.lock = term_local(terms, 1), .taken = effect.path};
    Snapshot outcome = {.holds = &local, .hold_count = 1};
    assert_holds(summary_breach(&(Summary){.outcomes = &outcome, .outcome_count = 1}, leave),
                 "no local lock");
}

/* Whether reading the function's summary kills a child process. */
static bool reading_aborts(Solver *solver, Function *function)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        solver_summary(solver, function);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status);
}

TEST(a_rule_cannot_read_an_unfinished_summary_or_after_a_lost_state)
{
    g_autoptr(Solved) solved = solve();
    Solver *solver = solved->engine->solver;
    Function *hold = solved_function(solved, "hold");
    assert_false(reading_aborts(solver, hold));
    hold->instance->is_final = false;
    assert_true(reading_aborts(solver, hold));
    hold->instance->is_final = true;
    solver->states.spare = solver->states.spare->next;
    assert_true(reading_aborts(solver, hold));
    solver->options.asserts = false;
    assert_false(reading_aborts(solver, hold));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_state_is_named),
        cmocka_unit_test(a_damaged_summary_is_named),
        cmocka_unit_test(a_rule_cannot_read_an_unfinished_summary_or_after_a_lost_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
