#include "rules/support/pasted.h"

#include <string.h>

#define LINE "(?::|#L)(?<line>\\d{1,9})(?::(?<column>\\d{1,9}))?"

/* The first that matches says which parts a text has. */
static const char *const forms[] = {
    /* A compiler's message, or its start. */
    "^(?:In file included from |from |at )?(?<file>[^\\s:()#]+)" LINE "(?:[:,.]|[:,]?\\s.*)?$",
    /* gdb's ways to name a static function. */
    "^'(?<file>[^':]+\\.[\\w+]+)'::?(?<name>.+)$",
    "^(?<file>[^\\s':()<>]+\\.[\\w+]+)::?(?<name>[^\\d\\s:].*)$",
    /* A frame of gdb, of a sanitiser and of Valgrind. */
    "^(?<name>.+)\\sat\\s+(?<file>[^:]+)" LINE "$",
    "^(?<name>#\\d.*)\\s(?<file>[^\\s:()]+)" LINE "$",
    "^(?<name>.+)\\s\\((?<file>[^\\s:()]+)" LINE "\\)$",
    /* A frame that names its library, and a place in a disassembly. */
    "^(?<name>.+)\\s(?:from|-)\\s\\S+$",
    "^(?:0x[[:xdigit:]]+ )?<(?!lambda)(?<name>.+)>:?$",
    /* A path with blanks. */
    "^(?<file>[^:]+)" LINE "(?::.*)?$",
};

/* Whether it took a pair away. */
static bool unquote(char *text)
{
    static const char *const pairs[][2] = {{"'", "'"}, {"\"", "\""}, {"`", "`"},
                                           {"`", "'"}, {"‘", "’"},   {"“", "”"}};
    gsize length = strlen(g_strstrip(text));
    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        gsize open = strlen(pairs[i][0]);
        gsize close = strlen(pairs[i][1]);
        if (length <= open + close || !g_str_has_prefix(text, pairs[i][0]) ||
            !g_str_has_suffix(text, pairs[i][1]) || strstr(text, "'::"))
            continue;
        text[length - close] = '\0';
        memmove(text, text + open, length - close - open + 1);
        return true;
    }
    return false;
}

/* NULL if the form has no such part. */
static char *part_of(const GMatchInfo *match, const char *name)
{
    g_autofree char *part = g_match_info_fetch_named(match, name);
    return part && *part ? g_steal_pointer(&part) : NULL;
}

static guint number_of(const GMatchInfo *match, const char *name)
{
    g_autofree char *digits = part_of(match, name);
    return digits ? (guint)g_ascii_strtoull(digits, NULL, 10) : 0;
}

Pasted pasted_read(const char *text)
{
    Pasted pasted = {.text = g_strdelimit(g_strdup(text), "\r\n", ' ')};
    while (unquote(pasted.text))
        continue;
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GRegex) form = g_regex_new(forms[i], G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(form, pasted.text, 0, &match))
            continue;
        pasted.name = part_of(match, "name");
        pasted.file = part_of(match, "file");
        pasted.line = number_of(match, "line");
        pasted.column = number_of(match, "column");
        return pasted;
    }
    pasted.name = g_strdup(pasted.text);
    return pasted;
}

void pasted_clear(Pasted *pasted)
{
    g_free(pasted->text);
    g_free(pasted->name);
    g_free(pasted->file);
}

static bool ends_in_path(const char *path, const char *end)
{
    gsize start = strlen(path) - strlen(end);
    return g_str_has_suffix(path, end) && (!start || path[start - 1] == '/');
}

guint pasted_fit(const Pasted *pasted, const char *stored)
{
    if (g_str_equal(pasted->file, stored))
        return G_MAXUINT;
    if (pasted->is_stored)
        return 0;
    g_autofree char *rooted = g_canonicalize_filename(pasted->file, "/");
    const char *given = rooted + strspn(rooted, "/");
    return ends_in_path(stored, given) ? strlen(given) : ends_in_path(given, stored) ? strlen(stored) : 0;
}
