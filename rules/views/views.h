/* What the engine believes about the whole codebase, as the rows behind the database's views. */
#pragma once

#include "db/results/graph_rows.h"
#include "db/results/results.h"
#include "rules/engine/query/engine.h"

/* Adds one configuration to `graph`. It may summarise more functions, so it comes after the rules, which gave
 * `results`. `early_count` is how many instances there were before them. Those that the rules asked for are
 * not relied on, so that the rows are the same whichever rules ran, and whichever searches were kept. */
void views_add(Engine *engine, guint early_count, const Results *results, Graph *graph);
