/* The summaries of small functions. */
#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/lock_identity.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

#include <string.h>

static Solved *solve(const char *text)
{
    return solved_new((const char *[]){text, NULL}, NULL);
}

static const Summary *summary_of(const Solved *solved, const char *name)
{
    return solver_summary(solved->engine->solver, solved_function(solved, name));
}

static const Effect *effect_of(const Solved *solved, const char *name, EffectKind kind)
{
    return engine_effect(solved->engine, solved_function(solved, name), kind);
}

static void wrappers_hold_and_release_their_callers_lock(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve("void take(long *m) { pthread_mutex_lock(m); }\n"
                                     "void give(long *m) { pthread_mutex_unlock(m); }\n"
                                     "void hand_over() { take(&a); give(&b); }\n"
                                     "void both() { take(&a); give(&a); }\n");
    const Summary *hand_over = summary_of(solved, "hand_over");
    assert_int_equal(hand_over->outcome_count, 1);
    assert_int_equal(hand_over->outcomes[0].hold_count, 1);
    assert_string_equal(lock_sym(hand_over->outcomes[0].holds[0].lock)->symbol.name, "a");
    assert_int_equal(hand_over->outcomes[0].released_count, 1);
    assert_string_equal(lock_sym(hand_over->outcomes[0].released[0])->symbol.name, "b");
    const Summary *both = summary_of(solved, "both");
    assert_int_equal(both->outcomes[0].hold_count + both->outcomes[0].released_count, 0);
}

static void a_constant_argument_decides_an_exit_two_calls_down(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve("void emit(int level) { if (level > 2) exit(1); }\n"
                                     "void say(int level) { emit(level + 1); }\n"
                                     "void info() { say(1); }\n"
                                     "void fatal() { say(2); }\n");
    assert_null(effect_of(solved, "info", EFFECT_EXIT));
    assert_non_null(effect_of(solved, "fatal", EFFECT_EXIT));
    assert_int_equal(summary_of(solved, "fatal")->outcome_count, 0);
}

static void a_cycle_shares_its_effects_and_the_shortest_path_is_kept(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve("int more();\n"
                                     "void term();\n"
                                     "void sum() { if (more()) term(); }\n"
                                     "void term() { if (more()) sum(); else if (more()) exit(1); }\n"
                                     "void parse() { sum(); term(); }\n");
    assert_ptr_equal(effect_of(solved, "sum", EFFECT_EXIT)->path->callee, solved_function(solved, "term"));
    assert_ptr_equal(effect_of(solved, "parse", EFFECT_EXIT)->path->callee, solved_function(solved, "term"));
}

static void only_the_successful_attempt_holds_the_lock(void **state)
{
    (void)state;
    g_autoptr(Solved) solved =
        solve("void won() { if (pthread_mutex_trylock(&a) == 0) exit(1); }\n"
              "void lost() { if (pthread_mutex_trylock(&b)) exit(1); pthread_mutex_unlock(&b); }\n");
    const GPtrArray *hazards = solved->engine->hazards;
    assert_int_equal(hazards->len, 1);
    assert_ptr_equal(((const Effect *)hazards->pdata[0])->path->function, solved_function(solved, "won"));
    assert_null(effect_of(solved, "won", EFFECT_TAKE));
}

static void a_clause_stops_its_type_and_those_derived_from_it(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve("struct Base {}; struct Derived : Base {};\n"
                                     "void caught() { try { throw Derived(); } catch (Base &) {} }\n"
                                     "void missed() { try { throw Base(); } catch (Derived &) {} }\n"
                                     "void again() { try { throw Derived(); } catch (...) { throw; } }\n");
    assert_null(effect_of(solved, "caught", EFFECT_THROW));
    assert_string_equal(effect_of(solved, "missed", EFFECT_THROW)->exception.type->symbol.name, "Base");
    assert_string_equal(effect_of(solved, "again", EFFECT_THROW)->exception.type->symbol.name, "Derived");
}

static void a_callback_counts_only_for_the_caller_that_passes_it(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve("void each(void (*visit)()) { visit(); }\n"
                                     "void skip() {}\n"
                                     "void stop() { exit(1); }\n"
                                     "void calm() { each(skip); }\n"
                                     "void rash() { each(stop); }\n");
    assert_null(effect_of(solved, "calm", EFFECT_EXIT));
    assert_non_null(effect_of(solved, "rash", EFFECT_EXIT));
}

