/* The stored call graph, read as far as a search needs it. It owns all that it returns. */
#pragma once

#include "db/results/chains.h"
#include "db/store/store.h"

typedef struct CallGraph CallGraph;

/* `store` must be open for each call below, though what they return outlasts it. NULL with `error` set if it
 * has no graph for its facts. */
CallGraph *call_graph_open(Store *store, GError **error);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

/* CallNode *, by name and place. */
const GPtrArray *call_graph_nodes(const CallGraph *graph);

/* Adds a node, at the end, for an outside function that nothing calls. */
void call_graph_add_uncalled(CallGraph *graph, const char *name);

typedef struct {
    const CallNode *node;
    bool is_guess; /* every call of it is one */
} Callee;

/* Callee: each function that `caller` can call, once, in the order of the nodes. */
const GArray *call_graph_callees(CallGraph *graph, const CallNode *caller);

/* `callee` is one of those. */
const Hop *call_graph_hop(CallGraph *graph, const CallNode *caller, const CallNode *callee);

/* CallNode *: those that can call exit out of sight, as a model or a library says. The caller frees the
 * array. */
GPtrArray *call_graph_exiting_nodes(CallGraph *graph);

/* Adds a Hop to `hops` for each call in `caller` that has a target which is not known. */
void call_graph_unknown_calls(CallGraph *graph, const CallNode *caller, GPtrArray *hops);

/* False with `error` set if any of those could not read the database. */
bool call_graph_succeeded(const CallGraph *graph, GError **error);
