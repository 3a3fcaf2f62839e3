/* Work that is bounded, counted in steps, and what is still known after the bounds. */
#include "rules/engine/query/lock_identity.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

#include <string.h>

#define USE "#define USE(m) pthread_mutex_lock(&m), pthread_mutex_unlock(&m)\n"

/* Appends the text `count` times, with its number for each #. */
static void repeat(GString *source, guint count, const char *text)
{
    for (guint i = 0; i < count; i++) {
        g_autoptr(GString) line = g_string_new(text);
        g_autofree char *number = g_strdup_printf("%u", i);
        g_string_replace(line, "#", number, 0);
        g_string_append(source, line->str);
    }
}

static Solved *solve(const GString *source)
{
    return solved_new((const char *[]){source->str, NULL}, NULL);
}

static const Summary *summary_of(const Solved *solved, const char *name)
{
    return solver_summary(solved->engine->solver, solved_function(solved, name));
}

static bool takes(const Solved *solved, const char *name, const char *lock)
{
    FOR_EACH_EFFECT (take, summary_of(solved, name), EFFECT_TAKE)
        if (strcmp(lock_sym(take->subject)->symbol.name, lock) == 0)
            return true;
    return false;
}

static bool has_loss(const Solved *solved, Loss loss)
{
    const Codebase *codebase = solved->engine->codebase;
    guint64 losses = 0;
    for (guint i = 0; i < codebase->body_count; i++)
        losses |= ((const Function *)codebase->functions->pdata[i])->losses;
    return losses >> loss & 1;
}

/* Each member takes a lock of its own and calls all the others. */
static Solved *solve_clique(guint size)
{
    g_autoptr(GString) source = g_string_new(USE "#define ALL ");
    repeat(source, size, "if (getenv(\"\")) f#();");
    g_string_append_c(source, '\n');
    repeat(source, size, "long m#; void f#();");
    repeat(source, size, "void f#() { USE(m#); ALL }\n");
    return solve(source);
}

static void a_cycle_within_its_budget_settles(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve_clique(20);
    assert_true(takes(solved, "f0", "m19") && takes(solved, "f19", "m0"));
    assert_false(has_loss(solved, LOSS_CYCLE_TAKES));
}

static void a_cycle_past_its_budget_is_not_run_again_and_says_so(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solve_clique(150);
    const GPtrArray *instances = solved->engine->solver->instances;
    guint once = 0;
    for (guint i = 0; i < instances->len; i++) {
        const Instance *instance = instances->pdata[i];
        once += instance->runs == 1 && (instance->summary.lost & LOST_TAKES);
    }
    assert_true(once > 0);
    assert_true(has_loss(solved, LOSS_CYCLE_TAKES));
}

static void a_wrapper_of_a_lock_in_a_cycle_leaves_no_release_behind(void **state)
{
    (void)state;
    g_autoptr(GString) source =
        g_string_new("void say(); void take(long *m) { if (getenv(\"\")) say(); pthread_mutex_lock(m); }"
                     "void say() { take(&a); pthread_mutex_unlock(&a); }");
    g_autoptr(Solved) solved = solve(source);
    const Summary *say = summary_of(solved, "say");
    assert_true(say->outcome_count > 0);
    for (guint i = 0; i < say->outcome_count; i++)
        assert_int_equal(say->outcomes[i].hold_count + say->outcomes[i].released_count, 0);
}

static void constants_that_change_round_a_cycle_make_few_contexts(void **state)
{
    (void)state;
    g_autoptr(GString) source = g_string_new(USE);
    repeat(source, 5, "long m#;");
    g_string_append(source, "void spin(int n) {");
    repeat(source, 5, "if (n & 1 << #) pthread_mutex_lock(&m#);");
    g_string_append(source, "if (getenv(\"\")) spin(n + 1);");
    repeat(source, 5, "if (n & 1 << #) pthread_mutex_unlock(&m#);");
    g_string_append(source, "} void start() { spin(0); }");
    g_autoptr(Solved) solved = solve(source);
    assert_true(takes(solved, "start", "m0"));
    assert_in_range(solved_function(solved, "spin")->context_count, 2, 1000);
    assert_true(has_loss(solved, LOSS_CONTEXTS));
}

