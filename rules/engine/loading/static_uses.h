/* Where code reads or writes a static that is built by code at load time. To take its address, or to hand
 * that to a function which only keeps it, is no use. */
#pragma once

#include "rules/engine/query/reach.h"

typedef struct {
    Sym *variable;
    guint site;       /* the op that does it, or for a branch's condition the nearest one */
    Place place;      /* where it is written */
    bool is_guess;    /* a function that is out of sight is given the address */
    bool is_on_entry; /* it is in a condition that comes before any op */
} StaticUse;

/* StaticUse: those in the function's own body, counting the calls that it hands an address to. The engine
 * keeps the result. */
const List *static_uses(Engine *engine, const Function *function);

/* The path from the start to the use. For one on entry, it ends at the call of `user` if there is one. */
const Trace *path_to_use(Engine *engine, const Reach *reach, Function *user, const StaticUse *use);

/* For a Sieve: holds at one site of each function that has such a use. */
SiteFilter site_has_static_uses;

/* Whether the static that this initialiser builds differs from the zeros that it starts as. */
bool initialiser_changes_static(Engine *engine, const Function *initialiser);

/* Whether a function of the path branches, other than in an assertion, on a static for which `is_wanted`
 * holds. */
bool path_tests_static(const Trace *path, bool (*is_wanted)(const Sym *tested, const void *data),
                       const void *data);
