#include "analyzer/index/changes.h"

#include "db/base/paths.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define MARK "exitlint"

/* A file can change again within one tick of its file system's clock, which FAT counts in two seconds. */
#define SETTLED_SECONDS 2

struct Changes {
    Store *store;
    const char *root;
    GHashTable *overlay;
    GArray *digests; /* guint64, by file id */
};

Changes *changes_new(Store *store, const char *root, GHashTable *overlay)
{
    Changes *changes = g_new(Changes, 1);
    *changes = (Changes){store, root, overlay, g_array_new(false, true, sizeof(guint64))};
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

static StoredFile look_at(const Changes *changes, const StoredFile *known)
{
    StoredFile file = {.id = known->id, .path = known->path};
    GBytes *staged = changes->overlay ? g_hash_table_lookup(changes->overlay, file.path) : NULL;
    if (staged) {
        set_content(&file, g_bytes_get_data(staged, NULL), g_bytes_get_size(staged));
        return file;
    }
    g_autofree char *path = path_absolute(changes->root, file.path);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return file;
    guint64 stamp = stamp_of(&status);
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

void changes_examine(Changes *changes)
{
    const GPtrArray *files = store_files(changes->store);
    guint id = changes->digests->len;
    for (g_array_set_size(changes->digests, files->len); id < files->len; id++) {
        StoredFile *known = files->pdata[id];
        if (!known)
            continue;
        StoredFile file = look_at(changes, known);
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
