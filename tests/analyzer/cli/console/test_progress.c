#include "analyzer/cli/console/progress.h"
#include "tests/support/testing.h"

#include <string.h>

TEST(the_bar_fills_with_the_work)
{
    g_autofree char *start = progress_line(0, 4, NULL, 80);
    g_autofree char *later = progress_line(3, 4, "a\033.c", 80);
    assert_string_equal(start, "[....................] 0/4 ");
    assert_string_equal(later, "[###############.....] 3/4 a?.c");
}

TEST(the_line_never_wraps)
{
    for (guint columns = 1; columns < 60; columns++) {
        g_autofree char *line = progress_line(1, 2, "src/runtime/opencl/device.cc", columns);
        assert_true(strlen(line) < columns);
        assert_true(columns < 40 || g_str_has_suffix(line, "device.cc"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bar_fills_with_the_work),
        cmocka_unit_test(the_line_never_wraps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
