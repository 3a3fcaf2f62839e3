#include "rules/support/loudness.h"

#include "rules/support/verdict.h"

bool loudness_is_lowered(Loudness loudness, const char *rule, const char *file)
{
    return loudness.level &&
           loudness.level(rule, file, loudness.data) < loudness.level(rule, NULL, loudness.data);
}

/* An unproven finding is not shown at all, and so is quieter than a note. */
guint loudness_of(Loudness loudness, const char *rule, const char *file, Verdict verdict)
{
    Level level = loudness.level ? loudness.level(rule, file, loudness.data) : LEVEL_OFF;
    guint shown = verdict == VERDICT_UNPROVEN ? LEVEL_OFF : MIN(level, verdict_level(verdict));
    return shown * (LEVEL_ERROR + 1) + level;
}
