/* The functions that a person means by one end of a chain. */
#pragma once

#include "db/results/chains.h"
#include "rules/support/pasted.h"

/* Those of `nodes` (CallNode *) that `why` would take for `pasted`, in their order; the caller frees the
 * array. Parameters that are exactly an overload's choose it. As the goal, a function with no body comes
 * first if that is its whole name, so that `exit` is not some `Worker::exit`. NULL with `error` set, and near
 * names offered, if there is none. */
GPtrArray *ends_find(const GPtrArray *nodes, const Pasted *pasted, bool is_goal, GError **error);
