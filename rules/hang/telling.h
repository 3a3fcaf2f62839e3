/* From strands to the answer. */
#pragma once

#include "rules/engine/query/engine.h"
#include "rules/hang/inquest.h"

/* Sets the inquest's answer, unless the one that another configuration gave explains as much. */
void inquest_answer(Inquest *inquest, Engine *engine);
