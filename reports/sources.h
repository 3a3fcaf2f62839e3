/* Source lines for reports: each file is read once, and byte columns become characters here. Lines end as
 * they do for the compiler, at LF, CRLF or CR, and a byte order mark takes bytes but no column. */
#pragma once

#include "reports/report.h"

typedef struct Sources Sources;

/* Borrows `report`, for its root, read_source and is_outdated. */
Sources *sources_new(const Report *report);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* Whether the location is a line of a file that has changed since it was analysed. Such a file counts as
 * missing in all that follows. */
bool sources_is_outdated(const Sources *sources, const Location *at);

/* Characters counted from 1; `end` is one past the last, on the same line. */
typedef struct {
    guint start, end;
} Columns;

/* Without a width, the span is the word at the column; without a column, it is the line less its indentation.
 * When the source is missing, each byte counts as a character. */
Columns sources_columns(Sources *sources, const Location *at);

/* A line ready to show: printable, with tabs expanded, and cut down to the part round the location if long.
 */
typedef struct {
    char *text;     /* NULL when there is no such line */
    gsize from, to; /* bytes of `text` that the location covers */
    bool shifted;   /* the start of the line is cut off */
} Excerpt;

Excerpt sources_excerpt(Sources *sources, const Location *at);
void excerpt_clear(Excerpt *excerpt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)

/* Whether a block comment is open where the line starts. */
bool sources_starts_in_comment(Sources *sources, const char *file, guint line);

/* GitHub's fingerprint of the line (reports/scanning/line_hash.h), or NULL if there is none. The caller frees
 * it. */
char *sources_line_hash(Sources *sources, const char *file, guint line);
