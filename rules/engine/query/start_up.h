/* What happens while a program starts, before it has registered an exit handler. */
#pragma once

#include "rules/engine/query/engine.h"

/* Whether every way from a main to this step comes before anything that can register the handler. */
bool precedes_registration(const ExitHandler *handler, const Trace *step);
