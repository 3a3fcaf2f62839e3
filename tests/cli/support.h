/* cmocka, and findings to test with. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analyzer/cli/checkout.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

/* Adds a finding of `lock-leak` about 'lock' to `results`. */
Finding *add_finding(Results *results, const char *file, guint line, const char *function);

/* A checkout that has this one file. */
Checkout *checkout_with(const char *path, const char *text);

/* Asserts that there is an error, that its message holds `part`, and clears it. */
void assert_error(GError **error, const char *part);
