/* The search for the shortest chains of calls. */
#pragma once

#include "db/store/asking/call_graph.h"

/* The chains of at least one call from any node of `from` to any of `to`, which it takes. If the two are
 * equal, those from a node back to itself. If none reaches `exit`, those to a function that can call it. All
 * are counted, and `limit` are listed. */
Chains *chains_find(CallGraph *graph, GPtrArray *from, GPtrArray *to, guint limit);
void chains_free(Chains *chains);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chains, chains_free)
