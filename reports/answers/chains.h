/* The answer of `exitlint path` in each of its formats. `report` gives the units that were not fully
 * analysed, and how paths are shown. The caller frees each text. */
#pragma once

#include "db/results/chains.h"
#include "reports/report.h"

GString *chains_text(const Report *report, const Chains *chains);
GString *chains_json(const Report *report, const Chains *chains);
GString *chains_dot(const Report *report, const Chains *chains);

/* What the formats share. The caller frees each, and none is printable yet. */

/* "main reaches exit in 3 calls, by 12 chains; 10 are shown (--limit shows more)" */
char *chains_headline(const Chains *chains);

/* With its parameters if it has namesakes. */
char *chains_name(const CallNode *node);

/* const UnitProblem *: the units whose calls may be missing from the graph. */
GPtrArray *chains_gaps(const Report *report);
