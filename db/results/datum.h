/* One value of a row that a user's query gives. */
#pragma once

#include <glib.h>

typedef enum { DATUM_NULL, DATUM_INTEGER, DATUM_REAL, DATUM_TEXT, DATUM_BLOB } DatumType;

typedef struct {
    DatumType type;
    const char *bytes; /* borrowed; a number's digits, or any bytes, NUL too */
    gsize size;
    double real; /* of DATUM_REAL, whose digits are rounded */
} Datum;
