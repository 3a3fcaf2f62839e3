/* The order in which to parse, so that a run with little time spends it near the change. */
#pragma once

#include "analyzer/index/units.h"

/* Sorts Unit *: the changed files themselves, then the source that goes with a changed header, then that
 * header's other includers, then the changed files' folders, then the rest. Within each, large files come
 * first if `has_time`, so that the workers end together, and otherwise last. `changed` may be NULL. */
void sort_by_relevance(GPtrArray *units, const Store *store, const char *const *changed, bool has_time);
