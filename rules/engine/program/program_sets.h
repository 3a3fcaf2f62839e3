/* How sets of programs are kept. It is for link.c alone: link.h has what others may ask. */
#pragma once

#include "rules/engine/program/link.h"

struct ProgramSets {
    gsize size;          /* of one set, in bytes */
    GPtrArray *sets;     /* GBytes *, by ProgramSet */
    GArray *digests;     /* guint64, by ProgramSet */
    GHashTable *ids;     /* GBytes * to ProgramSet + 1 */
    ProgramSet *of_unit; /* PROGRAMS_NONE until some main claims the unit */
    guint *alike;        /* by unit: the first that has the same programs, target and configuration */
};

ProgramSets *program_sets_new(guint program_count, guint unit_count);

/* The set of the one program with this number. */
ProgramSet program_sets_only(ProgramSets *sets, guint index);
