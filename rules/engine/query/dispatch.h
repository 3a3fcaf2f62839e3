/* The locks behind a call with very many targets, which no summary has. */
#pragma once

#include "rules/engine/query/engine.h"

/* Effect: for an EFFECT_DISPATCH, the cheapest take of each lock in a static that its targets reach, as if
 * the summary had had it. They live in the codebase's arena. */
const List *dispatch_takes(Engine *engine, const Effect *dispatch);
