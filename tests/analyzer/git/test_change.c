#include "analyzer/git/change.h"
#include "tests/support/findings.h"

#include <string.h>

#define A_C "--- a/a.c\n+++ b/a.c\n"

static Diff *parse(const char *patch)
{
    return diff_parse(patch, strlen(patch));
}

TEST(new_lines_touch_only_themselves)
{
    g_autoptr(Diff) diff = parse(A_C "@@ -4 +4,2 @@ void f()\n-old\n+one\n+two\n");
    assert_true(diff_touches(diff, "a.c", 5, 9));
    assert_false(diff_touches(diff, "a.c", 1, 3));
    assert_false(diff_touches(diff, "a.c", 6, 9));
    assert_false(diff_touches(diff, "b.c", 4, 4));
    assert_true(diff_shows(diff, "a.c", 4));
    assert_false(diff_shows(diff, "a.c", 3));
}

TEST(a_deletion_touches_what_surrounds_it)
{
    g_autoptr(Diff) diff = parse(A_C "@@ -8,2 +7,0 @@\n-one\n-two\n");
    assert_true(diff_touches(diff, "a.c", 7, 8));
    assert_false(diff_touches(diff, "a.c", 1, 7));
    assert_false(diff_touches(diff, "a.c", 8, 20));
    assert_true(diff_shows(diff, "a.c", 7));
    assert_true(diff_shows(diff, "a.c", 8));
    assert_false(diff_shows(diff, "a.c", 9));
}

TEST(context_is_unchanged_and_content_is_never_a_header)
{
    g_autoptr(Diff) diff = parse(A_C "@@ -1,3 +1,4 @@\n same\n+++ b/other.c\n\n-last\n"
                                     "\\ No newline at end of file\n+last\n");
    g_auto(GStrv) files = diff_files(diff);
    assert_int_equal(g_strv_length(files), 1);
    const bool expected[] = {false, true, false, true};
    for (guint line = 1; line <= G_N_ELEMENTS(expected); line++)
        assert_int_equal(diff_touches(diff, "a.c", line, line), expected[line - 1]);
}

TEST(unusual_paths_are_unquoted)
{
    g_autoptr(Diff) diff = parse("+++ b/a b.c\t\n@@ -0,0 +1 @@\n+x\n"
                                 "+++ \"b/caf\\303\\251\\\".c\"\n@@ -0,0 +1 @@\n+x\n"
                                 "+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
                                 "Binary files a/table.c and b/table.c differ\n");
    g_auto(GStrv) files = diff_files(diff);
    assert_true(g_strv_equal((const char *const *)files,
                             (const char *const[]){"a b.c", "café\".c", "table.c", NULL}));
    assert_true(diff_touches(diff, "table.c", 900, 900));
}

static bool edit_touches(guint line, const Finding *finding, Checkout *checkout)
{
    g_autofree char *patch = g_strdup_printf(A_C "@@ -%u +%u @@\n-old\n+new\n", line, line);
    g_autoptr(Diff) diff = parse(patch);
    return change_touches(&(Change){.diff = diff}, finding, checkout);
}

TEST(any_line_of_a_function_on_the_path_counts)
{
    g_autoptr(Checkout) checkout = checkout_with("a.c", "");
    g_autoptr(Results) results = results_new();
    Finding *finding = add_finding(results, "b.c", 3, "caller");
    Step *step = steps_add(finding_add_part(finding, "holding", 0)->steps);
    *step = (Step){.at = {g_strdup("a.c"), 12, 1, 0}, .first_line = 10, .last_line = 20};
    for (guint line = 9; line <= 21; line++)
        assert_int_equal(edit_touches(line, finding, checkout), line >= 10 && line <= 20);
}

TEST(every_line_of_the_declaration_counts)
{
    g_autoptr(Checkout) checkout = checkout_with("a.c", "int before;\n"
                                                        "static pthread_mutex_t\n"
                                                        "    lock =\n"
                                                        "    PTHREAD_MUTEX_INITIALIZER;\n"
                                                        "int after;\n");
    g_autoptr(Results) results = results_new();
    Finding *finding = add_finding(results, "b.c", 3, "caller");
    finding->subject_at = (Location){g_strdup("a.c"), 3, 5, 4};
    for (guint line = 1; line <= 5; line++)
        assert_int_equal(edit_touches(line, finding, checkout), line >= 2 && line <= 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_lines_touch_only_themselves),
        cmocka_unit_test(a_deletion_touches_what_surrounds_it),
        cmocka_unit_test(context_is_unchanged_and_content_is_never_a_header),
        cmocka_unit_test(unusual_paths_are_unquoted),
        cmocka_unit_test(any_line_of_a_function_on_the_path_counts),
        cmocka_unit_test(every_line_of_the_declaration_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
