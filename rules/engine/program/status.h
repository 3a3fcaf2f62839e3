/* What a body does with one particular status from a call, going by its blocks alone. */
#pragma once

#include "rules/engine/program/codebase.h"

typedef struct {
    bool is_singled_out; /* a branch compares the result with that very number */
    bool can_return;     /* the function can go on to return */
} StatusFate;

/* Whether a call of the function never returns. */
typedef bool EndsPath(Function *callee, void *data);

/* `ends`, which may be NULL, adds to the functions that are declared not to return. */
StatusFate status_fate(const Function *function, const Op *call, gint64 status, EndsPath *ends, void *data);
