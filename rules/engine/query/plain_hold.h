/* Whether to believe that a hazard's lock is held. */
#pragma once

#include "rules/engine/query/engine.h"

/* EVIDENCE_KEPT_HOLD where a hazard's lock is probably held only because two related conditions were taken to
 * differ: it comes out of a callee that also releases it, the holder skips its release on the way and has
 * no other, its release is a wrapper that can decline, its guard has ended, or its release may be out of
 * sight. */
Evidence hold_evidence(Engine *engine, const Effect *hazard);
/* The same for a leak, and EVIDENCE_ALLOWED_FOR where the lock seems to be handed over with the result. */
Evidence leak_evidence(Engine *engine, const Leak *leak);
/* Whether each way out of a function gives either zero with no lock held, or a lock and no plain zero. */
bool zero_means_unlocked(Engine *engine, Function *function);
