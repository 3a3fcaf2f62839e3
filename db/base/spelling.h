/* Help with a mistyped word. */
#pragma once

#include <glib.h>

/* How many insertions, deletions and replacements turn one word into the other, ignoring ASCII case. */
guint spelling_distance(const char *a, const char *b);

/* The first of the NULL-terminated `choices` that is nearest to `word`, or NULL if there are none. */
const char *spelling_nearest(const char *word, const char *const *choices);
