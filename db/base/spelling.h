/* Help with a mistyped word. */
#pragma once

#include <glib.h>

/* The first of the NULL-terminated `choices` that is nearest to `word`, or NULL if there are none. */
const char *spelling_nearest(const char *word, const char *const *choices);

/* The best name so far to offer for a mistyped one. Start it zeroed, and free `text`. */
typedef struct {
    char *text; /* NULL while nothing is near */
    guint distance;
} Suggestion;

/* Takes `name` if `form`, which is how it would have been typed, is near `word` and the nearest yet. The
 * outcome does not depend on the order of the offers. */
void suggestion_offer(Suggestion *suggestion, const char *word, const char *form, const char *name);

/* "; the nearest is 'NAME'", or "". The caller frees it. */
char *suggestion_words(const Suggestion *suggestion);
