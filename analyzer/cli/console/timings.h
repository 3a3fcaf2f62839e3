/* Where a run's time went, for --timings. */
#pragma once

#include "analyzer/index/index.h"
#include "rules/driver/analysis.h"

typedef enum {
    TIMED_SETUP,
    TIMED_BASE,
    TIMED_INDEX,
    TIMED_LOAD,
    TIMED_RULES,
    TIMED_RESULTS,
    TIMED_REPORT,
    TIMED_COUNT
} TimedPhase;

typedef struct {
    gint64 lap_start; /* g_get_monotonic_time */
    double seconds[TIMED_COUNT];
    AnalysisCosts rules; /* parts of TIMED_RULES */
    bool reused_results;
    guint computed_summaries, reused_summaries;
    bool has_base, reused_base; /* of a change */
    guint parsed_for_base;
} Timings;

/* Adds the time since the last lap to `phase`. */
void timings_lap(Timings *timings, TimedPhase phase);

/* Ends a lap in which the base of a change was analysed, with timings of its own. */
void timings_add_base(Timings *timings, const Timings *base, const IndexReport *index);

/* Prints the table on standard error. */
void timings_print(const Timings *timings, const IndexReport *index);
