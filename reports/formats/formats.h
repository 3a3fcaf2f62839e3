/* One writer for each format. Each appends a whole document. */
#pragma once

#include "db/results/results_json.h"
#include "reports/sources.h"

void write_text(GString *out, const Report *report, Sources *sources);
void write_sarif(GString *out, const Report *report, Sources *sources);
void write_json(GString *out, const Report *report, Sources *sources);
void write_github(GString *out, const Report *report, Sources *sources);
void write_gitlab(GString *out, const Report *report, Sources *sources);
void write_html(GString *out, const Report *report, Sources *sources);

/* The json format with this field, whose value it takes, in place of the summary. `lacks` is as in JsonStyle.
 */
void write_json_with(GString *out, const Report *report, Sources *sources, const char *key, json_t *value,
                     guint lacks);
