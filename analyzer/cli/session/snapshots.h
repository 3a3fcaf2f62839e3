/* Keeping what an analysis found, so that it can serve as a change's base. The workspace's database must be
 * open. `settings` is the digest that db/store/store_snapshots.h describes. */
#pragma once

#include "analyzer/cli/session/workspace.h"

/* Makes the workspace's `manifests` the one of its facts, in which the engine is about to find results. */
void snapshots_note_text(Workspace *workspace);

/* Follows snapshots_note_text. Does nothing if a unit is unchecked. `digest` is that of the stored results,
 * had these been stored. */
bool snapshots_keep(const Workspace *workspace, guint64 settings, const Results *results, guint64 digest,
                    GError **error);

/* The findings of the side that `base` stands for, which the caller frees, or NULL if none are kept. Where
 * the change alters the build, they are those from before it was configured again, and `base` is told so. */
Results *snapshots_find(Workspace *base, guint64 settings);
