#include "reports/scanning/line_hash.h"

#include <stdbool.h>

enum { WINDOW = 100, MULTIPLIER = 37, END_OF_FILE = 0xFFFF, REPLACEMENT = 0xFFFD };

/* Whether `byte` can follow `lead` at once: the others make an overlong form, a surrogate or too much. */
static bool can_be_second(guchar lead, guchar byte)
{
    return !(lead == 0xE0 && byte < 0xA0) && !(lead == 0xED && byte > 0x9F) &&
           !(lead == 0xF0 && byte < 0x90) && !(lead == 0xF4 && byte > 0x8F);
}

/* Decodes as JavaScript does, where GLib would replace each byte: the longest start of a character that is
 * cut short becomes one replacement. */
static gunichar decode(const guchar *text, gsize size, gsize *offset)
{
    guchar lead = text[(*offset)++];
    if (lead < 0xC2 || lead > 0xF4)
        return lead < 0x80 ? lead : REPLACEMENT;
    guint more = 1 + (lead >= 0xE0) + (lead >= 0xF0);
    gunichar character = lead & (0x3F >> more);
    for (guint i = 0; i < more; i++) {
        guchar byte = *offset < size ? text[*offset] : 0;
        if ((byte & 0xC0) != 0x80 || (i == 0 && !can_be_second(lead, byte)))
            return REPLACEMENT;
        character = character << 6 | (byte & 0x3F);
        ++*offset;
    }
    return character;
}

static void add_unit(GArray *units, gunichar value)
{
    gunichar2 unit = (gunichar2)value;
    g_array_append_val(units, unit);
}

/* gunichar2: the text without blanks, with LF for each line ending, and then END_OF_FILE. */
static GArray *hashed_units(GBytes *content)
{
    gsize size = 0;
    const guchar *text = g_bytes_get_data(content, &size);
    GArray *units = g_array_new(FALSE, FALSE, sizeof(gunichar2));
    gunichar previous = 0;
    for (gsize offset = 0; offset < size;) {
        gunichar character = decode(text, size, &offset);
        if (character > 0xFFFF) {
            add_unit(units, 0xD800 + ((character - 0x10000) >> 10));
            add_unit(units, 0xDC00 + (character & 0x3FF));
        } else if (character != ' ' && character != '\t' && (character != '\n' || previous != '\r')) {
            add_unit(units, character == '\r' ? '\n' : character);
        }
        previous = character;
    }
    add_unit(units, END_OF_FILE);
    return units;
}

static guint64 hash_from(const GArray *units, guint start)
{
    guint64 hash = 0;
    for (guint i = start; i < start + WINDOW; i++)
        hash = hash * MULTIPLIER + (i < units->len ? g_array_index(units, gunichar2, i) : 0);
    return hash;
}

static void count_occurrences(GArray *lines)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < lines->len; i++) {
        LineHash *line = &g_array_index(lines, LineHash, i);
        const LineHash *earlier = g_hash_table_lookup(latest, &line->hash);
        line->occurrence = earlier ? earlier->occurrence + 1 : 1;
        g_hash_table_insert(latest, &line->hash, line);
    }
}

GArray *line_hashes(GBytes *content)
{
    g_autoptr(GArray) units = hashed_units(content);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(LineHash));
    for (guint i = 0; i < units->len; i++) {
        if (i == 0 || g_array_index(units, gunichar2, i - 1) == '\n') {
            LineHash line = {.hash = hash_from(units, i)};
            g_array_append_val(lines, line);
        }
    }
    count_occurrences(lines);
    return lines;
}

char *line_hash_text(const LineHash *line)
{
    return g_strdup_printf("%" G_GINT64_MODIFIER "x:%u", line->hash, line->occurrence);
}