static void a_loop_is_any_way_back(void **state)
{
    (void)state;
    g_autoptr(Solved) solved =
        solve("void before(), inside(), after(); int more();\n"
              "void run() { before(); again: inside(); if (more()) goto again; after(); }\n");
    const Function *run = solved_function(solved, "run");
    g_autoptr(GString) looped = g_string_new(NULL);
    for (guint site = 0; site < run->body.op_count; site++)
        if (run->callees[site] && op_is_in_loop(run, function_site(run, site)))
            g_string_append_printf(looped, "%s ", run->callees[site]->sym->symbol.name);
    assert_string_equal(looped->str, "inside more ");
}

static void a_lock_that_a_callee_yields_stays_with_whoever_holds_it(void **state)
{
    (void)state;
    g_autoptr(Solved) solved =
        solve("struct Box { long *m; Box *next; };\n"
              "void yield(Box *x) { pthread_mutex_unlock(x->m); pthread_mutex_lock(x->m); }\n"
              "void pump(Box *x) { yield(x); if (x->next) pump(x->next); }\n");
    const Summary *pump = summary_of(solved, "pump");
    assert_int_equal(pump->outcome_count, 1);
    assert_int_equal(pump->outcomes[0].hold_count + pump->outcomes[0].released_count, 0);
}

static void an_exit_is_not_kept_for_every_set_of_released_locks(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve("long m[4]; int maybe();\n"
                                     "#define DROP(i) if (maybe()) pthread_mutex_unlock(m + i);\n"
                                     "void drop() { DROP(0) DROP(1) DROP(2) DROP(3) exit(1); }\n");
    assert_in_range(summary_of(solved, "drop")->effect_count, 1, 5);
    bool keeps_all = false;
    FOR_EACH_EFFECT (effect, summary_of(solved, "drop"), EFFECT_EXIT)
        keeps_all |= !effect->when.released_count;
    assert_true(keeps_all);
}

static guint holds_on_return(const Solved *solved, const char *name)
{
    const Summary *summary = summary_of(solved, name);
    guint count = 0;
    for (guint i = 0; i < summary->outcome_count; i++)
        count += summary->outcomes[i].hold_count;
    return count;
}

static void a_lock_that_only_some_ways_take_is_forgotten_far_above(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve(
        "int maybe();\n"
        "void some0() { if (maybe()) pthread_mutex_lock(&a); } void all0() { pthread_mutex_lock(&a); }\n"
        "#define UP(n, m) void some##n() { some##m(); } void all##n() { all##m(); }\n"
        "UP(1, 0) UP(2, 1) UP(3, 2) UP(4, 3) UP(5, 4)\n");
    assert_int_equal(holds_on_return(solved, "some4"), 1);
    assert_int_equal(holds_on_return(solved, "some5"), 0);
    assert_int_equal(holds_on_return(solved, "all5"), 1);
}

static void elements_that_no_caller_can_tell_apart_have_one_name(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve(
        "struct Bin { long lock; int next; } bins[64]; Bin *pick();\n"
        "void use(int i) { pthread_mutex_lock(&bins[i].lock); pthread_mutex_unlock(&bins[i].lock); }\n"
        "void sweep() { use(pick()->next); use(pick()->next + 1); use(bins[pick()->next].next); use(3); }\n");
    assert_int_equal(summary_of(solved, "sweep")->effect_count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrappers_hold_and_release_their_callers_lock),
        cmocka_unit_test(a_constant_argument_decides_an_exit_two_calls_down),
        cmocka_unit_test(a_cycle_shares_its_effects_and_the_shortest_path_is_kept),
        cmocka_unit_test(only_the_successful_attempt_holds_the_lock),
        cmocka_unit_test(a_clause_stops_its_type_and_those_derived_from_it),
        cmocka_unit_test(a_callback_counts_only_for_the_caller_that_passes_it),
        cmocka_unit_test(a_loop_is_any_way_back),
        cmocka_unit_test(a_lock_that_a_callee_yields_stays_with_whoever_holds_it),
        cmocka_unit_test(an_exit_is_not_kept_for_every_set_of_released_locks),
        cmocka_unit_test(a_lock_that_only_some_ways_take_is_forgotten_far_above),
        cmocka_unit_test(elements_that_no_caller_can_tell_apart_have_one_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
