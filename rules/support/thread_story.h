/* The second look at a thread that is left joinable, and the steps that tell of it. */
#pragma once

#include "rules/engine/handles/faults.h"
#include "rules/support/rule.h"

/* What the fault rests on and what sets it off, with its exception, exit or return replayed. */
Look look_at_fault(Reporter *reporter, const char *cause, const Fault *fault);

/* "'Pool::worker_'", or "the thread that runs poll", in a sentence about `teller`. The caller frees it. */
char *story_thread_name(const Fault *fault, const Function *teller);

/* A part for the thread's start, and one for what then changed the flag that guards it. */
void story_add_thread(Finding *finding, const Fault *fault);

/* The test by which the path misses the join, if there is one. */
void story_add_turn(StoryPart *part, const Fault *fault);
