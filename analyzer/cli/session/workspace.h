/* What the commands that read a project share: its compile commands, configuration and database. */
#pragma once

#include "analyzer/cli/config/config.h"
#include "analyzer/cli/console/options.h"
#include "analyzer/cli/console/timings.h"
#include "analyzer/cli/session/budget.h"
#include "analyzer/gate/review.h"

/* Owns everything but `options`. */
typedef struct {
    const Options *options;
    Project *project; /* NULL when there are only libraries, or only stored results */
    Config *config;
    Checkout *checkout;
    GPtrArray *borrowers; /* as in IndexOptions */
    GPtrArray *named;     /* char *: stored paths of the files and folders that narrow the report */
    char *store_path;     /* NULL when there are only libraries */
    Store *store;         /* NULL until workspace_index */
    IndexReport index;    /* of workspace_index */
    Budget budget;        /* has no limit without a project */
    Timings timings;
    GPtrArray *manifests; /* GBytes *: of the text that the results were found in; NULL until then */

    Review *review;     /* NULL without --staged or --changed-since */
    const Tree *side;   /* of the review's change */
    bool is_base;       /* then it only borrows the review */
    bool is_as_built;   /* a base's findings date from before the build was configured for the change */
    bool is_uncompared; /* some of the changed side could not be compared with the base */
} Workspace;

/* Finds the project that `options` name. `files` (char *, or NULL) are the command's FILE... arguments. */
Workspace *workspace_open(const Options *options, const GPtrArray *files, GError **error);

/* The same for a command whose first argument names a function. `command` is for the error. */
Workspace *workspace_open_for_function(const Options *options, const char *command, GError **error);

/* As workspace_open, but starts from an existing database, which it opens for reading. */
Workspace *workspace_open_stored(const Options *options, GError **error);

/* For a project and a database that are already found. It takes `project` and `store`, which may be NULL.
 * `named` (char *, or NULL) narrow the report. */
Workspace *workspace_open_at(const Options *options, const GPtrArray *named, Project *project,
                             const char *root, const char *store_path, Store *store, GError **error);

/* The other side of the workspace's review. It must be freed first. */
Workspace *workspace_open_base(const Workspace *workspace, GError **error);

/* The path of the baseline that applies, or NULL. */
const char *workspace_baseline(const Workspace *workspace);

/* Also prints the timings, if they were asked for. */
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)
