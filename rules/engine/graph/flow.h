/* What a value can hold: functions, addresses, new memory, and something unknown.
 *
 * Functions flow from where they are named through assignments, arguments and results. A field is one place
 * for all objects of its class, and a pointer or a container is the same place as what it holds. A thread's
 * handle holds the thread's routine. What a lookup such as dlsym gives holds the function that its text
 * names.
 *
 * The unknown comes from outside code, from an address that escapes, and from a bound. Only a set without it
 * is a proof; any other is the part that was seen. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Needs the callees and callers of the calls that name their function. Sets Codebase.flows. */
void flows_solve(Codebase *codebase);

/* flow_contents.c. Needs the whole call graph, and liveness. What follows `flow_targets` needs this. */
void flows_solve_contents(Codebase *codebase);

/* The function, functor or choice that a value of `function` can hold, or NULL. */
Function *flow_targets(Codebase *codebase, Function *function, guint32 value);

/* Whether so many functions flow towards the value that some may be missing from flow_targets. */
bool flow_is_cut(Codebase *codebase, const Function *function, guint32 value);

/* Whether the value holds nothing unknown, so that a call of it runs one of flow_targets or nothing. False
 * for what is read through a pointer or kept in a system class, and for a field that is named on any object
 * that outside code makes or can change. */
bool flow_is_complete(Codebase *codebase, const Function *function, guint32 value);

typedef enum {
    FLOW_UNKNOWN = 1 << 0,
    FLOW_NEW = 1 << 1,      /* new memory, or what outside code hands over */
    FLOW_OTHER = 1 << 2,    /* something that is neither that nor the address of one and the same variable */
    FLOW_CODE = 1 << 3,     /* a function */
    FLOW_BORROWED = 1 << 4, /* an address, a parameter, or the value of a variable or field */
    FLOW_SHARED = 1 << 5,   /* a copy of a shared pointer */
    FLOW_ASSIGNED = 1 << 6, /* what is stored outside the initialiser of a static, by name or otherwise */
    FLOW_COPIED = 1 << 7,   /* an object that is copied whole, to or from another that is no local */
} FlowFlag;

/* Whether a variable or field holds any of these. */
bool flow_holds(const Sym *sym, FlowFlag flags);

/* The same for what is stored through it, or through any pointer that is given its value. */
bool flow_points_to(const Sym *sym, FlowFlag flags);

/* The one variable whose address is all that the analysed code gives the pointer, or NULL. With FLOW_UNKNOWN,
 * outside code could still assign the pointer by its name. */
Sym *flow_only_variable(const Sym *sym);

#define FLOW_RESULT G_MAXUINT32

/* Somewhere that a function can be kept: a variable or field, or else a local or the result of a function. */
typedef struct {
    Sym *sym;
    const Function *function;
    guint32 local; /* or FLOW_RESULT */
} FlowPlace;

/* The places (FlowPlace) on a shortest way by which `target` gets from where it is named into
 * the value, or NULL if it does not. The caller frees the array. */
GArray *flow_route(Codebase *codebase, const Function *function, guint32 value, const Function *target);
