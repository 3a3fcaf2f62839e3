/* Whether the stored results are older than the sources. */
#pragma once

#include "db/store/store.h"

/* The stored path of a file that has changed since they were found, or NULL. The caller frees it. What is
 * merely missing from the build folder, or from outside `root`, does not count: a report is often made
 * without those. */
char *report_first_change(Store *store, const char *root);
