/* The build's programs and libraries, by the names that people know them by. */
#pragma once

#include "rules/engine/query/engine.h"

typedef struct Programs Programs;

Programs *programs_new(Engine *engine);
void programs_free(Programs *programs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Programs, programs_free)

/* From here on, only this target counts. False with `error` set, and all listed, if there is none. */
bool programs_choose(Programs *programs, const char *name, GError **error);

/* The chosen one's set, or PROGRAMS_ALL. */
ProgramSet programs_chosen(const Programs *programs);

typedef enum {
    PART_OF_IT,
    PART_OF_ANOTHER,
    PART_NOT_USED, /* it is in a library that other programs use, and the chosen one is not seen to */
} Membership;

Membership programs_membership(const Programs *programs, const Function *function);

/* Adds to `names` the targets that have the function. */
void programs_name(const Programs *programs, const Function *function, GPtrArray *names);
