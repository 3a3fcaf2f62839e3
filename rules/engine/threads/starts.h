/* Where the project starts a thread. */
#pragma once

#include "rules/engine/query/engine.h"

/* Registration: the calls in the project's code that start the routine, perhaps inside a library's function
 * such as emplace_back. The caller frees the array. */
GArray *thread_starts(Engine *engine, Function *routine);

/* Whether some argument of the call can hold the function. */
bool site_passes_code(Codebase *codebase, Function *caller, guint site, const Function *code);
