/* Templates that a precompiled header instantiates too early.
 *
 * A header is compiled as a whole unit, so that all that clang leaves to the end of a unit is in it and is
 * extracted with it. Without the header, those instantiations would see the rest of the unit. So a unit
 * cannot use the header if it goes on to declare what they could have used: the definition of a template, an
 * overload that argument-dependent lookup would find, or a partial specialisation. An explicit
 * specialisation that comes too late is an error, and so needs no test here. */
#pragma once

#include "analyzer/extract/worker/parse.h"

/* guint64, sorted: what the instantiations of a precompiled header have asked for, given its parse and its
 * Records. The caller frees the array. */
GArray *pending_find(Parse *header, const GArray *records);

/* Whether a function failed to instantiate. The rest of some unit may have what it lacked. */
bool pending_has_failed(Parse *header);

/* Whether the parse's own declarations answer anything that is pending. */
bool pending_is_supplied(const GArray *pending, Parse *parse);
