/* A check on paths that the call graph alone gave (reach.h), which know of no conditions. */
#pragma once

#include "rules/engine/summary/summary.h"

/* Whether a caller's constant arguments, at each of its calls, keep the callee from the next step. */
bool path_is_ruled_out(const Trace *path);
