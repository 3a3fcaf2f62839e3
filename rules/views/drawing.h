/* What the files of this folder share. */
#pragma once

#include "rules/views/views.h"

/* A name or a text is one that drawing_text gave. */
typedef struct {
    Engine *engine;
    Codebase *codebase;
    Graph *graph;
    GPtrArray *listed;      /* Function *: the project's, and the others that are exit handlers */
    GHashTable *summarised; /* a set of Function *: those whose summaries say what their effects are */

    /* draw_lock_sites fills these in. */
    GHashTable *own_locks;   /* Function * to a List of the names of the locks that it waits for itself */
    GHashTable *aliases;     /* a lock's name to a List of the other names that findings have for it */
    GHashTable *site_names;  /* a set of the names that lock sites have, aliases aside */
    GHashTable *alias_names; /* and one of those */
    KeyMap takes;            /* the site_key of each take, mixed with its lock_sym, to the lock's name */
    KeyMap releases;         /* has a site_key for each release but a wait's, mixed with the lock's name */

    KeyMap held; /* a site_key to a List of Term: the locks that its function holds there */

    GPtrArray *program_names; /* char *, by a program's number */

    /* Caches. */
    GHashTable *programs; /* a ProgramSet to its text */
    GArray *ids;          /* guint32, by a function's index; 0 until it is asked for */
    GHashTable *texts;    /* a set */
    KeyMap names;         /* the address of a Term or a Sym to its name */
    KeyMap verdicts;      /* that of a Term to itself if it is a lock, and else to the drawing */
} Drawing;

static inline guint64 site_key(const Function *function, guint site)
{
    return hash_mix(hash_mix(0, function->index), site);
}

/* drawing.c */
Drawing drawing_new(Engine *engine, Graph *graph);
void drawing_clear(Drawing *drawing);
guint32 drawing_id(Drawing *drawing, const Function *function); /* of any but a choice */
/* Equal texts get one address. */
const char *drawing_text(Drawing *drawing, const char *text);
const char *drawing_sym_name(Drawing *drawing, const Sym *sym);
const char *drawing_lock_name(Drawing *drawing, const Term *lock);
/* For an EFFECT_TAKE. The first take of each term decides. */
bool drawing_is_lock(Drawing *drawing, const Effect *take);
/* Adds to the List that a table has for the key. */
void drawing_push(Drawing *drawing, GHashTable *lists, gconstpointer key, gconstpointer item);

/* program_names.c. The second joins them with commas, and gives NULL for library code. */
GPtrArray *name_programs(const Codebase *codebase);
const char *drawing_programs(Drawing *drawing, ProgramSet programs);

/* Whether calling it runs its body, for all that a model says. */
static inline bool body_is_followed(const Function *function)
{
    const Model *model = function->model;
    return function->kind == FUNCTION_BODY && (!model || model->follow_body || model->rest);
}

/* callbacks.c: the code that a model makes a call run, such as a once's routine or a guard's unlock(). */
typedef struct {
    Function *code; /* NULL for a pointer in which no function is seen */
    EdgeKind kind;
    bool only_throws; /* it ran on another thread, which kept its exception */
} Callback;

/* Fills `found`, which has room for MAX_ARGUMENTS, and returns their number. */
guint site_callbacks(Codebase *codebase, Function *function, guint site, Callback *found);

/* What the function destroys if it is the last owner, as the destructor of a shared pointer may be; or NULL.
 */
Function *owned_destructor(Codebase *codebase, const Function *function);

void draw_lock_sites(Drawing *drawing, const Results *results);
void draw_lock_aliases(Drawing *drawing, guint first,
                       const Results *results); /* of the rows from `first` on */

/* held_calls.c. The first fills in `held` from so many of the solver's held sites. */
void held_calls_index(Drawing *drawing, guint count);
void draw_held_call(Drawing *drawing, const Function *function, guint site, GraphCall call);

void draw_edges(Drawing *drawing);
void draw_effects(Drawing *drawing);
