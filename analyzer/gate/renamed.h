/* Whether two findings that name different subjects are about one, which the change has renamed. */
#pragma once

#include "analyzer/gate/pairing.h"

bool subject_is_renamed(const Sides *sides, const Finding *before, const Finding *after);
