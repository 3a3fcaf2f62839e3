#include "tests/support/testing.h"

#include <string.h>

void assert_holds(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("expected \"%s\" in \"%s\"", part, text ? text : "(nothing)");
}

void assert_fails_with(GError **error, const char *part)
{
    assert_holds(*error ? (*error)->message : NULL, part);
    g_clear_error(error);
}

int run_rows(const char *group, const void *rows, gsize count, gsize size, CMUnitTestFunction check)
{
    g_autofree struct CMUnitTest *tests = g_new(struct CMUnitTest, count);
    for (gsize i = 0; i < count; i++) {
        void *row = (char *)rows + i * size;
        tests[i] = (struct CMUnitTest){*(const char **)row, check, NULL, NULL, row};
    }
    return _cmocka_run_group_tests(group, tests, count, NULL, NULL);
}
