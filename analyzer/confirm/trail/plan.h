/* What a finding's story means for a running process: the way to the fault, and what follows it. */
#pragma once

#include "db/results/results.h"

typedef enum {
    POINT_SYMBOL,  /* the start of the step's function, by its name: inlined code can lose its lines */
    POINT_ENTRY,   /* the same by its line */
    POINT_TRIGGER, /* the trigger's test, in the step's function */
    POINT_LINE,    /* the step's line, before it runs */
    POINT_CALLEE,  /* the start of the culprit */
} PointKind;

/* A place on the way at which a thread can be stopped, with the lock held if there is one. */
typedef struct {
    PointKind kind;
    guint step; /* an index of `path` */
} Point;

/* It points into the finding. */
typedef struct {
    const Finding *finding;
    const Step *hold; /* takes the lock, or NULL */
    GPtrArray *path; /* const Step *: the project's calls, from the holder or the release code to the fault */
    const Step *fault;   /* the exit or the throw, or NULL. It may be in a system header. */
    const char *culprit; /* the outside function, called by the last step, that can exit or throw; or NULL */
    const Step *wait;    /* where the thread blocks, or NULL if the process terminates */
    const Step *registration; /* of the handler that waits, or NULL if it needs none */
    GPtrArray *route;         /* const Step *: the project's calls from that handler to `wait` */
    bool waits_for_thread;    /* and not for a lock of its own */
    GArray *points;           /* Point, in the order in which they are reached */
} Plan;

/* NULL if the finding cannot be tried. */
Plan *plan_new(const Finding *finding);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

const Step *plan_step(const Plan *plan, guint index);
Point plan_point(const Plan *plan, guint index);
const Location *plan_point_location(const Plan *plan, guint index);

const Step *plan_last_step(const Plan *plan);

bool plan_exits(const Plan *plan);

/* Whether the wait is for a home-made lock, in a function that is there to take it. */
bool plan_waits_in_loop(const Plan *plan);

/* Whether the last point is itself the fault: a second lock, or a return from main. */
bool plan_ends_at_last_point(const Plan *plan);

/* The index of the last step whose function has this place, or -1. */
int plan_step_round(const Plan *plan, const Location *at);

/* Whether a place is in the step's function. */
bool step_function_has(const Step *step, const Location *at);

/* "at" for "std::map::at". It points into the argument. */
const char *short_name(const char *qualified);
