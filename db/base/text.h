/* Bytes as text. Every returned string is the caller's, to free with g_free. */
#pragma once

#include <glib.h>

/* What a file that is neither UTF-8 nor UTF-16 is taken for. */
typedef enum {
    LEGACY_KEPT,   /* its bytes stay as they are, since they may spell the name of a file */
    LEGACY_LATIN1, /* in Windows' form, with curly quotes and dashes; the result is always UTF-8 */
} Legacy;

/* The text that a user saved, without its byte order mark. Line ends are left as they are. NULL if the bytes
 * are not text. */
char *text_decode(const char *data, gsize size, Legacy legacy);

/* The same for a regular file, with LEGACY_KEPT. The error names the file. */
char *text_read(const char *path, GError **error);

/* The size of the UTF-8 byte order mark that a source starts with, or 0. A source is never decoded, since the
 * compiler counts its columns in bytes. */
guint text_mark_size(const char *data, gsize size);

/* JSON cannot hold a byte that is not UTF-8, and a file's name can. These make each such byte a private-use
 * character, and a byte again. */
char *text_hide_stray_bytes(const char *bytes);
char *text_restore_stray_bytes(const char *text);

/* Sorts an array of char * by their bytes. */
void strings_sort(GPtrArray *strings);
