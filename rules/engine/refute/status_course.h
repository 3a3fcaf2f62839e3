/* What the code does if a call gives one particular status. The number is followed through copies, into the
 * helpers that are passed it, and up through the wrappers that return it. */
#pragma once

#include "rules/engine/query/engine.h"

/* Whether the status of the path's last call leads to an abort, an exit, a throw or an endless retry that
 * success does not. */
bool status_is_fatal(const Trace *path, gint64 status);

/* Whether the code tells the status from other failures, and spares it what it does about those. To give it a
 * name of its own is not that. */
bool status_is_spared(const Trace *path, gint64 status);

/* Whether a function on the path turns back before its step, unharmed, if each call with this action gives
 * the status. */
bool status_turns_back(const Trace *path, ActionKind kind, gint64 status);
