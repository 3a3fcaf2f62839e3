/* Only the plainest names of the Itanium C++ ABI: a full demangler would need a C++ runtime. */
#include "rules/models/linker_name.h"

#include <glib.h>
#include <stdbool.h>

/* Reads a length and that many characters. */
static bool read_identifier(const char **at, GString *name)
{
    char *start = NULL;
    guint64 length = g_ascii_isdigit(**at) ? g_ascii_strtoull(*at, &start, 10) : 0;
    if (length == 0 || strnlen(start, length) < length)
        return false;
    g_string_append(name, name->len ? "::" : "");
    g_string_append_len(name, start, (gssize)length);
    *at = start + length;
    return true;
}

static bool skip(const char **at, const char *prefix)
{
    bool found = g_str_has_prefix(*at, prefix);
    *at += found ? strlen(prefix) : 0;
    return found;
}

static bool read_name(const char *at, GString *name)
{
    bool is_nested = skip(&at, "NK") || skip(&at, "N");
    if (skip(&at, "St"))
        g_string_append(name, "std");
    while (read_identifier(&at, name)) {
        skip(&at, "B5cxx11");
        if (!is_nested || *at == 'E')
            return *at != 'I';
    }
    return false;
}

char *linker_name_qualified(const char *symbol)
{
    g_autoptr(GString) name = g_string_new(NULL);
    bool is_plain =
        g_str_has_prefix(symbol, "_Z") && read_name(symbol + 2, name) && g_utf8_validate(name->str, -1, NULL);
    return g_strdup(is_plain ? name->str : symbol);
}
