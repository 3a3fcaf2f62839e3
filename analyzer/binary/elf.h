/* Reads shared objects with libelf. Nothing in them is run. */
#pragma once

#include "db/facts/library.h"

/* Reads the objects at `paths` (char *) and, as the dynamic linker would find them, all that they need. The
 * result holds each Library once, the named ones first, and frees them. A needed object that cannot be found
 * or read adds a sentence to `warnings` (char *, to be freed with g_free). NULL with `error` set if a named
 * file is missing, truncated or not an ELF shared object. Stored paths are relative to `root`. */
GPtrArray *libraries_read(const GPtrArray *paths, const char *root, GPtrArray *warnings, GError **error);

/* A digest of the facts in `libraries`, for reusing cached results. */
guint64 libraries_digest(const GPtrArray *libraries);
