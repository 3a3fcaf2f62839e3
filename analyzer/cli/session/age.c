#include "analyzer/cli/session/age.h"

#include "analyzer/cli/session/analyse.h"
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

static bool holds_commands(const char *path, void *root)
{
    g_autofree char *absolute = path_absolute(root, path);
    return (is_compile_database(path, NULL) || g_str_has_suffix(path, "compile_flags.txt")) &&
           g_file_test(absolute, G_FILE_TEST_EXISTS);
}

static char *changed_commands(Store *store, const char *root, GBytes *manifest)
{
    return manifest_first_change(manifest, store, root, NULL, holds_commands, (void *)root);
}

static char *find_change(Store *store, const char *root, char *(*change_in)(Store *, const char *, GBytes *))
{
    g_autoptr(GPtrArray) snapshots = store_snapshots(store);
    g_autofree char *changed = NULL;
    for (guint i = 0; i < snapshots->len; i++) {
        const StoredSnapshot *snapshot = snapshots->pdata[i];
        if (!store_has_results(store, snapshot->results))
            continue;
        g_autofree char *own = change_in(store, root, snapshot->manifest);
        if (!own)
            return NULL;
        changed = changed ? changed : g_steal_pointer(&own);
    }
    if (changed)
        return g_steal_pointer(&changed);
    /* An older release, and a run that ran out of time, leave no snapshot. Their units tell what they read.
     */
    g_autoptr(GBytes) manifest = manifest_new(store, root, NULL, NULL, 0);
    return change_in(store, root, manifest);
}

char *age_first_change(Store *store, const char *root)
{
    return find_change(store, root, first_change);
}

bool age_has_other_commands(Store *store, const char *root)
{
    g_autofree char *changed = find_change(store, root, changed_commands);
    return changed != NULL;
}

static char *describe_change(char *path)
{
    g_autofree char *changed = path;
    return changed ? g_strdup_printf("%s has changed", changed) : NULL;
}

static char *snapshot_flaw(const Workspace *workspace, const StoredSnapshot *snapshot, guint64 settings,
                           bool has_their_project)
{
    const char *root = workspace->checkout->root;
    char *changed = workspace->project
                        ? manifest_first_change(snapshot->manifest, workspace->store, root, NULL, NULL, NULL)
                        : first_change(workspace->store, root, snapshot->manifest);
    if (changed)
        return describe_change(changed);
    if (snapshot->settings != settings)
        return g_strdup("another exitlint made it, or one with another configuration or other libraries");
    if (has_their_project && snapshot->commands != project_digest(workspace->project))
        return g_strdup("it is of other compile commands");
    return NULL;
}

char *age_flaw(const Workspace *workspace, bool has_their_project)
{
    Store *store = workspace->store;
    if (store_has_older_format(store))
        return g_strdup("an older exitlint made it");
    guint64 settings = analyse_settings_digest(workspace);
    g_autoptr(GPtrArray) snapshots = store_snapshots(store);
    g_autofree char *flaw = NULL;
    for (guint i = 0; i < snapshots->len; i++) {
        const StoredSnapshot *snapshot = snapshots->pdata[i];
        if (!store_has_results(store, snapshot->results) || !snapshot->settings)
            continue;
        g_autofree char *own = snapshot_flaw(workspace, snapshot, settings, has_their_project);
        if (!own)
            return store_is_reindexed(store) ? g_strdup("other code has been indexed into it") : NULL;
        flaw = flaw ? flaw : g_steal_pointer(&own);
    }
    return flaw ? g_steal_pointer(&flaw) : g_strdup("no check of its code has ended");
}
