/* Keeps runs from one analysis to the next, so that only the summaries that a change can affect are computed.
 *
 * A run is stored with its questions (question.h). The next analysis asks them again, in order, and takes the
 * stored summary if every answer is the same. So the solver takes the same steps with a journal as without.
 *
 * The bytes mean something only to the same executable, with the same models and libraries. */
#pragma once

#include "rules/engine/solver/journal/summaries.h"
#include "rules/engine/solver/solver.h"

/* `earlier` may be NULL, and must outlive the result. */
Journal *journal_new(Solver *solver, GBytes *earlier);
void journal_free(Journal *journal);

/* Sets the instance's summary and digest, from a stored run or from a new one. */
void journal_run(Journal *journal, Instance *instance);

/* Ends the journal, and fills in all but `earlier`. No run may follow. */
void journal_finish(Journal *journal, Summaries *summaries);
