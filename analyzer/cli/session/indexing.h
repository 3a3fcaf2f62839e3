/* Bringing a workspace's database up to date, and saying what is missing from it. */
#pragma once

#include "analyzer/cli/session/workspace.h"

/* Does nothing if it is open, or if there are only libraries. */
bool workspace_open_store(Workspace *workspace, GError **error);

/* Opens the database and brings it up to date, with a progress bar. It is an error if no unit can be parsed.
 * With `rules_follow`, it leaves them a share of the time budget. */
bool workspace_index(Workspace *workspace, bool rules_follow, GError **error);

/* Says on standard error the warnings of `results`, how many of its units were not fully analysed, and the
 * first cause. */
void workspace_warn_of_gaps(const Results *results);

/* False with `error` set if --strict was given and a unit was not fully analysed, or a change not compared.
 */
bool workspace_check_strict(const Workspace *workspace, const Results *results, GError **error);
