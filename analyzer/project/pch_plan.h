/* Chooses precompiled headers for units that share a set of flags.
 *
 * The choice is a tree. A node holds the headers that all units below it have in common, and is compiled on
 * top of its parent, so each header is parsed about once for each branch that has it. The plan only aims to
 * be fast: a worker proves for each unit that the header does not change its meaning. */
#pragma once

#include "analyzer/project/protocol.h"

typedef enum { NODE_PLANNED, NODE_BUILDING, NODE_READY, NODE_UNUSABLE } NodeState;

typedef struct Node Node;

/* A unit's place in the plan. */
typedef struct {
    Node *node; /* NULL for no precompiled header */
    const char *source;
    guint64 meaning; /* from its scan */
} Choice;

struct Node {
    Node *parent;
    char *includes;     /* the directives that it adds to its parent's; NULL if an earlier run built it */
    GArray *identities; /* guint64: its headers and its ancestors' */
    guint depth;
    char *all_includes;  /* the directives for all of `identities` */
    const Choice *model; /* the unit whose order the directives follow */
    const Choice *spare; /* another of its units, or NULL once that has become the model */
    guint unit_count;    /* at or below it */

    /* For whoever builds and uses it. */
    NodeState state;
    char *name; /* of its files; the plan frees it */
    StoredHeader *row;
    guint uses, refusals;
};

typedef struct Plan Plan;

Plan *plan_new(void);
void plan_free(Plan *plan);

/* Node *, parents first. The plan owns them. */
const GPtrArray *plan_nodes(const Plan *plan);

/* Adds a node, and takes `identities`. */
Node *plan_add_node(Plan *plan, Node *parent, GArray *identities);

/* Adds a unit, given the ScannedHeaders of its scan. plan_choose will set its node. `choice` must last. */
void plan_add_unit(Plan *plan, const GArray *headers, Choice *choice);

/* Gives each unit that was added since the last call its best node or NULL, and if `may_grow` adds nodes
 * where they pay. */
void plan_choose(Plan *plan, bool may_grow);

/* Makes a planned node stand without its parent, for when that cannot be built or must not come first. False
 * if it has no parent, or too few units to be worth it. */
bool plan_detach(Node *node);

/* Plans a node again after its build has failed: detached, or else for another model. False if nothing is
 * left to try. */
bool plan_retry(Node *node);
