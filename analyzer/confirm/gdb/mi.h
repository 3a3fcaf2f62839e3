/* The lines of gdb's machine interface. */
#pragma once

#include "db/results/results_json.h"

/* A line as an object, which the caller frees. "^" holds the line's first character and its class, as in
 * "*stopped" or "^done", and the other keys are its results. Tuples are objects, and lists are arrays without
 * the names of their items. Any other line has the class "text" and its words in "text". */
json_t *mi_parse(const char *line);

bool mi_is(const json_t *record, const char *class);

/* "" and 0 if there is no such result. A number may be hexadecimal, or octal as an exit code is. */
const char *mi_text(const json_t *tuple, const char *key);
guint64 mi_number(const json_t *tuple, const char *key);

/* One argument of a command. The caller frees it. */
char *mi_quote(const char *text);
