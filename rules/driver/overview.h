/* What the engine can tell that is no finding: the exit map, and the answer to `exitlint why`. */
#pragma once

#include "db/results/results.h"
#include "rules/engine/query/engine.h"

/* Fills in Results.handlers. */
void overview_add_handlers(Engine *engine, Results *results);

/* As analysis_why, for these functions. */
Results *overview_why(Engine *engine, const GPtrArray *functions);
