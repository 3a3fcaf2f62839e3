/* All that a function can call, by the call graph alone and without looking at conditions. Calls with many
 * possible targets are not followed. */
#pragma once

#include "rules/engine/query/engine.h"

typedef struct {
    GPtrArray *functions; /* those with a body, nearest first; the start is the first, if it has one */
    GHashTable *entries;  /* Function * to the Trace of the call that first reaches it */
} Reach;

/* The engine keeps the result. */
const Reach *reach_from(Engine *engine, Function *start);
void reach_free(Reach *reach);

bool reach_follows(const Function *function);
bool reach_contains(const Reach *reach, const Function *function);

/* The path from the start to a site of one of the functions. */
const Trace *reach_path(Engine *engine, const Reach *reach, Function *function, guint site);

/* The static with a destructor that an op touches, or NULL. */
Sym *op_static_used(const Function *function, const Op *op);

/* The handler that destroys the static, or NULL. */
const ExitHandler *engine_destroyer(Engine *engine, const Sym *variable);
