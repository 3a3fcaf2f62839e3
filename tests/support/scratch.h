/* An empty working folder for each test. */
#pragma once

#include "tests/support/testing.h"

#define IN_SCRATCH(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

/* The state is the folder's real path. */
int enter_scratch(void **state);
int leave_scratch(void **state);

/* Makes the folders above the file too. */
void write_file(const char *path, const char *text);
