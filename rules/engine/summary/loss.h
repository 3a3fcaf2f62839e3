/* The ledger: where a bound or a guess has dropped something. Each function has a set of these kinds. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    LOSS_CONTEXTS,
    LOSS_STEPS,
    LOSS_HOLDS,
    LOSS_STATES,
    LOSS_COMBINATIONS,
    LOSS_TAKES,
    LOSS_EFFECTS,
    LOSS_MERGED_HOLDS,
    LOSS_LOOP,
    LOSS_LOOP_HOLDS,
    LOSS_FAR_LOCK,
    LOSS_GUARD,
    LOSS_LOCK_NAME,
    LOSS_VALUES,
    LOSS_PLACES,
    LOSS_RELEASE_SETS,
    LOSS_MERGED_RELEASES,
    LOSS_GUESSED_ORDER,
    LOSS_WRAPPERS,
    LOSS_ARGUMENTS,
    LOSS_CYCLE_TAKES,
    LOSS_CYCLE,
    LOSS_WIDE,
    LOSS_REACH,
    LOSS_ROUTINES,
    LOSS_LOCK_CYCLES,
    LOSS_FURTHER,
    LOSS_SELF_JOIN,
    LOSS_CALLBACK_OBJECT,
    LOSS_HANDLES,
    LOSS_RELEASES,
    LOSS_DEFINITIONS,
    LOSS_BASES,
    LOSS_PAUSE,
    LOSS_AWAITED,
    LOSS_HANDLE_ARGUMENTS,
    LOSS_HANDLE_POINTERS,
    LOSS_WITNESSES,
    LOSS_PASSING,
    LOSS_COUNT,
} Loss;

static inline guint64 loss_bit(Loss loss)
{
    return G_GUINT64_CONSTANT(1) << loss;
}

/* What a summary can lack through a loss of its own or of a callee. Its silence on these proves nothing. */
typedef enum {
    LOST_WAYS = 1 << 0,   /* ways to return */
    LOST_HOLDS = 1 << 1,  /* locks that it leaves held */
    LOST_TAKES = 1 << 2,  /* waits for a lock */
    LOST_EVENTS = 1 << 3, /* its other effects */
} Lost;

guint8 loss_removes(Loss loss); /* a set of Lost */
/* Whether the report names it, and calls the analysis incomplete. A dump names all. */
bool loss_is_reported(Loss loss);
const char *loss_text(Loss loss); /* it follows the function's name */
