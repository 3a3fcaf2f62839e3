/* Finding the project that a command line means. */
#pragma once

#include "analyzer/cli/console/options.h"
#include "analyzer/project/project.h"

/* `files` (char *, or NULL) are the command's FILE... arguments. Leaves `*project` NULL when the libraries
 * are all that there is to analyse. A change is that of the work tree round the working folder, even where
 * the compile database is another's of the same repository. */
bool locate_project(const Options *options, const GPtrArray *files, Project **project, GError **error);

/* The project whose root is `root`, or NULL if no compile database for it is found. */
Project *locate_project_of(const Options *options, const char *root);

/* Whether there is a compile database for a change, sound or not. */
bool locate_has_database(const Options *options);

/* The nearest folder at or above the working one that has a database in the default place, or NULL. The
 * caller frees it. */
char *locate_indexed_folder(void);

/* The root of the project whose default database is meant, which the caller frees. */
char *locate_stored_root(const Options *options, GError **error);
