#include "analyzer/extract/worker/mount.h"

#include "db/base/overlay_share.h"
#include "db/base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A file in memory that stands for one of the overlay. */
typedef struct {
    struct stat own, shown;
} StandIn;

typedef struct {
    GPtrArray *names;
    guint next;
    struct dirent entry;
} Listing;

struct Mount {
    FileTree *tree;
    GHashTable *stand_ins; /* StandIn *, by a descriptor that may have been closed since */
    GHashTable *listings;  /* Listing *, by DIR * */
};

static void listing_free(void *data)
{
    g_ptr_array_unref(((Listing *)data)->names);
    g_free(data);
}

Mount *mount_new(FileTree *tree)
{
    Mount *mount = g_new(Mount, 1);
    *mount = (Mount){tree, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     g_hash_table_new_full(NULL, NULL, NULL, listing_free)};
    return mount;
}

void mount_free(Mount *mount)
{
    g_hash_table_unref(mount->stand_ins);
    g_hash_table_unref(mount->listings);
    g_free(mount);
}

/* A worker's working folder is the top. */
static Resolved find(const Mount *mount, const char *path)
{
    if (!*path)
        return (Resolved){.error = ENOENT};
    g_autofree char *whole = path_absolute("/", path);
    return file_tree_find(mount->tree, whole);
}

static int fail(int error)
{
    errno = error;
    return -1;
}

int mount_open(Mount *mount, const char *path, int flags)
{
    g_auto(Resolved) place = find(mount, path);
    if (!place.status.st_mode)
        return fail(place.error);
    if (place.is_on_disk)
        return openat(AT_FDCWD, place.real, flags);
    StandIn stand_in = {.shown = place.status};
    int descriptor = memory_file_new(place.content);
    if (descriptor >= 0 && fstatat(descriptor, "", &stand_in.own, AT_EMPTY_PATH) == 0)
        g_hash_table_insert(mount->stand_ins, GINT_TO_POINTER(descriptor),
                            g_memdup2(&stand_in, sizeof stand_in));
    return descriptor;
}

void mount_correct_status(const Mount *mount, int descriptor, struct stat *status)
{
    const StandIn *stand_in = g_hash_table_lookup(mount->stand_ins, GINT_TO_POINTER(descriptor));
    if (stand_in && stand_in->own.st_dev == status->st_dev && stand_in->own.st_ino == status->st_ino)
        *status = stand_in->shown;
}

int mount_stat(Mount *mount, const char *path, struct stat *status)
{
    g_auto(Resolved) place = find(mount, path);
    *status = place.status;
    return place.status.st_mode ? 0 : fail(place.error);
}

int mount_access(Mount *mount, const char *path, int permission)
{
    g_auto(Resolved) place = find(mount, path);
    if (!place.status.st_mode)
        return fail(place.error);
    return place.is_on_disk ? faccessat(AT_FDCWD, place.real, permission, 0) : 0;
}

/* The handle is of the top folder, which is never read. */
DIR *mount_opendir(Mount *mount, const char *path)
{
    g_auto(Resolved) place = find(mount, path);
    g_autoptr(GPtrArray) names = place.status.st_mode ? file_tree_list(mount->tree, place.real) : NULL;
    if (!names) {
        errno = place.status.st_mode ? ENOTDIR : place.error;
        return NULL;
    }
    int descriptor = openat(AT_FDCWD, "/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *handle = descriptor < 0 ? NULL : fdopendir(descriptor);
    Listing listing = {.names = handle ? g_steal_pointer(&names) : NULL};
    if (handle)
        g_hash_table_insert(mount->listings, handle, g_memdup2(&listing, sizeof listing));
    return handle;
}

bool mount_readdir(Mount *mount, DIR *listing, struct dirent **entry)
{
    Listing *own = g_hash_table_lookup(mount->listings, listing);
    *entry = NULL;
    if (own && own->next < own->names->len) {
        own->entry = (struct dirent){.d_ino = own->next + 1, .d_type = DT_UNKNOWN};
        g_strlcpy(own->entry.d_name, own->names->pdata[own->next++], sizeof own->entry.d_name);
        *entry = &own->entry;
    }
    return own != NULL;
}

void mount_forget_listing(Mount *mount, DIR *listing)
{
    g_hash_table_remove(mount->listings, listing);
}
