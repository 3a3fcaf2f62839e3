/* What the users of a precompiled header need to know of it. It is a file beside clang's.
 */
#pragma once

#include "analyzer/extract/worker/diagnostics.h"
#include "analyzer/extract/worker/pch/meaning.h"
#include "analyzer/extract/worker/pch/names.h"
#include "analyzer/extract/worker/pch/pending.h"

typedef struct {
    GArray *covered;         /* guint64, as in Extraction */
    GArray *inputs, *pinned; /* Input */
    GPtrArray *own_flags;    /* char *: those of its flags that its users need not have */
    Errors errors;
    Meaning *meaning;
    Names *names;
    GArray *pending; /* from pending_find */
    char *bytes;     /* what the strings point into, when it was read */
} PchSummary;

/* `path` has no ending. False if it is missing or damaged;
 * clear it either way. */
bool summary_read(const char *path, PchSummary *summary);
bool summary_write(const char *path, const PchSummary *summary);

/* Sets `own_flags`, which then points into the request. */
void summary_take_flags(PchSummary *summary, const Request *request);

/* A unit's flags, after a -U for each of the header's own macros that it lacks. */
GPtrArray *summary_flags_for(const PchSummary *summary, const GPtrArray *flags);

/* Whether a unit searches other folders than the header did. */
bool summary_has_other_folders(const PchSummary *summary, const GPtrArray *flags);

void summary_clear(PchSummary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PchSummary, summary_clear)
