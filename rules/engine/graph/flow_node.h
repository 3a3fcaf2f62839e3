/* The graph that flow.c builds and flow_route.c reads. */
#pragma once

#include "rules/engine/graph/flow.h"
#include "rules/engine/program/numbers.h"

struct FlowNode {
    FlowPlace place; /* all zeros for a source, and for what is behind a local */
    guint id, target_count;
    bool is_local, is_source, is_queued;
    GList link;         /* its place in the queue */
    List *targets;      /* Function */
    const List *sent;   /* the tail of `targets` that has been passed on */
    List *successors;   /* FlowNode */
    List *predecessors; /* FlowNode; kept for locals */
    List *calls;        /* PointerCall */
    FlowNode *behind;   /* what is written through this local, which points to it */
    Function *choice;
    Numbers known; /* of its targets, odd, and of its successors, even */
};

/* The node of a value, or NULL if it can have none. */
FlowNode *flow_node(Codebase *codebase, const Function *function, guint32 value);
