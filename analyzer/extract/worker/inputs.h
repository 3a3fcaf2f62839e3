/* What a parse depends on: the answer to every question that it asked of the file system (db/base/probe.h).
 */
#pragma once

#include "analyzer/extract/worker/parse.h"

/* Input, each name once: `inherited` from a precompiled header, if not NULL, and then the parse's own. The
 * names live as long as the parse and `inherited`. */
GArray *inputs_collect(Parse *parse, const GArray *inherited);
