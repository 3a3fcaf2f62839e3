#include "analyzer/gate/renamed.h"

static bool declaration_is_replaced(const Sides *sides, const Location *before, const Location *after)
{
    Lines old = diff_old_lines(sides->diff, after->file, after->line);
    return diff_touches(sides->diff, after->file, after->line, after->line) &&
           g_strcmp0(diff_old_name(sides->diff, after->file), before->file) == 0 &&
           before->line >= old.first && before->line <= old.last;
}

static bool lacks_word(const Sides *sides, const Checkout *text, const char *declared_in, const char *word)
{
    for (guint i = 0; i < sides->paths->len; i++)
        if (!checkout_lacks_name(text, sides->paths->pdata[i], word))
            return false;
    return !declared_in || checkout_lacks_name(text, declared_in, word);
}

static char **words_of(const char *subject)
{
    return g_regex_split_simple("\\W+", subject ? subject : "", G_REGEX_RAW, 0);
}

/* Whether `own` has a word that `other` does not, and that the other side's changed files do not have either.
 */
static bool has_own_word(const Sides *sides, const Finding *own, const Finding *other,
                         const Checkout *other_text)
{
    g_auto(GStrv) words = words_of(own->subject);
    g_auto(GStrv) others = words_of(other->subject);
    for (char **word = words; *word; word++)
        if (!g_strv_contains((const char *const *)others, *word) &&
            lacks_word(sides, other_text, own->subject_at.file, *word))
            return true;
    return false;
}

/* The declaration is that of a name's last part. An earlier part, such as a class, is known by its word. */
bool subject_is_renamed(const Sides *sides, const Finding *before, const Finding *after)
{
    return declaration_is_replaced(sides, &before->subject_at, &after->subject_at) ||
           (has_own_word(sides, before, after, sides->after_text) &&
            has_own_word(sides, after, before, sides->before_text));
}
