/* A worker defines open, stat and opendir in terms of this file, so it looks at the disk by other calls. */
#include "db/base/file_tree.h"

#include "db/base/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MAX_LINKS 40 /* on the way of one path, as in Linux */
#define OVERLAY_DEVICE ((dev_t)-2)

struct FileTree {
    char *root;
    const Overlay *overlay;
    GHashTable *folders; /* Resolved *, by each spelling that a path has started with */
};

void resolved_clear(Resolved *place)
{
    g_clear_pointer(&place->real, g_free);
}

static void resolved_free(void *data)
{
    resolved_clear(data);
    g_free(data);
}

static Resolved resolved_copy(const Resolved *place)
{
    Resolved copy = *place;
    copy.real = g_strdup(place->real);
    return copy;
}

FileTree *file_tree_new(const char *root, const Overlay *overlay)
{
    FileTree *tree = g_new(FileTree, 1);
    *tree = (FileTree){g_strdup(root), overlay_is_empty(overlay) ? NULL : overlay,
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, resolved_free)};
    return tree;
}

void file_tree_free(FileTree *tree)
{
    g_free(tree->root);
    g_hash_table_unref(tree->folders);
    g_free(tree);
}

const char *file_tree_root(const FileTree *tree)
{
    return tree->root;
}

static const char *stored_name(const FileTree *tree, const char *real)
{
    const char *below = path_below(tree->root, real);
    return below ? below : real;
}

static Resolved nothing_at(char *real, int error)
{
    return (Resolved){.real = real, .error = error};
}

static Resolved in_overlay(char *real, mode_t type, GBytes *content)
{
    return (Resolved){.real = real,
                      .status = {.st_dev = OVERLAY_DEVICE,
                                 .st_ino = content_hash(real, strlen(real)),
                                 .st_mode = type | S_IRWXU,
                                 .st_nlink = 1,
                                 .st_size = content ? (off_t)g_bytes_get_size(content) : 0},
                      .content = content};
}

static Resolved on_disk(char *real)
{
    Resolved place = {.real = real, .is_on_disk = true};
    return fstatat(AT_FDCWD, real, &place.status, AT_SYMLINK_NOFOLLOW) == 0 ? place : nothing_at(real, errno);
}

static bool has_files_below(const Overlay *overlay, const char *folder)
{
    g_autoptr(GList) names = overlay_names(overlay, folder);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_build_filename(folder, name->data, NULL);
        const OverlayEntry *entry = overlay_find(overlay, path);
        if ((entry && entry->kind != OVERLAY_ABSENT) || has_files_below(overlay, path))
            return true;
    }
    return false;
}

