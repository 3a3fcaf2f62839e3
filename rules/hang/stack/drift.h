/* The lines of a backtrace that was taken of another version of the source. */
#pragma once

#include "rules/hang/stack/sections.h"

/* Moves the `line` of each spot by the number of lines that most frames of its file are away from their
 * calls. Where they disagree, it makes the lines rough. `stacks` are Span. */
void drift_correct(const GArray *stacks);
