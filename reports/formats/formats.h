/* One writer for each format. Each appends a whole document. */
#pragma once

#include "reports/sources.h"

void write_text(GString *out, const Report *report, Sources *sources);
void write_sarif(GString *out, const Report *report, Sources *sources);
void write_json(GString *out, const Report *report, Sources *sources);
void write_github(GString *out, const Report *report, Sources *sources);
void write_gitlab(GString *out, const Report *report, Sources *sources);
void write_html(GString *out, const Report *report, Sources *sources);
