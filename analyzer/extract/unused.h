/* The static inline functions of a C unit's headers. Most go unused in most units, and the compiler then
 * emits nothing, so none of their code can run. They are extracted only if something names them. */
#pragma once

#include "analyzer/extract/entity.h"

/* Whether the definition is one of those. A header with a suppression comment has none, or the comment would
 * lose its finding. `marked` caches that, by the address of the header's text. */
bool function_waits_for_use(Entities *entities, CXCursor definition, GHashTable *marked);
