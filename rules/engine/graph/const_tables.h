/* Tables of functions that are constant or never assigned, and so hold what their initialisers put there. */
#pragma once

#include "rules/engine/values/term.h"

/* What the slot at `address` holds, or NULL if it is no part of such a table. An unknown index gives a
 * choice. */
Function *const_table_code(Codebase *codebase, const Term *address);
