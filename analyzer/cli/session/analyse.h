/* From a workspace to results. Each call indexes what changed, and closes the database before it returns, so
 * that a slow reader of the output keeps no other run waiting. The caller frees the results. */
#pragma once

#include "analyzer/cli/session/workspace.h"
#include "db/hang/hang.h"
#include "rules/support/pasted.h"

/* The findings of the whole project, less the excluded and suppressed ones, with their fingerprints and
 * the outcomes that hold for them. Stored
 * results are reused when the facts, settings, libraries and this executable are all unchanged. With `keep`,
 * new results replace the stored ones, unless the time budget stopped the rules: then all units are
 * unchecked, and the findings are those of the rules that ended. */
Results *analyse_project(Workspace *workspace, bool keep, GError **error);

/* The same for one side of a change, except that the database stays open. A base's results replace no stored
 * ones, and come from a snapshot if they can: then they have no stories. */
Results *analyse_side(Workspace *workspace, GError **error);

/* The `settings` of the snapshot that an analysis of the workspace would keep, or 0 if a rule or a library
 * that it names is wrong. It analyses and prints nothing. */
guint64 analyse_settings_digest(const Workspace *workspace);

/* As analysis_why, with the findings as analyse_project has them. Nothing but facts is stored. */
Results *analyse_pasted(Workspace *workspace, const Pasted *pasted, GError **error);

/* As analysis_handlers, for the program that the options name. */
Results *analyse_handlers(Workspace *workspace, GError **error);

/* What the backtrace means, by the facts in the open database, which it does not bring up to date, and the
 * `known` results for them. The answer borrows from both arguments. */
Hang *analyse_backtrace(Workspace *workspace, const Backtrace *backtrace, const Results *known,
                        GError **error);

/* As analysis_dump. Nothing but facts is stored. */
Results *analyse_for_dump(Workspace *workspace, const char *name, GPtrArray *lines, GError **error);
