/* From traces to the steps that a reader follows. Strings that are returned belong to the caller. */
#pragma once

#include "db/results/results.h"
#include "rules/engine/query/engine.h"

#define STORY_LAMBDA_IN "a lambda in "

/* "Pool::~Pool", "a lambda in main". */
char *story_name(const Function *function);
char *story_exception_name(const Effect *effect);
char *story_handler_name(const ExitHandler *handler);

/* With no op, where the function's name stands. */
Location story_location(const Function *function, const Op *op);
Location story_declaration(Engine *engine, const Sym *sym);

/* Takes the text. The step belongs to `steps`. */
Step *story_add_step(GPtrArray *steps, const Function *function, const Op *op, char *text);

/* Says what a step does. `callee` and `subject` may be NULL. */
void story_mark(Step *step, StepKind kind, const Function *callee, const char *subject);

/* The step that a finding about a rising effect points at: the nearest to the event that is the project's. */
const Trace *story_anchor(const Effect *effect);

/* Each call of the path, and what they assume. `last` replaces the text of the final step. */
void story_add_calls(Finding *finding, StoryPart *part, const Trace *path, const char *last);

/* The path of an exit, a throw, a join or a wait, ending in the event. */
void story_add_event(Engine *engine, Finding *finding, StoryPart *part, const Effect *effect);

/* The way to a lock, as far as it is in the project's code. The last step reads "locks 'NAME'", then `then`.
 */
void story_add_take(Finding *finding, StoryPart *part, const Trace *path, const Term *lock, const char *then);

/* The callers that say which lock a hazard is about, and the step that takes it. */
void story_add_hold(Finding *finding, StoryPart *part, const Effect *hazard);

/* Why the handler runs. */
void story_add_handler(StoryPart *part, const ExitHandler *handler);

/* Where a function is given its role: "NAME `text`". */
void story_add_role(StoryPart *part, const Registration *registration, const char *text);

void story_assume(Finding *finding, char *text); /* takes the text, and drops a repeat */

/* What findings with the same throw or exit have in common: "the throw at logging.h:12". */
char *story_cause(const Effect *effect);
