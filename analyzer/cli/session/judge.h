/* Analyses the base of a change, and compares the changed side's findings with it. */
#pragma once

#include "analyzer/cli/session/workspace.h"
#include "analyzer/gate/compare.h"

/* It owns both. The results are empty if the base could not be analysed. */
typedef struct {
    Workspace *workspace;
    Results *results;
    bool is_unknown;
} Base;

/* For a workspace that has a review. What keeps the base from being analysed is no error, but a gap of the
 * change. It leaves the database open. */
Base *judge_base(Workspace *workspace, GError **error);

/* As analyse_project, after judge_base.  */
Results *judge_changed_side(Workspace *workspace, GError **error);

/* Call it once the changed side's baseline has been applied. It analyses the base again if that can now be
 * done better, and adds to the limitations of `results` what could not be compared. The comparison borrows
 * from both sides. Its `gone` has only what was not merely silenced. */
Comparison *judge_findings(Workspace *workspace, Base *base, Results *results);

void base_free(Base *base);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Base, base_free)
