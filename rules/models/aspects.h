/* How much of a function a user's row speaks for. docs/models.md has the user's account. */
#pragma once

#include "rules/models/models.h"

/* Whether it has `throws` or `never_throws`. */
bool model_speaks_of_throwing(const Model *model);

/* Whether it says what a call returns, or what kind of result that is. */
bool model_speaks_of_result(const Model *model);

/* Sets `is_about_throwing` or `with_body` of a row that does not ask to replace the body. */
void model_leave_rest(Model *model, Arena *arena);
