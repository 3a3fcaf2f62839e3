/* The places at which an exit handler may wait for ever, other than for a lock or the end of its own thread.
 */
#pragma once

#include "rules/engine/query/engine.h"

typedef enum {
    RUNNER_THREAD,
    RUNNER_MAIN,
    RUNNER_EXPORTED, /* on a thread of whoever uses the library */
    RUNNER_SIGNAL,
    RUNNER_HANDLER,
} RunnerKind;

/* Where a chain of calls starts. */
typedef struct {
    RunnerKind kind;
    Function *code;
    const Registration *start;  /* of a thread or a signal handler */
    const ExitHandler *handler; /* of RUNNER_HANDLER */
    const Trace *path;
} Runner;

typedef enum {
    STALL_OWED,    /* waits for what the exiting thread has yet to do */
    STALL_LOCK,    /* takes a lock whose holder is blocked */
    STALL_JOIN,    /* joins a thread that is blocked */
    STALL_DESTROY, /* destroys a condition variable that has a waiter */
} StallKind;

typedef struct {
    StallKind kind;
    const ExitHandler *handler;
    const Term *subject;   /* the condition, flag or lock; NULL for a join */
    const Trace *stuck;    /* from the handler to its wait; NULL if a library's destructor is the handler */
    const Effect *event;   /* the handler's take or join, or NULL */
    Runner other;          /* to where it is blocked, or to what it would have done but for the exit */
    const Term *awaited;   /* the condition or descriptor on which it is blocked, or NULL */
    Effect hazard;         /* for STALL_LOCK: the hold, and the part of the path from the holder on */
    const Trace *approach; /* and the part above that, or NULL */
    Runner exiting;        /* `exit` has its path */
    const Effect *exit;    /* NULL if any exit will do */
    Evidence evidence;
} Stall;

/* The variable or field by which a reader knows the subject: not a field inside its wrapper. May be NULL. */
Sym *subject_sym(const Term *subject);
/* The path's last step in the project's code that names it, or else just the last. Both may be NULL. */
const Trace *step_naming(const Trace *path, const Term *subject);

/* The stall lasts for the call, and what it points to for as long as the engine. Those of STALL_OWED come
 * first. */
typedef void StallVisitor(const Stall *stall, void *data);
void engine_each_stall(Engine *engine, StallVisitor *visit, void *data);
