/* The reading of one state's past. This is the contract between reading.c, setoff.c and guesses.c. */
#pragma once

#include "rules/engine/refute/search.h"

typedef struct {
    const Search *search;
    const Effect *effect; /* the claim's, by the way that the state came */
    const Frame *start;   /* in which the claim's path starts */
    const Frame *handler; /* in which its handler starts, or NULL */
    GArray *deciders;     /* Decider, oldest first */
    GHashTable *seen;     /* a set of Test * */
    FirstUse first_use;
    Evidence evidence;
    bool is_possible;
} Reading;

static inline bool is_within(const Frame *frame, const Frame *outer)
{
    while (frame && frame != outer)
        frame = frame->parent;
    return outer && frame;
}

static inline bool is_below_start(const Reading *reading, const Frame *frame)
{
    return frame != reading->start && is_within(frame, reading->start) && !is_within(frame, reading->handler);
}

static inline Decider *decider_at(const Reading *reading, guint index)
{
    return &g_array_index(reading->deciders, Decider, index);
}

/* setoff.c */
bool is_routine(const Decider *decider);
bool is_broken_invariant(const Decider *decider); /* false for NULL */
/* Whether the event comes only of a failure, as an exit or an exception does. */
bool needs_failure(const Effect *effect);
/* Sets the arrival's trigger, and adds the evidence that goes with it. */
void read_trigger(Reading *reading, const State *state, Arrival *arrival);

/* guesses.c. Each adds to the reading's evidence, and the second to `unexplained`. */
void read_guards(Reading *reading);
void read_history(Reading *reading, const Test *history, GPtrArray *unexplained);
