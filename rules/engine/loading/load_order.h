/* Whether a static is built before some other code runs at load time. Exit undoes that in reverse. */
#pragma once

#include "rules/engine/query/reach.h"

/* Why the static is not built first, or may not be. */
typedef enum {
    LATE_NEVER,
    LATE_IF_ARCHIVE,   /* it is in another target, and comes first if the libraries are shared objects */
    LATE_IN_DEPENDANT, /* it is in a target that links the other's */
    LATE_BY_PRIORITY,
    LATE_AFTER_CONSTRUCTORS, /* a unit's `constructor` functions run before its initialisers */
    LATE_IN_FILE,            /* it is defined further down */
    LATE_IN_TEMPLATE,        /* one of the two is a template's member */
    LATE_IN_OTHER_UNIT,
} Lateness;

/* Keeps what the questions share. */
typedef struct LoadOrder LoadOrder;
LoadOrder *load_order_new(Engine *engine);
void load_order_free(LoadOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoadOrder, load_order_free)

/* `start` is an initialiser or a `constructor` function, and `builder` the static's initialiser. `path` leads
 * to a use of the static, and tells whose copy that is where each unit has its own. */
Lateness static_lateness(LoadOrder *order, const Function *start, const Function *builder, const Trace *path);

/* Whether a `destructor` function runs before the static is destroyed, provided that the static's target is a
 * shared object. Exit leaves the load-time statics of one that the program links until its own turn. */
bool finaliser_comes_first(LoadOrder *order, const Function *finaliser, const Function *builder,
                           const Trace *path);

/* Function: the initialisers and `constructor` functions whose calls lead to where the handler is registered.
 * The codebase owns the list. */
const List *starts_that_register(LoadOrder *order, const ExitHandler *handler);
const Trace *path_to_registration(LoadOrder *order, Function *start, const ExitHandler *handler);

/* What a finding that needs the static to be late rests on. */
Evidence lateness_evidence(Lateness lateness);

/* The findings that rest on how the static's target is linked have this one cause. The caller frees it. */
char *linkage_cause(const LoadOrder *order, const Function *builder);
