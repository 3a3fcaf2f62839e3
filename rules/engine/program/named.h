/* Locks that a model or an attribute gives by name. */
#pragma once

#include "rules/engine/program/codebase.h"

/* A field of `class`, which may be NULL, else a global. A lock that the sources never mention gets a symbol
 * of its own. `name` must outlive the codebase. */
Sym *named_lock(Codebase *codebase, const Sym *class, const char *name);

/* A symbol that no source has. `name` must outlive the codebase. */
Sym *named_made_up(Codebase *codebase, const char *name);

/* The field with this qualified name, or NULL. */
Sym *named_field(Codebase *codebase, const char *name);

/* Sym: the variables and fields whose names end as this one does. */
List *named_alike(Codebase *codebase, const char *name);
