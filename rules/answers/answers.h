/* What the engine can tell that is no finding: the answers to `exitlint handlers` and `exitlint why`. */
#pragma once

#include "rules/support/pasted.h"
#include "rules/support/rule.h"

/* Fills in Results.handlers, as a check has them. */
void answer_exit_map(Engine *engine, Results *results);

/* The same with each one's waits and programs. `program` names the only one that counts, or is NULL. False
 * with `error` set, and the programs listed, if there is none by that name. */
bool answer_handlers(Engine *engine, const char *program, Results *results, GError **error);

/* The functions and locks that a question is about. */
typedef struct Subjects Subjects;

/* NULL with `error` set, and near names offered, if there are none. Both arguments must outlive the result.
 */
Subjects *subjects_find(Engine *engine, const Pasted *pasted, GError **error);
void subjects_free(Subjects *subjects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subjects, subjects_free)

/* Fills in Results.explanations, after the rules have made the findings there, and these Candidates. Without
 * `with_reasons`, it does not say why anything is quiet. */
void answer_why(Subjects *subjects, const GArray *candidates, bool with_reasons, Results *results);
