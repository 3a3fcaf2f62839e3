/* The graph that the rules used, as the rows behind the views of docs/queries.md. rules/views makes them,
 * and db/store/store_graph.h keeps them.
 *
 * A row starts with the id of what it belongs to. Ids come from hashes, so an edit leaves the others as they
 * were. The texts of a row belong to the graph: see graph_text. */
#pragma once

#include "db/base/arena.h"

#include <stdbool.h>

/* No row has this id. It stands for nothing, and in a list of targets for a function that is not known. */
enum { GRAPH_NONE };

/* db/store/schema_4.sql names these numbers. */
typedef enum { EDGE_AS_CALLED, EDGE_DIRECT, EDGE_IMPLICIT, EDGE_VIRTUAL, EDGE_POINTER } EdgeKind;

typedef struct {
    guint32 id, line, last_line; /* the lines are 0 without a body */
    const char *name, *signature, *file;
    const char *origin;   /* "project", "system", "outside" or "unknown" */
    const char *programs; /* a text of the graph, or NULL */
} GraphNode;

/* Calls with the same targets share a list of them, so that a wide call costs one row. */
typedef struct {
    guint32 caller, line, list, kind;
    const char *file; /* empty for the caller's own */
} GraphCall;

typedef struct {
    guint32 list, callee;
    guint32 kind;    /* where it is not the call's */
    guint32 through; /* the system function that the call enters on its way to the callee */
    guint32 choices; /* the targets of the widest choice on that way; 1 for none, and 0 if unknown */
} GraphTarget;

typedef struct {
    guint32 function, line, through, is_shared;
    guint32 is_alias; /* it repeats another row, under the name that a finding has for the lock */
    const char *action, *lock, *variable, *file;
} GraphLock;

/* A call that is made while its own function holds a lock. */
typedef struct {
    guint32 caller, line, list, kind, is_alias;
    const char *lock, *variable, *file;
} GraphHeldCall;

typedef struct {
    guint32 position, function, line, registrar;
    const char *phase, *object, *file;
} GraphHandler;

/* All effects of one kind, as a list of subjects, and those of them that are the function's own. */
typedef struct {
    guint32 function, list, own_list, is_summarised;
    const char *kind;
} GraphEffects;

/* A long list is in several pieces, most of which it shares with the lists that are nearly the same. */
typedef struct {
    guint32 list, piece;
} GraphPiece;

typedef struct {
    guint32 piece;
    const char *subject;
} GraphSubject;

typedef enum {
    GRAPH_NODES,
    GRAPH_CALLS,
    GRAPH_TARGETS,
    GRAPH_LOCKS,
    GRAPH_HELD_CALLS,
    GRAPH_HANDLERS,
    GRAPH_EFFECTS,
    GRAPH_PIECES,
    GRAPH_SUBJECTS,
    GRAPH_PART_COUNT
} GraphPart;

typedef struct Graph Graph;

Graph *graph_new(void);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* The rows of one part, of the type that it is named after. Calls and locks may repeat. */
const GArray *graph_rows(const Graph *graph, GraphPart part);

/* A copy that lasts as long as the graph; NULL for NULL. */
const char *graph_text(Graph *graph, const char *text);

/* Each configuration of a build adds its rows, and what they have in common is there once. */

/* Returns the id of the function that `key` and the node's place tell from all others. Copies its name,
 * signature and file. */
guint32 graph_add_node(Graph *graph, guint64 key, GraphNode node);

/* Each returns the id of a list, whatever the order of its members; GRAPH_NONE if it has none. No callee or
 * subject may repeat, and the subjects are the graph's texts. */
guint32 graph_add_targets(Graph *graph, const GraphTarget *targets, guint count);
guint32 graph_add_subjects(Graph *graph, const char *const *subjects, guint count);

void graph_add_call(Graph *graph, GraphCall call);
void graph_add_lock(Graph *graph, GraphLock lock);
void graph_add_held_call(Graph *graph, GraphHeldCall call);
void graph_add_handler(Graph *graph, GraphHandler handler); /* gives it the next position */
void graph_add_effects(Graph *graph, GraphEffects effects);
