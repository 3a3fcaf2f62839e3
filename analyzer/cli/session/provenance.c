#include "analyzer/cli/session/provenance.h"

#include "analyzer/index/manifest.h"
#include "db/base/paths.h"
#include "db/store/store_snapshots.h"

/* The files besides the units' own on which results depend. */
static char **list_settings(const Workspace *workspace)
{
    const Checkout *checkout = workspace->checkout;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *config = workspace->config->path ? checkout_name(checkout, workspace->config->path)
                                                      : g_strdup(CONFIG_FILE_NAME);
    g_strv_builder_add(builder, config);
    const char *database = project_database(workspace->project);
    g_autofree char *stored = database ? path_stored(checkout->root, database) : NULL;
    if (stored)
        g_strv_builder_add(builder, stored);
    for (guint i = 0; workspace->review && i < workspace->review->drafts->len; i++)
        g_strv_builder_add(builder, workspace->review->drafts->pdata[i]);
    manifest_name_command_files(builder, workspace->project, checkout->overlay);
    return g_strv_builder_end(builder);
}

static void set_manifests(Workspace *workspace, GPtrArray *manifests)
{
    g_clear_pointer(&workspace->manifests, g_ptr_array_unref);
    workspace->manifests = manifests;
}

void provenance_of_facts(Workspace *workspace)
{
    const Checkout *checkout = workspace->checkout;
    /* With no project, the facts are those of an earlier run. */
    g_auto(GStrv) more = workspace->project ? list_settings(workspace) : NULL;
    gint64 started = workspace->project ? budget_start_time(&workspace->budget) : 0;
    set_manifests(workspace, g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref));
    g_ptr_array_add(workspace->manifests, manifest_new(workspace->store, checkout->root, checkout->overlay,
                                                       (const char *const *)more, started));
}

void provenance_of_stored(Workspace *workspace)
{
    Store *store = workspace->store;
    set_manifests(workspace, store_results_manifests(store));
    if (!workspace->manifests->len && store_has_facts_of_results(store))
        g_ptr_array_add(workspace->manifests, manifest_new(store, workspace->checkout->root, NULL, NULL, 0));
}

void provenance_preserve(Store *store)
{
    g_autoptr(GPtrArray) kept = store_results_manifests(store);
    if (kept->len || !store_has_facts_of_results(store) || !store_root(store))
        return;
    g_autoptr(GBytes) manifest = manifest_new(store, store_root(store), NULL, NULL, 0);
    store_keep_results_manifest(store, manifest);
}
