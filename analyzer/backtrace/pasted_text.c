#include "analyzer/backtrace/pasted_text.h"

#include "db/base/text.h"

#include <stdbool.h>
#include <string.h>

/* A log may spell the escape character out. */
#define COLOUR "(?:\\x1b|\\^\\[|\\\\(?:033|e|x1b|u001b))\\[[0-9;?]*+[A-Za-z]"
#define TITLE "\\x1b\\][^\\a\\x1b\\n]{0,512}+(?:\\a|\\x1b\\\\)"
#define PAGER "-{2,3}Type <(?:RET|return)>[^\\n-]{0,80}+-{2,3}(?:[cq](?=[\\r\\n]))?"
#define BUILD_ID "\\[[0-9a-f]{8,}+\\]@0x[0-9a-f]++\\+0x[0-9a-f]++"
#define STRAY "\\xef\\xbf\\xbd|\\xef\\xbb\\xbf|\\xe2\\x80[\\x8b-\\x8f]|[\\x01-\\x08\\x0b\\x0c\\x0e-\\x1f]"

static gboolean replace(const GMatchInfo *match, GString *out, gpointer unused)
{
    static const char *const replacements[] = {NULL, "\n", " ", "<", ">", "&", "\""};
    (void)unused;
    gint group = g_match_info_get_match_count(match) - 1;
    if (group > 0)
        g_string_append(out, replacements[group]);
    return FALSE;
}

char *pasted_text(const char *data, gsize size)
{
    g_autofree char *decoded = text_decode(data, size, LEGACY_KEPT);
    g_autofree char *valid = decoded ? g_utf8_make_valid(decoded, -1) : g_utf8_make_valid(data, (gssize)size);
    g_autoptr(GRegex) noise =
        g_regex_new(COLOUR "|" TITLE "|" PAGER "|" BUILD_ID "|" STRAY
                           "|(\\r++\\n?)|(\\xc2\\xa0|\\t|&nbsp;)|(&lt;)|(&gt;)|(&amp;)|(&quot;)",
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_replace_eval(noise, valid, (gssize)strlen(valid), 0, 0, replace, NULL, NULL);
}

const char *after_margin(const char *line, const char *margin)
{
    while (*margin) {
        bool are_numbers = g_ascii_isdigit(*margin) && g_ascii_isdigit(*line);
        if (!are_numbers && *margin != *line)
            break;
        line += are_numbers ? strspn(line, "0123456789") : 1;
        margin += are_numbers ? strspn(margin, "0123456789") : 1;
    }
    return line;
}
