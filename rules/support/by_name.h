/* Functions, by the name that a person gives. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Function *: those with a body whose qualified name is `name`, or ends in it. It may be spelled as by a
 * debugger, and then all overloads and instances are given. The caller frees the array. NULL with `error`
 * set, and near names offered, when there is none. */
GPtrArray *functions_by_name(const Codebase *codebase, const char *name, GError **error);
