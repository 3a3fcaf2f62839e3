#include "analyzer/cli/commands/report_age.h"

#include "analyzer/index/manifest.h"
#include "db/base/paths.h"
#include "db/store/store_snapshots.h"

typedef struct {
    const char *root;
    const char *build; /* the stored path of the compile database's folder, or NULL */
} Places;

static bool is_compile_database(const char *path, G_GNUC_UNUSED void *data)
{
    return g_str_has_suffix(path, "compile_commands.json");
}

static bool counts(const char *path, void *data)
{
    const Places *places = data;
    g_autofree char *absolute = path_absolute(places->root, path);
    bool may_be_missing = g_path_is_absolute(path) || is_compile_database(path, NULL) ||
                          (places->build && path_below(places->build, path));
    return !may_be_missing || g_file_test(absolute, G_FILE_TEST_EXISTS);
}

static char *first_change(Store *store, const char *root, GBytes *manifest)
{
    g_autofree char *database = manifest_first_change(manifest, store, root, NULL, is_compile_database, NULL);
    g_autofree char *build = database ? g_path_get_dirname(database) : NULL;
    return manifest_first_change(manifest, store, root, NULL, counts, &(Places){root, build});
}

char *report_first_change(Store *store, const char *root)
{
    g_autoptr(GPtrArray) snapshots = store_snapshots(store);
    g_autofree char *changed = NULL;
    for (guint i = 0; i < snapshots->len; i++) {
        const StoredSnapshot *snapshot = snapshots->pdata[i];
        if (!store_has_results(store, snapshot->results))
            continue;
        g_autofree char *own = first_change(store, root, snapshot->manifest);
        if (!own)
            return NULL;
        changed = changed ? changed : g_steal_pointer(&own);
    }
    if (changed)
        return g_steal_pointer(&changed);
    /* An older release, and a run that ran out of time, leave no snapshot. Their units tell what they read.
     */
    g_autoptr(GBytes) manifest = manifest_new(store, root, NULL, NULL);
    return first_change(store, root, manifest);
}
