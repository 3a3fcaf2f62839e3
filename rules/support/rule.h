/* How a rule reports, with the engine's queries that most rules ask. */
#pragma once

#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/reach.h"
#include "rules/support/story.h"

/* Collects one rule's findings, keeping the best for each cause. */
typedef struct {
    Engine *engine;
    const char *rule;
    Level level; /* the rule's own */
    GPtrArray *findings;
    GHashTable *by_cause; /* char * to the index in `findings`, plus one */
    GHashTable *places;   /* a set of char *: cause and place */
} Reporter;

Reporter reporter_new(Engine *engine, const char *rule, Level level);
void reporter_clear(Reporter *reporter); /* the findings that are still in it are freed */

/* Starts a finding at an op of a function, or at its name, and takes `cause`. If the cause already has a
 * finding of no worse rank, counts the place and returns NULL. The reporter owns the finding. */
Finding *report(Reporter *reporter, char *cause, guint rank, const Function *function, const Op *op);

/* A cause for `report`: a place in the source, so that all copies and instantiations of it are one. */
char *cause_at(const Function *function, const Op *op, const char *detail);
char *cause_of_hold(const Hold *hold);

/* Sets the message and the help. The second also names the finding's lock, which it returns. */
void finding_say(Finding *finding, const char *help, const char *format, ...) G_GNUC_PRINTF(3, 4);
const char *finding_about_lock(Reporter *reporter, Finding *finding, const Term *lock);

/* Lowers an error whose evidence is only a shared object's imports. */
void finding_weigh(Finding *finding, const Effect *effect);

/* Puts a list of Effect * in order of cost, the cheapest first. */
void effects_sort(GPtrArray *effects);
