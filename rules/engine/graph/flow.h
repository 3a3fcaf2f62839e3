/* Which functions a value can hold.
 *
 * Functions flow from where they are named through assignments, arguments and results. A field is one place
 * for all objects of its class, and a pointer or a container is the same place as what it holds. A thread's
 * handle holds the thread's routine. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Needs the callees and callers of the calls that name their function. Sets Codebase.flows. */
void flows_solve(Codebase *codebase);

/* The function, functor or choice that a value of `function` can hold, or NULL. */
Function *flow_targets(Codebase *codebase, Function *function, guint32 value);

#define FLOW_RESULT G_MAXUINT32

/* Somewhere that a function can be kept: a variable or field, or else a local or the result of a function. */
typedef struct {
    const Sym *sym;
    const Function *function;
    guint32 local; /* or FLOW_RESULT */
} FlowPlace;

/* flow_route.c. The places (FlowPlace) on a shortest way by which `target` gets from where it is named into
 * the value, or NULL if it does not. The caller frees the array. */
GArray *flow_route(Codebase *codebase, const Function *function, guint32 value, const Function *target);
