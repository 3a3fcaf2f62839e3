/* The errors of a parse. */
#pragma once

#include "analyzer/extract/worker/parse.h"

typedef struct {
    GArray *hashes; /* guint64, one for each error, up to a limit */
    /* The error to show: a missing header if there is one, else the first by file and line. That does not
     * depend on the order of the headers. `rank` sorts as text. Both are "" when there is no error. */
    const char *cause, *rank;
} Errors;

/* Adds to `inherited`, a precompiled header's, which may be NULL. The strings live as long as both. */
Errors errors_collect(Parse *parse, const Errors *inherited);
void errors_clear(Errors *errors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Errors, errors_clear)
