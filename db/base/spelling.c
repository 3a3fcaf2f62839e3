#include "db/base/spelling.h"

/* How many insertions, deletions and replacements turn one word into the other, ignoring ASCII case. */
static guint spelling_distance(const char *a, const char *b)
{
    gsize length = strlen(b);
    g_autofree guint *row = g_new(guint, length + 1);
    for (gsize j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        guint diagonal = row[0]++;
        for (gsize j = 1; j <= length; j++) {
            guint replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *spelling_nearest(const char *word, const char *const *choices)
{
    const char *nearest = NULL;
    guint best = G_MAXUINT;
    for (; *choices; choices++) {
        guint distance = spelling_distance(word, *choices);
        if (distance < best) {
            best = distance;
            nearest = *choices;
        }
    }
    return nearest;
}
