/* Which text the stored results were found in. They may be older than the facts. */
#pragma once

#include "db/store/store.h"

/* The manifests (GBytes *) of the texts that give them, or none if that is no longer known. The caller frees
 * the array. */
GPtrArray *provenance_manifests(Store *store, const char *root);

/* Call it before the facts are changed. An older release, and a run that ran out of time, leave results with
 * no snapshot, and only the facts then tell what was read. */
void provenance_preserve(Store *store);
