/* Results in every output format. Output is valid UTF-8 and depends on the Report and the sources alone. */
#pragma once

#include "reports/report.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_SARIF,
    FORMAT_JSON,
    FORMAT_GITHUB,
    FORMAT_GITLAB,
    FORMAT_HTML,
} ReportFormat;

/* False, with an error that lists the formats, for an unknown name. */
bool report_format_parse(const char *name, ReportFormat *format, GError **error);

/* Each of these returns a whole document, which the caller frees. None can fail. */
GString *report_render(const Report *report, ReportFormat format);

/* Markdown to append to $GITHUB_STEP_SUMMARY alongside FORMAT_GITHUB; it stays under GitHub's size limit. */
GString *report_step_summary(const Report *report);

/* The answer of `exitlint handlers`, from results->handlers. */
GString *report_handlers(const Report *report);
GString *report_handlers_json(const Report *report);

/* That of `exitlint why`, from results->explanations, which are settled. */
GString *report_why(const Report *report);
GString *report_why_json(const Report *report);
