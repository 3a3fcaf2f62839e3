/* An analysis that is stopped reports nothing wrong, and leaves summaries that the next one carries on from.
 */
#include "db/results/results_json.h"
#include "rules/driver/analysis.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

static const char *const units[] = {
    "extern \"C\" int atexit(void (*)());\n"
    "void flush() { pthread_mutex_lock(&a); pthread_mutex_unlock(&a); }\n"
    "void start() { atexit(flush); }\n"
    "void fail(int n) { if (n > 3) exit(1); }\n"
    "void odd(int n);\n"
    "void even(int n) { if (n) odd(n - 1); fail(n); }\n"
    "void odd(int n) { if (n) even(n - 1); }\n"
    "void work(int n) { pthread_mutex_lock(&a); odd(n); pthread_mutex_unlock(&a); }\n",
    "#define TEN(x) x x x x x x x x x x\n"
    "int level;\n"
    "void fail(int n);\n"
    "void busy(int n) { pthread_mutex_lock(&a); TEN(TEN(TEN(level++;))) fail(n); pthread_mutex_unlock(&a); "
    "}\n"
    "int leak(int n) { pthread_mutex_lock(&b); if (n) return 1; pthread_mutex_unlock(&b); return 0; }\n",
    NULL};

typedef struct {
    Results *results;
    GBytes *journal;
    guint computed;
    bool has_stopped;
} Pass;

static void pass_clear(Pass *pass)
{
    results_free(pass->results);
    g_bytes_unref(pass->journal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static bool has_turns_left(const Pace *pace)
{
    guint *left = pace->data;
    return (*left)-- > 0;
}

/* Is stopped once it has asked `turns` times whether it may go on. */
static Pass analyse(const Solved *solved, GBytes *earlier, guint turns)
{
    g_autofree Level *levels = g_new(Level, rule_count());
    for (guint i = 0; i < rule_count(); i++)
        levels[i] = rule_info(i)->level;
    Summaries summaries = {.earlier = earlier};
    Pace pace = {.may_go_on = has_turns_left, .data = &turns};
    AnalysisInput input = {&solved->facts, solved->models,      NULL,         levels, &summaries,
                           true,           &(AnalysisCosts){0}, .pace = &pace};
    Results *results = analysis_run(&input, NULL);
    assert_non_null(results);
    return (Pass){results, summaries.added ? summaries.added : g_bytes_new(NULL, 0), summaries.computed,
                  pace.has_stopped};
}

static bool is_among(const Finding *finding, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++)
        if (finding_compare(finding, findings->pdata[i]) == 0)
            return true;
    return false;
}

static void assert_same_results(const Pass *one, const Pass *other)
{
    g_autofree char *first = results_to_json(one->results);
    g_autofree char *second = results_to_json(other->results);
    assert_string_equal(first, second);
}

static void wherever_it_is_stopped_the_next_carries_on(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solved_new(units, NULL);
    g_auto(Pass) whole = analyse(solved, NULL, G_MAXUINT);
    guint most_found = 0;
    guint most_kept = 0;
    for (guint turns = 0;; turns++) {
        g_auto(Pass) cut = analyse(solved, NULL, turns);
        if (!cut.has_stopped) {
            assert_same_results(&cut, &whole);
            break;
        }
        assert_false(cut.results->has_survey);
        for (guint i = 0; i < cut.results->findings->len; i++)
            assert_true(is_among(cut.results->findings->pdata[i], whole.results->findings));
        g_auto(Pass) next = analyse(solved, cut.journal, G_MAXUINT);
        assert_same_results(&next, &whole);
        assert_int_equal(cut.computed + next.computed, whole.computed);
        most_found = MAX(most_found, cut.results->findings->len);
        most_kept = MAX(most_kept, cut.computed);
    }
    assert_true(most_found >= 2);
    assert_true(most_kept >= 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(wherever_it_is_stopped_the_next_carries_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
