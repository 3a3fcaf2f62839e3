/* Running an instance, and the members of its cycle until they agree or the cycle's budget is spent. The
 * budget is in steps and grows with the members' size. What it cuts short is a loss. */
#pragma once

#include "rules/engine/solver/solver.h"

/* For a new instance. It is final afterwards, unless it
 * is in a cycle with an instance whose run is under way. */
void cycles_solve(Solver *solver, Instance *instance);

/* Summarises the members of large cycles, in an order of their own. A cycle's summaries depend on where it is
 * entered. If that were left to its callers, a new one would have them all computed again. */
void cycles_enter_large(Solver *solver);
