/* The text that a run judges: the work tree, or one side of a change where that differs from it. */
#pragma once

#include "db/base/overlay.h"
#include "db/results/results.h"

typedef struct {
    char *root;        /* absolute; what stored paths are relative to */
    Overlay *overlay;  /* owned, or NULL */
    GHashTable *lines; /* private: stored path to the lines read so far */
} Checkout;

Checkout *checkout_new(const char *root);
void checkout_free(Checkout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkout, checkout_free)

/* A new reference to the content of a stored path, or NULL if it cannot be read. */
GBytes *checkout_read(const Checkout *checkout, const char *path);

/* The stored path of a file that is named from the working folder, and need not exist. The caller frees it.
 */
char *checkout_name(const Checkout *checkout, const char *path);

/* Whether there is anything at a stored path. */
bool checkout_has(const Checkout *checkout, const char *path);

/* A line, counted from 1, without the blanks at its end, or NULL if there is none. `checkout` owns it. */
const char *checkout_line(Checkout *checkout, const char *path, guint line);

/* All of them (char *), as they were when first asked for. A file that cannot be read has none. */
const GPtrArray *checkout_lines(Checkout *checkout, const char *path);

/* The stored path of a file or folder that is named from the working folder: "" for the root and above. The
 * caller frees it. NULL with `error` set if it does not exist. */
char *checkout_stored_path(const Checkout *checkout, const char *path, GError **error);

/* Whether a file is gone, or no longer has the last word of a name. False if either is NULL. */
bool checkout_lacks_name(const Checkout *checkout, const char *file, const char *name);
