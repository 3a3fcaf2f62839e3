#include "analyzer/triage/baseline_write.h"
#include "analyzer/triage/fingerprint.h"
#include "tests/support/findings.h"

#include <string.h>

#define HEADER "# exitlint baseline, version 1"
/* What each version writes for grow() in a.c. Users' files hold such lines, so they must not change. */
#define GROW "lock-leak a.c grow lock c4671c6eb09b72880000-ad719d32"
#define NEW_HEADER "# exitlint baseline, version 2"
#define NEW_GROW "lock-leak a.c grow lock c4671c6eb09b72880000/af6e69"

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
    baseline_apply(baseline, results, checkout);
    return baseline_tally(baseline, results, &(BaselineScope){0}).fixed;
}

static GString *record(const char *before, const Results *results, const char *source)
{
    g_autoptr(Checkout) checkout = checkout_with("a.c", source);
    g_autoptr(Baseline) baseline = baseline_parse("b", before, strlen(before), NULL);
    assert_non_null(baseline);
    return baseline_record(baseline, &(BaselineRun){.results = results, .checkout = checkout}, NULL);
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
    g_autoptr(Results) results = results_new();
    add_finding(results, "z\n\xe9.c", 1, "grow");
    add_finding(results, "z.c", 1, "shrink");
    add_finding(results, "a.c", 1, "grow");
    fingerprints_assign(results->findings);
    g_autoptr(GString) text = record(HEADER, results, "return;\n");
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    assert_int_equal(g_strv_length(lines), 5);
    assert_string_equal(lines[0], NEW_HEADER);
    assert_true(g_str_has_prefix(lines[1], "lock-leak \"z\\012\\351.c\" grow lock "));
    assert_string_equal(lines[2], NEW_GROW);
}

TEST(any_name_comes_back_from_its_line)
{
    static const char *const names[] = {"-",        "a b",     "#",           "\"",   "\\",
                                        "places=9", "x\t\r\n", "caf\xc3\xa9", "\xff", "unproven"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Results) results = results_new();
        Finding *finding = add_finding(results, names[i], 1, names[i]);
        finding->signature = g_strdup(names[i]);
        names_add(finding->exceptions, names[i]);
        fingerprints_assign(results->findings);
        g_autoptr(GString) text = record(HEADER, results, "");
        assert_int_equal(apply(text->str, text->len, results, ""), 0);
        assert_true(is_known(results, 0));
        g_autoptr(GString) again = record(text->str, results, "");
        assert_string_equal(again->str, text->str);
    }
}

TEST(an_upgraded_line_replaces_the_old_one_beside_it)
{
    const char *text = NEW_HEADER "\n" GROW " # old\n" NEW_GROW "\n" HEADER "\n";
    g_autoptr(Results) results = findings_in_grow(1);
    ((Finding *)results->findings->pdata[0])->count = 2;
    assert_int_equal(apply(text, strlen(text), results, "return;\n"), 0);
    assert_false(is_known(results, 0));
    assert_string_equal(((Finding *)results->findings->pdata[0])->baseline_reason, "old");
}

TEST(twins_take_the_entries_that_cover_them)
{
    g_autoptr(Results) results = findings_in_grow(2);
    ((Finding *)results->findings->pdata[0])->count = 2;
    g_autoptr(GString) text = record(HEADER, results, "a;\nb;\n");
    ((Finding *)results->findings->pdata[0])->count = 1;
    ((Finding *)results->findings->pdata[1])->count = 2;
    apply(text->str, text->len, results, "c;\nd;\n");
    assert_true(is_known(results, 0) && is_known(results, 1));
}

TEST(an_unjudged_entry_stays_beside_the_twin_that_took_its_fingerprint)
{
    g_autoptr(Results) both = findings_in_grow(2);
    g_autoptr(GString) before = record(HEADER, both, "a;\nb;\n");
    g_autoptr(Results) one = findings_in_grow(1);
    results_add_problem(one, UNIT_INCOMPLETE, "b.c", "no header");
    g_autoptr(GString) after = record(before->str, one, "b;\n");
    apply(after->str, after->len, both, "a;\nb;\n");
    assert_true(is_known(both, 0) && is_known(both, 1));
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
        {"# exitlint baseline, version 3\n", "version 3"},
        {NEW_HEADER "\nlock-leak a.c grow lock places=many c4671c6eb09b72880000/000000",
         "b:2: 'places=many'"},
        {NEW_HEADER "\nlock-leak c4671c6eb09b72880000/000000", "b:2: the line lacks"},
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
        cmocka_unit_test(any_name_comes_back_from_its_line),
        cmocka_unit_test(an_upgraded_line_replaces_the_old_one_beside_it),
        cmocka_unit_test(twins_take_the_entries_that_cover_them),
        cmocka_unit_test(an_unjudged_entry_stays_beside_the_twin_that_took_its_fingerprint),
        cmocka_unit_test(a_new_twin_above_a_known_finding_is_the_one_reported),
        cmocka_unit_test(a_repeated_line_excuses_one_finding),
        cmocka_unit_test(an_entry_is_fixed_only_if_it_was_looked_for),
        cmocka_unit_test(editors_may_save_it_their_own_way),
        cmocka_unit_test(a_damaged_file_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
