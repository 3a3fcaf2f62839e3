/* The rows of a query as a table, CSV or JSON. They may never end, so the text comes in pieces. It is valid
 * UTF-8: any other byte is read as Latin-1, and a blob is written as its SQL literal. */
#pragma once

#include "db/results/datum.h"

#include <stdbool.h>

typedef struct Rows Rows;

/* `format` is "table", "csv" or "json". `columns` end in NULL. CSV has no escapes, so with
 * `may_be_shown` it gives up control characters and commands for a CI service, as a table always does. */
Rows *rows_new(const char *format, const char *const *columns, bool may_be_shown);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* Copies a datum for each column. Returns whether enough have gathered for a piece. */
bool rows_add(Rows *rows, const Datum *row);

/* The text of those that were added since the last piece, which the caller frees. A table's columns are as
 * wide as the rows so far need. */
GString *rows_take(Rows *rows, bool is_last);
