/* Which text results were found in. These need the workspace's database open, and set its `manifests`. */
#pragma once

#include "analyzer/cli/session/workspace.h"

/* For results that the engine is about to find in the facts. That gives one manifest. */
void provenance_of_facts(Workspace *workspace);

/* For the stored results, which may be older than the facts. That gives none if it is no longer known. */
void provenance_of_stored(Workspace *workspace);

/* Call it before the facts are changed. An older release, and a run that ran out of time, leave results with
 * no snapshot, and only the facts then tell what was read. */
void provenance_preserve(Store *store);
