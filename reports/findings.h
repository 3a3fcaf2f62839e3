/* What several formats need to decide about findings. */
#pragma once

#include "reports/report.h"

/* Arrays of borrowed Finding *: those with one rule and cause are together, at the place of the best of them.
 * `findings` are best first, and so is each group. */
GPtrArray *findings_by_cause(const GPtrArray *findings);

/* Whether the report has a baseline, and that has the finding. */
bool finding_is_accepted(const Report *report, const Finding *finding);

/* Finding *, borrowed: all of the report's, in order, but with the accepted ones last. */
GPtrArray *findings_new_then_accepted(const Report *report);

/* Finding *, borrowed: all of the report's, and then those that it withholds. */
GPtrArray *findings_with_withheld(const Report *report);

/* The fingerprint, or a digest of the finding's rule, message and place if it has none. The caller frees it.
 */
char *finding_id(const Finding *finding);

/* The fingerprint if text gives it, which is when `exitlint confirm --finding` takes it. Otherwise NULL. */
const char *finding_shown_fingerprint(const Report *report, const Finding *finding);

/* Where to annotate: on a changed line if report->is_changed finds one on the path, otherwise at the
 * finding's own place, or at its first step in the project if that place is outside. The file is borrowed
 * from the finding. */
Location finding_annotation(const Report *report, const Finding *finding);
