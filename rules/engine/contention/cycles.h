/* Cycles in the order in which locks are taken. An edge is a hazard: `subject` is taken while `held` is held.
 */
#pragma once

#include "rules/engine/query/engine.h"

enum { MAX_CYCLE = 4 };

/* Each edge waits for the lock that the next one holds. */
typedef struct {
    const Effect *edges[MAX_CYCLE];
    const List *untried; /* Effect: further edges with the locks of the first, which are left out */
    guint length;
} Cycle;

typedef void CycleVisitor(const Cycle *cycle, void *data);

/* Visits the short cycles first, and each once from each of its edges. One that is too long is a loss. The
 * edges live as long as the engine. */
void lock_cycles_visit(Engine *engine, CycleVisitor *visit, void *data);

/* Adds a cycle's `untried` to the ledger. */
void edges_note_untried(Engine *engine, const List *untried);

/* Whether it is an initialiser's, which runs under the loader's lock with no frame that holds it. */
bool edge_is_under_loader(const Engine *engine, const Effect *edge);

/* What it rests on that the first lock is still held. */
Evidence edge_hold_evidence(Engine *engine, const Effect *edge);
