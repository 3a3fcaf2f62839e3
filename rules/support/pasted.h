/* What a person gives for a function or a place: a name, a frame of a backtrace, or a compiler's FILE:LINE.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Owns its strings. With a name, the file and the line only choose among the functions of that name. */
typedef struct {
    char *text;         /* all of it, without the blanks and quotes round it */
    char *name;         /* the part that names something, as it was spelled; NULL for FILE:LINE */
    char *file;         /* or NULL */
    guint line, column; /* or 0 */
    bool is_stored;     /* `file` is known to be a stored path. Only the caller can know that */
} Pasted;

/* Any text is something: what has no other form is a name. */
Pasted pasted_read(const char *text);
void pasted_clear(Pasted *pasted);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pasted, pasted_clear)

/* How well a stored path fits the file, which may be the end of it, or from another folder's copy of the
 * project: 0 for not at all, and more for better. */
guint pasted_fit(const Pasted *pasted, const char *stored);
