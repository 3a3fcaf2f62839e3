/* What a thread still has to run once its routine is over. */
#pragma once

#include "rules/engine/query/reach.h"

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
