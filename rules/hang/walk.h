/* A replay that follows a stack. This is the contract between the files that do it. */
#pragma once

#include "rules/engine/refute/search.h"
#include "rules/hang/reading.h"

/* A piece's steps are halved whenever so many have been spent. docs/limits.md states these. */
enum { WALK_STEPS = 200000, STEPS_PER_HALVING = 500000, MAX_HALVINGS = 4, MAX_READINGS = 256 };

/* What all walks share. */
typedef struct {
    Engine *engine;
    Oracles oracles;
    Reads reads;
    StatePool pool;
    guint64 steps;          /* of all of them */
    GHashTable *visits;     /* empty */
    GHashTable *nearness;   /* cache: the `functions` of a Spot to their table */
    GHashTable *destroying; /* the table of the functions that destroy a condition variable, or NULL */
    GHashTable *throwing;   /* the table of the functions that end the process when they throw, or NULL */
} Walker;

/* Where a frame of the replay is on the stack. It stands in for a Leg. */
typedef struct {
    guint passed;                     /* how many stops are behind it, its own among them */
    bool is_shown;                    /* it is a stop itself */
    bool is_placed;                   /* a call since the last stop is on that stop's line */
    guint hidden;                     /* the project's functions since the last stop */
    guint depth;                      /* all functions since then */
    guint misfits, missing, distance; /* as in Reading, without the last stop's line */
} Progress;

typedef struct {
    Walker *walker;
    Piece *piece;
    guint max_hidden;    /* between two stops */
    guint deepest;       /* the most stops that were passed */
    GHashTable *entries; /* see walk.c */
    GHashTable *found;   /* a hash of what a reading says, to that Reading */
    guint least_misfits;
    guint steps_left;
} Walk;

static inline const Progress *progress_of(const Frame *frame)
{
    return (const Progress *)frame->leg;
}

/* walk.c */
void walker_begin(Walker *walker, Engine *engine);
void walker_end(Walker *walker);
GHashTable *walker_nearness(Walker *walker, const List *functions);

/* Adds the readings that start in `function`. `object` is its `this`, or NULL. */
void walk_from(Walk *walk, Function *function, const Term *object, Progress start);

/* The progress once the frame has gone on at `op`, which may be NULL. */
Progress progress_at(const Frame *frame, const Op *op);

/* goals.c: the last stop's way to what the frames below it say. The last three are as in Quest. */
bool goal_may_lie_in(Walk *walk, Function *callee, guint hidden_left);
void goal_pass(Run *run, const State *state, guint32 site);
void goal_meet(Run *run, const State *state, const Effect *effect);
void goal_leave(Run *run, const State *state);

/* arrival.c. Records that the frame is at `op` in this state. `end` has the reading's wait and looseness, and
 * the misfits of the frames below. `freed` is a lock or a guard that the wait gives up, or NULL; a wait for a
 * lock is then for that one. */
void walk_arrive(Run *run, const State *state, const Op *op, Reading end, const Term *freed);

/* Moves the best readings to the piece. */
void walk_finish(Walk *walk);
