#include "analyzer/gate/inert.h"

#include "analyzer/gate/kinds.h"
#include "analyzer/git/git.h"
#include "db/base/probe.h"
#include "db/store/store_index.h"

GHashTable *inert_staged_paths(const char *top, GError **error)
{
    return git_field_set(git_output(top, error, "diff", "--cached", "--name-only", "--no-renames",
                                    "--ignore-submodules=dirty", "-z", NULL));
}

static gboolean may_matter(void *path, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data)
{
    return file_kind(path) > FILE_FOREIGN;
}

bool inert_by_name(GHashTable *paths)
{
    return !g_hash_table_find(paths, may_matter, NULL);
}

static gboolean is_in_store(void *path, G_GNUC_UNUSED void *value, void *store)
{
    g_autofree char *probe = probe_name(PROBE_TARGET, path);
    return store_find_file(store, path) || store_find_file(store, probe);
}

static bool were_looked_for(GHashTable *paths, const char *store_path)
{
    if (!g_file_test(store_path, G_FILE_TEST_EXISTS))
        return false;
    g_autoptr(Store) store = store_open(store_path, STORE_READ, NULL);
    return !store || !store_read_rows(store, NULL) || g_hash_table_find(paths, is_in_store, store);
}

static void add_name(void *path, G_GNUC_UNUSED void *value, void *names)
{
    g_autofree char *name = g_path_get_basename(path);
    if (file_kind(path) != FILE_DOCUMENT)
        g_string_append_printf(names, "%s\n", name);
}

/* The database may be older than the line that includes a file. */
static bool are_named(GHashTable *paths, const char *top)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_hash_table_foreach(paths, add_name, names);
    if (!names->len)
        return false;
    GitCall call = {top, .is_search = true, .input = names};
    g_autoptr(GHashTable) naming = git_field_set(
        git_call(call, NULL, "grep", "--cached", "--no-color", "-l", "-z", "-F", "-f", "-", NULL));
    return !naming || !inert_by_name(naming);
}

bool inert_are_read(GHashTable *paths, const char *top, const char *store_path)
{
    return g_hash_table_size(paths) && (were_looked_for(paths, store_path) || are_named(paths, top));
}
