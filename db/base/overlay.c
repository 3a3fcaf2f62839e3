#include "db/base/overlay.h"

struct Overlay {
    GHashTable *entries; /* OverlayEntry *, by path */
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
    *overlay = (Overlay){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free)};
    return overlay;
}

void overlay_free(Overlay *overlay)
{
    if (!overlay)
        return;
    g_hash_table_unref(overlay->entries);
    g_free(overlay);
}

void overlay_put(Overlay *overlay, const char *path, OverlayEntry entry)
{
    g_hash_table_insert(overlay->entries, g_strdup(path), g_memdup2(&entry, sizeof entry));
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
