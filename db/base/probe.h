/* The questions that a parse asks of the file system. Each has a name and the hash of its answer, so that a
 * worker can record it and a later run can ask it again. Every answer is 0 if nothing is there. */
#pragma once

#include "db/base/file_tree.h"

typedef enum {
    PROBE_CONTENT, /* of the regular file that has this real path; the name is the stored path itself */
    PROBE_TARGET,  /* where a path leads, as it was spelled, through any links */
    PROBE_LISTING, /* the names in a folder */
} ProbeKind;

/* `path` is relative to the root, or absolute. Free the result with g_free. */
char *probe_name(ProbeKind kind, const char *path);

/* The reverse. `*path` points into `name`. */
ProbeKind probe_kind(const char *name, const char **path);

/* For something that exists, and whose real path is `real`. */
guint64 target_hash(const char *root, const char *real, bool is_folder);

guint64 listing_hash(FileTree *tree, const char *folder);
