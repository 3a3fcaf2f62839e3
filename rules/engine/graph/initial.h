/* What statics hold before any code runs. */
#pragma once

#include "rules/engine/values/term.h"

/* The number, string or address that a static starts with, or a field or constant element of one. NULL unless
 * that is certain. It says nothing of later stores, and no digest covers it: a run must ask for it. */
const Term *initial_content(Codebase *codebase, Terms *terms, const Term *address);
