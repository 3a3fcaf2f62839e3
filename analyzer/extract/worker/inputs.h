/* The files on which a parse depends: those that it read, and those whose absence it relied on. */
#pragma once

#include "analyzer/extract/worker/parse.h"

/* Input, each path once: `inherited` from a precompiled header, if not NULL, and then the parse's own. The
 * paths live as long as the parse and `inherited`. `missing` (char *) names the headers that were not found.
 */
GArray *inputs_collect(Parse *parse, const GArray *inherited, const GPtrArray *missing);
