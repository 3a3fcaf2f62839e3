/* Hands an overlay to other processes, through one file in memory that all of them map. */
#pragma once

#include "db/base/overlay.h"

/* A descriptor of the file, which the caller closes, and which an exec closes. -1 with errno set on failure.
 */
int overlay_share(const Overlay *overlay, const char *root);

/* The reverse, or NULL. The caller frees `*root` too. */
Overlay *overlay_map(int descriptor, char **root);

/* A new file in memory that holds `content`, or nothing if that is NULL. The result is as for overlay_share.
 */
int memory_file_new(GBytes *content);
