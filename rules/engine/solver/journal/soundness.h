/* What the engine takes for granted in the things that it makes, and so must hold of those that it reads. A
 * run with an unsound part is computed again.
 *
 * The store's checksums find damage first. These keep bytes that pass them from being followed out of bounds;
 * they do not prove that a summary is true. Each function assumes that the parts have passed. */
#pragma once

#include "rules/engine/solver/question.h"

bool range_is_sound(const Range *range);
bool term_is_sound(const Term *term);
bool step_is_sound(const Trace *step);
bool leak_is_sound(const Leak *leak);
bool question_is_sound(const Question *question, const Function *asker);
bool summary_is_sound(const Summary *summary, const Function *function);

/* Whether it has what its kind speaks of. It must have a path. */
bool effect_is_whole(const Effect *effect);

/* As trace_end, but at once for a path that was read. Many effects share each long path. */
const Trace *read_path_end(const Trace *path);
