/* Where the project's code takes and releases locks. */
#pragma once

#include "rules/engine/query/engine.h"

/* LockStep: those of all runs so far that are on a lock, in no order and with repeats. The caller frees them.
 */
GArray *real_lock_steps(const Engine *engine);
