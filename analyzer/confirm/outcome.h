/* From what a run showed to an outcome and its words. */
#pragma once

#include "analyzer/confirm/run.h"

/* `was_there` if a run got to the place, so that a fault was due. Takes the stack and the injection from
 * `sighting`. The caller frees the result. */
Confirmation *outcome_of(const Experiment *experiment, const Plan *plan, Sighting *sighting, bool was_there);
