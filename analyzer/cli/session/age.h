/* Whether the stored results are older than the sources. */
#pragma once

#include "analyzer/cli/session/workspace.h"

/* The stored path of a file that has changed since they were found, or NULL. The caller frees it. What is
 * merely missing from the build folder, or from outside `root`, does not count: a report is often made
 * without those. */
char *age_first_change(Store *store, const char *root);

/* Whether the compile database is among the files that have changed. */
bool age_has_other_commands(Store *store, const char *root);

/* Why the results in the workspace's open database are not what an analysis with its options would store now,
 * as a clause, or NULL if they are. The caller frees it. With `has_their_project`, they must be of the
 * workspace's compile commands. With no project at all, missing files count as for age_first_change. */
char *age_flaw(const Workspace *workspace, bool has_their_project);
