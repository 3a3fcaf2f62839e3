/* The class hierarchy: what a catch clause takes, and where a virtual call goes. */
#pragma once

#include "rules/engine/program/codebase.h"

/* Marks as constructed the classes that only a user of the library can make an object of. */
void classes_find_constructed(Codebase *codebase);

/* Whether `type` is `base` or derives from it. */
bool class_derives(Codebase *codebase, const Sym *type, const Sym *base);

/* The overriders of `method` in the constructed classes at or below `type`; failing any, the method itself.
 */
Function *class_virtual_targets(Codebase *codebase, Sym *method, Sym *type);

/* The same for a call on `this` in virtual method `caller`: only in classes that inherit `caller`. NULL for
 * none. */
Function *class_own_targets(Codebase *codebase, Sym *method, Sym *caller);

/* What `method` means on an object that is exactly a `type`, or NULL if that has no such method. */
Function *class_overrider(Codebase *codebase, Sym *method, const Sym *type);

/* What destroying an object through a pointer to `type` runs, or NULL. */
Function *class_destructor(Codebase *codebase, Sym *type);

/* The class's operator()s as one function whose first parameter is the object, or NULL. */
Function *class_functor(Codebase *codebase, Sym *type);

/* The class of the object at this value of a body, if the function builds that itself; or NULL. */
Sym *class_built_in(const Function *function, guint32 object);

/* A set of Sym *: the classes with more levels of bases than the functions above search. The caller frees it.
 */
GHashTable *classes_too_deep(const Codebase *codebase);

/* Whether one of those inherits a virtual method or an operator() that is not found for it. */
bool class_misses_method(Codebase *codebase, Sym *type);
