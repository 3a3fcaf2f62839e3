/* Templates that a precompiled header uses before anything defines them.
 *
 * A header is compiled as a whole unit, so that all that clang leaves to the end of a unit is in it and is
 * extracted with it. Clang then forgets an instantiation that it had no definition for. A unit that supplies
 * the definition would never instantiate it, and so cannot use that header. */
#pragma once

#include "analyzer/extract/worker/parse.h"

/* guint64: the hashed names of the project's inline and template functions that have no body among a
 * precompiled header's Records. The caller frees the array. */
GArray *pending_find(const GArray *records);

/* Whether the parse's own declarations define a template that is declared earlier and has a pending name. */
bool pending_is_supplied(const GArray *pending, Parse *parse);
