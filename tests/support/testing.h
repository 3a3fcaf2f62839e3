/* cmocka, and what every suite adds to it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

void assert_holds(const char *text, const char *part);

/* Asserts that there is an error and that its message holds `part`, and clears it. */
void assert_fails_with(GError **error, const char *part);
