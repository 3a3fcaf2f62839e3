/* Runs git, never through a shell. */
#pragma once

#include <glib.h>

/* What `git WORD...` prints when run in `folder` (NULL for the working one). The words end in NULL. The
 * caller frees the result, which may hold NUL bytes. NULL, with git's own message in `error`, if git fails.
 */
GString *git_output(const char *folder, GError **error, ...) G_GNUC_NULL_TERMINATED;

/* Drops the newline of a one-line answer, and frees `output`. The caller frees the result. NULL for NULL. */
char *git_line(GString *output);

/* The field at `*offset` of output that -z has separated, or NULL at the end. Moves `*offset` past it. */
const char *git_next_field(const GString *output, gsize *offset);
