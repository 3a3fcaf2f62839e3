#include "db/base/bytes.h"

#include <string.h>

void bytes_put_number(GByteArray *bytes, guint64 number)
{
    guint8 encoded[BYTES_MAX_NUMBER];
    g_byte_array_append(bytes, encoded, bytes_encode_number(encoded, number));
}

void bytes_put_signed(GByteArray *bytes, gint64 number)
{
    bytes_put_number(bytes, bytes_fold_sign(number));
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
    return bytes_unfold_sign(reader_number(reader));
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
