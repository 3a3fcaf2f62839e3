/* The `primaryLocationLineHash` by which GitHub code scanning recognises an alert again. It has to equal what
 * GitHub's upload action computes: a hash of the 100 UTF-16 units from the line's start on, less blanks. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 hash;
    guint occurrence; /* among the file's lines with this hash, from 1 */
} LineHash;

/* A new array with a LineHash for each line. Lines end at LF, CRLF or CR, and the last may be empty. */
GArray *line_hashes(GBytes *content);

/* "271789c17abda88f:1". The caller frees it. */
char *line_hash_text(const LineHash *line);
