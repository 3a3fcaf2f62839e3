#include "analyzer/gate/touch.h"
#include "tests/support/findings.h"

#include <string.h>

static bool edit_touches(guint line, const Finding *finding, Checkout *checkout)
{
    g_autofree char *patch = g_strdup_printf("+++ b/a.c\n@@ -%u +%u @@\n-old\n+new\n", line, line);
    g_autoptr(Diff) diff = diff_parse(patch, strlen(patch));
    return touches_story(diff, finding, checkout);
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
        cmocka_unit_test(any_line_of_a_function_on_the_path_counts),
        cmocka_unit_test(every_line_of_the_declaration_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
