/* The door to the engine and the rules: facts in, results out. */
#pragma once

#include "db/facts/library.h"
#include "db/facts/record.h"
#include "db/results/graph_rows.h"
#include "db/results/rule_info.h"
#include "rules/blind/blind.h"
#include "rules/driver/model_audit.h"
#include "rules/engine/solver/journal/summaries.h"
#include "rules/engine/solver/pace.h"
#include "rules/hang/inquest.h"
#include "rules/models/models.h"
#include "rules/support/loudness.h"
#include "rules/support/pasted.h"
#include "rules/support/silence.h"

/* The table of rules. */
guint rule_count(void);
const RuleInfo *rule_info(guint index);

/* What a finding that was made at its rule's own level has when the rule is set to `level`. */
Level analysis_level(const Finding *finding, guint rule, Level level);

/* What `explain verdicts` prints. The caller frees it. */
char *analysis_verdict_table(void);

/* Where an analysis spent its time, in microseconds, and how many searches the second look had. */
typedef struct {
    gint64 link, summaries, looks, survey, views;
    guint replayed, reused;
} AnalysisCosts;

typedef struct {
    const Facts *facts;         /* may have no units */
    Models *models;             /* built-in and the user's */
    const GPtrArray *libraries; /* Library *, or NULL */
    /* One entry for each rule of the table. LEVEL_OFF skips the rule; a level other than the rule's own
     * replaces the level of its findings, though it never raises one that the rule itself has lowered. */
    const Level *levels;
    Summaries *summaries;
    bool asserts;         /* check the engine's invariants, and abort on a breach */
    AnalysisCosts *costs; /* gains those of this analysis; may be NULL */
    Exclusion exclusion;  /* the files that get no blind spot */
    Pace *pace;           /* may be NULL; only analysis_run may be stopped by it */
    ModelAudit *audit;    /* is shown each configuration; may be NULL */
    Silence silence;
    Loudness loudness;
    Graph *graph;     /* analysis_run adds to it, unless the pace stops that; may be NULL */
    Inquest *inquest; /* analysis_run answers it, and then applies no rule; may be NULL */
} AnalysisInput;

/* Runs the rules on each configuration. The result has its findings, sorted, its handlers, its limitations
 * and its blind spots; the caller fills in the units. It depends on the input alone, not on the order of
 * the records. NULL with `error` set when a record is damaged or a pattern passes its limit. If the pace
 * stops it, the result has only the findings of the rules that ended, and the summaries so far are added. */
Results *analysis_run(const AnalysisInput *input, GError **error);

/* Answers `exitlint why`: the findings as by analysis_run, and an explanation, not yet settled, for each
 * function and lock that was pasted. NULL with `error` set, and near names offered, when there is none. */
Results *analysis_why(const AnalysisInput *input, const Pasted *pasted, GError **error);

/* Answers `exitlint handlers`: the handlers and the limitations alone, of one program or for NULL of all.
 * NULL with `error` set, and the programs listed, when there is no such program. */
Results *analysis_handlers(const AnalysisInput *input, const char *program, GError **error);

/* Answers `exitlint dump`: as analysis_run, and sets `lines` (char *, which the array frees) to what the
 * engine then believes about each function called `name`. The lines hold names as they are, not yet safe to
 * show. */
Results *analysis_dump(const AnalysisInput *input, const char *name, GPtrArray *lines, GError **error);
