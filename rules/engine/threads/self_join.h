/* Threads that come to a join of their own handle. */
#pragma once

#include "rules/engine/sketch/sketch.h"

typedef struct {
    Function *routine;
    Function *starter;
    guint start;       /* the site there */
    const Trace *path; /* to the join, from the routine or from a destructor that runs when that returns */
    bool is_at_end;    /* it is the latter */
    bool frees;        /* see scene_frees_in_use */
    Evidence evidence; /* that this is the thread's own handle, and that nothing keeps it from the join */
} SelfJoin;

/* SelfJoin, in an order that depends on the code alone. The caller frees the array. */
GArray *self_joins_find(Engine *engine);

/* self_join_guards.c. Why the followed thread, which runs `routine`, may not get to the scene's join. `root`
 * is the function in which its set-up begins. */
Evidence self_join_guards(const Scene *scene, const Function *routine, const Function *root);

/* Whether the code goes on from the scene's join to release the thread's object, which the thread then uses.
 */
bool scene_frees_in_use(const Scene *scene);

/* Whether the nearest loop round the scene's site goes through the elements that the handle is in, and leaves
 * none out. */
bool scene_sweeps(const Scene *scene, const Term *handle);
