/* Which modelled actions happen around a witness: before its steps, after them, or anywhere below. */
#pragma once

#include "rules/engine/query/engine.h"

/* Whether some function on the path makes a call with this action before it goes on. */
bool path_calls_first(const Trace *path, ActionKind kind);

/* Whether a function's own calls, or those of anything that it reaches, include one with this action. */
bool function_reaches_action(Engine *engine, Function *function, ActionKind kind);

/* Whether some function on the path can reach a call with this action after its step. */
bool path_calls_later(Engine *engine, const Trace *path, ActionKind kind);

/* Whether a call with this action follows the step's op with no branch in between. */
bool step_is_followed_by(const Trace *step, ActionKind kind);

/* The callee with which the function last looks up a key in a container before the op, in source order; or
 * NULL. */
const Function *lookup_before(const Function *function, const Op *op);
