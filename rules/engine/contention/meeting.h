/* Whether threads can be on all the edges of a cycle at once, and with the same objects. */
#pragma once

#include "rules/engine/contention/cycles.h"
#include "rules/engine/contention/routes.h"

typedef struct {
    bool is_impossible;      /* two of its edges are on one thread, or under one lock, by every route */
    Evidence evidence;       /* what it rests on, the edges' own paths aside */
    Route routes[MAX_CYCLE]; /* to where each edge's story starts */
} Meeting;

Meeting meeting_of(Engine *engine, const Cycle *cycle);
