/* The one error domain. A message is complete: it names the cause and, where there is one, the remedy. */
#pragma once

#include <glib.h>

#define EXITLINT_ERROR g_quark_from_static_string("exitlint")

/* Sets `error` and evaluates to false. */
#define FAIL(error, ...) (g_set_error((error), EXITLINT_ERROR, 0, __VA_ARGS__), FALSE)
