#include "db/base/overlay.h"

#include <string.h>

struct Overlay {
    GHashTable *entries; /* OverlayEntry *, by path */
    GHashTable *folders; /* the set of names in each folder that has an entry below it, by path */
};

static void entry_free(void *data)
{
    OverlayEntry *entry = data;
    g_clear_pointer(&entry->content, g_bytes_unref);
    g_free(entry);
}

Overlay *overlay_new(void)
{
    Overlay *overlay = g_new(Overlay, 1);
    *overlay =
        (Overlay){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref)};
    return overlay;
}

void overlay_free(Overlay *overlay)
{
    if (!overlay)
        return;
    g_hash_table_unref(overlay->entries);
    g_hash_table_unref(overlay->folders);
    g_free(overlay);
}

static void add_to_folder(Overlay *overlay, const char *path)
{
    const char *slash = strrchr(path, '/');
    g_autofree char *folder = g_strndup(path, slash ? (gsize)MAX(slash - path, 1) : 0);
    GHashTable *names = g_hash_table_lookup(overlay->folders, folder);
    if (!names) {
        names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(overlay->folders, g_strdup(folder), names);
        if (slash && slash > path)
            add_to_folder(overlay, folder);
    }
    g_hash_table_add(names, g_strdup(slash ? slash + 1 : path));
}

void overlay_put(Overlay *overlay, const char *path, OverlayEntry entry)
{
    add_to_folder(overlay, path);
    g_hash_table_insert(overlay->entries, g_strdup(path), g_memdup2(&entry, sizeof entry));
}

bool overlay_is_empty(const Overlay *overlay)
{
    return !overlay || g_hash_table_size(overlay->entries) == 0;
}

const OverlayEntry *overlay_find(const Overlay *overlay, const char *path)
{
    return overlay ? g_hash_table_lookup(overlay->entries, path) : NULL;
}

GBytes *overlay_content(const Overlay *overlay, const char *path)
{
    const OverlayEntry *entry = overlay_find(overlay, path);
    return entry && entry->kind == OVERLAY_FILE ? entry->content : NULL;
}

GList *overlay_paths(const Overlay *overlay)
{
    return overlay ? g_hash_table_get_keys(overlay->entries) : NULL;
}

GList *overlay_names(const Overlay *overlay, const char *folder)
{
    GHashTable *names = overlay ? g_hash_table_lookup(overlay->folders, folder) : NULL;
    return names ? g_hash_table_get_keys(names) : NULL;
}
