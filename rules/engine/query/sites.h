/* Questions about the sites of one body that several rules ask, answered from its control-flow graph. */
#pragma once

#include "rules/engine/query/engine.h"

/* Whether the variable or field ends the path to one of the op's arguments. */
bool op_is_given(const Function *function, const Op *op, const Sym *sym);

bool op_can_follow(const Function *function, const Op *first, const Op *second);
bool op_is_in_loop(const Function *function, const Op *op);

/* Whether some function on the path makes a call with this action before it goes on. */
bool path_calls_first(const Trace *path, ActionKind kind);

/* Whether a function's own calls, or those of anything that it reaches, include one with this action. */
bool function_reaches_action(Engine *engine, Function *function, ActionKind kind);

/* Whether some function on the path can reach a call with this action after its step. */
bool path_calls_later(Engine *engine, const Trace *path, ActionKind kind);

/* Whether a call with this action follows the step's op with no branch in between. */
bool step_is_followed_by(const Trace *step, ActionKind kind);

/* For a path that the call graph alone gave: whether a caller's constant arguments, at each of its calls,
 * keep the callee from the next step. */
bool path_is_ruled_out(const Trace *path);

/* False where a hazard's lock is probably held only because two related conditions were taken to differ: it
 * comes out of a callee that also releases it, or the holder skips its release on the way and has no other.
 */
bool hold_is_plain(Engine *engine, const Effect *hazard);
