/* What the files of this folder share. */
#pragma once

#include "rules/views/views.h"

typedef struct {
    Engine *engine;
    Codebase *codebase;
    Graph *graph;
    GArray *ids;       /* guint32, by a function's index; 0 until it is asked for */
    GPtrArray *listed; /* Function *: the project's functions, and the other bodies that are exit handlers */
    GHashTable *summarised; /* a set of Function *: those whose summaries say what their effects are */
    GHashTable *own_locks;  /* Function * to a List of the names of the locks that it waits for itself */
    KeyMap names;           /* cache: the address of a Term or a Sym to a text of the graph */
    KeyMap verdicts;        /* cache: that of a Term to itself if it is a lock, and else to the drawing */
    GHashTable *texts;      /* cache: a set of texts of the graph */
} Drawing;

/* nodes.c. The function is no choice. */
guint32 drawing_id(Drawing *drawing, const Function *function);
/* Equal texts get one address. */
const char *drawing_text(Drawing *drawing, const char *text);
const char *drawing_sym_name(Drawing *drawing, const Sym *sym);
const char *drawing_lock_name(Drawing *drawing, const Term *lock);
/* For an EFFECT_TAKE. The first take of each term decides. */
bool drawing_is_lock(Drawing *drawing, const Effect *take);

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

void draw_edges(Drawing *drawing);
void draw_lock_sites(Drawing *drawing, const Results *results); /* also fills in `own_locks` */
void draw_lock_aliases(Drawing *drawing, guint first,
                       const Results *results); /* of the rows from `first` on */
void draw_effects(Drawing *drawing);
