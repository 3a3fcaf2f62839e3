/* The definitions of the macros that some code names. They are found by their text alone, so a name has all
 * of its definitions, whichever of them a unit sees. */
#pragma once

#include "analyzer/outcomes/passage.h"

typedef struct Defines Defines;

/* Those of the `files` (char *, stored paths) that lie in the project. Borrows `checkout`. */
Defines *defines_read(Checkout *checkout, const GPtrArray *files);
void defines_free(Defines *defines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Defines, defines_free)

/* Adds a passage for each definition of a name in `passages`, and in those definitions in turn. */
void defines_add_named(const Defines *defines, GArray *passages);
