/* Which of the functions of one name a finding is in. */
#pragma once

#include "db/results/results.h"
#include "rules/engine/program/codebase.h"

/* Finding.signature, which the caller frees. */
char *overload_signature(const Function *function);

/* Sets `overloads` on each Finding that has a signature. */
void overloads_list(const Codebase *codebase, const GPtrArray *findings);
