/* From the kinds of evidence in a story to its verdict. The one table is in verdict.c. */
#pragma once

#include "db/results/results.h"
#include "rules/engine/summary/evidence.h"

/* How much a set of Evidence counts against a story. */
guint evidence_doubt(Evidence evidence);
const char *evidence_name(Evidence kind);
Verdict evidence_verdict(Evidence evidence);

/* Sets the verdict and the names of the evidence, lowers the level to what the verdict allows, and says why
 * among the assumptions. */
void finding_judge(Finding *finding, Evidence evidence);
/* The highest level that a finding with this verdict can have. */
Level verdict_level(Verdict verdict);

/* The table, for people. The caller frees it. */
char *verdict_table(void);
