/* How a tree that git holds differs from the files on disk. Paths are stored paths.
 * db/base/file_tree.h gives the files that result. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { OVERLAY_FILE, OVERLAY_LINK, OVERLAY_ABSENT } OverlayKind;

typedef struct {
    OverlayKind kind;
    GBytes *content; /* of a file, or the target of a symbolic link; NULL if it is absent */
} OverlayEntry;

typedef struct Overlay Overlay;

Overlay *overlay_new(void);
void overlay_free(Overlay *overlay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overlay, overlay_free)

/* Replaces what is known of `path`. It takes over the entry's content. */
void overlay_put(Overlay *overlay, const char *path, OverlayEntry entry);

/* True for NULL too. */
bool overlay_is_empty(const Overlay *overlay);

/* NULL if the disk has the truth about `path`. `overlay` may be NULL. */
const OverlayEntry *overlay_find(const Overlay *overlay, const char *path);

/* The content that it has for a regular file, or NULL. The overlay owns it. */
GBytes *overlay_content(const Overlay *overlay, const char *path);

/* The paths, which it owns, in no order. The caller frees the list. */
GList *overlay_paths(const Overlay *overlay);

/* Likewise the names in `folder` that have an entry, or one below them. The root is "". */
GList *overlay_names(const Overlay *overlay, const char *folder);
