/* The next text of a baseline. Neither way loses a comment, or an entry that the run could not judge. The
 * results are a whole project's, with their fingerprints. The caller frees the text. */
#pragma once

#include "analyzer/triage/baseline_file.h"

typedef struct {
    const Results *results;
    Checkout *checkout;
    BaselineScope scope;
} BaselineRun;

/* One sorted line of the newest version for each finding. An entry keeps its reason, and the comments above
 * it. `reason` is for those that are new or have grown, and may be NULL. */
GString *baseline_record(Baseline *baseline, const BaselineRun *run, const char *reason);

/* The text as it was, without the lines of the entries that are fixed. */
GString *baseline_prune(Baseline *baseline, const BaselineRun *run);
