/* The calls that can change a member's or a static's thread, and who makes them. */
#pragma once

#include "rules/engine/handles/census.h"

/* In the order in which they are tried. */
typedef enum {
    ENTRY_BUILD,    /* a constructor */
    ENTRY_THREAD,   /* a thread's routine */
    ENTRY_CALL,     /* what code outside the class calls, or can */
    ENTRY_CALLBACK, /* it is only handed to other code */
    ENTRY_END,      /* a destructor: the class's own, or that of an owner */
} EntryKind;

typedef struct {
    Function *function;
    EntryKind kind;
    bool is_called;    /* by the analysed code, outside the class */
    bool starts;       /* some walk has seen it start the thread */
    bool stops;        /* likewise */
    bool runs_through; /* it can start the thread and join it too */
    bool adopts;       /* it can put a thread of which nothing is known in an empty handle */
    bool is_too_large; /* to walk, so it is taken to be able to stop the thread */
} Entry;

/* Entry: the outermost functions of the keeper's class from which it is used, or another of `named` (Sym *)
 * is set. For a static, the functions that other files cannot call count as its class. `inner` gains all the
 * functions on the way. The caller frees the array. */
GArray *entries_of(Engine *engine, const Sym *keeper, const GPtrArray *named, GHashTable *inner);

/* Whether the function is a method of the keeper's class, of a base or a subclass, or a lambda in one. */
bool is_of_family(Codebase *codebase, const Sym *keeper, const Function *function);

/* In what follows, `stopping` is the set of the functions that can lead to a join. */

typedef struct {
    const ExitHandler *handler; /* destroys a static that owns such an object, or NULL */
    bool has_careless;          /* something that joins nothing can destroy one */
    const Function *forgetful;  /* the destructor of a class that starts one and never stops it, or NULL */
} Owners;

Owners owners_of(const Census *census, Function *destructor, GHashTable *stopping, const Function *starter);

/* Whether the function has callers, each of which can go on to a join. */
bool is_always_followed_by_stop(const Function *function, GHashTable *stopping);

/* Whether a second call can come with no join before it. */
bool can_repeat_unstopped(const Function *function, GHashTable *stopping);
