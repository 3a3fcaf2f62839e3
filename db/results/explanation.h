/* What `exitlint why` says about one function or lock. It is never stored. Each struct owns what it holds. */
#pragma once

#include "db/results/results.h"

typedef enum {
    REMARK_LINE,    /* something that the line which was asked about does */
    REMARK_MODEL,   /* what is believed in place of a body */
    REMARK_CALLER,  /* a call of an outside function */
    REMARK_TAKER,   /* a place that takes the lock */
    REMARK_HANDLER, /* a place where an exit handler does */
    REMARK_UNDER,   /* a call that is made while the lock is held */
    REMARK_KIND_COUNT,
} RemarkKind;

/* What a call can come to. */
typedef enum { MARK_EXIT = 1 << 0, MARK_THROW = 1 << 1, MARK_WAIT = 1 << 2, MARK_LOCK = 1 << 3 } Mark;
enum { MARK_COUNT = 4 };

typedef struct {
    RemarkKind kind;
    Location at;
    char *function; /* that holds `at`, or the exit handler; may be NULL */
    char *text;
    char *callee; /* or NULL */
    guint marks;  /* a set of Mark */
} Remark;

/* Why there is no finding. The most telling come first. */
typedef enum {
    REASON_SUPPRESSED,
    REASON_BASELINE,
    REASON_RULE_OFF,
    REASON_UNPROVEN,
    REASON_REFUTED,
    REASON_BLIND_SPOT,
    REASON_NO_PATH,
    REASON_NONE_SEEN, /* it would be no path, but some of the code was not understood */
} ReasonKind;

typedef struct {
    ReasonKind kind;
    char *rule; /* NULL if it is about no one rule */
    char *text;
    Location at;   /* the call that it is about, if any */
    Location test; /* the test or the catch clause that cuts the path, if any */
    char *remedy;  /* as a BlindSpot's, or NULL */
} Reason;

/* A finding, as the rules made it. */
typedef struct {
    char *rule, *subject, *message;
    Location at;
    bool is_silenced;
    const Finding *finding; /* borrowed from the results; NULL until analyzer/cli has found it there */
} Mention;

typedef enum { EXPLAINED_FUNCTION, EXPLAINED_OUTSIDE, EXPLAINED_LOCK } ExplainedKind;

typedef struct {
    ExplainedKind kind;
    /* Its `function` is the name, and its message the headline. A function's has a part for each ending,
     * exception and lock that it reaches. */
    Finding *note;
    GPtrArray *remarks;  /* Remark * */
    GPtrArray *mentions; /* Mention * */
    GPtrArray *reasons;  /* Reason * */
    guint untold;        /* how many further reasons were left out */
    bool nests_locks;    /* one lock may be taken under another in it or round it */
} Explanation;

Explanation *explanation_new(ExplainedKind kind, Finding *note); /* takes the note */
void explanation_free(Explanation *explanation);

/* These take what the item holds, and drop a repeat. */
void explanation_add_remark(Explanation *explanation, Remark remark);
void explanation_add_reason(Explanation *explanation, Reason reason);

void explanation_add_mention(Explanation *explanation, const Finding *finding);

/* Puts the remarks and the reasons in order of kind. Among remarks, the marked come first, then by place. */
void explanation_sort(Explanation *explanation);

/* Moves each Explanation of `more` to `explanations`, or into the one there that has its headline. */
void explanations_merge(GPtrArray *explanations, GPtrArray *more);

const char *reason_kind_name(ReasonKind kind); /* "no-path" */
const char *mark_name(guint bit);              /* "exit" for bit 0 */

/* For results whose findings are final, with `problems` filled in. Says of each mention that is no longer
 * there, or is not shown, why that is. Drops the reasons that a finding or a better reason makes idle, and
 * the findings that nothing mentions. */
void explanations_settle(Results *results);

/* Whether it has no finding that a check shows by default. */
bool explanation_is_quiet(const Explanation *explanation);

/* Finding *: those of its mentions that a check reports, at any level. The caller frees the array. */
GPtrArray *explanation_findings(const Explanation *explanation);
