/* The effects of one kind that each function reaches. A summary says what they are where there is one, and
 * elsewhere they follow from the calls, whatever their conditions. */
#pragma once

#include "rules/views/drawing.h"

/* What an effect is about. There is one for each name. */
typedef struct {
    const char *name; /* a text of the graph */
    Exception exception;
    guint seen; /* closure.c's */
} Subject;

/* Functions with the same subjects often share one. */
typedef struct {
    guint count;
    guint seen;   /* closure.c's */
    guint32 list; /* its id in the graph, for the caller to keep; at first 0 */
    Subject *items[];
} Subjects;

typedef struct Closure Closure;

/* `kind` is an exit, a throw, a take, a join or a wait. With `only_own`, no call of the project's functions
 * is followed. */
Closure *closure_new(Drawing *drawing, EffectKind kind, bool only_own);
void closure_free(Closure *closure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Closure, closure_free)

/* NULL for none. The closure owns the result. */
Subjects *closure_of(Closure *closure, Function *function);

/* Whether that is what its summary says, with nothing added from the calls. */
bool closure_is_summary(const Closure *closure, const Function *function);
