/* cmocka, and an empty working folder for each test. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define IN_SCRATCH(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The state is the folder's real path. */
int enter_scratch(void **state);
int leave_scratch(void **state);

/* Makes the folders above the file too. */
void write_file(const char *path, const char *text);

void assert_holds(const char *text, const char *part);

/* Asserts that there is an error and that its message holds `part`, and clears it. */
void assert_fails_with(GError **error, const char *part);
