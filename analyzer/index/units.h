/* From a project's commands to its units: each distinct source, target and set of flags, once. */
#pragma once

#include "analyzer/index/index.h"
#include "analyzer/project/flags.h"
#include "db/base/file_tree.h"
#include "db/store/store_index.h"

typedef struct Unit {
    char *source; /* real */
    char *path;   /* stored */
    char *target;
    char *home; /* see target_home; NULL with no target */
    Flags *flags;
    guint64 flags_digest;
    StoredUnit *row;   /* NULL until the indexer finds or adds it */
    struct Unit *twin; /* differs only in its target, and gets the facts of this one's parse; or NULL */
} Unit;

guint64 unit_identity(const char *path, const char *target, guint64 flags_digest);

/* Unit *, in an order that does not depend on that of the commands. Only the shard's, if `options` names one;
 * `project_digest` is of all. */
GPtrArray *units_list(const Project *project, FileTree *tree, const IndexOptions *options,
                      guint64 *project_digest);
