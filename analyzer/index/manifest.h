/* What an indexing rests on: every question that its units asked of the file system, with the answer. It does
 * not matter whether the disk or an overlay gives an answer, nor where the root is. */
#pragma once

#include "analyzer/project/project.h"
#include "db/base/overlay.h"
#include "db/store/store.h"

/* Of the last indexing of `store`, which had this root and overlay. The source of every unit counts, also of
 * a failed one. So does the content or absence of the stored paths in `more`, which ends in NULL or is NULL.
 * `started` is when that indexing began, in microseconds from 1970, or 0 if that is unknown. */
GBytes *manifest_new(Store *store, const char *root, const Overlay *overlay, const char *const *more,
                     gint64 started);

/* From the stored path of each file that was read to its content_hash (guint64 *). One that may have been
 * edited during the indexing has a hash that no content has. NULL if the bytes are damaged. */
GHashTable *manifest_contents(GBytes *manifest);

/* Adds to a list for `more` the files that decide which units the commands make, and that no unit records:
 * the sources that the overlay leaves out, and the response files that the commands name. */
void manifest_name_command_files(GStrvBuilder *more, const Project *project, const Overlay *overlay);

/* The stored path of a file whose answer is now another, which the caller frees, or NULL if all hold. A
 * changed content comes before any other change. Damaged bytes or rows give ".". With `counts`, it asks only
 * for the contents of the files that count. It writes nothing, and `store` may have been indexed again since.
 */
char *manifest_first_change(GBytes *manifest, Store *store, const char *root, const Overlay *overlay,
                            bool (*counts)(const char *path, void *data), void *data);
