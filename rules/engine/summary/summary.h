/* What calling a function does, in terms of its own parameters and of globals. */
#pragma once

#include "rules/engine/summary/evidence.h"
#include "rules/engine/summary/loss.h"
#include "rules/engine/values/state.h"

/* What a step in the project's code adds to a path's length. A system header's adds 1. */
enum { PROJECT_STEP = 4 };

/* One call on the way to an event; the last has no `next` and is the event itself. */
struct Trace {
    Function *function;
    const Op *op;          /* NULL where `function` is a choice */
    Function *callee;      /* NULL for a throw, a return or a dereference */
    Function *through;     /* the modelled function that makes this call, such as std::call_once, or NULL */
    const Op *rethrown_at; /* where `function` catches the exception and throws it on, or NULL */
    const Trace *next;
    const Trace
        *read_end; /* for the journal's checks: the path's last step, if this one was read from there */
    /* These cover the rest of the path too. */
    guint16 length;
    guint16 evidence;
    guint8 chances; /* of a take: how many steps come only on some answer of an outside call */
    bool destroys;  /* system code destroys one of the project's objects, with no project code above */
    ProgramSet programs;
    guint32 entry; /* in the journal, or 0 */
};

typedef enum {
    EFFECT_EXIT,       /* calls the code in `subject`, which ends the process; `mode` is the Ending */
    EFFECT_TAKE,       /* waits for lock `subject`; `mode` is a HoldMode */
    EFFECT_THROW,      /* an exception leaves */
    EFFECT_TERMINATE,  /* an exception meets the edge of noexcept function `boundary` */
    EFFECT_SPAWN,      /* starts a thread on the code in `subject` */
    EFFECT_JOIN,       /* waits for a thread that runs the code in `subject` */
    EFFECT_WAIT,       /* waits for a signal from some other thread, and then retakes `subject`, if any */
    EFFECT_THREAD_END, /* the thread ends itself, and unwinds through the caller */
    EFFECT_RECURSIVE,  /* makes `subject` recursive, provided that `attributes`, if any, is */
    EFFECT_DISPATCH, /* calls the wide choice in `subject`, some of whose targets lock; the path ends in it */
    EFFECT_NULL_USE, /* dereferences `subject`, a lookup's result */
} EffectKind;

/* What the branch nearest to a throw tests. */
typedef enum { TESTS_OPEN, TESTS_STATUS, TESTS_OTHER } Tests;

typedef struct {
    Sym *type;                /* NULL if modelled or unknown */
    const char *const *names; /* a modelled exception and its bases, or NULL */
    bool is_current;          /* whichever a caller is handling: `throw;` outside any clause */
    List *except;             /* Sym: the classes that have caught the current one on its way */
} Exception;

/* An event, or with `held` a hazard: the event under a lock. A hazard rises through the callers for as long
 * as their arguments can still change its meaning, and then settles. */
typedef struct Effect {
    guint8 kind, mode, tests;
    guint8 age;         /* how many callers it has risen through */
    bool is_summarised; /* in a replay: an exception that a summary speaks of, and that was not followed */
    bool was_parameter; /* a caller had to say which lock is held */
    const Term *subject, *attributes;
    Exception exception;
    Function *boundary;
    const Trace *path;    /* a hazard's starts in the function that holds the lock */
    const Trace *context; /* the calls that it rose through, outermost first */
    Hold held;
    Snapshot when;
    guint64 key; /* effects with one key differ only in their conditions and paths */
    struct Effect *same_key;
} Effect;

/* A lock that is still held on some way out of a function that releases it on others. */
struct Leak {
    guint64 id; /* tells it from a like one of another run; the journal sets it */
    Hold hold;
    const Trace *leaves; /* the return, or the way to the throw */
    bool by_exception;
    bool signals_success; /* the result tells the caller that it now holds the lock */
    bool is_conditional;  /* on the function's arguments */
    bool is_reached;      /* by some caller */
    bool is_handed_over;  /* some caller releases it */
};

/* What the callers within a cycle are run again for, when it changes. */
typedef struct {
    guint64 major; /* whether it returns, exits or throws at all; 1 if it only returns */
    guint64 minor; /* which effects it has, and how many locks it leaves held */
} Outline;

typedef struct {
    const Snapshot *outcomes; /* the ways to return; the result is the cell of RETURN_LOCAL */
    const Effect *const *effects;
    const Effect *const *settled; /* of no more concern to callers */
    Leak *const *leaks;
    const Term *const *sensitive; /* entry terms that, if a caller knew them, would give a finer summary */
    const Term *const *called;    /* entry terms, behind its parameters, that it calls */
    guint outcome_count, effect_count, settled_count, leak_count, sensitive_count, called_count;
    Outline outline;
    guint32 wants_code;   /* parameters that it calls */
    guint32 dereferences; /* parameters that it uses before any test */
    guint32 overwrites;   /* parameters through which code that it does not follow may write */
    guint work;           /* what its run cost, in steps */
    guint release_depth;  /* how many functions, wrappers aside, its outcomes' releases came through */
    guint64 losses;  /* a bit for each Loss of its own, or of callees with no code of the project's between */
    guint8 lost;     /* Lost */
    bool is_coarse;  /* it knows less about its locks than `sensitive` would tell */
    bool wants_type; /* makes a virtual call on `this` */
    bool lists_stores;     /* the outcomes have all that it stores through its parameters */
    bool calls_under_lock; /* calls a parameter while it holds a lock */
} Summary;

/* What going through a choice assumes; 0 for any other function. */
guint16 choice_evidence(const Function *choice);

/* Lower is better: the certain before the inferred, then the short before the long. */
guint trace_cost(const Trace *trace);

/* As its path's, with a throw on an outside status before any other. */
guint effect_cost(const Effect *effect);

/* Puts a list of Effect * in order of cost, the cheapest first. */
void effects_sort(GPtrArray *effects);

/* These make paths outside a run, in the codebase's arena. The first copies a step, and adds to it what
 * covers the rest of its path. The second goes from a site on to `rest`, which may be NULL. */
const Trace *trace_keep(Codebase *codebase, Trace step);
const Trace *trace_from_site(Codebase *codebase, Function *function, guint site, const Trace *rest);
const Trace *trace_joined(Codebase *codebase, const Trace *above, const Trace *below);

const Trace *trace_end(const Trace *trace);
guint take_home_made_mode(const Trace *path); /* the bit of HOLD_HOME_MADE for a take's path, or 0 */
bool trace_ends_thread(const Trace *path);    /* its last call does, as pthread_exit */

/* Whether the path's first wide call runs for each of many things: in a loop, or to destroy an object. */
bool trace_sweeps(const Trace *path);

/* The first and the last step of a path that are in the project's code, or NULL. */
const Trace *trace_first_in_project(const Trace *path);
const Trace *trace_last_in_project(const Trace *path);

guint64 exception_digest(Exception exception); /* of its type */
/* Whether a clause for `class` catches it. */
bool exception_is_a(Codebase *codebase, Exception exception, const Sym *class);
/* Whether it is of the effect's type. Any will do for one with a hold, as a leak has. */
bool exception_fits(Exception exception, const Effect *wanted);

bool effect_is_exception(const Effect *effect); /* thrown, or at the edge of a noexcept function */

/* Whether an effect is on its way to settling, as opposed to one that every caller inherits. */
bool effect_rises(const Effect *effect);
