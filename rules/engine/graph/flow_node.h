/* The graph that flow.c, flow_lookups.c and flow_contents.c build. */
#pragma once

#include "rules/engine/graph/flow.h"
#include "rules/engine/program/numbers.h"

struct FlowNode {
    FlowPlace place; /* all zeros for a source, an address, and what is behind a place */
    guint id, target_count;
    bool is_source, is_queued, is_full;
    bool is_cut;        /* it is full, or gets functions from one that is */
    GList link;         /* its place in the queue */
    List *targets;      /* Function */
    const List *sent;   /* the tail of `targets` that has been passed on */
    List *successors;   /* FlowNode */
    List *predecessors; /* FlowNode; not kept for what is behind a place */
    List *calls;        /* PointerCall */
    FlowNode *behind;   /* what is written through this place, which points to it */
    FlowNode *pointer;  /* the place that this is behind, or NULL */
    FlowNode *address;  /* of a variable or field: it has the place itself behind it */
    Function *choice;
    Numbers known; /* of its targets, odd, and of its successors, even */
};

typedef struct FlowEdge FlowEdge;

typedef struct {
    FlowEdge *edges; /* only during flows_solve_contents */
    Sym *variable;   /* the first whose address it holds; any other is FLOW_OTHER */
    guint8 flags;    /* FlowFlag */
    bool is_queued;
} FlowSet;

/* Every place has one, whereas only those that functions can reach have a node. */
struct FlowContents {
    FlowSet held, stored; /* in the place, and through it */
};

struct Flows {
    Codebase *codebase;
    FlowNode ***locals;      /* by a body's index, then by local; the last is what it returns */
    FlowContents **contents; /* likewise */
    GQueue queue;            /* of the nodes' own links, so there is nothing to free */
    List *full;              /* FlowNode: those that have turned a function away */
    guint node_count;
};

/* A function that is found by its name, and the place that gets it. */
typedef struct {
    Function *function;
    guint32 address; /* a value of `function`, or FLOW_RESULT */
    Function *target;
} Lookup;

/* flow_lookups.c. Needs the callees and callers of the calls that name their function. The caller frees the
 * array. */
GArray *lookups_find(Codebase *codebase);

/* The node of a value, or NULL if it can have none. */
FlowNode *flow_node(Codebase *codebase, const Function *function, guint32 value);

/* The value that a model's operand is in a call, or 0. */
guint32 flow_operand(const Function *caller, const Op *op, const Function *callee, Operand operand);

/* Whether the call returns what operand A held. */
static inline bool action_loads(const Action *action)
{
    return action->kind == ACTION_LOAD || action_exchanges(action);
}

/* Whether operand A comes to hold the value of operand B. */
static inline bool action_stores(const Action *action)
{
    return action->kind == ACTION_SET || action_exchanges(action);
}
