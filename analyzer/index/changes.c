#include "analyzer/index/changes.h"

#include "db/base/paths.h"
#include "db/base/probe.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define MARK "exitlint"

/* A file can change again within one tick of its file system's clock, which FAT counts in two seconds. */
#define SETTLED_SECONDS 2

/* The target of a path that only the overlay has. No parse records it, so all that looked there are redone.
 */
#define ONLY_STAGED 2

struct Changes {
    Store *store;
    const char *root;
    const Overlay *overlay;
    GHashTable *staged;       /* the paths that the overlay has content for, and their folders */
    GHashTable *real_folders; /* by their spelling */
    GArray *digests;          /* guint64, by file id */
};

static GHashTable *list_staged(const Overlay *overlay)
{
    GHashTable *staged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) paths = overlay_paths(overlay);
    for (const GList *link = paths; link; link = link->next) {
        const char *path = link->data;
        for (gsize length = overlay_content(overlay, path) ? strlen(path) : 0; length > 0; length--)
            if (path[length] == '/' || path[length] == '\0')
                g_hash_table_add(staged, g_strndup(path, length));
    }
    return staged;
}

Changes *changes_new(Store *store, const char *root, const Overlay *overlay)
{
    Changes *changes = g_new(Changes, 1);
    *changes = (Changes){store,
                         root,
                         overlay,
                         list_staged(overlay),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_array_new(false, true, sizeof(guint64))};
    return changes;
}

void changes_free(Changes *changes)
{
    g_hash_table_unref(changes->staged);
    g_hash_table_unref(changes->real_folders);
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

/* Of a path that is no link itself. Many paths share a folder, whose links are resolved only once. */
static char *real_path(const Changes *changes, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    g_autofree char *folder = g_strndup(path, (gsize)(name - path));
    char *real = g_hash_table_lookup(changes->real_folders, folder);
    if (!real) {
        real = path_real("/", folder);
        g_hash_table_insert(changes->real_folders, g_steal_pointer(&folder), real);
    }
    return g_build_filename(real, name, NULL);
}

static guint64 look_at_target(const Changes *changes, const char *stored)
{
    g_autofree char *path = path_absolute(changes->root, stored);
    struct stat status;
    if (lstat(path, &status) != 0)
        return g_hash_table_contains(changes->staged, stored) ? ONLY_STAGED : 0;
    bool is_plain = S_ISREG(status.st_mode);
    if (S_ISLNK(status.st_mode) && stat(path, &status) != 0)
        return 0;
    g_autofree char *real = is_plain ? real_path(changes, path) : path_real("/", path);
    return target_hash(changes->root, real, S_ISDIR(status.st_mode));
}

static StoredFile look_at_content(const Changes *changes, const StoredFile *known)
{
    StoredFile file = {.id = known->id, .path = known->path};
    GBytes *staged = overlay_content(changes->overlay, file.path);
    if (staged) {
        set_content(&file, g_bytes_get_data(staged, NULL), g_bytes_get_size(staged));
        return file;
    }
    g_autofree char *path = path_absolute(changes->root, file.path);
    struct stat status;
    g_autofree char *real = real_path(changes, path);
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || !g_str_equal(real, path))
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

static StoredFile look_at(const Changes *changes, const StoredFile *known)
{
    const char *stored = NULL;
    ProbeKind kind = probe_kind(known->path, &stored);
    if (kind == PROBE_CONTENT)
        return look_at_content(changes, known);
    g_autofree char *folder = kind == PROBE_LISTING ? path_absolute(changes->root, stored) : NULL;
    guint64 hash = folder ? listing_hash(folder) : look_at_target(changes, stored);
    return (StoredFile){.id = known->id, .path = known->path, .hash = hash};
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
