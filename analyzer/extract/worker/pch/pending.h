/* Templates that a precompiled header instantiates too early.
 *
 * A header is compiled as a whole unit, so that all that clang leaves to the end of a unit is in it and is
 * extracted with it. Without the header, those instantiations would see the rest of the unit. So a unit
 * cannot use the header if it goes on to declare what they could have used: the definition of a template, or
 * a partial specialisation. rivals.h sees to overloads. An explicit specialisation that comes too late is an
 * error, and so needs no test here. */
#pragma once

#include "analyzer/extract/worker/parse.h"

/* guint64, sorted: the names of the project's templates that have no body in a precompiled header, given its
 * Records. The caller frees the array. */
GArray *pending_find(const GArray *records);

/* Whether a function failed to instantiate. The rest of some unit may have what it lacked. */
bool pending_has_failed(Parse *header);

/* Whether the parse's own declarations answer anything that is pending. */
bool pending_is_supplied(const GArray *pending, Parse *parse);
