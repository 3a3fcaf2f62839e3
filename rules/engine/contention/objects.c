#include "rules/engine/contention/objects.h"

#include "rules/engine/query/lock_identity.h"

Evidence cycle_objects_evidence(const Cycle *cycle)
{
    Evidence evidence = 0;
    for (guint i = 0; i < cycle->length; i++)
        evidence |=
            lock_match_evidence(cycle->edges[i]->subject, cycle->edges[(i + 1) % cycle->length]->held.lock);
    return evidence;
}
