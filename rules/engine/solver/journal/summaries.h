/* What goes into the journal from outside the engine, and what comes out. */
#pragma once

#include <glib.h>

/* Summaries that are kept from one analysis to the next. They save time, and change no result. */
typedef struct {
    /* All `added` since there were last none, end to end, or NULL. They must come from this executable, with
     * these models and libraries. */
    GBytes *earlier;
    GBytes *added;          /* set by the analysis; the caller frees it */
    guint computed, reused; /* likewise */
} Summaries;
