/* A project's own definition of a function that has a built-in model, such as pthread_mutex_lock in a tracer
 * that can be preloaded. Its body would hide what the call does, so the model goes on speaking for it. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Whether the project defines a C function whose model is about locks, threads or the end of the process. */
bool shim_is_possible(Codebase *codebase, Sym *sym);

/* For a definition of such a function: whether it hands its calls on, or may be no part of the program.
 * `is_linked` says that it is in the caller's own target. */
bool shim_yields(Codebase *codebase, const Function *definition, bool is_linked);
