/* Suppression comments applied to findings. */
#include "analyzer/triage/suppress.h"
#include "analyzer/triage/suppress_scan.h"
#include "tests/support/testing.h"

static GBytes *read_text(const char *path, void *text)
{
    return strcmp(path, "a.c") == 0 ? g_bytes_new(text, strlen(text)) : NULL;
}

/* One exit-deadlock on line 2 of a.c, and another on line 2 of b.c. */
static Results *two_findings(void)
{
    Results *results = results_new();
    for (int i = 0; i < 2; i++) {
        Finding *finding = finding_new("exit-deadlock", LEVEL_ERROR);
        finding->message = g_strdup("held");
        finding->at = (Location){g_strdup(i ? "b.c" : "a.c"), 2, 1, 0};
        g_ptr_array_add(results->findings, finding);
    }
    return results;
}

/* Puts a suppression on line 1 of a.c. Every rule but `off` is on. */
static guint apply(Results *results, const char *comment, const char *off)
{
    static const char *const ids[] = {"exit-deadlock", "throwing-dealloc", "unused-suppression", NULL};
    Level levels[G_N_ELEMENTS(ids)];
    for (guint i = 0; ids[i]; i++)
        levels[i] = strcmp(ids[i], off) == 0 ? LEVEL_OFF : LEVEL_WARNING;
    g_autofree char *text = g_strdup_printf("  // " SUPPRESSION_MARKER " %s\nf();\n", comment);
    return suppress_apply(results, &(SuppressInput){"/", NULL, ids, levels, read_text, text, NULL, NULL});
}

static void assert_outcome(const char *comment, const char *off, guint silenced, const char *complaint)
{
    g_autoptr(Results) results = two_findings();
    assert_int_equal(apply(results, comment, off), silenced);
    assert_int_equal(results->findings->len, 2 - silenced + (complaint != NULL));
    const Finding *last = results->findings->pdata[results->findings->len - 1];
    assert_string_equal(last->at.file, complaint ? "a.c" : "b.c");
    if (!complaint)
        return;
    assert_string_equal(last->rule, "unused-suppression");
    assert_true(last->level == LEVEL_WARNING && last->at.line == 1 && last->at.column == 6);
    assert_non_null(strstr(last->message, complaint));
}

static void a_comment_silences_only_its_rule_in_its_file(void **state)
{
    (void)state;
    assert_outcome("exit-deadlock: why", "", 1, NULL);
    assert_outcome("throwing-dealloc: why", "", 0, "'throwing-dealloc' silences nothing");
    assert_outcome("throwing-dealloc, exit-deadlock: why", "", 1, "'throwing-dealloc' silences nothing");
}

static void a_malformed_comment_silences_nothing(void **state)
{
    (void)state;
    assert_outcome("exit-deadlock", "", 0, "gives no reason");
    assert_outcome("exit-dedlock: why", "", 0, "the nearest is 'exit-deadlock'");
}

static void some_unused_comments_are_not_reported(void **state)
{
    (void)state;
    assert_outcome("throwing-dealloc: why", "throwing-dealloc", 0, NULL);
    assert_outcome("throwing-dealloc: why", "unused-suppression", 0, NULL);
    assert_outcome("throwing-dealloc, unused-suppression: why", "", 0, NULL);
    g_autoptr(Results) results = two_findings();
    results_add_problem(results, UNIT_UNCHECKED, "c.c", "out of time");
    assert_int_equal(apply(results, "throwing-dealloc: why", ""), 0);
    assert_int_equal(results->findings->len, 2);
}

static void a_comment_on_an_unproven_finding_is_used(void **state)
{
    (void)state;
    g_autoptr(Results) results = two_findings();
    Finding *finding = results->findings->pdata[0];
    finding->verdict = VERDICT_UNPROVEN;
    finding->level = LEVEL_NOTE;
    assert_int_equal(apply(results, "exit-deadlock: why", ""), 1);
    assert_int_equal(results->findings->len, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comment_silences_only_its_rule_in_its_file),
        cmocka_unit_test(a_malformed_comment_silences_nothing),
        cmocka_unit_test(some_unused_comments_are_not_reported),
        cmocka_unit_test(a_comment_on_an_unproven_finding_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
