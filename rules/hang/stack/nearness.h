/* How many frames would be missing between a function and some others. */
#pragma once

#include "rules/engine/program/codebase.h"

/* docs/limits.md states this. */
enum { MAX_MISSING = 6 };

enum { TOO_FAR = G_MAXUINT16 };

/* A table for nearness_of, which the caller frees. `targets` are Function. */
GHashTable *nearness_new(const List *targets);

/* The fewest functions of the project, itself among them, on a way from `function` to a target; or TOO_FAR.
 * `function` may be NULL. */
guint nearness_of(GHashTable *nearness, const Function *function);
