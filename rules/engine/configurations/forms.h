/* The forms of a source: its units of which a build links only one, by its configuration. */
#pragma once

#include "db/facts/facts.h"

/* A GArray of unit numbers, in the order of the facts, for each source that has several forms. Those with the
 * most come first. */
GPtrArray *forms_find(const Facts *facts);

/* Hash keys for a unit's target, and for its target with its flags. */
gpointer unit_target(const FactUnit *unit);
gpointer unit_setting(const FactUnit *unit);

bool unit_has_main(const Facts *facts, const FactUnit *unit);
