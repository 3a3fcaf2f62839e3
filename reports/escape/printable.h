/* Text from sources, names and paths, made safe to show. A byte that is not UTF-8 is read as Latin-1, and a
 * character that could steer a terminal, break a line or reorder the text is replaced by a visible one. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Decodes the character at *cursor, which must be before `end`, and moves past it. */
gunichar next_character(const char **cursor, const char *end);

gunichar printable_character(gunichar character);

/* NULL counts as empty in all of these. */
void append_printable(GString *out, const char *text);
char *printable(const char *text);
json_t *printable_json(const char *text);

/* A new array of the texts (char *), each made printable. */
json_t *printable_json_list(const GPtrArray *texts);

/* Valid UTF-8 with control characters kept, for a path that a program will read. The caller frees it. */
char *as_utf8(const char *text);

/* The same as a JSON string, or null for NULL. The caller owns it. */
json_t *utf8_or_null(const char *text);

/* Terminal cells that a character, or the first `length` bytes of valid UTF-8, take. */
guint character_width(gunichar character);
guint text_width(const char *text, gsize length);