static GPtrArray *list_disk(const char *folder)
{
    int descriptor = openat(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(listing);
    return names;
}

static Resolved look_in(FileTree *tree, const Resolved *folder, const char *name);

static bool has_name(FileTree *tree, const Resolved *folder, const char *name)
{
    g_auto(Resolved) place = look_in(tree, folder, name);
    return place.status.st_mode != 0 || place.error == EACCES;
}

/* Of a folder on disk in which the overlay only removes. */
static bool is_emptied(FileTree *tree, const Resolved *folder)
{
    g_autoptr(GPtrArray) names = list_disk(folder->real);
    for (guint i = 0; names && i < names->len; i++)
        if (has_name(tree, folder, names->pdata[i]))
            return false;
    return names && names->len > 0;
}

/* For a path below the root or outside it. Takes `real`. */
static Resolved look_through_overlay(FileTree *tree, char *real, bool may_be_on_disk)
{
    const char *stored = stored_name(tree, real);
    const OverlayEntry *entry = overlay_find(tree->overlay, stored);
    if (entry && entry->kind != OVERLAY_ABSENT)
        return in_overlay(real, entry->kind == OVERLAY_LINK ? S_IFLNK : S_IFREG, entry->content);
    Resolved place = may_be_on_disk ? on_disk(real) : nothing_at(real, ENOENT);
    bool is_folder = S_ISDIR(place.status.st_mode);
    if (has_files_below(tree->overlay, stored))
        return is_folder ? place : in_overlay(real, S_IFDIR, NULL);
    if (entry && !is_folder)
        return nothing_at(real, ENOENT);
    g_autoptr(GList) removed = is_folder ? overlay_names(tree->overlay, stored) : NULL;
    return removed && is_emptied(tree, &place) ? nothing_at(real, ENOENT) : place;
}

/* What has this name in a folder. It may be a link. */
static Resolved look_in(FileTree *tree, const Resolved *folder, const char *name)
{
    char *real = g_strconcat(folder->real, folder->real[1] ? "/" : "", name, NULL);
    if (!tree->overlay)
        return on_disk(real);
    if (!path_below(real, tree->root))
        return look_through_overlay(tree, real, folder->is_on_disk);
    Resolved above = on_disk(real);
    return above.status.st_mode ? above : in_overlay(real, S_IFDIR, NULL);
}

static char *link_target(const Resolved *link)
{
    if (!link->content)
        return g_file_read_link(link->real, NULL);
    return g_strndup(g_bytes_get_data(link->content, NULL), g_bytes_get_size(link->content));
}

static Resolved find(FileTree *tree, const char *path, guint *links);

static Resolved step(FileTree *tree, const Resolved *folder, const char *name, guint *links)
{
    if (!S_ISDIR(folder->status.st_mode))
        return nothing_at(g_canonicalize_filename(name, folder->real),
                          folder->status.st_mode ? ENOTDIR : folder->error);
    if (!*name || g_str_equal(name, "."))
        return resolved_copy(folder);
    if (g_str_equal(name, "..")) {
        g_autofree char *parent = g_path_get_dirname(folder->real);
        return find(tree, parent, links);
    }
    Resolved place = look_in(tree, folder, name);
    if (!S_ISLNK(place.status.st_mode))
        return place;
    g_autofree char *target = link_target(&place);
    if (!target || !*target || ++*links > MAX_LINKS)
        return nothing_at(place.real, ELOOP);
    g_autofree char *whole = path_absolute(folder->real, target);
    Resolved end = find(tree, whole, links);
    resolved_clear(end.status.st_mode ? &place : &end);
    return end.status.st_mode ? end : nothing_at(place.real, end.error);
}

/* `path` is absolute, or "" for the top. The tree owns the result. */
static const Resolved *find_folder(FileTree *tree, const char *path, guint *links)
{
    Resolved *known = g_hash_table_lookup(tree->folders, path);
    if (known)
        return known;
    Resolved place = *path ? find(tree, path, links) : on_disk(g_strdup("/"));
    known = g_memdup2(&place, sizeof place);
    g_hash_table_insert(tree->folders, g_strdup(path), known);
    return known;
}

/* `path` is absolute. */
static Resolved find(FileTree *tree, const char *path, guint *links)
{
    const Resolved *known = g_hash_table_lookup(tree->folders, path);
    if (known && S_ISDIR(known->status.st_mode))
        return resolved_copy(known);
    const char *slash = strrchr(path, '/');
    g_autofree char *start = g_strndup(path, (gsize)(slash - path));
    g_auto(Resolved) folder = resolved_copy(find_folder(tree, start, links));
    return step(tree, &folder, slash + 1, links);
}

Resolved file_tree_find(FileTree *tree, const char *path)
{
    g_autofree char *whole = g_path_is_absolute(path) ? NULL : path_absolute(tree->root, path);
    if (strlen(path) >= PATH_MAX)
        return nothing_at(g_canonicalize_filename(path, tree->root), ENAMETOOLONG);
    guint links = 0;
    return find(tree, whole ? whole : path, &links);
}

char *file_tree_real(FileTree *tree, const char *path)
{
    return file_tree_find(tree, path).real;
}

bool file_tree_removes(FileTree *tree, const char *path)
{
    if (!tree->overlay)
        return false;
    g_auto(Resolved) place = file_tree_find(tree, path);
    if (place.status.st_mode)
        return false;
    g_auto(Resolved) hidden = on_disk(path_absolute(tree->root, path));
    const OverlayEntry *entry = overlay_find(tree->overlay, path);
    return entry ? entry->kind == OVERLAY_ABSENT : S_ISREG(hidden.status.st_mode);
}

GBytes *file_tree_read(FileTree *tree, const char *path)
{
    g_auto(Resolved) place = file_tree_find(tree, path);
    if (place.content)
        return g_bytes_ref(place.content);
    char *text = NULL;
    gsize size = 0;
    if (!S_ISREG(place.status.st_mode) || !g_file_get_contents(place.real, &text, &size, NULL))
        return NULL;
    return g_bytes_new_take(text, size);
}

GPtrArray *file_tree_list(FileTree *tree, const char *path)
{
    g_auto(Resolved) folder = file_tree_find(tree, path);
    if (!S_ISDIR(folder.status.st_mode))
        return NULL;
    g_assert(folder.real);
    GPtrArray *names = folder.is_on_disk ? list_disk(folder.real) : g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) overlaid = names ? overlay_names(tree->overlay, stored_name(tree, folder.real)) : NULL;
    for (const GList *name = overlaid; name; name = name->next) {
        guint index = 0;
        if (g_ptr_array_find_with_equal_func(names, name->data, g_str_equal, &index))
            g_ptr_array_remove_index_fast(names, index);
        if (has_name(tree, &folder, name->data))
            g_ptr_array_add(names, g_strdup(name->data));
    }
    return names;
}
