/* What every format says about a change as a whole. The caller frees each result. */
#pragma once

#include "reports/report.h"

#include <jansson.h>

/* char *, printable: "The change fixes 1 finding:", a line for each of the first few, and then the notes. It
 * is empty if there is nothing to say, or no change. */
GPtrArray *change_summary_lines(const Report *report);

/* An object, or null if the report is not of a change. */
json_t *change_summary_json(const Report *report);
