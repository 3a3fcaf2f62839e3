/* Brings the database up to date with a project, parsing only the units whose content, headers or flags
 * changed. Parsing happens in worker processes, which never outlive this one. */
#pragma once

#include "analyzer/project/project.h"
#include "db/base/overlay.h"
#include "db/store/store.h"

/* A source to analyse though the compile database lacks it. It takes the commands and targets of `like`, or
 * else of the nearest source of its language, or else of another, less the flags that do not fit. */
typedef struct {
    const char *path;
    const char *like; /* its name on the other side of a rename, or NULL */
} Borrower;

/* Zero is the default of every field. Lists end in NULL, and their paths are stored paths. */
typedef struct {
    guint jobs; /* default: one for each processor */
    bool no_pch;
    guint shard, shard_count; /* index only part `shard`, from 1, of `shard_count` */

    /* The words to append to a source's compile command, which the index frees with g_strfreev. */
    char **(*added_flags)(const char *path, void *data);
    /* Whether to drop this word of a source's compile command, with its value if it takes one. */
    bool (*removes_flag)(const char *path, const char *flag, void *data);
    /* Leaves a unit out of the project altogether. */
    bool (*is_excluded)(const char *path, void *data);

    /* Stops parsing after this many seconds and keeps what is done. The remaining units become
     * UNIT_UNCHECKED, and give no facts. */
    double budget_seconds;
    /* The files that a change touches. They are parsed first, then the units that include them. */
    const char *const *changed_files;
    /* Borrower *, or NULL. One that has a command of its own, is absent or is no source is ignored. */
    const GPtrArray *borrowers;
    /* What to use in place of the work tree. The unit of a source that is absent there is left out. */
    const Overlay *overlay;

    /* What one unit may take before it counts as failed. docs/limits.md has the defaults. */
    guint unit_seconds, unit_megabytes;
    guint cache_megabytes; /* no precompiled header is added to a cache of this size */
    const char *worker;    /* the worker executable, if not the one beside this program */

    /* Called with `done` 0 before the first parse, and after each unit. Never called if `total` is 0. */
    void (*progress)(guint done, guint total, const char *path, void *data);
    void *data; /* for every callback */
} IndexOptions;

typedef struct {
    guint units;    /* in the project or shard, skipped ones included */
    guint usable;   /* those that have facts now */
    guint parsed;   /* in this run */
    guint with_pch; /* of those parsed, how many used a precompiled header */
    guint pch_built;
    /* Wall-clock seconds in this process. */
    double check_seconds, plan_seconds, wait_seconds, store_seconds;
    /* Processor seconds, summed over the workers. */
    double scan_seconds, pch_seconds, parse_seconds, extract_seconds;
} IndexReport;

/* A unit that is broken, missing or crashes its worker is a problem in the store (store_describe_units), not
 * an error. False with `error` set when the database cannot be written or no worker can be started. */
bool index_update(Store *store, const Project *project, const IndexOptions *options, IndexReport *report,
                  GError **error);
