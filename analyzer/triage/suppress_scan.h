/* Finds the suppression comments in C or C++ source. Text in a string literal is not a comment. */
#pragma once

#include <glib.h>

#define SUPPRESSION_MARKER "exitlint-ignore"

typedef struct {
    guint line, column; /* of the marker */
    guint target;       /* the line of code that it covers, or 0 if there is none */
    char **rules;       /* valid UTF-8; never NULL */
    const char *fault;  /* what is wrong with its form, as "gives no reason", or NULL */
} Suppression;

/* Suppression *, in source order. `text` may hold any bytes. */
GPtrArray *suppressions_scan(const char *text, gsize size);
