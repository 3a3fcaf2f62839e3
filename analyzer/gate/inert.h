/* Commits that cannot change a finding, and so need no analysis. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The set of paths that the next commit changes in the repository at `top`. The caller frees it. */
GHashTable *inert_staged_paths(const char *top, GError **error);

/* Whether, by their names, all are documents or files of other languages. */
bool inert_by_name(GHashTable *paths);

/* Whether something may read one of them all the same: a unit of the database at `store_path` has looked for
 * it, or a source, a build file or a configuration names it. In doubt, it says yes. */
bool inert_are_read(GHashTable *paths, const char *top, const char *store_path);
