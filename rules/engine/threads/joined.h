/* What a thread that is joined still has to run, and whether that needs the joiner's lock. */
#pragma once

#include "rules/engine/query/reach.h"

/* The routines that a join can stand for, by their numbers; NULL after the last, or if there are too many. */
Function *joined_routine(const Effect *join, guint index);

/* Registration: the calls in the project's code that start the routine, perhaps inside a library's function
 * such as emplace_back. The caller frees the array. */
GArray *thread_starts(Engine *engine, Function *routine);

typedef enum { FAREWELL_THREAD_LOCAL, FAREWELL_KEY, FAREWELL_CLEAN_UP } FarewellKind;

/* A function that a thread runs as it ends, before a join of it returns. */
typedef struct {
    FarewellKind kind;
    Function *code;             /* for a thread_local, bound to it */
    const ExitHandler *handler; /* a thread_local's, else NULL */
    const Sym *subject;         /* the thread_local or the key; NULL for a clean-up handler */
    const Trace *use;           /* from the routine to where it comes to have this to do */
    Evidence evidence;
} Farewell;

typedef struct Farewells Farewells;
Farewells *farewells_new(Engine *engine);
void farewells_free(Farewells *farewells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Farewells, farewells_free)

/* Farewell. `farewells` keeps the array. */
const GArray *farewells_of(Farewells *farewells, Function *routine);

/* Whether the path goes through a call of a clean-up handler that only the thread's end makes. */
bool path_is_of_clean_up(const Trace *path);

/* Whether the take, on the joined thread, can wait for the lock that the hazard holds. */
bool joined_can_block(Engine *engine, const Effect *hazard, const Effect *take);

/* The proof that the two locks differ after all, or NULL. */
const char *joined_lock_differs(Engine *engine, const Effect *hazard, const Effect *take);

/* What it rests on that the routine, or else its farewell, waits there while it is joined. */
Evidence joined_evidence(Engine *engine, const Effect *hazard, Function *routine, const Farewell *farewell,
                         const Effect *take);
