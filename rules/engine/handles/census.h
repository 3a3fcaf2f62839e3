/* Which functions start and end threads through a handle, going by the models and the call graph. */
#pragma once

#include "rules/engine/query/engine.h"

/* The standard library's functions that lead to a modelled one count as it does, so that `emplace_back`
 * starts a thread and a vector's destructor ends one. */
typedef struct {
    GHashTable *starters; /* Function * */
    GHashTable *enders;   /* Function *: they terminate on a thread that must be joined */
    GHashTable *strict;   /* the starters whose threads must be joined */
    GHashTable *classes;  /* char *: the names of the handles' own classes */
    GHashTable *users;    /* the project's live functions that call a starter */
    GHashTable *statics;  /* a destructor to the ExitHandler of a static that it destroys */
} Census;

/* Without `takes_all`, only the threads that must be joined count. */
Census census_new(Engine *engine, bool takes_all);
void census_clear(Census *census);

/* As opposed to one of an owner of a handle. */
bool is_method_of_handle(const Census *census, const Function *method);

/* Adds the function, and all that have a chain of calls to it, to a set. */
void add_with_callers(GHashTable *set, Function *function);

void functions_sort(GPtrArray *functions); /* into source order */
GPtrArray *functions_in(GHashTable *set);  /* in that order; the caller frees the array */

/* Function *: the live bodies that call it, by name or as one of several targets. The caller frees the array.
 */
GPtrArray *function_callers(const Function *function);
