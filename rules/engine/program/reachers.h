/* Which functions have a chain of calls to another. Needs every function's callers to be known. */
#pragma once

#include "rules/engine/program/codebase.h"

typedef struct Reachers Reachers;

/* A set of functions, by their indices. */
typedef struct {
    guint limit; /* none from here on is in it */
    guint size;
    guint64 words[];
} FunctionSet;

/* An empty one, for g_free. */
FunctionSet *function_set_new(guint limit);
bool function_set_add(FunctionSet *set, guint index); /* returns whether it is new */

/* The least index from `first` on that is in both sets, or G_MAXUINT. */
guint function_sets_next(const FunctionSet *a, const FunctionSet *b, guint first);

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
