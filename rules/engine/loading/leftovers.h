/* Pointers to its own code that a library hands out, and that no finaliser takes back. */
#pragma once

#include "rules/engine/loading/modules.h"

typedef enum {
    LEFT_KEY,      /* a thread key's destructor */
    LEFT_SIGNAL,   /* a signal handler */
    LEFT_THREAD,   /* a thread's routine */
    LEFT_CALLBACK, /* a function that a modelled library keeps */
    LEFT_IN_HOST,  /* a function that the project's own host keeps */
} LeftKind;

/* Each path may be NULL, but for the first. */
typedef struct {
    LeftKind kind;
    Function *code;
    const Trace *path;   /* to the call that hands it out, from the function that names it */
    const Sym *key;      /* of a LEFT_KEY, or NULL */
    const Trace *use;    /* to where a key is given a value, or the host calls what it keeps */
    const Trace *undone; /* to a call that takes it back, though no finaliser makes it */
    Evidence evidence;   /* for all but that the library is unloaded, and that `undone` is not called */
} Leftover;

/* Leftover: all but those LEFT_IN_HOST. The caller frees the array. */
GArray *leftovers_find(Engine *engine, Modules *modules);

/* host_registry.c: adds those. */
void leftovers_add_in_host(Engine *engine, Modules *modules, GArray *leftovers);

/* lingering.c: adds what it rests on that a thread which nothing joins still runs at an unload, and where
 * something tells it to stop and then waits. */
void weigh_unjoined_thread(Engine *engine, Leftover *thread);
