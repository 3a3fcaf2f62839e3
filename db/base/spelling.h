/* Help with a mistyped word. */
#pragma once

#include <glib.h>

/* The first of the NULL-terminated `choices` that is nearest to `word`, or NULL if there are none. */
const char *spelling_nearest(const char *word, const char *const *choices);
