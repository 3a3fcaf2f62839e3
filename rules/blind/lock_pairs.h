/* Two functions that are used like a lock and its release, though their names do not say so. This is only
 * ever a reason to ask the user. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Maps the Sym of each take, and of each release, to that of the release. The caller frees it. */
GHashTable *lock_pairs_find(const Codebase *codebase);
