#include "analyzer/triage/baseline_file.h"
#include "analyzer/triage/fingerprint.h"
#include "tests/support/findings.h"

#include <string.h>

#define HEADER "# exitlint baseline, version 1"
/* What version 1 writes for grow() in a.c. Users' files hold such lines, so it must not change. */
#define GROW "lock-leak a.c grow lock c4671c6eb09b72880000-ad719d32"

static const char *fingerprint_at(const Results *results, guint index)
{
    return ((const Finding *)results->findings->pdata[index])->fingerprint;
}

static bool is_known(const Results *results, guint index)
{
    return ((const Finding *)results->findings->pdata[index])->in_baseline;
}

/* One finding in grow() on each of the first `count` lines of a.c. */
static Results *findings_in_grow(guint count)
{
    Results *results = results_new();
    for (guint line = 1; line <= count; line++)
        add_finding(results, "a.c", line, "grow");
    fingerprints_assign(results->findings);
    return results;
}

/* Returns the number of fixed entries. */
static guint apply(const char *text, gsize length, Results *results, const char *source)
{
    g_autoptr(Checkout) checkout = checkout_with("a.c", source);
    g_autoptr(Baseline) baseline = baseline_parse("b", text, length, NULL);
    assert_non_null(baseline);
    return baseline_apply(baseline, results, checkout);
}

TEST(a_fingerprint_ignores_lines_and_the_checkout_folder)
{
    g_autoptr(Results) before = results_new();
    g_autoptr(Results) after = results_new();
    add_finding(before, "/one/lib.h", 3, "(lambda at /one/lib.h:3:9)");
    add_finding(after, "/two/deeper/lib.h", 40, "(lambda at /two/deeper/lib.h:40:12)")->message =
        g_strdup("reworded");
    fingerprints_assign(before->findings);
    fingerprints_assign(after->findings);
    assert_string_equal(fingerprint_at(before, 0), fingerprint_at(after, 0));
}

TEST(fingerprints_are_unique)
{
    g_autoptr(Results) results = findings_in_grow(2);
    add_finding(results, "a.c", 2, "grow");
    add_finding(results, "other/a.c", 1, "grow");
    add_finding(results, "a.c", 1, "shrink");
    fingerprints_assign(results->findings);
    for (guint i = 0; i < results->findings->len; i++)
        for (guint j = 0; j < i; j++)
            assert_string_not_equal(fingerprint_at(results, i), fingerprint_at(results, j));
}

TEST(the_file_is_sorted_with_one_line_a_finding)
{
    g_autoptr(Checkout) checkout = checkout_with("a.c", "return;\n");
    g_autoptr(Results) results = results_new();
    add_finding(results, "z\n\xe9.c", 1, "grow");
    add_finding(results, "a.c", 1, "grow");
    fingerprints_assign(results->findings);
    g_autoptr(GString) text = baseline_format(results->findings, checkout);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    assert_int_equal(g_strv_length(lines), 4);
    assert_string_equal(lines[0], HEADER);
    assert_string_equal(lines[1], GROW);
    assert_true(g_utf8_validate(text->str, -1, NULL));
}

TEST(a_new_twin_above_a_known_finding_is_the_one_reported)
{
    g_autoptr(Results) results = findings_in_grow(2);
    assert_int_equal(apply(HEADER "\n" GROW, strlen(HEADER "\n" GROW), results, "goto out;\n  return ;\n"),
                     0);
    assert_false(is_known(results, 0));
    assert_true(is_known(results, 1));
}

TEST(a_repeated_line_excuses_one_finding)
{
    const char *text = HEADER "\n" GROW "\n" GROW "\n";
    g_autoptr(Results) results = findings_in_grow(2);
    apply(text, strlen(text), results, "rewritten;\nrewritten;\n");
    assert_int_equal(is_known(results, 0) + is_known(results, 1), 1);
}

TEST(an_entry_is_fixed_only_if_it_was_looked_for)
{
    const char *text = HEADER "\n" GROW "\n";
    g_autoptr(Results) results = results_new();
    assert_int_equal(apply(text, strlen(text), results, ""), 1);
    g_ptr_array_add(results->rules_off, g_strdup("lock-leak"));
    assert_int_equal(apply(text, strlen(text), results, ""), 0);
    g_ptr_array_set_size(results->rules_off, 0);
    results_add_problem(results, UNIT_FAILED, "a.c", "crashed");
    assert_int_equal(apply(text, strlen(text), results, ""), 0);
}

TEST(editors_may_save_it_their_own_way)
{
    static const char *const texts[] = {
        "\xef\xbb\xbf" HEADER "\r\n" GROW "\r\n",
        HEADER "\r" GROW "\r",
        "\n" HEADER " \n\n# caf\xe9\n\t" GROW " \t",
        HEADER "\n" GROW "  # accepted until 2.0\n",
        GROW "\n" HEADER "\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Results) results = findings_in_grow(1);
        apply(texts[i], strlen(texts[i]), results, "");
        assert_true(is_known(results, 0));
    }
    gsize length = 0;
    g_autofree char *wide = g_convert(texts[0], -1, "UTF-16LE", "UTF-8", NULL, &length, NULL);
    g_autoptr(Results) results = findings_in_grow(1);
    apply(wide, length, results, "");
    assert_true(is_known(results, 0));
}

TEST(a_damaged_file_is_refused_with_the_cause)
{
    static const char *const rows[][2] = {
        {"", "b is not a baseline"},
        {"{\"findings\": []}\n", "b is not a baseline"},
        {"# exitlint baseline, version 2\n", "version 2"},
        {HEADER "\n<<<<<<< HEAD\n", "b:2: a merge conflict"},
        {HEADER "\n" GROW "\nlock-leak a.c grow lock 12ab\n", "b:3: the line does not end in a fingerprint"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        GError *error = NULL;
        assert_null(baseline_parse("b", rows[i][0], strlen(rows[i][0]), &error));
        assert_fails_with(&error, rows[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fingerprint_ignores_lines_and_the_checkout_folder),
        cmocka_unit_test(fingerprints_are_unique),
        cmocka_unit_test(the_file_is_sorted_with_one_line_a_finding),
        cmocka_unit_test(a_new_twin_above_a_known_finding_is_the_one_reported),
        cmocka_unit_test(a_repeated_line_excuses_one_finding),
        cmocka_unit_test(an_entry_is_fixed_only_if_it_was_looked_for),
        cmocka_unit_test(editors_may_save_it_their_own_way),
        cmocka_unit_test(a_damaged_file_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
