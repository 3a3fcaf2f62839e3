/* What the commands that read a project share: its compile commands, configuration and database, and the
 * steps from those to results. */
#pragma once

#include "analyzer/cli/console/options.h"
#include "analyzer/cli/console/timings.h"
#include "analyzer/cli/session/budget.h"
#include "analyzer/cli/session/config.h"
#include "analyzer/git/change.h"

/* Owns everything but `options`. */
typedef struct {
    const Options *options;
    Project *project; /* NULL when there are only libraries, or only stored results */
    Config *config;
    Checkout *checkout;
    Change *change;    /* NULL without --staged or --changed-since */
    GPtrArray *named;  /* char *: stored paths of the files and folders that narrow the report */
    char *store_path;  /* NULL when there are only libraries */
    Store *store;      /* NULL until workspace_index */
    IndexReport index; /* of workspace_index */
    Budget budget;     /* has no limit until workspace_index, or without a project */
    Timings timings;
} Workspace;

/* Finds the project that `options` name. `files` (char *, or NULL) are the command's FILE... arguments. */
Workspace *workspace_open(const Options *options, const GPtrArray *files, GError **error);

/* The same for a command whose first argument names a function. `command` is for the error. */
Workspace *workspace_open_for_function(const Options *options, const char *command, GError **error);

/* As workspace_open, but starts from an existing database, which it opens for reading. */
Workspace *workspace_open_stored(const Options *options, GError **error);

/* Also prints the timings, if they were asked for. */
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* Opens the database and brings it up to date, with a progress bar. It is an error if no unit can be parsed.
 * With `rules_follow`, it leaves them a share of the time budget. */
bool workspace_index(Workspace *workspace, bool rules_follow, GError **error);

/* Says on standard error the warnings of `results`, how many of its units were not fully analysed, and the
 * first cause. */
void workspace_warn_of_gaps(const Results *results);

/* False with `error` set if --strict was given and a unit was not fully analysed. */
bool workspace_check_strict(const Workspace *workspace, const Results *results, GError **error);
