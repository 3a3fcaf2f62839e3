/* The places of deadlocks at exit that were taken out of the findings. The exit map still has those places,
 * and says why they lead to no finding. */
#pragma once

#include "db/results/results.h"

/* The rule whose stories the exit map draws. */
#define EXIT_MAP_RULE "exit-deadlock"

typedef struct {
    Location at;
    char *function, *lock; /* either may be NULL */
    char *reason;          /* "a comment suppresses it" */
} LeftOut;

void left_out_free(LeftOut *left_out);

/* Adds one of the finding's other places to results->left_out, if the finding is of that rule. */
void results_leave_out_place(Results *results, const Finding *finding, const Step *place, const char *reason);

/* The same for all of its places. The caller removes the finding. */
void results_leave_out(Results *results, const Finding *finding, const char *reason);
