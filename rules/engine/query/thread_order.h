/* Signs that a thread has passed its last use of a lock by the time that it is joined. None is a proof. */
#pragma once

#include "rules/engine/query/engine.h"

/* Whether the thread gives the flag a value in `seen` only after it has last waited for the lock. */
bool thread_says_done(Engine *engine, Function *routine, const Term *lock, const Sym *flag,
                      const Range *seen);

/* Whether the thread's `take` is part of its start, or of work of which the joiner has seen that none is
 * left. */
bool thread_is_past_take(Engine *engine, Function *routine, const Effect *join, const Effect *take);
