/* What a run looked at, for telling a baseline's fixed entries from those that it could not judge. */
#pragma once

#include "analyzer/cli/session/workspace.h"
#include "analyzer/triage/baseline_file.h"

/* Call it after the analysis. `workspace` must outlive the scope, which sight_close ends. */
BaselineScope sight_open(const Workspace *workspace);
void sight_close(BaselineScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BaselineScope, sight_close)
