/* The configurations of a build, such as Debug and Release, each as facts of its own.
 *
 * A function that is the same in two of them is one record, so in one codebase its paths would mix them. */
#pragma once

#include "db/facts/facts.h"

/* docs/limits.md states it. Further forms of a source share a configuration, and link.c chooses. */
enum { MAX_CONFIGURATIONS = 8 };

/* The units of each configuration, as a GArray of their numbers. There is at least one configuration, no two
 * have the same code, and each unit's code is in one or more. */
GPtrArray *configurations_find(const Facts *facts);

/* The facts of these units alone. The result points into `facts` and `arena`. */
Facts facts_of_units(const Facts *facts, const GArray *units, Arena *arena);
