/* The tables behind the graph's views, such as `edges`. */
#pragma once

#include "db/results/graph_rows.h"
#include "db/store/store.h"

/* Puts `graph` in place of the last one, by writing the rows that differ. The views show it while the facts
 * are those that the database has now, and are empty otherwise. store_save_results commits it. */
void store_put_graph(Store *store, const Graph *graph);
