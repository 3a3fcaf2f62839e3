#include "rules/engine/contention/objects.h"

#include "rules/engine/query/lock_identity.h"

static bool is_within_one_object(const Effect *edge)
{
    return term_object(edge->held.lock) == term_object(edge->subject);
}

/* A parent and its child are often of one class. The order between them says nothing of that within one. */
static bool are_tied_differently(const Cycle *cycle)
{
    return is_within_one_object(cycle->edges[0]) != is_within_one_object(cycle->edges[1]);
}

Evidence cycle_objects_evidence(const Cycle *cycle)
{
    Evidence evidence = 0;
    guint by_type = 0;
    for (guint i = 0; i < cycle->length; i++) {
        const Effect *next = cycle->edges[(i + 1) % cycle->length];
        Evidence match = lock_match_evidence(cycle->edges[i]->subject, next->held.lock);
        by_type += match != 0;
        evidence |= match;
    }
    return evidence | (by_type == cycle->length && are_tied_differently(cycle) ? EVIDENCE_SAME_OBJECTS : 0);
}
