/* Findings and checkouts to test with. */
#pragma once

#include "analyzer/git/checkout.h"
#include "tests/support/testing.h"

/* Adds a finding of `lock-leak` about 'lock' to `results`. */
Finding *add_finding(Results *results, const char *file, guint line, const char *function);

/* A checkout that has this one file. */
Checkout *checkout_with(const char *path, const char *text);
