/* What tells a C++ function from others of its name. */
#pragma once

#include "analyzer/extract/entity.h"

/* Symbol.overload for the function at this cursor. It lives in the entities' arena. */
const char *overload_of(Entities *entities, CXCursor function);
