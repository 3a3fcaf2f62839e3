/* A stack, cut where the runtime and not a call leads from one of the project's frames to the next. */
#pragma once

#include "rules/hang/stack/spots.h"

/* Frames that are next to each other, outermost first. */
typedef struct {
    const Spot *at;
    guint count;
} Span;

typedef enum {
    GOAL_RUNNING, /* it is in its own code, or pauses */
    GOAL_CALL,    /* it is in some other call */
    GOAL_UNSEEN,  /* the frames have no symbols */
    GOAL_LOCK,
    GOAL_JOIN,
    GOAL_CONDITION,
    GOAL_FUTEX,  /* any of those three */
    GOAL_LOADER, /* it waits for the loader's lock */
    GOAL_EXIT,
    GOAL_TERMINATE,
    GOAL_RETURN, /* main has returned */
    GOAL_ENTRY,  /* it calls the stop that follows its last */
} Goal;

typedef struct {
    Span above;         /* the frames that lead to it */
    const Spot **stops; /* outermost first. There are none if all its frames were inlined or stripped */
    guint stop_count;
    Span below; /* those that it leads to */
    Goal goal;  /* what they say that it does */
} Section;

/* Section, outermost first. The caller frees the array; what it points to is in `arena`. */
GArray *sections_of(Arena *arena, Span stack);

guint span_signs(Span span);

/* The frames between two stops. */
Span span_between(const Spot *outer, const Spot *inner);

/* Whether a function that the graph lacks comes before any other function that the project calls. */
bool span_starts_foreign(Span span);

bool span_has_mapping(Span span, Mapping mapping);
