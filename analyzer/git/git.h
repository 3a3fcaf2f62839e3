/* Runs git, never through a shell. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *folder;       /* NULL for the working one */
    bool is_other_repository; /* than the one whose hook may be running: a submodule, or another work tree */
    bool is_search;           /* status 1 only says that nothing was found */
    const GString *input;     /* or NULL */
} GitCall;

/* What `git WORD...` prints. The words end in NULL. The caller frees the result, which may hold NUL bytes.
 * NULL, with git's own message in `error`, if git fails. */
GString *git_call(GitCall call, GError **error, ...) G_GNUC_NULL_TERMINATED;
#define git_output(in_folder, ...) git_call((GitCall){.folder = (in_folder)}, __VA_ARGS__)

/* Drops the newline of a one-line answer, and frees `output`. The caller frees the result. NULL for NULL. */
char *git_line(GString *output);

/* The field at `*offset` of output that -z has separated, or NULL at the end. Moves `*offset` past it. */
const char *git_next_field(const GString *output, gsize *offset);

/* All those fields, as a set of strings that the caller frees. Frees `output`. NULL for NULL. */
GHashTable *git_field_set(GString *output);
