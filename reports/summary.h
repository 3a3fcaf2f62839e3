/* What every format says about a run as a whole. All text here is printable, and the caller frees it. */
#pragma once

#include "reports/report.h"

#include <jansson.h>

typedef struct {
    guint by_level[LEVEL_ERROR + 1]; /* findings that are not in the baseline */
    guint unproven;                  /* likewise, whether they are shown or not */
    guint in_baseline;
    guint by_problem[UNIT_SKIPPED + 1];
    guint analysed; /* units with no problem */
    bool complete;  /* nothing failed, incomplete, unchecked or coarser */
} Tally;

Tally summary_tally(const Report *report);

/* Finding *, borrowed: those that are not in the baseline, in order. A trial has all of its findings. */
GPtrArray *summary_new_findings(const Report *report);

/* "2 errors, 1 warning, from 2 causes." With no findings to show it says whether any are unproven, and
 * whether anything went unanalysed. */
char *summary_headline(const Report *report);

/* "Analysed 14 of 16 units in full: 1 incomplete, 1 failed. Saw 3 locks and 1 exit handler." */
char *summary_coverage(const Report *report);

/* "Not shown: 3 in the baseline, 1 suppressed. 2 baseline entries are fixed.", or NULL for nothing to say. */
char *summary_omissions(const Report *report);

/* "2 blind spots could hide a finding (--blind-spots lists them).", or NULL if there are none, and for
 * a trial. */
char *summary_blind_spots(const Report *report);

/* Something that was not analysed in full: one failed unit, the other units that share a kind and a cause, or
 * a limitation. */
typedef struct {
    const UnitProblem *first; /* NULL for a limitation */
    const char *kind;         /* "failed", "unchecked", "incomplete", "skipped" or "limited" */
    guint count;              /* units, or 1 */
    char *text;               /* "a.c and 2 more: 'config.h' file not found" */
} Gap;

/* Gap *, in the order of `kind` above. */
GPtrArray *summary_gaps(const Report *report);

/* char *: "failed: a.c: the worker crashed", for the gaps, with at most `limit` of a kind and a count of the
 * rest. */
GPtrArray *summary_gap_lines(const Report *report, guint limit);

/* char *: the sentences on the outcomes of `exitlint confirm`, and then those on the change. */
GPtrArray *summary_closing_lines(const Report *report);

/* The counts as a new object, the same in json, SARIF and html. */
json_t *summary_json(const Report *report);

/* Adds "3 things" to a list with commas, unless the count is 0. */
void summary_add_count(GString *list, guint count, const char *words);

/* "" or "s". */
const char *plural(guint count);
