/* What the search for stalls is made of: who waits on what, who ends such a wait, and on which thread. All of
 * it goes by the call graph and the shape of bodies. Traces and lists live in the codebase's arena. */
#pragma once

#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/reach.h"
#include "rules/engine/threads/stalls.h"

/* access_paths.c. A term here is an entry term of its function, or else is unknown at its root. */

const Term *access_path(Engine *engine, const Function *function, guint32 value);
/* That of a model's operand at a site. */
const Term *operand_path(Engine *engine, const Function *function, guint site, Operand operand);
/* A callee's term in the words of the step that calls it. */
const Term *path_in_caller(Engine *engine, const Term *term, const Trace *step);
/* An operand of the path's last call, in the words of its first function. */
const Term *operand_along(Engine *engine, const Trace *path, Operand operand);
/* With `value`, or an unknown object for NULL, in place of any parameter. */
const Term *path_with_parameter(Engine *engine, const Term *term, const Term *value);
/* Whether it is a parameter's object, a part of that, or what such a part points to; and that parameter. */
bool path_is_in_parameter(const Term *term);
const Term *parameter_of(const Term *term);
bool path_is_file(const Term *descriptor);

/* The variable or field that an op stores to, or lets a function with no project code change; or NULL. */
Sym *site_changes(const Function *function, guint site);

/* The action in the row of what a site calls, even if that row is only about blocking. */
const Action *blocking_action(Engine *engine, const Function *function, guint site, ActionKind kind);
const Action *callee_blocking_action(Engine *engine, const Function *callee, ActionKind kind);

/* blocking.c */

/* What a wait or a wake is on. */
Operand signal_operand(const Function *callee);
bool semaphore_is_lock(const Term *subject); /* it always starts at one */
/* Whether the site waits for a signal or for something outside, with some arguments at least. */
SiteFilter site_can_block;
/* Whether the path's last call blocks with the arguments that it has there. Adds what that rests on. */
bool path_blocks(Engine *engine, const Trace *path, Evidence *evidence);
/* Whether its model says that it sleeps or yields. It may be NULL. */
bool function_is_pause(Engine *engine, const Function *function);
/* Term: the places on which a loop round this block spins, with no other way out. */
const List *loop_spins_on(Engine *engine, const Function *function, const Block *block);
/* The same for a site that reads an atomic in the loop's test, or pauses. */
const List *site_polls(Engine *engine, const Function *function, guint site);

/* runners.c */

typedef struct {
    Engine *engine;
    GHashTable *handlers;    /* a handler's code to a List of its ExitHandlers */
    GHashTable *above;       /* cache: Function * to a List of Runner */
    GHashTable *at_exit;     /* a set of the functions that handlers can call */
    GPtrArray *at_exit_list; /* the same, the nearest first */
} Runners;

Runners runners_new(Engine *engine);
void runners_clear(Runners *runners);
/* Runner, the nearest first: all that lead to the function, but only one exported function. Their paths end
 * in the call of it, and are NULL for the function itself. */
const List *runners_of(Runners *runners, Function *function);
/* Whether some program has both. */
bool runner_is_in(Engine *engine, const Runner *runner, const ExitHandler *handler);

/* signals.c */

typedef enum { SIGNAL_WAIT, SIGNAL_WAKE, SIGNAL_DESTROY, SIGNAL_POLL, SIGNAL_STORE } SignalKind;

/* Something that is done to `subject`, from the innermost function that can say which object that is. */
typedef struct {
    SignalKind kind;
    const Term *subject;
    const Trace *path;
} Signal;

/* The same as one runner does it. The runner's path goes all the way. */
typedef struct {
    const Term *subject;
    Runner runner;
} Deed;

typedef struct {
    Engine *engine;
    Runners runners;
    GPtrArray *signals; /* Signal * */
    LockIndex *index;   /* the same, grouped by kind */
    GHashTable *deeds;  /* cache: Signal * to a List of Deed */
    Sieve *blocking, *interrupting;
    GPtrArray *exits; /* cache: see early_exits.c */
    StallVisitor *visit;
    void *data;
} Waiting;

void signals_collect(Waiting *waiting);
const List *deeds_of(Waiting *waiting, const Signal *signal); /* Deed */
/* Deed *: those of this kind whose subject can be `subject`. The caller frees the array. */
GPtrArray *deeds_on(Waiting *waiting, SignalKind kind, const Term *subject);

/* far_pauses.c */

/* Adds to the ledger the loops at exit that would be polls but for the wrappers round their pause. */
void note_far_pauses(Waiting *waiting);

/* stopping.c */

bool waits_for_signal(const Stall *stall); /* as opposed to something outside the program */
/* Whether a join of the routine may be of another kind of thread: it only passes control on, by a virtual
 * call or a pointer. */
bool is_joined_with_others(const Runner *thread);
/* Moment: the calls that join or interrupt the stall's other thread. The caller frees them. */
GArray *joins_and_interrupts(Engine *engine, const Stall *stall);
/* The action by which a site may end another thread's blocking call, or NULL. */
const Action *site_interrupts_by(Engine *engine, const Function *function, guint site);
/* Whether a handler wakes, or cancels, the waiter before the stall's handler gets stuck. */
bool is_released_at_exit(Waiting *waiting, const Stall *stall);

/* early_exits.c */

/* Whether the process can exit while the stall's other thread is blocked. Adds that exit, if not any will do,
 * and what this rests on. */
bool can_exit_meanwhile(Waiting *waiting, Stall *stall);
/* EVIDENCE_OTHER_WAKER if a thread other than `except` can give this signal. */
Evidence other_waker_evidence(Waiting *waiting, SignalKind kind, const Term *subject, const Runner *except);

/* stalls_owed.c */

/* Whether the exit comes before one of `gifts` (Deed *) that its thread was going to do. */
bool exit_leaves_undone(Engine *engine, const Effect *exit, const GPtrArray *gifts);
/* For a handler's wait or poll. */
void find_owed_waits(Waiting *waiting, const Signal *signal, const Deed *wait);
