/* The definitions of the macros that some code names. They are found by their text alone, so a name has all
 * of its definitions, whichever of them a unit sees. */
#pragma once

#include "analyzer/outcomes/passage.h"

typedef struct Macros Macros;

/* Those of the `files` (char *, stored paths) that lie in the project. Borrows `checkout`. */
Macros *macros_read(Checkout *checkout, const GPtrArray *files);
void macros_free(Macros *macros);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Macros, macros_free)

/* Adds a passage for each definition of a name in `passages`, and in those definitions in turn. */
void macros_add_named(const Macros *macros, GArray *passages);
