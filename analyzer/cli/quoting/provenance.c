#include "analyzer/cli/quoting/provenance.h"

#include "analyzer/index/manifest.h"
#include "db/store/store_snapshots.h"

GPtrArray *provenance_manifests(Store *store, const char *root)
{
    GPtrArray *manifests = store_results_manifests(store);
    if (!manifests->len && store_has_facts_of_results(store))
        g_ptr_array_add(manifests, manifest_new(store, root, NULL, NULL, 0));
    return manifests;
}

void provenance_preserve(Store *store)
{
    g_autoptr(GPtrArray) kept = store_results_manifests(store);
    if (kept->len || !store_has_facts_of_results(store) || !store_root(store))
        return;
    g_autoptr(GBytes) manifest = manifest_new(store, store_root(store), NULL, NULL, 0);
    store_keep_results_manifest(store, manifest);
}
