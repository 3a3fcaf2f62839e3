/* The precompiled headers of a database: their files, and a plan for each set of flags. */
#pragma once

#include "analyzer/index/changes.h"
#include "analyzer/index/pch_plan.h"
#include "analyzer/project/flags.h"

/* The units that have the same flags, but for their own macros and folders. */
typedef struct {
    guint64 digest;
    Plan *plan;
    guint unit_count; /* for the caller to count in */
} Group;

typedef struct PchCache PchCache;

/* Takes in the store's headers that are still current, and retires the others. */
PchCache *pch_cache_open(Store *store, const Changes *changes, const char *root, guint megabytes);
void pch_cache_free(PchCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PchCache, pch_cache_free)

Group *pch_cache_group(PchCache *cache, const Flags *flags);
const GPtrArray *pch_cache_groups(const PchCache *cache);

/* Where a node's files are or will be, less their endings. Free it with g_free. */
char *pch_cache_path(const PchCache *cache, Node *node);

/* Whether the folder exists, or could be made, and is below its bound. */
bool pch_cache_has_room(const PchCache *cache);

/* Stores a node that has been built. */
void pch_cache_add(PchCache *cache, const Group *group, Node *node, const Parsed *parsed);

/* Stops the use of a node, now and in later runs. */
void pch_cache_drop(PchCache *cache, Node *node);

/* guint64: errors that a parse without a precompiled header has had, and that therefore are no sign of a bad
 * one. They are kept between runs. */
GArray *pch_cache_known_errors(const PchCache *cache);
void pch_cache_learn_errors(PchCache *cache, const GArray *errors);

/* Deletes the files that no header of the store has. */
void pch_cache_sweep(const Store *store);
