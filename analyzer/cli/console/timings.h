/* Where a run's time went, for --timings. */
#pragma once

#include "analyzer/index/index.h"

typedef enum {
    PHASE_SETUP,
    PHASE_INDEX,
    PHASE_LOAD,
    PHASE_RULES,
    PHASE_RESULTS,
    PHASE_REPORT,
    PHASE_COUNT
} Phase;

typedef struct {
    gint64 lap_start; /* g_get_monotonic_time */
    double seconds[PHASE_COUNT];
    bool reused_results;
    guint computed_summaries, reused_summaries;
} Timings;

/* Adds the time since the last lap to `phase`. */
void timings_lap(Timings *timings, Phase phase);

/* Prints the table on standard error. */
void timings_print(const Timings *timings, const IndexReport *index);
