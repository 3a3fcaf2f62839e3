/* Variable-length integers and strings in a byte string. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { BYTES_MAX_NUMBER = 10 };

/* Writes a number in LEB128, and returns how many bytes that took. */
static inline guint bytes_encode_number(guint8 out[BYTES_MAX_NUMBER], guint64 number)
{
    guint length = 0;
    for (; number >= 0x80; number >>= 7)
        out[length++] = (guint8)(number | 0x80);
    out[length++] = (guint8)number;
    return length;
}

/* A signed number is stored with its sign in the lowest bit, so that a small one takes few bytes. */
static inline guint64 bytes_fold_sign(gint64 number)
{
    guint64 doubled = (guint64)number << 1;
    return number < 0 ? ~doubled : doubled;
}

static inline gint64 bytes_unfold_sign(guint64 folded)
{
    return (gint64)(folded & 1 ? ~(folded >> 1) : folded >> 1);
}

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
