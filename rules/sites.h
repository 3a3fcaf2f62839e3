/* Questions about the sites of one body that several rules ask, answered from its control-flow graph. */
#pragma once

#include "rules/engine/engine.h"

/* The action of this kind in the model of what a site calls, or NULL. */
const Action *site_action(Engine *engine, const Function *function, guint site, ActionKind kind);

/* Whether the variable or field ends the path to one of the op's arguments. */
bool op_is_given(const Function *function, const Op *op, const Sym *sym);

bool op_is_in_loop(const Function *function, const Op *op);

/* False where a hazard's lock is probably held only because two related conditions were taken to differ: it
 * comes out of a callee that also releases it, or the holder skips its release on the way and has no other.
 */
bool hold_is_plain(Engine *engine, const Effect *hazard);
