/* What reports say about the outcomes of `exitlint confirm`. All text is printable, and the caller frees it.
 */
#pragma once

#include "reports/report.h"

#include <jansson.h>

/* "confirmed (the process blocked on 'mutex' in stop)". NULL if `confirmation` is, here and below. */
char *outcome_text(const Confirmation *confirmation);

/* "called exit at pool.c:14". NULL if nothing was injected, unless the run was a confirmation all the same.
 */
char *outcome_injection(const Report *report, const Confirmation *confirmation);

/* "Tried 3 findings: 1 confirmed, 2 not-reached.", for the report of a trial. */
char *outcome_headline(const Report *report);

/* "Not tried: 2 unproven ...", for the report of a trial. NULL if all were tried. */
char *outcome_omissions(const Report *report);

/* char *: for any other report, the count of the outcomes if there are any, and each confirmed finding that
 * the baseline hides. */
GPtrArray *outcome_summary_lines(const Report *report);

/* The counts as a new object, or JSON's null if there is neither a trial nor an outcome. */
json_t *outcome_summary_json(const Report *report);
