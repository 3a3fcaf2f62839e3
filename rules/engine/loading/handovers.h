/* All that library code hands to the runtime and to modelled libraries, and all that it takes back. */
#pragma once

#include "rules/engine/loading/leftovers.h"

/* What a call is about: a key's variable, a signal's number, a thread's routine or a list's name. */
typedef guint64 Slot;
enum { SLOT_UNKNOWN, SLOT_ANY, FIRST_SLOT };

typedef struct {
    Leftover leftover;
    Slot slot;
    bool is_unjoinable;
} Handed;

/* A call that takes something back, or that sets a key's value. */
typedef struct {
    const Trace *path;
    bool is_final; /* a finaliser makes it, or it destroys the handle of a thread that is not detached */
    bool is_null;  /* the value that it sets */
} Touched;

enum { KEY_VALUES = LEFT_IN_HOST + 1 }; /* beside the LeftKinds */

typedef struct {
    Engine *engine;
    Modules *modules;
    GArray *handed;      /* Handed */
    GHashTable *touches; /* guint64, from drawer_of, to a List of Touched */
    GHashTable *keys;    /* a set of the Syms in which a key is made */
} Handovers;

Handovers handovers_list(Engine *engine, Modules *modules);
void handovers_clear(Handovers *handovers);

/* Touched: the calls of this LeftKind, or KEY_VALUES, that are about a slot as the function's module sees it.
 */
const List *handovers_touching(const Handovers *handovers, guint kind, const Function *function, Slot slot);
