#include "reports/escape/defuse.h"

#include <string.h>

#define AFTER_HASHES "(?=(?:vso|teamcity)?\\[)"

static void replace(GString *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *replaced = g_regex_replace(regex, text->str, (gssize)text->len, 0, replacement, 0, NULL);
    g_string_assign(text, replaced);
}

void defuse_text(GString *text)
{
    replace(text, "##" AFTER_HASHES, "## ");
    replace(text, "^(\\h*+):(?=:)", "\\1: ");
}

void defuse_json(GString *json)
{
    if (strstr(json->str, "##"))
        replace(json, "##" AFTER_HASHES, "#\\\\u0023");
}
