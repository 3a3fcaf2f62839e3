/* What the rules see: the codebase, its summaries, and the answers that several rules share. */
#pragma once

#include "db/facts/library.h"
#include "rules/engine/query/lock_index.h"
#include "rules/engine/solver/solver.h"

/* In the order in which they run. Statics and atexit functions share one list. */
typedef enum { PHASE_THREAD_LOCAL, PHASE_STATIC, PHASE_ATEXIT, PHASE_UNLOAD, PHASE_QUICK_EXIT } ExitPhase;

typedef struct {
    ExitPhase phase;
    Function *code;
    Function *bound;     /* `code` as exit() calls it: on `object`, if there is one */
    Sym *object;         /* the static that it destroys, or NULL */
    Function *registrar; /* the function that registers it, or NULL if none does */
    guint site;          /* where in that function */
} ExitHandler;

typedef enum {
    ROLE_THREAD,         /* a thread's routine, whose exceptions end the process */
    ROLE_TASK,           /* a thread's routine, whose exceptions a future keeps */
    ROLE_JOINED,         /* the routine of a thread that is joined here */
    ROLE_DETACHED,       /* the routine of a thread that is detached here */
    ROLE_CANCELLED,      /* the routine of a thread that is cancelled here */
    ROLE_SIGNAL,         /* a signal handler */
    ROLE_FORK_HOOK,      /* runs around a fork */
    ROLE_DELETER,        /* releases a smart pointer's object */
    ROLE_C_CALLBACK,     /* handed to a C function that has no body here */
    ROLE_KEY_DESTRUCTOR, /* runs at the end of each thread that keeps a value under a key */
    ROLE_COUNT,
} Role;

/* A function that is given a role at a site of `from`. */
typedef struct {
    Function *code;
    Function *from;
    guint site;
} Registration;

typedef struct Orders Orders;

/* How sure it is that two paths name one lock; see lock_identity.h. */
typedef enum { MATCH_NONE, MATCH_BY_TYPE, MATCH_EXACT } Match;

typedef struct {
    Codebase *codebase;
    Solver *solver;
    const GPtrArray *libraries;   /* Library *, or NULL */
    GPtrArray *handlers;          /* ExitHandler *, in run order as far as it is known */
    GPtrArray *roles[ROLE_COUNT]; /* Registration * */
    GPtrArray *initialisers;      /* Function *: all that runs at load time */
    GPtrArray *mains;             /* Function * */
    GPtrArray *hazards; /* Effect *: settled events under a lock, and uses of a null result; cheapest first */
    GPtrArray *leaks;   /* Leak * */
    LockIndex *recursive;     /* the Effects that make a lock recursive */
    LockIndex *handler_takes; /* HandlerTake */
    GHashTable *handlers_of;  /* a handler's code to a List of its ExitHandlers that destroy no static */
    GHashTable *registrations[ROLE_COUNT]; /* Function * to a List of its Registrations, in order */
    ProgramSet threaded;                   /* the programs that start a thread */
    GHashTable *marking;                   /* cache: a lock to the ProgramSet that makes it recursive */
    GHashTable *waiters;                   /* cache: see waits.c */
    GHashTable *destroyers;                /* a static's Sym to its ExitHandler */
    GHashTable *reaches;                   /* cache: Function * to Reach * */
    GHashTable *accesses;                  /* cache: see static_uses.c */
    GHashTable *usage;                     /* cache: a ProgramSet to a set of Function * */
    gint64 graph_microseconds;             /* that graph_build took */
    Orders *orders;                        /* cache: see order.c */
} Engine;

/* Builds the call graph and summarises all code that locks. `codebase` must outlive the result. Everything
 * here recurses as deep as the analysed code's calls go. */
Engine *engine_new(Codebase *codebase, const GPtrArray *libraries, SolverOptions options);
void engine_free(Engine *engine);

/* A function with none of these traits has no effect of the kind. */
guint32 effect_traits(EffectKind kind);
/* The cheapest effect of this kind that calling the function has, or NULL. */
const Effect *engine_effect(Engine *engine, Function *function, EffectKind kind);

/* The effects that every caller inherits; none if the function's traits rule out `traits`. */
const Summary *engine_summary(Engine *engine, Function *function, guint32 traits);

