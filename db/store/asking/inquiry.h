/* A user's own SQL. It runs on a read-only copy of the database in memory, so however long it takes, it keeps
 * no other run waiting. */
#pragma once

#include "db/results/datum.h"
#include "db/store/store.h"

typedef struct Inquiry Inquiry;

/* `store` may be closed as soon as this returns. NULL with `error` set unless `sql` is one statement that
 * only reads. For an unknown table or column, the error names those that exist. */
Inquiry *inquiry_new(Store *store, const char *sql, GError **error);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)

/* The columns' names, ending in NULL. They may repeat. The inquiry owns them. */
const char *const *inquiry_columns(const Inquiry *inquiry);

/* The next row, with a datum for each column, which lasts until the next call. NULL at the end, or with
 * `error` set. */
const Datum *inquiry_next(Inquiry *inquiry, GError **error);
