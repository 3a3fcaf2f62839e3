/* What a backtrace means: the answer of `exitlint why --backtrace`.
 *
 * It borrows from the Backtrace and the Results that it was made from, and owns the rest. */
#pragma once

#include "db/hang/backtrace.h"
#include "db/results/results.h"

typedef enum {
    MAPPING_PROJECT,  /* one of the project's functions */
    MAPPING_INFERRED, /* the same, but the stack lacks it: it was inlined or tail-called, or has returned */
    MAPPING_OUTSIDE,  /* the system's code, a function that the project only calls, or a debugger's mark */
    MAPPING_UNKNOWN,  /* a name that the graph does not have */
    MAPPING_NO_SYMBOL,
} Mapping;

typedef struct {
    Mapping mapping;
    const StackFrame *printed; /* NULL if it is inferred */
    const StackFrame *within;  /* itself, or else the nearest printed one that calls it; may be NULL */
    char *function;            /* as the graph or else the debugger names it, or NULL */
    Location at;               /* of its call, in the analysed source; has no file if that is not known */
} HangFrame;

typedef struct {
    char *lock;
    const HangFrame *frame; /* that took it, itself or through a callee that has returned */
    Location taken_at;      /* has no file for the loader's lock */
} HangHold;

typedef enum { WAIT_NONE, WAIT_LOCK, WAIT_JOIN, WAIT_CONDITION, WAIT_UNKNOWN } WaitKind;

typedef struct HangThread HangThread;

typedef struct {
    WaitKind kind;
    char *subject;           /* the lock, the condition, or the joined thread's routine; NULL if not known */
    const HangFrame *frame;  /* the project's that waits, or NULL */
    const HangThread *other; /* that holds the lock or is joined, or NULL */
    bool is_own;             /* `other` is the very same thread, and not one with a like stack */
    const HangHold *hold;    /* among those of `other`, or NULL */
} HangWait;

/* The threads that have one stack. */
struct HangThread {
    GPtrArray *alike;       /* const StackThread *: at least one. The frames are the first one's */
    GPtrArray *frames;      /* HangFrame *, innermost first */
    GPtrArray *holds;       /* HangHold * */
    GPtrArray *assumptions; /* char *: what was guessed */
    HangWait wait;
    bool is_exiting;     /* it is inside exit() */
    bool is_terminating; /* it is inside std::terminate */
    bool is_deadlocked;  /* its waits lead back to itself */
    bool is_involved;    /* it is more than idle: it waits for a lock, is waited for, or matches a finding */
};

typedef struct {
    const Finding *finding;
    const HangThread *thread;
    bool is_guess; /* it rests on assumptions of that thread, or of the one that it waits for */
} HangMatch;

typedef struct {
    GPtrArray *threads;     /* HangThread *, those that explain most first */
    GArray *matches;        /* HangMatch, the best first, and one for each finding */
    GPtrArray *limitations; /* char *: each bound that was hit */
} Hang;

Hang *hang_new(void);
void hang_free(Hang *hang);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hang, hang_free)

/* Each appends a zeroed one, with empty arrays. */
HangThread *hang_add_thread(Hang *hang);
HangFrame *hang_thread_add_frame(HangThread *thread);
HangHold *hang_thread_add_hold(HangThread *thread);

/* How many printed frames have that mapping, in all threads. */
guint hang_count_frames(const Hang *hang, Mapping mapping);
