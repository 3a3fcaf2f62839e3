/* The headers that a unit reads before anything else, in that order. A precompiled header of the first so
 * many shows the parser the very tokens that the unit would have begun with.
 *
 * The prefix goes on into a header that itself starts with #include lines: if a.h starts by including b.h,
 * the unit reads b.h, and then a.h. It ends at the source's first declaration or macro, and at a header that
 * has no guard or that cannot be read apart from its includer. */
#pragma once

#include "analyzer/extract/worker/parse.h"

/* ScannedHeader, from a scan. The strings live as long as it does. */
GArray *prefix_find(Parse *scan);
