/* Which findings tell the story that the stacks show. This is the contract between the files that do it. */
#pragma once

#include "db/results/results.h"
#include "rules/hang/strands.h"

typedef struct {
    const Finding *finding;
    Strand *strand;
    const char *assumption; /* a literal, or NULL */
} Matched;

typedef struct {
    Engine *engine;
    const GPtrArray *findings;
    const GPtrArray *strands;
    GArray *matches; /* Matched */
} Matcher;

/* matching.c. Returns Matched, which the caller frees. Where a stack has several readings, it settles on one
 * that has a finding. `findings` are best first. */
GArray *matches_find(Engine *engine, const GPtrArray *findings, const GPtrArray *strands);

/* Does nothing if the finding has a match already. */
void matcher_add(Matcher *matcher, const Finding *finding, Strand *strand, const char *assumption);

/* terminations.c */
void match_termination(Matcher *matcher, Strand *strand);

/* landmarks.c: where a finding's places are on a stack. */
bool finding_is_of(const Finding *finding, const char *rule);
bool location_is(const Location *at, const Function *function, const Op *op);
bool location_is_in(const Location *at, const Function *function);

/* Whether its own place or one of its other places is that op, or with no op anywhere in the function. */
bool finding_is_at(const Finding *finding, const Function *function, const Op *op);

/* Whether that is so for one of the reading's calls. `reading` may be NULL in all of these. */
bool finding_is_on(const Finding *finding, const Reading *reading);

/* The first step of this kind, or of any for STEP_OTHER, that is on the way by which the hold was taken. */
const Step *step_taking(const Finding *finding, StepKind kind, const Hold *hold);

bool part_has_step(const StoryPart *part, StepKind kind);

/* Whether the last of the part's steps in the project is one of the reading's calls. */
bool part_ends_on(const StoryPart *part, const Reading *reading);

/* How many of the finding's steps are calls of the reading. */
guint steps_on(const Finding *finding, const Reading *reading);

/* Whether the name, which may be NULL, ends as that lock's does. */
bool names_lock(const char *name, const Term *lock);
