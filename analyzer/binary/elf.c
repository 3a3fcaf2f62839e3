/* Follows DT_NEEDED breadth first, in the dynamic linker's order: an object that is already loaded under that
 * name, then DT_RPATH, LD_LIBRARY_PATH, DT_RUNPATH and the system's folders. */
#include "analyzer/binary/elf.h"

#include "analyzer/binary/object.h"
#include "analyzer/binary/search_path.h"
#include "db/base/error.h"

#include <sys/stat.h>
#include <xxhash.h>

typedef struct {
    const char *root;
    GPtrArray *objects;  /* SharedObject *, in load order */
    GHashTable *loaders; /* each needed object to the one that first needed it */
    GHashTable *by_name, *by_identity;
    GPtrArray *system_folders;
    GPtrArray *warnings;
} Loader;

/* The same for every path to one file. NULL if there is no file. */
static char *identity_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

static char *stored_path(const char *root, const char *file)
{
    g_autofree char *prefix = g_str_has_suffix(root, "/") ? g_strdup(root) : g_strconcat(root, "/", NULL);
    return g_strdup(g_str_has_prefix(file, prefix) ? file + strlen(prefix) : file);
}

/* Takes over `object` and `identity`. */
static void add_object(Loader *loader, SharedObject *object, char *identity)
{
    object->library->path = stored_path(loader->root, object->file);
    g_ptr_array_add(loader->objects, object);
    if (identity)
        g_hash_table_insert(loader->by_identity, identity, object);
    if (object->soname && !g_hash_table_contains(loader->by_name, object->soname))
        g_hash_table_insert(loader->by_name, object->soname, object);
}

static bool load_named(Loader *loader, const char *path, GError **error)
{
    g_autofree char *identity = identity_of(path);
    if (identity && g_hash_table_contains(loader->by_identity, identity))
        return true;
    SharedObject *object = shared_object_read(path, error);
    if (!object)
        return false;
    object->library->is_named = true;
    add_object(loader, object, g_steal_pointer(&identity));
    const SharedObject *first = loader->objects->pdata[0];
    return object->target == first->target ||
           FAIL(error, "%s is built for another processor than %s, so they cannot share a process",
                object->library->path, first->library->path);
}

static bool is_in_system_folder(const Loader *loader, const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    return g_ptr_array_find_with_equal_func(loader->system_folders, folder, g_str_equal, NULL);
}

/* NULL with no error when the search goes on: there is no such file, or it is for another processor. */
static SharedObject *load_candidate(Loader *loader, SharedObject *user, const char *path, GError **error)
{
    g_autofree char *identity = identity_of(path);
    if (!identity || g_hash_table_contains(loader->by_identity, identity))
        return identity ? g_hash_table_lookup(loader->by_identity, identity) : NULL;
    g_autoptr(SharedObject) object = shared_object_read(path, error);
    if (!object || object->target != user->target)
        return NULL;
    object->library->is_system = is_in_system_folder(loader, object->file);
    g_hash_table_insert(loader->loaders, object, user);
    add_object(loader, object, g_steal_pointer(&identity));
    return g_steal_pointer(&object);
}

static GPtrArray *folders_for(const Loader *loader, const SharedObject *user)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    for (const SharedObject *up = user; up && !user->runpath; up = g_hash_table_lookup(loader->loaders, up))
        if (!up->runpath)
            search_path_add(folders, up->rpath, up->file);
    search_path_add(folders, g_getenv("LD_LIBRARY_PATH"), user->file);
    search_path_add(folders, user->runpath, user->file);
    for (guint i = 0; i < loader->system_folders->len; i++)
        g_ptr_array_add(folders, g_strdup(loader->system_folders->pdata[i]));
    return folders;
}

static SharedObject *find_needed(Loader *loader, SharedObject *user, const char *name, GError **error)
{
    SharedObject *found = g_hash_table_lookup(loader->by_name, name);
    if (found)
        return found;
    if (strchr(name, '/'))
        return load_candidate(loader, user, name, error);
    g_autoptr(GPtrArray) folders = folders_for(loader, user);
    for (guint i = 0; i < folders->len && !found && !*error; i++) {
        g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
        found = load_candidate(loader, user, path, error);
    }
    return found;
}

static void load_needed(Loader *loader, SharedObject *user, char *name)
{
    g_autoptr(GError) error = NULL;
    SharedObject *found = find_needed(loader, user, name, &error);
    if (found) {
        g_ptr_array_add(user->library->needed, found->library);
        g_hash_table_insert(loader->by_name, name, found);
        return;
    }
    g_autofree char *shown = g_utf8_make_valid(name, -1);
    g_ptr_array_add(
        loader->warnings,
        g_strdup_printf("%s needs %s, which is not analysed: %s", user->library->path, shown,
                        error ? error->message
                              : "it was not found; name it with --library, or set LD_LIBRARY_PATH"));
}

static GPtrArray *load_all(Loader *loader, const GPtrArray *paths, GError **error)
{
    for (guint i = 0; i < paths->len; i++)
        if (!load_named(loader, paths->pdata[i], error))
            return NULL;
    for (guint i = 0; i < loader->objects->len; i++) {
        SharedObject *user = loader->objects->pdata[i];
        for (guint j = 0; j < user->needed->len; j++)
            load_needed(loader, user, user->needed->pdata[j]);
    }
    GPtrArray *libraries = g_ptr_array_new_with_free_func((GDestroyNotify)library_free);
    for (guint i = 0; i < loader->objects->len; i++) {
        SharedObject *object = loader->objects->pdata[i];
        g_ptr_array_add(libraries, g_steal_pointer(&object->library));
    }
    return libraries;
}

GPtrArray *libraries_read(const GPtrArray *paths, const char *root, GPtrArray *warnings, GError **error)
{
    if (paths->len == 0)
        return g_ptr_array_new();
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func((GDestroyNotify)shared_object_free);
    g_autoptr(GHashTable) loaders = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) system_folders = search_path_of_system();
    Loader loader = {root, objects, loaders, by_name, by_identity, system_folders, warnings};
    return load_all(&loader, paths, error);
}

static guint64 mix(guint64 digest, const char *text, guint flags)
{
    return XXH3_64bits_withSeed(text, strlen(text), digest + flags + 1);
}

static guint64 mix_library(guint64 digest, const Library *library)
{
    digest = mix(digest, library->path, library->is_named | library->is_system << 1);
    digest = mix(digest, "", library->stays_loaded);
    for (guint i = 0; i < library->needed->len; i++)
        digest = mix(digest, ((const Library *)library->needed->pdata[i])->path, 4);
    for (guint i = 0; i < library->imports->len; i++)
        digest = mix(digest, library->imports->pdata[i], 5);
    for (guint i = 0; i < library->exports->len; i++) {
        const LibraryExport *export = library->exports->pdata[i];
        digest = mix(digest, export->name,
                     export->is_function | export->is_strong << 1 | export->is_self_imported << 2);
        digest = mix(digest, export->version ? export->version : "", 0);
    }
    return digest;
}

guint64 libraries_digest(const GPtrArray *libraries)
{
    guint64 digest = 0;
    for (guint i = 0; libraries && i < libraries->len; i++)
        digest = mix_library(digest, libraries->pdata[i]);
    return digest;
}
