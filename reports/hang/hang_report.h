/* The answer of `exitlint why --backtrace`, from report->hang. The caller frees each result. */
#pragma once

#include "reports/report.h"

GString *report_hang_text(const Report *report);
GString *report_hang_json(const Report *report);
