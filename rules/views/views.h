/* What the engine believes about the whole codebase, as the rows behind the database's views. */
#pragma once

#include "db/results/graph_rows.h"
#include "db/results/results.h"
#include "rules/engine/query/engine.h"

/* How far the solver has got. */
typedef struct {
    guint instances, held_sites;
} Watermark;

Watermark views_watermark(const Engine *engine);

/* Adds one configuration to `graph`. It may summarise more functions, so it comes after the rules, which gave
 * `results`. `before` is from before them. What they summarised since is not relied on, so that the rows are
 * the same whichever searches were kept from an earlier run. */
void views_add(Engine *engine, Watermark before, const Results *results, Graph *graph);
