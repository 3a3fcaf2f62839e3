/* Which functions of the shared code a program really uses. A linker takes whole objects, so many programs
 * carry code that they never run. */
#pragma once

#include "rules/engine/query/engine.h"

/* Whether the code that only these programs have leads to `function`, by calling it or by taking its address.
 * Always true for library code, for the programs' own, and for NULL. */
bool programs_use(Engine *engine, ProgramSet programs, const Function *function);
