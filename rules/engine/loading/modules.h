/* The build targets as things that are loaded and unloaded, and the signs that one is or is not. */
#pragma once

#include "rules/engine/query/engine.h"

/* A target, or all the library code or all the programs that have none. Each path may be NULL. */
typedef struct {
    bool is_library;
    bool is_linked; /* another module calls one of its functions by name */
    bool is_pinned; /* it keeps itself loaded, or the shared object that exports its functions is so made */
    bool has_destructor;        /* a function with that attribute */
    bool opens, opens_for_good; /* it opens libraries that can be unloaded, and ones that cannot */
    const Trace *closes;        /* to its first dlclose */
    const Trace *looked_up;     /* to where another module looks up one of its functions */
} Module;

typedef struct Modules Modules;

Modules *modules_new(Engine *engine);
void modules_free(Modules *modules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Modules, modules_free)

/* `function` has a body. The result lasts as long as `modules`. */
Module *module_of(Modules *modules, const Function *function);

/* Whether any of the project's code calls dlclose. */
bool modules_any_unload(const Modules *modules);

/* The project's dlclose that seems to unload the function's library, or NULL. */
const Trace *module_unloaded_at(Modules *modules, const Function *function);

/* What it rests on that the library which has this function is ever unloaded. */
Evidence module_unload_evidence(Modules *modules, const Function *function);

/* Whether dlclose runs it: a library's destructor function, or what the library has registered for exit. */
bool handler_runs_in_dlclose(const ExitHandler *handler);

typedef enum {
    RUN_AT_LOAD,    /* by the initialisers of library code */
    RUN_AT_UNLOAD,  /* by the handlers that dlclose runs */
    RUN_BY_PROGRAM, /* by the project's programs, which link its library */
    RUN_COUNT,
} Occasion;

/* Whether there is such a chain of calls to the function. */
bool function_is_run(Modules *modules, const Function *function, Occasion occasion);
