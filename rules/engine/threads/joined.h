/* Which thread a join waits for, and whether that needs the joiner's lock. */
#pragma once

#include "rules/engine/threads/farewells.h"

/* The routines that a join can stand for, by their numbers; NULL after the last, or if there are too many. */
Function *joined_routine(const Effect *join, guint index);

/* Whether the take, on the joined thread, can wait for the lock that the hazard holds. */
bool joined_can_block(Engine *engine, const Effect *hazard, const Effect *take);

/* The proof that the two locks differ after all, or NULL. */
const char *joined_lock_differs(Engine *engine, const Effect *hazard, const Effect *take);

/* What it rests on that the routine, or else its farewell, waits there while it is joined. */
Evidence joined_evidence(Engine *engine, const Effect *hazard, Function *routine, const Farewell *farewell,
                         const Effect *take);
