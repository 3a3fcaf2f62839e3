/* The places where a thread's handle ends, or the process does, while the thread can still be joinable. */
#pragma once

#include "rules/engine/query/engine.h"

/* A branch that a way could have taken otherwise, and that decides what happens to a handle. */
typedef struct Turn {
    const Function *function;
    const Block *block;
    guint edge;
    const Sym *tested;        /* the variable or field, or NULL */
    const Function *answerer; /* the outside function whose result it tests, or NULL */
    bool skips;               /* the other way leads to a use of a handle that this one does not */
    bool is_optional;         /* both ways lead to some use */
    bool is_in_destructor;
    guint count; /* of it and those before */
    const struct Turn *earlier;
} Turn;

typedef enum {
    FAULT_DESTROYED,
    FAULT_ASSIGNED,
    FAULT_EXITED, /* the process ends, and so the join never comes */
} FaultKind;

/* What led from the start of a member's thread to its fault: a call from outside, or the thread's own work.
 */
typedef struct {
    Function *function;
    const Trace *store; /* its last store to `flag`, or NULL */
    const Sym *flag;
    bool is_thread;
    bool has_left_loop; /* the thread did first, on a test that could have gone either way */
    bool was_told;      /* that test was of the program's data, which may hold a request to stop */
} Change;

/* All of it lives in the codebase's arena. */
typedef struct {
    FaultKind kind;
    const Sym *keeper;   /* the member or static that has the thread; NULL for a local */
    const Trace *start;  /* ends in the call that starts the thread */
    Function *routine;   /* may be NULL, or a choice */
    const Trace *end;    /* ends in the destruction or assignment, or in main's return or the call that exits.
                            NULL for a destructor that is not the project's code */
    const Effect *event; /* the exception or the exit that skips the join, or NULL */
    const Op *returned;  /* the return statement of end->function that does, or NULL */
    const Turn *turn;    /* the last that passed by a join, or let a restart through; or NULL */
    Evidence evidence;
    bool spans_calls;        /* the start and the end are in separate calls of a class's methods */
    const Change *change;    /* may be NULL */
    const Function *stopper; /* a method that would have joined the thread, or NULL */
    const Function *owner; /* the destructor of a class that owns the object and never calls that, or NULL */
    bool joins_otherwise;  /* the destructor joins on some other path */
    const ExitHandler *handler; /* destroys the static that has the thread, or NULL */
} Fault;

/* Fault: of destructions and assignments, a static's destruction aside. The caller frees the array. */
GArray *handle_faults(Engine *engine);

/* Likewise those of an exit: what a handler destroys, and FAULT_EXITED. The latter are for the threads that a
 * static owns, and for those whose routine `is_wanted`; but not for a thread that an exit handler can join.
 */
typedef bool RoutineFilter(Function *routine, void *data);
GArray *handle_faults_at_exit(Engine *engine, RoutineFilter *is_wanted, void *data);
