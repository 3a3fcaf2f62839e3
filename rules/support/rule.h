/* How a rule reports, with the engine's queries that most rules ask. */
#pragma once

#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/reach.h"
#include "rules/engine/refute/second_look.h"
#include "rules/support/further.h"
#include "rules/support/loudness.h"
#include "rules/support/silence.h"
#include "rules/support/story.h"

/* What a rule would report, and what the second look made of it. */
typedef struct {
    const char *rule;
    const Function *function;
    const Op *op;
    Look look;
} Candidate;

/* Collects one rule's findings, keeping the best for each cause. */
typedef struct {
    Engine *engine;
    Looker *looker;
    const char *rule;
    Level level; /* the rule's own */
    Silence silence;
    Loudness loudness;
    GPtrArray *findings;
    GHashTable *causes;      /* char * to what is known of that cause */
    GArray *candidates;      /* Candidate: all that were reported, for a dump; may be NULL */
    guint spent;             /* steps of the second look */
    guint spent_in_vain;     /* of those, for stories that stayed unproven */
    guint spent_on_hearings; /* besides those */
    /* reporter_unproven_causes of exit-deadlock, if that has run; else NULL */
    GHashTable *unproven_deadlocks;
} Reporter;

Reporter reporter_new(Engine *engine, Looker *looker, const char *rule, Level level);
/* Gives each finding its other places and exceptions. No report may follow. */
void reporter_finish(Reporter *reporter);
void reporter_clear(Reporter *reporter); /* the findings that are still in it are freed */

/* The second look at a candidate for this cause. */
Look look_at(Reporter *reporter, const char *cause, Claim claim);
/* A look at whether the cause's finding stands for a claim's `place` too, once its own candidates have been
 * reported. It spends none of their steps. It is refuted if the cause has no finding, or that is already
 * known. Reporting it only adds to the finding, unless the cause has a silenced place. */
Look look_further(Reporter *reporter, const char *cause, Claim claim);
Claim claim_of(const Effect *effect);
Claim claim_of_path(const Trace *path); /* that its last op is reached */

/* Starts a finding at an op of a function, or at its name, with the look's verdict and trigger. Returns NULL
 * if the look refutes it, or if the cause already has a finding with no worse verdict and rank; that one then
 * gains the place. Any place is better than a silenced one, and a louder than a quieter. The reporter owns
 * the finding. */
Finding *report(Reporter *reporter, const char *cause, const Look *look, guint rank, const Function *function,
                const Op *op);

/* The same for the exception of the look's effect, which becomes the subject. */
Finding *report_exception(Reporter *reporter, const char *cause, const Look *look, guint rank,
                          const Function *function, const Op *op);

/* A set of char *: the causes whose finding is unproven. The caller frees it. */
GHashTable *reporter_unproven_causes(const Reporter *reporter);

/* A cause for `report`: a place in the source, so that all copies and instantiations of it are one. */
char *cause_at(const Function *function, const Op *op, const char *detail);
char *cause_of_hold(const Hold *hold);

/* Sets the message and the help. The second also names the finding's lock, which it returns. */
void finding_say(Finding *finding, const char *help, const char *format, ...) G_GNUC_PRINTF(3, 4);
const char *finding_about_lock(Reporter *reporter, Finding *finding, const Term *lock);
