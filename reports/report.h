/* What a report is made from. */
#pragma once

#include "db/hang/hang.h"
#include "db/results/results.h"
#include "db/results/rule_info.h"

/* What comparing a change with its base showed. */
typedef struct {
    const GPtrArray *fixed; /* Finding *: the base's that are gone; NULL if the report is not of a change */
    const GPtrArray *notes; /* char *: sentences on how it was judged */
    const char *base;       /* the commit, or NULL before the first */
    /* Findings that were removed: the base has them, they could not be compared, or one of those holds and
     * they would not have been shown anyway. */
    guint old_count, uncompared_count, minor_count;
} ReportedChange;

/* What a run of `exitlint confirm` did not try, besides the findings that `check` would not show. */
typedef struct {
    guint unnamed_count;     /* --finding names others */
    guint unable_count;      /* there is no experiment for them */
    GPtrArray *unable_rules; /* names: the rules of those */
} ReportedTrial;

/* What to report. Everything is borrowed, and only `results` is required. */
typedef struct {
    /* Its findings are the ones to show: the caller has removed the others and counted them below. */
    const Results *results;
    const GPtrArray *rules; /* const RuleInfo *: the table of rules, for help in SARIF and HTML */
    const char *project;    /* a name for titles */

    const char *root; /* absolute folder that stored paths are relative to; NULL for the current one */
    const char *cwd;  /* absolute; when set along with `root`, text shows paths relative to it */

    /* Returns a new reference to the content of a stored path, or NULL if there is none. It is called once
     * for each file. When it is not set, files are read from under `root`. */
    GBytes *(*read_source)(const char *file, void *data);
    /* When set, whether read_source gives nothing because the file has changed since it was analysed. */
    bool (*is_outdated)(const char *file, void *data);
    /* When set, SARIF, github and gitlab move an annotation whose own line is unchanged onto a changed line
     * of the finding's path: a step, the subject's declaration, or else any line of a function on the path.
     */
    bool (*is_changed)(const char *file, guint line, void *data);
    void *data; /* passed to all three */

    /* With a baseline, findings that have `in_baseline` are only counted in text and github, and marked
     * elsewhere. */
    bool has_baseline;
    /* Finding *, with no story, or NULL: the entries that are no longer found, and those that this run could
     * not have found. */
    const GPtrArray *fixed, *unjudged;

    guint below_level_count; /* findings removed by --min-level */
    guint suppressed_count;  /* ... by a suppression comment */
    guint elsewhere_count;   /* ... because the named files do not touch them */
    /* ... because they are unproven and --unproven was not given: those that the baseline lacks, and has. */
    guint unproven_count, known_unproven_count;
    const GPtrArray *withheld; /* Finding *, or NULL: those two kinds, which html has behind a switch */
    bool lists_unproven;       /* --unproven was given */

    guint unshown_outcomes[CONFIRMATION_OUTCOMES]; /* of the findings removed for their level or verdict */

    ReportedChange change;
    /* Set by `exitlint confirm`. The findings are those that it tried, and the baseline hides none of them.
     */
    const ReportedTrial *trial;
    /* When set, text gives the fingerprint of each finding that it accepts. */
    bool (*can_confirm)(const Finding *finding);

    const Hang *hang; /* for `exitlint why --backtrace` */

    bool lists_blind_spots; /* text and github, which otherwise only count them */
    bool is_refused;        /* the run ends with status 2, since --strict allows no gap */
    bool colour;            /* text only */
} Report;
