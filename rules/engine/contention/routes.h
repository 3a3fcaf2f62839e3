/* How a thread comes to a function, by the call graph alone. */
#pragma once

#include "rules/engine/query/engine.h"

typedef enum {
    START_MAIN,
    START_HANDLER, /* an exit handler, which is taken to run on the main thread */
    START_THREAD,  /* a thread's routine */
    START_ENTRY,   /* library code that only its users call, from any of their threads */
    START_GUESSED, /* code out of sight may call it, though nothing shows when or on which thread */
} StartKind;

typedef struct {
    StartKind kind;
    Function *start;    /* NULL if there is no route */
    const Trace *calls; /* from `start` to the function, or NULL if that is it; in the codebase's arena */
} Route;

/* What a route must not have. */
typedef struct {
    const List *locks;  /* Term: none of them is held at one of its calls */
    const List *fields; /* Sym: nor is a lock in one of these */
    const List *starts; /* Function: it does not start here */
} Detour;

/* The shortest route. It has a guessed start only if none has another. */
Route route_to(Engine *engine, Function *function, const Detour *detour);

/* `locks`, and the Terms of those that are held, exclusively, at the calls of a path. */
const List *locks_held_along(Engine *engine, const Trace *calls, const List *locks);

/* Whether a term names one lock, whichever function it is from. */
bool lock_is_global(const Term *lock);

/* How many threads can be on routes with this start at one time. */
typedef enum {
    CROWD_ONE,
    CROWD_LIKELY_ONE, /* it is started in one place, which code out of sight may come to again */
    CROWD_MANY,
} Crowd;

Crowd route_crowd(Engine *engine, const Route *route);

/* Registration: where the route's thread is started. NULL unless it is a START_THREAD. */
const List *route_registrations(const Engine *engine, const Route *route);
