/* Whether to believe that a hazard's lock is held. */
#pragma once

#include "rules/engine/query/engine.h"

/* False where a hazard's lock is probably held only because two related conditions were taken to differ: it
 * comes out of a callee that also releases it, or the holder skips its release on the way and has no other.
 */
bool hold_is_plain(Engine *engine, const Effect *hazard);
