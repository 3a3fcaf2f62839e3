/* The stored analysis, brought up to date if need be, for a command that asks about it. */
#pragma once

#include "analyzer/cli/session/workspace.h"

/* The option groups that such a command takes. */
#define OPTIONS_CURRENT (OPTIONS_DATABASE | OPTIONS_PROJECT)

/* It owns all of this. */
typedef struct {
    /* Its `store` is open for reading, which keeps a `check` waiting: close it with current_close_store
     * before anything slow. To write, open its `store_path` after that. Its `project` may be NULL. */
    Workspace *workspace;
    Results *results; /* all that are stored, with their outcomes, and with no baseline or filter applied */
    bool is_stale;    /* they could not be brought up to date, and a warning has said so */

    Options options;   /* the workspace's: the command's own, and where it gave none the last check's */
    Options *recalled; /* the last check's */
} Current;

/* Uses the stored analysis if it is current. Otherwise it analyses and stores as `check` does, with the last
 * check's compile database, --config, --rule and --library unless `options` give others. With no compile
 * database it warns and uses what is stored, or fails if nothing is.
 *
 * `files` (char *, or NULL) are the project if `options` have compiler flags, and narrow the report if they
 * have a program to run. `options` must outlive the
 * result. Units that were not fully analysed are the caller's to tell, as publish_answer does. */
Current *current_open(const Options *options, const GPtrArray *files, GError **error);

/* The same, for a command that needs no findings, which are slow to read. Its results may have only the
 * units. */
Current *current_open_graph(const Options *options, const GPtrArray *files, GError **error);

/* For a command that runs the engine itself. Where the options name no project and a search finds none, the
 * stored facts will do, as after a check of named files. NULL otherwise, and if there are none. */
Current *current_in_place_of_project(const Options *options);

void current_close_store(Current *current);

void current_free(Current *current);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Current, current_free)
