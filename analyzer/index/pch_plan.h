/* Chooses precompiled headers for units that share a set of flags.
 *
 * A node holds the headers that its units have in common. They are in the order of one of them, its model. No
 * node is compiled on top of another: libclang does not show an implicit destructor or constructor that one
 * link of such a chain declares for a class of an earlier link. The plan only aims to be fast: a worker
 * proves for each unit that the header does not change its meaning. */
#pragma once

#include "analyzer/index/protocol.h"
#include "analyzer/project/flags.h"
#include "db/store/store_index.h"

typedef enum { NODE_PLANNED, NODE_BUILDING, NODE_READY, NODE_UNUSABLE } NodeState;

typedef struct Node Node;

/* A unit's place in the plan. */
typedef struct {
    Node *node; /* NULL for no precompiled header */
    const char *source;
    const Flags *flags;
    guint64 meaning; /* from its scan */
} PchChoice;

struct Node {
    Node *fallback;         /* for its units if it is unusable: a node with some of its headers, or NULL */
    char *includes;         /* its directives; NULL if an earlier run built it */
    GArray *identities;     /* guint64: its headers */
    const PchChoice *model; /* the unit that it is tried on */
    const PchChoice *spare; /* another of its units, or NULL once that has become the model */
    guint unit_count;       /* that it was planned for */

    /* For whoever builds and uses it. */
    NodeState state;
    char *name; /* of its files; the plan frees it */
    StoredHeader *row;
    guint uses, refusals;
};

typedef struct Plan Plan;

Plan *pch_plan_new(void);
void pch_plan_free(Plan *plan);

/* Node *. The plan owns them. */
const GPtrArray *plan_nodes(const Plan *plan);

/* Adds a node, and takes `identities`. */
Node *plan_add_node(Plan *plan, GArray *identities);

/* Adds a unit, given the ScannedHeaders of its scan. plan_choose will set its node. `choice` must last. */
void plan_add_unit(Plan *plan, const GArray *headers, PchChoice *choice);

/* Gives each unit that was added since the last call its best node or NULL, and if `may_grow` adds nodes
 * where they pay. */
void plan_choose(Plan *plan, bool may_grow);

/* Plans a node again, for another model, after its build has failed. False if nothing is left to try. */
bool plan_retry(Node *node);
