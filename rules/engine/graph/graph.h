/* The call graph, and what can be said from it alone, without looking at conditions. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Fills in each function's callees, callers, traits, writes, inferred model and liveness. */
void graph_build(Codebase *codebase);

/* What a modelled call runs besides: the routine of a once, a callback, or a shared object's destructor. */
Function *graph_indirect_callee(Codebase *codebase, Function *function, guint site);

/* Whether the site calls `callee`, by itself or in that way. */
bool graph_site_calls(Codebase *codebase, Function *caller, guint site, const Function *callee);

/* The argument that holds such a routine or callback, or 0. */
guint32 graph_callback_value(const Function *function, guint site);

/* Whether `value`, which can hold `targets`, is a field in which each object keeps the function that its
 * creator gave it, as a generic container does. That very many are given says nothing about this one object.
 */
bool graph_is_given_code(const Function *function, guint32 value, const Function *targets);

/* traits.c: works out traits, writes and inferred models, callees first. Does nothing the second time. */
void traits_compute(Codebase *codebase, Function *function);

/* Whether calling it can matter to a rule. */
bool function_has_effects(Codebase *codebase, Function *function);

/* inferred.c: a model for a function that is known to lock only by its attributes or by its use in a guard.
 */
const Model *infer_lock_model(Codebase *codebase, const Function *function);

/* owners.c: fills in Sym.is_alias, only_target and owner_count from the flow. */
void owners_find(Codebase *codebase);
