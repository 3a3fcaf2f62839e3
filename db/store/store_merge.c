/* Joining the shards of one project into one database. */
#include "db/base/error.h"
#include "db/store/store_private.h"

#include <sys/stat.h>

typedef struct {
    Store *into, *from;
    GHashTable *headers; /* a StoredHeader * of `from` to its copy */
    GHashTable *units;   /* the set of copied units */
} Merge;

static bool is_same_file(const Store *store, const char *path)
{
    struct stat ours;
    struct stat other;
    return fstat(store->lock, &ours) == 0 && stat(path, &other) == 0 && ours.st_dev == other.st_dev &&
           ours.st_ino == other.st_ino;
}

static bool check_finished(Store *shard, GError **error)
{
    for (guint i = 0; i < shard->units->len; i++) {
        const StoredUnit *unit = shard->units->pdata[i];
        if (unit->is_unchecked || unit->state == STATE_NEW)
            return FAIL(error, "%s is unfinished: %s was not parsed; index that shard again", shard->path,
                        unit->path);
    }
    return true;
}

static bool check_shard(Store *shard, const Store *first, GError **error)
{
    const Origin *origin = &shard->origin;
    if (origin->shard_count == 0)
        return FAIL(error, "%s is not a shard; make one with `exitlint index --shard K/N`", shard->path);
    if (origin->shard_count != first->origin.shard_count)
        return FAIL(error, "%s is one of %u shards, but %s is one of %u", shard->path, origin->shard_count,
                    first->path, first->origin.shard_count);
    if (origin->extractor != first->origin.extractor)
        return FAIL(error, "%s and %s are from different versions of exitlint", first->path, shard->path);
    if (origin->project_digest != first->origin.project_digest)
        return FAIL(error, "%s and %s are from different compile databases or configurations", first->path,
                    shard->path);
    return store_read_rows(shard, error) && check_finished(shard, error);
}

static bool check_complete(const GPtrArray *shards, GError **error)
{
    guint count = ((Store *)shards->pdata[0])->origin.shard_count;
    for (guint number = 1; number <= count; number++) {
        guint copies = 0;
        for (guint i = 0; i < shards->len; i++)
            copies += ((Store *)shards->pdata[i])->origin.shard == number;
        if (copies != 1)
            return FAIL(error, "shard %u/%u is %s", number, count, copies ? "given twice" : "missing");
    }
    return true;
}

/* Shards that saw different contents of one file were made from different commits. */
static bool check_contents(const GPtrArray *shards, GError **error)
{
    g_autoptr(GHashTable) holders = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < shards->len; i++) {
        Store *shard = shards->pdata[i];
        for (guint id = 0; id < shard->files->len; id++) {
            const StoredFile *file = shard->files->pdata[id];
            if (!file || !file->hash || g_path_is_absolute(file->path))
                continue;
            const Store *other = g_hash_table_lookup(holders, file->path);
            if (other && store_find_file(other, file->path)->hash != file->hash)
                return FAIL(error, "%s and %s saw different contents of %s; index every shard at one commit",
                            other->path, shard->path, file->path);
            g_hash_table_insert(holders, file->path, shard);
        }
    }
    return true;
}

static GArray *records_of(Store *store, GArray *ids)
{
    GArray *records = g_array_sized_new(false, false, sizeof(Record), ids->len);
    for (guint i = 0; i < ids->len; i++)
        g_array_append_vals(records, records_at(store->records, g_array_index(ids, guint32, i)), 1);
    g_array_unref(ids);
    return records;
}

/* The copy is retired: the precompiled file stays with the shard. */
static void copy_header(Merge *merge, const StoredHeader *header)
{
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(Input));
    g_autoptr(GArray) records = records_of(merge->from, store_header_records(merge->from, header));
    g_hash_table_insert(merge->headers, (void *)header,
                        store_add_header(merge->into, header->name, NULL, &(Parsed){inputs, records}));
}

static void copy_unit(Merge *merge, const StoredUnit *unit)
{
    StoredUnit *copy = store_add_unit(merge->into, unit->path, unit->target, unit->flags_digest);
    g_hash_table_add(merge->units, copy);
    if (!unit_has_facts(unit)) {
        store_set_problem(merge->into, copy, unit->state, unit->cause);
        return;
    }
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(Input));
    guint64 digest = 0;
    for (guint i = 0; i < unit->inputs.files->len; i++) {
        const StoredFile *file = merge->from->files->pdata[g_array_index(unit->inputs.files, guint32, i)];
        g_array_append_val(inputs, ((Input){file->path, file->hash}));
        digest += input_digest(file->path, file->hash);
    }
    /* A file changed while the shard was indexed. Without inputs the unit is out of date. */
    if (digest != unit->inputs.digest)
        g_array_set_size(inputs, 0);
    g_autoptr(GArray) records = records_of(merge->from, store_unit_records(merge->from, unit));
    store_set_facts(merge->into, copy, g_hash_table_lookup(merge->headers, unit->header),
                    &(Parsed){inputs, records}, unit->cause);
}

static void copy_file_states(const Merge *merge)
{
    for (guint id = 0; id < merge->from->files->len; id++) {
        const StoredFile *file = merge->from->files->pdata[id];
        StoredFile *copy = file ? store_find_file(merge->into, file->path) : NULL;
        if (copy) {
            *copy = (StoredFile){copy->id, copy->path, 0, file->hash, file->is_marked};
            store_save_file(merge->into, copy);
        }
    }
}

static bool copy_shard(Merge *merge, GError **error)
{
    Store *from = merge->from;
    for (guint i = 0; i < from->headers->len; i++)
        copy_header(merge, from->headers->pdata[i]);
    for (guint i = 0; i < from->units->len; i++)
        copy_unit(merge, from->units->pdata[i]);
    copy_file_states(merge);
    g_clear_pointer(&from->records, records_free);
    return store_succeeded(from, error);
}

static GPtrArray *open_shards(const Store *store, const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)store_close);
    for (; *paths; paths++) {
        if (is_same_file(store, *paths)) {
            g_set_error(error, EXITLINT_ERROR, 0, "%s is both a shard and the database to write", *paths);
            return NULL;
        }
        Store *shard = store_open(*paths, STORE_READ, error);
        if (!shard)
            return NULL;
        g_ptr_array_add(shards, shard);
        if (!check_shard(shard, shards->pdata[0], error))
            return NULL;
    }
    if (shards->len == 0) {
        g_set_error(error, EXITLINT_ERROR, 0, "name the shards' databases to merge");
        return NULL;
    }
    return check_complete(shards, error) && check_contents(shards, error) ? g_steal_pointer(&shards) : NULL;
}

bool store_merge(Store *store, const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) shards = open_shards(store, paths, error);
    if (!shards || !store_read_rows(store, error))
        return false;
    Origin origin = ((Store *)shards->pdata[0])->origin;
    origin.shard = origin.shard_count = 0;
    store_begin_index(store, &origin);
    g_autoptr(GHashTable) headers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) units = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < shards->len; i++)
        if (!copy_shard(&(Merge){store, shards->pdata[i], headers, units}, error))
            return false;
    store_keep_units(store, units);
    store_end_index(store);
    return store_commit(store, error);
}
