#include "analyzer/git/diff.h"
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
    assert_false(diff_touches(diff, "other.c", 1, 9));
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
    assert_true(diff_touches(diff, "a b.c", 1, 1));
    assert_true(diff_touches(diff, "café\".c", 1, 1));
    assert_true(diff_touches(diff, "table.c", 900, 900));
}

static void assert_was(const Diff *diff, guint line, guint first, guint last)
{
    Lines old = diff_old_lines(diff, "a.c", line);
    assert_int_equal(old.first, first);
    assert_int_equal(old.last, last);
}

TEST(a_line_is_traced_to_where_it_was)
{
    g_autoptr(Diff) diff = parse(A_C "@@ -2,0 +3,2 @@\n+one\n+two\n"
                                     "@@ -5,3 +7 @@\n-a\n-b\n-c\n+abc\n"
                                     "@@ -10,2 +9,0 @@\n-x\n-y\n");
    assert_was(diff, 2, 2, 2);
    assert_was(diff, 4, 3, 2);
    assert_was(diff, 5, 3, 3);
    assert_was(diff, 7, 5, 7);
    assert_was(diff, 9, 9, 9);
    assert_was(diff, 10, 12, 12);
}

TEST(a_renamed_file_has_its_old_name)
{
    g_autoptr(Diff) diff = parse("rename from \"caf\\303\\251.c\"\nrename to a.c\nrename from lost.c\n");
    assert_string_equal(diff_old_name(diff, "a.c"), "café.c");
    assert_string_equal(diff_old_name(diff, "b.c"), "b.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_lines_touch_only_themselves),
        cmocka_unit_test(a_deletion_touches_what_surrounds_it),
        cmocka_unit_test(context_is_unchanged_and_content_is_never_a_header),
        cmocka_unit_test(unusual_paths_are_unquoted),
        cmocka_unit_test(a_line_is_traced_to_where_it_was),
        cmocka_unit_test(a_renamed_file_has_its_old_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
