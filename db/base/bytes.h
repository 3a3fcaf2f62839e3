/* Variable-length integers and strings in a byte string. */
#pragma once

#include <glib.h>
#include <stdbool.h>

void bytes_put_number(GByteArray *bytes, guint64 number);
void bytes_put_signed(GByteArray *bytes, gint64 number);
void bytes_put_key(GByteArray *bytes, guint64 key);
void bytes_put_string(GByteArray *bytes, const char *text); /* NULL is written as "" */

/* Reading past the end, or a number out of range, sets `failed` and gives 0 or "". */
typedef struct {
    const guint8 *at, *end;
    bool failed;
} Reader;

guint64 reader_long_number(Reader *reader);
gint64 reader_signed(Reader *reader);
guint64 reader_key(Reader *reader);
const char *reader_string(Reader *reader); /* points into the bytes */

static inline guint64 reader_number(Reader *reader)
{
    return reader->at < reader->end && *reader->at < 0x80 ? *reader->at++ : reader_long_number(reader);
}

/* A number below `limit`. */
static inline guint32 reader_index(Reader *reader, guint64 limit)
{
    guint64 number = reader_number(reader);
    if (number < limit)
        return (guint32)number;
    reader->failed = true;
    return 0;
}

/* The number of items that follow, each of at least one byte. */
static inline guint32 reader_count(Reader *reader)
{
    return reader_index(reader, (guint64)(reader->end - reader->at) + 1);
}
