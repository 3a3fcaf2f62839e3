/* The door to the interpreter. run.h is the contract between its files. */
#pragma once

#include "rules/engine/solver/solver.h"

/* An Interpreter. The summary lives in the solver's arena. */
Summary run_instance(Instance *instance, Dialogue *dialogue);
