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

/* Runs `check` once for each row of a table, as a test of its own with the row as its state. A row's first
 * member is its name. Gives the number that failed. */
#define RUN_ROWS(rows, check) run_rows(#rows, rows, G_N_ELEMENTS(rows), sizeof *(rows), check)
int run_rows(const char *group, const void *rows, gsize count, gsize size, CMUnitTestFunction check);
