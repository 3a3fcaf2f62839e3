/* Chooses precompiled headers for units that share a set of flags.
 *
 * The choice is a tree. A node holds the headers that all units below it have in common, and is compiled on
 * top of its parent, so each header is parsed about once for each branch that has it. The plan only aims to
 * be fast: a worker proves for each unit that the header does not change its meaning. */
#pragma once

#include "analyzer/project/protocol.h"

typedef enum { NODE_PLANNED, NODE_BUILDING, NODE_READY, NODE_UNUSABLE } NodeState;

typedef struct Node {
    struct Node *parent;
    char *includes;     /* the directives that it adds to its parent's; NULL if an earlier run built it */
    GArray *identities; /* guint64: its headers and its ancestors' */
    guint depth;

    /* For whoever builds and uses it. */
    NodeState state;
    char *name; /* of its files; the plan frees it */
    StoredHeader *row;
    guint uses, refusals;
} Node;

typedef struct Plan Plan;

Plan *plan_new(void);
void plan_free(Plan *plan);

/* Node *, parents first. The plan owns them. */
const GPtrArray *plan_nodes(const Plan *plan);

/* Adds a node, and takes `identities`. */
Node *plan_add_node(Plan *plan, Node *parent, GArray *identities);

/* Adds a unit, given the ScannedHeaders of its scan. plan_choose will set `*choice`. */
void plan_add_unit(Plan *plan, const GArray *headers, Node **choice);

/* Gives each unit that was added since the last call its best node or NULL, and adds nodes where they pay. */
void plan_choose(Plan *plan);
