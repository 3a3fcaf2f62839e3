/* Lock identity: whether two access paths, from different functions or threads, can be one lock. */
#pragma once

#include "rules/engine/query/engine.h"

/* Paths that lead to different owners differ. Where one has no known owner, they match by their class and
 * field, unless so many objects of that class exist that this says nothing. */
Match lock_match(const Term *a, const Term *b);

/* The same, however many objects there are. */
bool lock_may_match(const Term *a, const Term *b);

/* The Evidence that taking two such paths for one lock rests on. */
Evidence lock_match_evidence(const Term *a, const Term *b);

/* The field or variable that all matching paths end in, or NULL for a lock that can match none. */
Sym *lock_sym(const Term *lock);

/* A number for a path that names one place: a fixed part of a static, or of what a static pointer owns. Paths
 * with different numbers never match. 0 for any other path. */
guint64 lock_address(const Term *lock);

/* Whether the lock that a hazard holds, or that a take waits for, is recursive in each program that has it.
 */
bool hold_is_recursive(Engine *engine, const Effect *hazard);
bool take_is_recursive(Engine *engine, const Effect *take);

/* Whether the thread that holds the hazard's lock waits for itself when it comes to `take` of that lock. */
bool lock_blocks(Engine *engine, const Effect *hazard, const Effect *take);

/* Whether such a take returns an error in place of waiting, and the code looks for that error and goes on. */
bool relock_is_handled(Engine *engine, const Effect *hazard, const Effect *take);

/* Whether an error-checking mutex refuses such a take, and the code never looks at the status. */
bool relock_is_ignored(Engine *engine, const Effect *hazard, const Effect *take);

/* False for a hold that is itself the result of a leak, which has its own finding. */
bool hold_is_intended(const Hold *hold);

/* "hub.mutex", "Device::globalsMutex". The caller frees it. */
char *lock_name(const Term *lock);

/* Of what lock_sym, lock_match and lock_may_match know about the symbols of a lock, which may be NULL. */
guint64 lock_digest(const Term *lock);
