#include "analyzer/index/pch_cache.h"

#include <glib/gstdio.h>
#include <string.h>

#define ERRORS_FILE "errors"
#define MAX_KNOWN_ERRORS 4096
#define NAME_LENGTH 16

struct PchCache {
    Store *store;
    const char *root;
    guint64 room; /* in bytes */
    GPtrArray *groups;
    GHashTable *groups_by_digest;
    GArray *known_errors;
};

static void group_free(void *data)
{
    pch_plan_free(((Group *)data)->plan);
    g_free(data);
}

static Group *find_group(PchCache *cache, guint64 digest)
{
    Group *group = g_hash_table_lookup(cache->groups_by_digest, &digest);
    if (!group) {
        group = g_new(Group, 1);
        *group = (Group){.digest = digest, .plan = pch_plan_new()};
        g_ptr_array_add(cache->groups, group);
        g_hash_table_insert(cache->groups_by_digest, &group->digest, group);
    }
    return group;
}

/* Clang's file holds absolute paths, its own too, so it is of no use once either folder has moved. */
static guint64 place_digest(const PchCache *cache)
{
    return input_digest(cache->root, input_digest(store_cache_folder(cache->store), 0));
}

static char *file_path(const PchCache *cache, const char *name, const char *ending)
{
    return g_strconcat(store_cache_folder(cache->store), "/", name, ending, NULL);
}

/* Counts a header's files against the bound. False if one is missing. */
static bool take_room(PchCache *cache, const char *name)
{
    static const char *const endings[] = {PCH_BINARY, PCH_SUMMARY};
    for (guint i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *path = file_path(cache, name, endings[i]);
        GStatBuf status;
        if (g_stat(path, &status) != 0)
            return false;
        cache->room -= MIN(cache->room, (guint64)status.st_size);
    }
    return true;
}

/* False if the header is of no more use. */
static bool load_node(PchCache *cache, StoredHeader *row)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(row->plan, &size);
    Reader reader = {data, data + size, false};
    guint64 place = reader_key(&reader);
    guint64 group = reader_key(&reader);
    g_autoptr(GArray) identities = read_hashes(&reader);
    if (reader.failed || place != place_digest(cache) || !take_room(cache, row->name))
        return false;
    Node *node = plan_add_node(find_group(cache, group)->plan, g_steal_pointer(&identities));
    node->state = NODE_READY;
    node->row = row;
    return true;
}

static GArray *load_errors(const PchCache *cache)
{
    g_autofree char *path = file_path(cache, ERRORS_FILE, "");
    g_autofree char *data = NULL;
    gsize size = 0;
    g_file_get_contents(path, &data, &size, NULL);
    return g_array_append_vals(g_array_new(false, false, sizeof(guint64)), data,
                               (guint)(size / sizeof(guint64)));
}

PchCache *pch_cache_open(Store *store, const Changes *changes, const char *root, guint megabytes)
{
    PchCache *cache = g_new(PchCache, 1);
    *cache = (PchCache){store,
                        root,
                        (guint64)megabytes << 20,
                        g_ptr_array_new_with_free_func(group_free),
                        g_hash_table_new(g_int64_hash, g_int64_equal),
                        NULL};
    cache->known_errors = load_errors(cache);
    const GPtrArray *rows = store_headers(store);
    for (guint i = 0; i < rows->len; i++) {
        StoredHeader *row = rows->pdata[i];
        if (row->plan && !(changes_is_current(changes, &row->inputs) && load_node(cache, row)))
            store_retire_header(store, row);
    }
    return cache;
}

void pch_cache_free(PchCache *cache)
{
    g_autofree char *path = file_path(cache, ERRORS_FILE, "");
    if (cache->known_errors->len > 0 && g_file_test(store_cache_folder(cache->store), G_FILE_TEST_IS_DIR))
        g_file_set_contents_full(path, cache->known_errors->data,
                                 (gssize)(cache->known_errors->len * sizeof(guint64)),
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL);
    g_array_unref(cache->known_errors);
    g_hash_table_unref(cache->groups_by_digest);
    g_ptr_array_unref(cache->groups);
    g_free(cache);
}

Group *pch_cache_group(PchCache *cache, const Flags *flags)
{
    Flags shared = *flags;
    g_autoptr(GPtrArray) arguments = shared.arguments = g_ptr_array_new();
    for (guint i = 0; i < flags->arguments->len; i++)
        if (!is_own_macro_flag(flags->arguments->pdata[i]) && !is_own_folder_flag(flags->arguments->pdata[i]))
            g_ptr_array_add(arguments, flags->arguments->pdata[i]);
    return find_group(cache, flags_digest(&shared, NULL));
}

const GPtrArray *pch_cache_groups(const PchCache *cache)
{
    return cache->groups;
}

/* Random, so that a file which a retired header left, or which another run wrote, is never taken for it. */
static const char *name_of(Node *node)
{
    if (!node->name)
        node->name = node->row ? g_strdup(node->row->name)
                               : g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
    return node->name;
}

char *pch_cache_path(const PchCache *cache, Node *node)
{
    return file_path(cache, name_of(node), "");
}

bool pch_cache_has_room(const PchCache *cache)
{
    const char *folder = store_cache_folder(cache->store);
    return cache->room > 0 && (g_mkdir(folder, 0777) == 0 || g_file_test(folder, G_FILE_TEST_IS_DIR));
}

void pch_cache_add(PchCache *cache, const Group *group, Node *node, const Parsed *parsed)
{
    GByteArray *bytes = g_byte_array_new();
    bytes_put_key(bytes, place_digest(cache));
    bytes_put_key(bytes, group->digest);
    put_hashes(bytes, node->identities);
    g_autoptr(GBytes) plan = g_byte_array_free_to_bytes(bytes);
    node->row = store_add_header(cache->store, name_of(node), plan, parsed);
    node->state = NODE_READY;
    take_room(cache, node->name);
}

void pch_cache_drop(PchCache *cache, Node *node)
{
    node->state = NODE_UNUSABLE;
    if (node->row && node->row->plan)
        store_retire_header(cache->store, node->row);
}

GArray *pch_cache_known_errors(const PchCache *cache)
{
    return cache->known_errors;
}

void pch_cache_learn_errors(PchCache *cache, const GArray *errors)
{
    GArray *known = cache->known_errors;
    for (guint i = 0; i < errors->len; i++)
        if (!hashes_contain(known, g_array_index(errors, guint64, i)))
            g_array_append_val(known, g_array_index(errors, guint64, i));
    if (known->len > MAX_KNOWN_ERRORS)
        g_array_remove_range(known, 0, known->len - MAX_KNOWN_ERRORS);
}

void pch_cache_sweep(const Store *store)
{
    const char *folder = store_cache_folder(store);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GHashTable) live = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *rows = store_headers(store);
    for (guint i = 0; i < rows->len; i++)
        if (((const StoredHeader *)rows->pdata[i])->plan)
            g_hash_table_add(live, ((const StoredHeader *)rows->pdata[i])->name);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *name = g_strndup(entry, strspn(entry, "0123456789abcdef"));
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        if (strlen(name) == NAME_LENGTH && !g_hash_table_contains(live, name))
            g_unlink(path);
    }
}