#define FOR_EACH_EFFECT(name, summary, wanted)                                                               \
    for (const Effect *name, *const *name##_at = (summary)->effects;                                         \
         name##_at != (summary)->effects + (summary)->effect_count && (name = *name##_at); name##_at++)      \
        if (name->kind == (wanted) && !effect_rises(name) && !name->exception.is_current)

/* What no taker gives back is a signal or a state, and some other thread resets it. */
bool engine_holds_lock(const Engine *engine, const Hold *hold);

/* False for an EFFECT_TAKE of a semaphore or a monitor that is not used as a lock. */
bool engine_takes_lock(const Engine *engine, const Effect *take);

/* The action of this kind in the model of what a site calls, or NULL. */
const Action *site_action(const Function *function, guint site, ActionKind kind);

bool engine_same_program(Engine *engine, ProgramSet a, ProgramSet b);
bool engine_has_threads(Engine *engine, ProgramSet programs); /* a library cannot know, so it has */
bool function_has_role(const Function *code, Role role);
bool function_starts_as_thread(const Function *code); /* it has ROLE_THREAD or ROLE_TASK */

/* The programs in which a hazard can happen. */
ProgramSet engine_programs_of(Engine *engine, const Effect *hazard);

/* registry.c */
void registry_build(Engine *engine);
const char *exit_phase_name(ExitPhase phase);
Ending handler_ending(const ExitHandler *handler);
bool handler_is_registered_at_load(const ExitHandler *handler);

const List *registrations_of(const Engine *engine, Role role, const Function *code); /* Registration */

/* The variable or field that operand A of the site's action of this kind names, or NULL. So the key of a
 * ROLE_KEY_DESTRUCTOR is that of ACTION_NEW_KEY at its site, and ACTION_SET_SLOT gives the key that is set.
 */
Sym *site_operand(const Function *function, guint site, ActionKind kind);

bool is_exit_handler(const Engine *engine, const Function *function);

/* Whether the function is registered as an exit handler or as a deleter. */
bool is_release_code(const Engine *engine, const Function *function);

/* An operator delete, or an allocator's deallocate(). */
bool function_is_deallocator(const Function *function);

/* handlers.c */

typedef struct {
    const ExitHandler *handler;
    const Effect *take;
} HandlerTake;

void handlers_index_locks(Engine *engine);

/* Whether it runs, and can come to the take, when one of these programs ends in this way. */
bool handler_take_runs(Engine *engine, const HandlerTake *entry, Ending ending, ProgramSet programs);

/* Whether an exit from within the handler whose code is `running` finds `handler` begun or over. */
bool handler_is_over_in(const Engine *engine, const ExitHandler *handler, const Function *running);

/* HandlerTake *: the locks in the handlers' own summaries, the cheapest first. The caller frees the array. */
GPtrArray *engine_handler_takes(Engine *engine);

/* Those of an array that `accepts`, in a new one. */
typedef bool HandlerFilter(const HandlerTake *entry, void *data);
GPtrArray *handler_takes_that(const GPtrArray *takes, HandlerFilter *accepts, void *data);

/* waits.c. The hazards are of EFFECT_EXIT. */

/* Whether a store before an exit breaks what a handler needs. `need` is about a TERM_INITIAL. */
bool store_contradicts(const Cell *store, const Constraint *need);

/* Returns whether to go on to another. */
typedef bool WaitVisitor(const Effect *hazard, const HandlerTake *wait, void *data);

/* Visits all that may wait forever for the hazard's lock: the likeliest first, and after a few of them, first
 * those from where the last visit for a like hazard ended. */
void engine_each_blockable(Engine *engine, const Effect *hazard, WaitVisitor *visit, void *data);

/* Whether one of them rests on no more than a match by class and field. */
bool engine_blocks_handler(Engine *engine, const Effect *hazard);

/* A set of the ops at which an exit starts under such a lock. The caller frees it. An exit that passes one
 * gets no further than that handler. */
GHashTable *engine_hanging_exits(Engine *engine);
bool exit_hangs_at(GHashTable *hanging, const Effect *exit);

/* The Evidence that such a wait rests on, the two paths aside. */
Evidence handler_take_evidence(const Effect *hazard, const Effect *take);

/* How well the lock matches one that a handler takes, even if this exit lets that pass. A take behind a wide
 * call is no exact match. */
Match engine_handler_match(Engine *engine, const Effect *hazard);

GHashTable *waiters_table_new(void);
