/* Mutexes that a factory makes, recursive or not as its caller asks. The mark of a recursive one is on new
 * memory, which matches every mutex of its class, so the pointers that get the plain ones are told apart
 * here. */
#pragma once

#include "rules/engine/summary/summary.h"

/* Whether the lock lies behind a variable or field that only calls of the factory set, none of which can lead
 * to this EFFECT_RECURSIVE. */
bool lock_is_made_without(const Term *lock, const Effect *mark);
