#include "reports/escape/printable.h"

#include <stdbool.h>
#include <string.h>

enum { CONTROL_PICTURES = 0x2400, DELETE_PICTURE = 0x2421, REPLACEMENT = 0xFFFD, LAST_CHARACTER = 0x10FFFF };

gunichar next_character(const char **cursor, const char *end)
{
    guchar first = (guchar) * *cursor;
    gunichar character = first < 0x80 ? first : g_utf8_get_char_validated(*cursor, end - *cursor);
    if (character > LAST_CHARACTER) {
        ++*cursor;
        return first;
    }
    *cursor = g_utf8_next_char(*cursor);
    return character;
}

static bool separates_or_reorders(gunichar character)
{
    return (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

gunichar printable_character(gunichar character)
{
    if (character < ' ')
        return CONTROL_PICTURES + character;
    if (character == 0x7F)
        return DELETE_PICTURE;
    if ((character >= 0x80 && character < 0xA0) || separates_or_reorders(character))
        return REPLACEMENT;
    return character;
}

void append_printable(GString *out, const char *text)
{
    if (!text)
        return;
    for (const char *end = text + strlen(text); text < end;)
        g_string_append_unichar(out, printable_character(next_character(&text, end)));
}

char *printable(const char *text)
{
    GString *out = g_string_new(NULL);
    append_printable(out, text);
    return g_string_free(out, FALSE);
}

json_t *printable_json(const char *text)
{
    g_autofree char *safe = printable(text);
    return json_string(safe);
}

json_t *printable_json_list(const GPtrArray *texts)
{
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(list, printable_json(texts->pdata[i]));
    return list;
}

char *as_utf8(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *end = text ? text + strlen(text) : NULL; text != end;)
        g_string_append_unichar(out, next_character(&text, end));
    return g_string_free(out, FALSE);
}

json_t *utf8_or_null(const char *text)
{
    g_autofree char *valid = text ? as_utf8(text) : NULL;
    return valid ? json_string(valid) : json_null();
}

guint character_width(gunichar character)
{
    if (character < 0x80)
        return 1;
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

guint text_width(const char *text, gsize length)
{
    guint width = 0;
    for (const char *end = text + length; text < end;)
        width += character_width(next_character(&text, end));
    return width;
}
