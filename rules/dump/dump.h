/* `exitlint dump`: what the engine believes about a function. docs/architecture.md describes it. */
#pragma once

#include "rules/engine/query/engine.h"

/* Adds to `lines` (char *, which the array frees) the function's body, its calls' targets and its summaries.
 */
void dump_function(Engine *engine, Function *function, const GArray *candidates, GPtrArray *lines);