static void a_long_function_keeps_what_its_arguments_say(void **state)
{
    (void)state;
    g_autoptr(GString) source = g_string_new(USE "int n; void check(int bad) { if (bad) exit(1); }");
    repeat(source, 200, "long m#;");
    g_string_append(source, "void many() {");
    repeat(source, 200, "USE(m#);");
    g_string_append(source, "} void helper() { USE(a); } void work(int bad, int locks) { many();");
    repeat(source, 400, "n = #;");
    g_string_append(source, "if (locks == 1) helper(); check(bad); if (locks == 2) helper(); }"
                            "void calm() { work(0, 0); } void fatal() { work(1, 0); }"
                            "void first() { work(0, 1); } void second() { work(0, 2); }");
    g_autoptr(Solved) solved = solve(source);
    assert_null(engine_effect(solved->engine, solved_function(solved, "calm"), EFFECT_EXIT));
    assert_non_null(engine_effect(solved->engine, solved_function(solved, "fatal"), EFFECT_EXIT));
    assert_false(takes(solved, "calm", "a"));
    assert_true(takes(solved, "first", "a") && takes(solved, "second", "a"));
    assert_true(takes(solved, "calm", "m0") && takes(solved, "calm", "m199"));
}

static void a_long_function_keeps_the_test_that_chose_its_lock(void **state)
{
    (void)state;
    g_autoptr(GString) source = g_string_new("struct S { int kind;");
    repeat(source, 20, "int n#;");
    g_string_append(source, "}; void work(S *s) { s->kind = *getenv(\"\");"
                            "if (s->kind) pthread_mutex_lock(&a); else pthread_mutex_lock(&b);");
    for (guint i = 0; i < 20; i++)
        repeat(source, 20, "s->n# = 1;");
    g_string_append(source, "if (s->kind) pthread_mutex_unlock(&a); else pthread_mutex_unlock(&b); }");
    g_autoptr(Solved) solved = solve(source);
    const Summary *work = summary_of(solved, "work");
    assert_int_equal(work->outcome_count, 1);
    assert_int_equal(work->outcomes[0].hold_count + work->outcomes[0].released_count, 0);
}

static void a_spent_run_still_has_a_hazard_for_each_lock(void **state)
{
    (void)state;
    g_autoptr(GString) source = g_string_new("int n;");
    repeat(source, 4, "long m#;");
    g_string_append(source, "void work() {");
    repeat(source, 4, "if (getenv(\"#\")) pthread_mutex_lock(&m#);");
    repeat(source, 200, "if (getenv(\"\")) n = #;");
    g_string_append(source, "exit(1); }");
    g_autoptr(Solved) solved = solve(source);
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < solved->engine->hazards->len; i++)
        g_hash_table_add(held, (void *)((const Effect *)solved->engine->hazards->pdata[i])->held.lock);
    assert_int_equal(g_hash_table_size(held), 4);
    assert_true(has_loss(solved, LOSS_COMBINATIONS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_within_its_budget_settles),
        cmocka_unit_test(a_cycle_past_its_budget_is_not_run_again_and_says_so),
        cmocka_unit_test(a_wrapper_of_a_lock_in_a_cycle_leaves_no_release_behind),
        cmocka_unit_test(constants_that_change_round_a_cycle_make_few_contexts),
        cmocka_unit_test(a_long_function_keeps_what_its_arguments_say),
        cmocka_unit_test(a_long_function_keeps_the_test_that_chose_its_lock),
        cmocka_unit_test(a_spent_run_still_has_a_hazard_for_each_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
