/* The answer of `exitlint path`: the shortest chains of calls between two functions. */
#pragma once

#include "db/results/results.h"

/* A row of the view `nodes`. It owns its strings. */
typedef struct {
    guint id; /* 0 for an outside function that nothing calls, which has no row */
    char *name;
    char *signature; /* as in a Finding, or NULL */
    Location at;     /* with no file if it has no body */
    guint last_line;
    bool is_project;
    bool has_namesakes;
} CallNode;

/* The surest of the calls from one function to another. It owns its strings. */
typedef struct {
    const CallNode *caller;
    const CallNode *callee; /* NULL if it is not known */
    char *kind;             /* as in the view `edges` */
    Location at;
    bool is_guess;
    guint targets;     /* that the call may have */
    char *through;     /* the system function that it passes, or NULL */
    guint other_calls; /* between the same two */
} Hop;

/* It owns the arrays, and borrows the nodes and the hops from the graph that they were found in. */
typedef struct {
    GPtrArray *from, *to; /* const CallNode *: what the two names may mean */
    bool is_recursion;    /* they mean the same, and a chain ends where it began */
    bool is_indirect; /* `to` is exit, which no chain calls, so they end where a model or a library says it is
                       */
    guint length;     /* in calls; 0 if there is no chain */
    gint64 count;     /* of all chains of that length; G_MAXINT64 stands for more too */
    GPtrArray *shown; /* GPtrArray * of const Hop *: some of them, those with the fewest guesses first */
    GPtrArray *unknown; /* const Hop *: with no chain, the calls of no known target that `from` reaches */
} Chains;
