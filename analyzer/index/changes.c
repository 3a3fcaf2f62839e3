#include "analyzer/index/changes.h"

#include "db/base/paths.h"
#include "db/base/probe.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define MARK "exitlint"

/* A file can change again within one tick of its file system's clock, which FAT counts in two seconds. */
#define SETTLED_SECONDS 2

struct Changes {
    Store *store;
    FileTree *tree;
    GArray *digests; /* guint64, by file id */
};

Changes *changes_new(Store *store, FileTree *tree)
{
    Changes *changes = g_new(Changes, 1);
    *changes = (Changes){store, tree, g_array_new(false, true, sizeof(guint64))};
    return changes;
}

void changes_free(Changes *changes)
{
    g_array_unref(changes->digests);
    g_free(changes);
}

static guint64 stamp_of(const struct stat *status)
{
    if (status->st_ctime + SETTLED_SECONDS >= g_get_real_time() / G_USEC_PER_SEC)
        return 0;
    const gint64 parts[] = {status->st_size,         (gint64)status->st_ino, status->st_mtim.tv_sec,
                            status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return XXH3_64bits(parts, sizeof parts);
}

static void set_content(StoredFile *file, const void *data, gsize size)
{
    file->hash = content_hash(data, size);
    file->is_marked = size > 0 && memmem(data, size, MARK, strlen(MARK));
}

static guint64 look_at_target(FileTree *tree, const char *path)
{
    g_auto(Resolved) place = file_tree_find(tree, path);
    mode_t mode = place.status.st_mode;
    return mode ? target_hash(file_tree_root(tree), place.real, S_ISDIR(mode)) : 0;
}

static StoredFile look_at_content(FileTree *tree, const StoredFile *known)
{
    StoredFile file = {.id = known->id, .path = known->path};
    g_autofree char *path = path_absolute(file_tree_root(tree), file.path);
    g_auto(Resolved) place = file_tree_find(tree, path);
    if (!S_ISREG(place.status.st_mode) || !g_str_equal(place.real, path))
        return file;
    if (place.content) {
        set_content(&file, g_bytes_get_data(place.content, NULL), g_bytes_get_size(place.content));
        return file;
    }
    guint64 stamp = stamp_of(&place.status);
    if (stamp && stamp == known->stamp)
        return *known;
    g_autofree char *text = NULL;
    gsize size = 0;
    if (g_file_get_contents(path, &text, &size, NULL)) {
        file.stamp = stamp;
        set_content(&file, text, size);
    }
    return file;
}

static StoredFile look_at(FileTree *tree, const StoredFile *known)
{
    const char *path = NULL;
    ProbeKind kind = probe_kind(known->path, &path);
    if (kind == PROBE_CONTENT)
        return look_at_content(tree, known);
    guint64 hash = kind == PROBE_LISTING ? listing_hash(tree, path) : look_at_target(tree, path);
    return (StoredFile){.id = known->id, .path = known->path, .hash = hash};
}

guint64 changes_answer(const Store *store, FileTree *tree, const char *name)
{
    const StoredFile *known = store_find_file(store, name);
    return look_at(tree, known ? known : &(StoredFile){.path = (char *)name}).hash;
}

bool changes_may_be_newer(FileTree *tree, const char *path, gint64 time)
{
    g_auto(Resolved) place = file_tree_find(tree, path);
    return !place.status.st_mode || place.status.st_ctime + SETTLED_SECONDS >= time / G_USEC_PER_SEC;
}

void changes_examine(Changes *changes)
{
    const GPtrArray *files = store_files(changes->store);
    guint id = changes->digests->len;
    for (g_array_set_size(changes->digests, files->len); id < files->len; id++) {
        StoredFile *known = files->pdata[id];
        if (!known)
            continue;
        StoredFile file = look_at(changes->tree, known);
        if (file.stamp != known->stamp || file.hash != known->hash) {
            *known = file;
            store_save_file(changes->store, known);
        }
        g_array_index(changes->digests, guint64, id) = input_digest(file.path, file.hash);
    }
}

bool changes_is_current(const Changes *changes, const Inputs *inputs)
{
    guint64 digest = 0;
    for (guint i = 0; i < inputs->files->len; i++)
        digest += g_array_index(changes->digests, guint64, g_array_index(inputs->files, guint32, i));
    return inputs->files->len > 0 && digest == inputs->digest;
}
