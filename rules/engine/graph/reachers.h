/* Which functions have a chain of calls to another. Needs the callers that graph_build finds. */
#pragma once

#include "rules/engine/program/codebase.h"

typedef struct Reachers Reachers;

/* A set of functions, by their indices. */
typedef struct {
    guint limit; /* none from here on is in it */
    guint64 words[];
} FunctionSet;

Reachers *reachers_new(const Codebase *codebase);
void reachers_free(Reachers *reachers);

/* The target and all that can reach it. The result lasts as long as `reachers`. */
const FunctionSet *reachers_of(Reachers *reachers, const Function *target);

/* `function` may be NULL. */
static inline bool function_set_has(const FunctionSet *set, const Function *function)
{
    return function && function->index < set->limit &&
           (set->words[function->index / 64] >> function->index % 64 & 1);
}
