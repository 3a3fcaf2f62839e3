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
