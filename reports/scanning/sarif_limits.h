/* How much SARIF GitHub code scanning takes. It rejects a file that has more than the MOST, but for related
 * locations, of which it shows no more. */
#pragma once

#include <glib.h>
#include <jansson.h>

enum {
    MOST_RESULTS = 25000,
    SHOWN_RESULTS = 5000,
    MOST_STEPS = 10000,
    SHOWN_STEPS = 1000,
    MOST_RELATED = 100,
    MOST_PACKED_BYTES = 9500000, /* 10 MB of gzip, less room for what the upload adds */
};

/* Cuts `results`, an array within `log`, from its end until the log compresses to `most_bytes`. Paths go
 * first, since an alert closes when its result is missing. Returns a sentence for each way in which less than
 * all `finding_count` findings will be seen, in a list that the caller frees. */
char **sarif_fit(const json_t *log, json_t *results, guint finding_count, gsize most_bytes);
