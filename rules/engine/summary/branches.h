/* How much has to go a certain way for a path to be taken, judged from the control-flow graphs alone. */
#pragma once

#include "rules/engine/summary/summary.h"

/* The number of branches in the project's functions on the path at which the other way leads past its next
 * step and goes on. */
guint trace_branches(const Trace *path);
