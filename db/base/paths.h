/* File names. Every returned string is the caller's, to free with g_free. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `path`, taken from `folder` (or the working folder, if NULL), with symbolic links resolved as far as it
 * exists. */
char *path_real(const char *folder, const char *path);

/* What follows `folder` in `path`, or NULL if it does not lie there. Points into `path`. */
const char *path_below(const char *folder, const char *path);

/* From a real path to a stored one, and back. */
char *path_stored(const char *root, const char *real);
char *path_absolute(const char *root, const char *stored);

/* What follows the last dot of the last component, or "". Points into `path`. */
const char *path_extension(const char *path);

/* Never 0, which stands for an absent file. */
guint64 content_hash(const void *data, gsize size);
