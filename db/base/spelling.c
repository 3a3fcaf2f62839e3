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

void suggestion_offer(Suggestion *suggestion, const char *word, const char *form, const char *name)
{
    enum { LETTERS_PER_SLIP = 4, MAX_SLIPS = 2 };
    gsize length = strlen(word);
    gsize allowed = suggestion->text ? suggestion->distance : MIN(length / LETTERS_PER_SLIP, MAX_SLIPS);
    if (strlen(form) > length + allowed || strlen(form) + allowed < length)
        return;
    guint distance = spelling_distance(word, form);
    if (distance > allowed ||
        (suggestion->text && distance == allowed && strcmp(name, suggestion->text) >= 0))
        return;
    g_free(suggestion->text);
    *suggestion = (Suggestion){g_strdup(name), distance};
}

char *suggestion_words(const Suggestion *suggestion)
{
    return suggestion->text ? g_strdup_printf("; the nearest is '%s'", suggestion->text) : g_strdup("");
}
