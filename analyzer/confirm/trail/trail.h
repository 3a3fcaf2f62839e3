/* The breakpoints along a story. Each stop takes milliseconds, and a helper or `write` is called from
 * everywhere. So a mark is on only from the story's start until it is reached. */
#pragma once

#include "analyzer/confirm/trail/marks.h"

/* Any of the single marks may be NULL. */
typedef struct {
    const Plan *plan;
    Marks *marks;
    GPtrArray *points; /* Mark *, for each point of the plan */
    Mark *start;       /* the entry of the function that takes the lock, or of the path's first */
    Mark *hold;
    Mark *handler;  /* its registration */
    Mark *trigger;  /* the test */
    Mark *failing;  /* the function that the trigger's call enters */
    Mark *ending;   /* exit or quick_exit */
    bool is_closed; /* the fault is on its way, and only the handler and the ending still count */
} Trail;

/* The arguments must outlive it. */
Trail *trail_new(const Plan *plan, Marks *marks, bool makes_call_fail);
void trail_free(Trail *trail);

/* Switches the marks. Call it when one has been reached, and when a binary has been loaded. */
void trail_refresh(Trail *trail);

void trail_close(Trail *trail);

/* Whether the story's first function has been entered, and whether its lock has been taken. Each is also true
 * if it cannot be told. */
bool trail_has_started(const Trail *trail);
bool trail_is_held(const Trail *trail);
