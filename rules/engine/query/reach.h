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

/* For a search from many starts, which visits the code that they share once. */
typedef struct Sieve Sieve;
typedef bool SiteFilter(Engine *engine, const Function *function, guint site);
Sieve *sieve_new(Engine *engine, SiteFilter *is_wanted);
void sieve_free(Sieve *sieve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sieve, sieve_free)

/* As reach_from, less the functions that lead to no wanted site. The sieve keeps the result. */
const Reach *sieve_reach(Sieve *sieve, Function *start);

bool reach_follows(const Function *function);
bool reach_contains(const Reach *reach, const Function *function);

/* The path from the start to a site of one of the functions. */
const Trace *reach_path(Engine *engine, const Reach *reach, Function *function, guint site);

/* The static with a destructor that an op touches, or NULL. */
Sym *op_static_used(const Function *function, const Op *op);

/* The handler that destroys the static, or NULL. */
const ExitHandler *engine_destroyer(Engine *engine, const Sym *variable);

/* Whether the site touches a static that a handler destroys. */
SiteFilter site_uses_destroyed;
