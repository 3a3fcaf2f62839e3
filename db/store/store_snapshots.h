/* What the last few analyses found, without the stories, and what they had read. The findings of a change's
 * base are mostly here, since it was the changed side of the commit before. */
#pragma once

#include "db/store/store.h"

typedef struct {
    gint64 id;
    guint64 settings;  /* the digests of: the configuration, the rules, the libraries and the executable; */
    guint64 commands;  /* the compile commands; */
    guint64 borrowers; /* the sources that were analysed without one; */
    guint64 build;     /* the build files, if it was a side of a change, or else 0; */
    guint64 results;   /* and the results, as store_save_results takes it */
    gint64 taken;      /* when its run started, in microseconds from 1970 */
    GBytes *manifest;  /* of analyzer/index/manifest.h */
} StoredSnapshot;

/* StoredSnapshot *, the last used first. The array owns them, and is empty if they cannot be read. */
GPtrArray *store_snapshots(Store *store);

/* Its findings and its units' problems, which the caller frees. NULL if they are damaged. */
Results *store_snapshot_results(Store *store, const StoredSnapshot *snapshot);

/* Adds a snapshot, less its `id`, unless it is there. Either way it is now the last used. It replaces one
 * that differs only by having no `build`. The last of the saved results is never pushed out. */
bool store_keep_snapshot(Store *store, const StoredSnapshot *snapshot, const Results *results,
                         GError **error);

/* The manifests (GBytes *) of the snapshots of the saved results. The array owns them. */
GPtrArray *store_results_manifests(Store *store);

/* For saved results that have no snapshot, adds one with only a manifest, whose `settings` are 0. It takes
 * the place of no other kind. The next commit keeps it. */
void store_keep_results_manifest(Store *store, GBytes *manifest);

/* Makes it the last used. */
bool store_use_snapshot(Store *store, const StoredSnapshot *snapshot, GError **error);
