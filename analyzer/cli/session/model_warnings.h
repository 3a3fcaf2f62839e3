/* The audit of the user's models, as warnings of a run. */
#pragma once

#include "analyzer/cli/session/workspace.h"
#include "rules/driver/model_audit.h"

/* Adds them to `results`, whose problems must be filled in: code that was not analysed may be what a model is
 * for, and then a warning says so. */
void model_warnings_add(const Workspace *workspace, const ModelAudit *audit, Results *results);
