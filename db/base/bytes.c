#include "db/base/bytes.h"

#include <string.h>

void bytes_put_number(GByteArray *bytes, guint64 number)
{
    guint8 buffer[10];
    guint length = 0;
    for (; number >= 0x80; number >>= 7)
        buffer[length++] = (guint8)(number | 0x80);
    buffer[length++] = (guint8)number;
    g_byte_array_append(bytes, buffer, length);
}

void bytes_put_signed(GByteArray *bytes, gint64 number)
{
    guint64 doubled = (guint64)number << 1;
    bytes_put_number(bytes, number < 0 ? ~doubled : doubled);
}

void bytes_put_key(GByteArray *bytes, guint64 key)
{
    key = GUINT64_TO_LE(key);
    g_byte_array_append(bytes, (const guint8 *)&key, sizeof key);
}

void bytes_put_string(GByteArray *bytes, const char *text)
{
    text = text ? text : "";
    g_byte_array_append(bytes, (const guint8 *)text, (guint)strlen(text) + 1);
}

guint64 reader_long_number(Reader *reader)
{
    guint64 number = 0;
    for (guint shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        guint8 byte = *reader->at++;
        number |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    reader->failed = true;
    return 0;
}

gint64 reader_signed(Reader *reader)
{
    guint64 number = reader_number(reader);
    return (gint64)(number & 1 ? ~(number >> 1) : number >> 1);
}

guint64 reader_key(Reader *reader)
{
    guint64 key = 0;
    if ((gsize)(reader->end - reader->at) < sizeof key) {
        reader->failed = true;
        return 0;
    }
    memcpy(&key, reader->at, sizeof key);
    reader->at += sizeof key;
    return GUINT64_FROM_LE(key);
}

const char *reader_string(Reader *reader)
{
    const guint8 *start = reader->at;
    const guint8 *nul = start < reader->end ? memchr(start, 0, (gsize)(reader->end - start)) : NULL;
    if (!nul) {
        reader->failed = true;
        return "";
    }
    reader->at = nul + 1;
    return (const char *)start;
}
