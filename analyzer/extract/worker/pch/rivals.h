/* Whether moving a precompiled header to the front of a unit has changed what a name means.
 *
 * Only a declaration and a lookup that have changed places can matter, and two of the toolchain's do not. If
 * the lookup now sees the declaration, it must not have picked it. If it no longer does, the declaration must
 * be no rival to what it picked: it is out of scope, or hidden, or needs an argument of another class. */
#pragma once

#include "analyzer/extract/worker/parse.h"
#include "analyzer/extract/worker/pch/names.h"

/* The names of a precompiled header's own parse, or NULL if no unit could be judged by them. */
Names *rivals_gather(Parse *header);

/* `names` are the header's, and get the unit's added. `written` is the unit's order, as Segments from its
 * scan. A lookup that failed leaves no trace, so with errors nothing may have moved. */
bool rivals_change_lookup(Names *names, Parse *unit, const GArray *written, bool has_errors);
