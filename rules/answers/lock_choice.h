/* Locks, by the name or the place that a person gives. */
#pragma once

#include "rules/engine/query/engine.h"
#include "rules/support/pasted.h"

/* All the access paths that end in the same variables and fields. */
typedef struct {
    const Term *example;
    guint depth;        /* how many of the example's variables and fields count, from its end */
    const Sym *named;   /* the one of them that was asked for */
    char *name;         /* "Device::mutex" */
    GPtrArray *aliases; /* names: what findings call those paths */
} ChosenLock;

/* ChosenLock *, by name. It takes a name as findings have it, `Class::field`, `object.field`, `p->field`,
 * `&name` or the field alone, and the line of a declaration. The caller frees the array. */
GPtrArray *locks_pasted(Engine *engine, const Pasted *pasted);

/* Whether a path is one of them, or is that of an unknown object which can be. */
bool chosen_lock_is(const ChosenLock *chosen, const Term *lock);

/* Names: those of all locks that were seen. The caller frees the array. */
GPtrArray *all_lock_names(Engine *engine);

/* A variable or field of the project's by that name, whether or not it is a lock; or NULL. */
const Sym *variable_pasted(const Codebase *codebase, const Pasted *pasted);
