/* Path patterns that do nothing. */
#pragma once

#include "analyzer/cli/config/config.h"
#include "db/store/store.h"

/* A warning (char *, which the array frees) for each pattern of `exclude` or of an override that matches no
 * source of the project, no file that a unit read, and no file in the configuration's folder. The last spares
 * a pattern for a part that this build leaves out. `project` and `store` may be NULL. */
GPtrArray *unmatched_paths(const Config *config, const Checkout *checkout, const Project *project,
                           Store *store);
