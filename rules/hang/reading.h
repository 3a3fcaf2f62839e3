/* One way through the graph that fits a part of a stack. All of it lives in the codebase's arena. */
#pragma once

#include "rules/engine/query/engine.h"
#include "rules/hang/stack/sections.h"

typedef struct {
    Function *function;
    const Op *op;       /* where it is, or NULL if that is not known */
    const Spot *spot;   /* its frame, or NULL if the stack lacks it */
    const Spot *within; /* that, or else the last frame before it; may be NULL */
} Hop;

typedef struct {
    Hold hold;
    guint hop; /* that took it */
} Held;

typedef struct {
    WaitKind kind;
    const Term *subject; /* the lock or the condition, or NULL */
    Function *routine;   /* what the joined thread runs, or NULL */
    guint mode;          /* of a lock: HoldMode */
    const Trace *path;   /* to the lock, or NULL */
    bool is_spinning;    /* no frame shows the wait */
} Awaited;

typedef struct {
    Hop *hops; /* outermost first */
    Held *holds;
    guint hop_count, hold_count;
    Awaited awaited;
    guint misfits;  /* lines that are elsewhere, and frames below it that it does not account for */
    guint missing;  /* how many of the project's functions have no frame */
    guint distance; /* in lines, of those that are elsewhere */
    bool is_loose;  /* nothing says at which call its last function is */
} Reading;

/* The frames that one replay went through. */
typedef struct {
    Section section;
    GPtrArray *readings; /* Reading *: those with the fewest misfits, the likeliest first; may be empty */
    bool is_cut_short;   /* there may be others */
} Piece;
