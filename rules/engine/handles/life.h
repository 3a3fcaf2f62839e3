/* The life of a member's or a static's thread under any order of calls. */
#pragma once

#include "rules/engine/handles/entries.h"
#include "rules/engine/handles/walk.h"

/* The stage of an object is its handle's state with the values of the flags that guard the handle. Starting
 * from the constructors, each entry of entries.h is walked from each stage, until no new stage turns up. A
 * flag is followed only once a walk has come to a fault without it. */
enum { MAX_STAGES = 48 };

typedef struct Stage {
    const struct Stage *earlier; /* from which it was first reached, or NULL */
    const Entry *entry;          /* by which */
    Handle handle;
    const Range *flags[MAX_FLAGS];
    Change change;        /* what led to it since the thread's start; no function if nothing did */
    Function *starter;    /* the entry that started the thread */
    const Effect *thrown; /* the exception that cut that call, or the start, short; or NULL */
    bool is_guessed;      /* some call on the way skipped a join on a test that is not followed */
    GPtrArray *stoppers;  /* Entry *: those that can join the thread, or hand it on */
} Stage;

/* A fault that an entry meets on a thread that an earlier call started. */
typedef struct {
    Fault fault;
    const Stage *stage;
    const Entry *entry;
} Incident;

typedef struct {
    Walk *walk;
    GArray *entries;   /* Entry */
    GPtrArray *stages; /* Stage * */
    GArray *incidents; /* Incident */
} Life;

/* life.c. The walk is one for the keeper. */
Life life_explore(Walk *walk);
void life_clear(Life *life);

/* incidents.c. Adds to `faults` (Fault) those that the code in sight does not rule out. */
void life_judge(const Life *life, GArray *faults);
