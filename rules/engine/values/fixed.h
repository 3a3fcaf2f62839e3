/* Local structs that are initialised with constants and never assigned again, such as a request that says
 * which locks to take. They are kept beside the states, so that a long function cannot crowd them out. */
#pragma once

#include "rules/engine/values/state.h"

/* For each local, a list of its non-zero parts that ends in a cell with no address, or NULL if the local is
 * not fixed. The result is NULL if none is, and lives in `arena`. */
const Cell *const *fixed_locals(Terms *terms, const Function *function, Arena *arena);
