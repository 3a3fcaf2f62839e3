/* A sketch of what points where, to tell which object a thread is given and which handle stands for it.
 *
 * Each function's ops are passed once, in order, whichever way its branches go. So a sketch names objects,
 * and leaves it to the second look whether a path can run. */
#pragma once

#include "rules/engine/query/engine.h"

typedef struct {
    const Term *at[MAX_ARGUMENTS];
    guint count;
} Arguments;

typedef struct Sketch Sketch;

/* One pass over one function. */
typedef struct Scene {
    Sketch *sketch;
    struct Scene *caller; /* NULL in the first */
    Function *function;
    Function *named;   /* what the caller's site calls: the function, or a choice that has it */
    Function *through; /* as in Trace */
    guint32 id;        /* the site of its unknowns and locals */
    guint site, depth;
    const Term *result_address, *returned;
    const Term *owned; /* in a smart pointer's own code: its object */
    Evidence evidence; /* that getting here rests on */
    bool has_asked;    /* a branch so far, here or in a caller, depends on which thread runs it */
} Scene;

/* A thread that the sketch has seen started. */
typedef struct {
    Function *from;
    guint site;
    const Term *identity; /* what its handle holds */
    const Term *handle;   /* where that is kept; NULL if it is not */
    Arguments given;      /* what it runs, and then what that is passed */
    bool copies_given;    /* those are the addresses of what it takes a copy of, as std::thread does */
    bool is_detached;
} Spawn;

typedef struct {
    bool (*enters)(const Scene *scene, const Arguments *arguments,
                   void *data);                                        /* a callee's, not yet passed */
    void (*joins)(const Scene *scene, const Term *handle, void *data); /* at its site; may be NULL */
    void *data;
} Guide;

struct Sketch {
    Engine *engine;
    Terms *terms;
    Guide guide;
    GHashTable *cells;     /* an address to its value */
    GHashTable *origins;   /* an object to the one that it is a copy of */
    GHashTable *classes;   /* an object to its class */
    GHashTable *functors;  /* an object to the Function * that calling it runs */
    GHashTable *binders;   /* a result of std::bind to its Arguments, the function first */
    GHashTable *objects;   /* a set of the addresses at which a whole object was built */
    GHashTable *shares;    /* a set of the shared pointers that are copies of another */
    GHashTable *exchanged; /* a set of the addresses that are read and written in one step */
    GHashTable *set_up_by; /* a set of Function *: those that were passed before any thread was followed */
    GHashTable *statics;   /* a set of Sym *: those that have been built */
    GArray *queued;        /* Cell: a container, and a callable that was put in it */
    GPtrArray *spawns;     /* Spawn * */
    const Term *self;      /* the running thread's identity, as it learns it by asking */
    guint32 scenes, steps;
    const Spawn *followed;   /* NULL while threads are set up */
    guint32 first_on_thread; /* its first scene */
    bool is_ending;          /* its routine has returned */
};

Sketch *sketch_new(Engine *engine);
void sketch_free(Sketch *sketch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sketch, sketch_free)

/* Passes over these functions in turn. Their arguments are unknown, but all have the same first one. */
void sketch_set_up(Sketch *sketch, const GPtrArray *functions, Guide guide);
/* Passes over what the thread runs, and then over the destructors of the shared objects that it was given. It
 * changes nothing that was set up. */
void sketch_follow(Sketch *sketch, const Spawn *spawn, Guide guide);

const Term *sketch_value(const Scene *scene, guint32 value);
/* A cell that holds a constant gives its TERM_INITIAL, so that a test still says what it reads. */
const Term *sketch_load(const Sketch *sketch, const Term *address);
/* False unless the term comes to a number, by what has been stored. */
bool sketch_number(const Sketch *sketch, const Term *term, gint64 *number);
/* The calls from the first scene to this one's site. */
const Trace *scene_path(const Scene *scene);

/* What letting go of the object runs, if the callee makes or ends a shared pointer; else NULL. */
Function *sketch_shared_destructor(Codebase *codebase, const Function *callee);
