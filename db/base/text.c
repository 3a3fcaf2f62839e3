#include "db/base/text.h"

#include "db/base/error.h"

#include <stdbool.h>
#include <string.h>

/* Byte B is hidden as the character STRAY_BYTE + B. In UTF-8, all of those start with STRAY_LEAD. */
#define STRAY_BYTE 0x10FF00u
#define STRAY_LEAD '\xf4'

static bool starts_with(const char *data, gsize size, const char *mark)
{
    return size >= strlen(mark) && memcmp(data, mark, strlen(mark)) == 0;
}

guint text_mark_size(const char *data, gsize size)
{
    return starts_with(data, size, "\xef\xbb\xbf") ? 3 : 0;
}

/* NULL where the bytes stay as they are. */
static const char *charset_of(const char *data, gsize size, Legacy legacy)
{
    if (starts_with(data, size, "\xff\xfe") || starts_with(data, size, "\xfe\xff"))
        return "UTF-16";
    return legacy == LEGACY_LATIN1 && !g_utf8_validate_len(data, size, NULL) ? "WINDOWS-1252" : NULL;
}

char *text_decode(const char *data, gsize size, Legacy legacy)
{
    const char *charset = charset_of(data, size, legacy);
    guint mark = text_mark_size(data, size);
    const char *start = size ? data + mark : "";
    gsize length = size - mark;
    g_autofree char *text = charset ? g_convert(start, (gssize)length, "UTF-8", charset, NULL, &length, NULL)
                                    : g_strndup(start, length);
    return text && strlen(text) == length ? g_steal_pointer(&text) : NULL;
}

char *text_read(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        (void)FAIL(error, "%s %s", path,
                   g_file_test(path, G_FILE_TEST_EXISTS) ? "is not a file" : "does not exist");
        return NULL;
    }
    g_autofree char *data = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &data, &size, error))
        return NULL;
    char *text = text_decode(data, size, LEGACY_KEPT);
    if (!text)
        (void)FAIL(error, "%s: not a text file; save it as UTF-8", path);
    return text;
}

/* A character that is already among those for stray bytes is hidden byte by byte, so that it comes back. */
char *text_hide_stray_bytes(const char *bytes)
{
    if (!strchr(bytes, STRAY_LEAD) && g_utf8_validate(bytes, -1, NULL))
        return g_strdup(bytes);
    GString *text = g_string_new(NULL);
    while (*bytes) {
        gunichar character = g_utf8_get_char_validated(bytes, -1);
        bool is_stray =
            character >= STRAY_BYTE; /* the values that mean "invalid" are above every character */
        g_string_append_unichar(text, is_stray ? STRAY_BYTE + (guchar)*bytes : character);
        bytes = is_stray ? bytes + 1 : g_utf8_next_char(bytes);
    }
    return g_string_free(text, FALSE);
}

char *text_restore_stray_bytes(const char *text)
{
    if (!strchr(text, STRAY_LEAD))
        return g_strdup(text);
    GString *bytes = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character >= STRAY_BYTE)
            g_string_append_c(bytes, (char)(character - STRAY_BYTE));
        else
            g_string_append_unichar(bytes, character);
    }
    return g_string_free(bytes, FALSE);
}

static int compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}
