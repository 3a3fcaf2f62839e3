/* Whether one thing has happened before another, on one thread, going by calls and control flow alone. */
#pragma once

#include "rules/engine/query/engine.h"

/* An op of a function. With no op, its entry as a point, and its return as an event. The initialiser of a
 * local static counts as run once its guard has been passed. */
typedef struct {
    Function *function;
    const Op *op;
} Moment;

typedef enum {
    ORDER_NEVER, /* no way to the point can have passed the event */
    ORDER_UNKNOWN,
    ORDER_LIKELY, /* every way has been through a call that can lead to the event */
    ORDER_ALWAYS, /* every way has passed it */
} Order;

/* Since the program began. An exported function, a thread's routine and a callback can be called first or
 * last, and a destructor runs after one of its class's constructors. */
Order already_ran(Engine *engine, Moment event, Moment point);
/* The same for the end of a path. */
Order ran_before_end(Engine *engine, Moment event, const Trace *path);
/* Whether all threads in sight are started after the end of a path. Code out of sight may have its own. */
bool ends_before_threads(Engine *engine, const Trace *path);
/* Since the point's function was entered. */
Order ran_within(Engine *engine, Moment event, Moment point);

/* Whether `function` is `target`, or has a chain of calls to it. */
bool function_can_reach(Engine *engine, const Function *function, Function *target);

/* Function *: all that call it, or NULL if code out of sight can, or if none does. The caller frees it. */
GPtrArray *all_callers(Engine *engine, const Function *function);
/* Function *: the mains, and their programs' exit handlers, from which all its calls come. Adds the functions
 * on the way to `between`. NULL if it can also run otherwise, or if those have more than `limit` ops. The
 * caller frees it. */
GPtrArray *mains_above(Engine *engine, Function *function, GHashTable *between, guint limit);

/* Function *: the mains of the programs that have the function, which is no library's; or NULL. Likewise. */
GPtrArray *mains_with(Engine *engine, const Function *function);

void orders_free(Orders *orders);
