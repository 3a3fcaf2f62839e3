#include "analyzer/gate/sides.h"

#include "analyzer/gate/kinds.h"
#include "analyzer/git/blobs.h"
#include "analyzer/project/language.h"
#include "db/base/paths.h"
#include "db/base/text.h"

#include <string.h>
#include <xxhash.h>

static const char *name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static GHashTable *tracked_names(const Tree *tree)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter files;
    g_hash_table_iter_init(&files, tree->files);
    for (void *path = NULL; g_hash_table_iter_next(&files, &path, NULL);)
        g_hash_table_add(names, (char *)name_of(path));
    return names;
}

GPtrArray *sides_drafts(const Change *change, const Project *project, bool with_configurations)
{
    GPtrArray *drafts = g_ptr_array_new();
    if (!project || !g_hash_table_size(change->untracked))
        return drafts;
    g_autoptr(GHashTable) compiled = project_sources(project);
    g_autoptr(GHashTable) names = tracked_names(change->next);
    g_autofree char *build = project_build_folder(project);
    GHashTableIter files;
    g_hash_table_iter_init(&files, change->untracked);
    for (void *path = NULL; g_hash_table_iter_next(&files, &path, NULL);) {
        bool could_shadow =
            language_of_file(path) == LANGUAGE_HEADER && g_hash_table_contains(names, name_of(path));
        bool is_configuration = with_configurations && file_is_configuration(path);
        if ((could_shadow || is_configuration || g_hash_table_contains(compiled, path)) &&
            !(build && path_below(build, path)))
            g_ptr_array_add(drafts, path);
    }
    strings_sort(drafts);
    return drafts;
}

static void hide(Overlay *overlay, const Tree *side, const char *path)
{
    if (!g_hash_table_contains(side->files, path) && !tree_cannot_tell(side, path))
        overlay_put(overlay, path, (OverlayEntry){OVERLAY_ABSENT, NULL});
}

/* A file that is on disk, and ignored, is generated now. */
static bool is_generated(const Change *change, const char *root, const char *path)
{
    g_autofree char *absolute = path_absolute(root, path);
    return !g_hash_table_contains(change->disk->files, path) &&
           !g_hash_table_contains(change->untracked, path) && g_file_test(absolute, G_FILE_TEST_IS_REGULAR);
}

static void hide_tracked(Overlay *overlay, const Change *change, const Tree *side, const char *root)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, change->disk->files);
    for (void *path = NULL; g_hash_table_iter_next(&files, &path, NULL);)
        hide(overlay, side, path);
    for (guint i = 0; i < change->paths->len; i++)
        if (!is_generated(change, root, change->paths->pdata[i]))
            hide(overlay, side, change->paths->pdata[i]);
}

/* The compile database may still list them. */
static void hide_deleted(Overlay *overlay, const Change *change, const char *root)
{
    for (guint i = 0; i < change->paths->len; i++) {
        g_autofree char *absolute = path_absolute(root, change->paths->pdata[i]);
        if (!g_file_test(absolute, G_FILE_TEST_EXISTS))
            hide(overlay, change->disk, change->paths->pdata[i]);
    }
}

/* What a sparse checkout leaves out is not built, and is read only if it changes. */
static bool needs_content(const Change *change, const char *path, const TreeFile *file)
{
    const TreeFile *on_disk = g_hash_table_lookup(change->disk->files, path);
    if (on_disk && on_disk->is_sparse)
        return !tree_files_equal(g_hash_table_lookup(change->base->files, path),
                                 g_hash_table_lookup(change->next->files, path));
    return !tree_files_equal(file, on_disk);
}

Overlay *sides_overlay(const Change *change, const Tree *side, const char *root, const GPtrArray *drafts,
                       GError **error)
{
    g_autoptr(Overlay) overlay = overlay_new();
    if (side == change->disk) {
        hide_deleted(overlay, change, root);
        return g_steal_pointer(&overlay);
    }
    hide_tracked(overlay, change, side, root);
    for (guint i = 0; i < drafts->len; i++)
        hide(overlay, side, drafts->pdata[i]);
    g_autoptr(GPtrArray) differing = g_ptr_array_new();
    GHashTableIter files;
    g_hash_table_iter_init(&files, side->files);
    for (void *path = NULL, *file = NULL; g_hash_table_iter_next(&files, &path, &file);)
        if (needs_content(change, path, file))
            g_ptr_array_add(differing, path);
    return blobs_overlay(overlay, root, side, differing, error) ? g_steal_pointer(&overlay) : NULL;
}

static gsize shared_ending(const char *a, const char *b)
{
    const char *left = a + strlen(a);
    const char *right = b + strlen(b);
    for (; left > a && right > b && left[-1] == right[-1]; right--)
        left--;
    return strlen(left);
}

/* Git sees no renames in a submodule that moves, so this goes by names. */
static const char *find_old_place(const GPtrArray *deleted, const char *path)
{
    const char *best = NULL;
    for (guint i = 0; i < deleted->len; i++) {
        const char *old = deleted->pdata[i];
        if (g_str_equal(name_of(old), name_of(path)) &&
            (!best || shared_ending(old, path) > shared_ending(best, path)))
            best = old;
    }
    return best;
}

bool sides_link_moved(Overlay *overlay, const Change *change, const char *root)
{
    g_autoptr(GPtrArray) deleted = g_ptr_array_new();
    for (guint i = 0; i < change->paths->len; i++) {
        char *path = change->paths->pdata[i];
        if (!g_hash_table_contains(change->next->files, path) &&
            !language_is_analysed(language_of_file(path)))
            g_ptr_array_add(deleted, path);
    }
    bool has_linked = false;
    for (guint i = 0; i < change->paths->len; i++) {
        const char *path = change->paths->pdata[i];
        const char *old =
            g_hash_table_contains(change->base->files, path) ? NULL : find_old_place(deleted, path);
        char *target = old ? path_absolute(root, old) : NULL;
        if (target)
            overlay_put(overlay, path,
                        (OverlayEntry){OVERLAY_LINK, g_bytes_new_take(target, strlen(target))});
        has_linked |= target != NULL;
    }
    return has_linked;
}

guint64 sides_build_digest(const Tree *side)
{
    guint64 digest = G_MAXUINT64;
    GHashTableIter files;
    g_hash_table_iter_init(&files, side->files);
    for (void *path = NULL, *file = NULL; g_hash_table_iter_next(&files, &path, &file);) {
        const char *object = ((const TreeFile *)file)->object;
        FileKind kind = file_kind(path);
        if (language_is_analysed(language_of_file(path)))
            object = "";
        else if (kind != FILE_BUILD && kind != FILE_UNKNOWN)
            continue;
        if (!object)
            return 0;
        digest += XXH3_64bits_withSeed(path, strlen(path), XXH3_64bits(object, strlen(object)));
    }
    return digest;
}
