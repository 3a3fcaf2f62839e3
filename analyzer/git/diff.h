/* Which lines a patch changes, by their numbers in the new text, and where the others were. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Diff Diff;

/* Empty when `last` is less than `first`. */
typedef struct {
    guint first, last;
} Lines;

/* Reads a git patch whose new paths start with "b/". What it does not understand, it skips. */
Diff *diff_parse(const char *patch, gsize length);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/* Counts every line of a file as changed. */
void diff_add_file(Diff *diff, const char *path);

/* What a file was called before: `path` itself, which may be NULL, unless it was renamed. */
const char *diff_old_name(const Diff *diff, const char *path);

/* The number that a line had before. For a new line, the lines that it and its neighbours replace, if any. */
Lines diff_old_lines(const Diff *diff, const char *path, guint line);

/* The same as one line: for a new one, that which it replaces if its hunk replaces line for line, and else 0.
 */
guint diff_old_twin(const Diff *diff, const char *path, guint line);

/* Whether one of the lines from `first` to `last` is new, or a line was deleted between two of them. */
bool diff_touches(const Diff *diff, const char *path, guint first, guint last);

/* Whether the line is new or lies next to a deletion, so that a review of the patch shows it. */
bool diff_shows(const Diff *diff, const char *path, guint line);
