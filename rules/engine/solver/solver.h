/* Summaries on demand. A function is summarised once, and again for each context that makes a difference to
 * it: the functions that it is passed, the exact class of `this`, or constants. The members of a cycle are
 * run again until they agree. */
#pragma once

#include "rules/engine/solver/pace.h"
#include "rules/engine/summary/summary.h"

enum { MAX_ARGUMENTS = 16 };

/* The name of a semaphore's made-up field, which is marked if that holds. */
#define STARTS_AT_ONE "its count of one"

/* A parameter bound to TERM_CODE, an entry term bound to a constant, or the exact class of `this` as the
 * TERM_GLOBAL of its symbol, with no `term`. */
typedef struct {
    const Term *term, *value;
} Binding;

typedef struct {
    const Binding *bindings;
    guint count;
} Context;

typedef struct Dialogue Dialogue;
typedef struct Journal Journal;

/* Which part of an Outline has changed. */
typedef enum { NEWS_NONE, NEWS_MINOR, NEWS_MAJOR } News;

struct Instance {
    Function *function;
    Context context;
    Summary summary;
    guint64 digest; /* of what callers can read off the summary; 0 for the first guess */
    News awaits;    /* a run, for the greatest change in a summary that it has used */
    bool is_final;
    bool is_applied; /* some caller has taken over its rising effects */
    guint order, low, runs;
    List *dependents;
};

/* A call, code that the facts lack, or a store under a home-made lock, that runs while its own function holds
 * a lock. */
typedef struct {
    Function *function;
    guint site;
    const Term *lock;
    guint mode;
} HeldSite;

/* The last is the release of a lock that the function does not hold, and so a caller does. */
typedef enum { LOCK_TAKE, LOCK_TRY, LOCK_RELEASE, LOCK_HAND_BACK } LockAction;

/* A site that takes or releases a lock, itself or through a guard or a wrapper. */
typedef struct {
    Function *function;
    guint site;
    const Term *lock;
    guint mode; /* of the hold, if the function has one */
    LockAction action;
    Leak *leak; /* as in Hold */
} LockStep;

/* One run of an instance. All that it learns about other code comes through the dialogue. */
typedef Summary Interpreter(Instance *instance, Dialogue *dialogue);

typedef struct {
    Interpreter *interpret; /* engine_new sets it */
    GBytes *earlier;        /* as in Summaries */
    guint configuration;    /* its number, where the analysis has several */
    bool tracks_orders;     /* taking one lock under another is a hazard */
    bool asserts;           /* see SOLVER_ASSERT */
    Pace *pace;             /* or NULL */
} SolverOptions;

typedef struct {
    SolverOptions options;
    Codebase *codebase;
    Terms *terms;
    Journal *journal;
    Arena *arena;           /* for summaries and traces */
    GHashTable *by_context; /* a set of Instance * */
    GPtrArray *instances;   /* in order of creation */
    GPtrArray *unfinished;  /* the members of cycles that are still open, callees first */
    Instance *current;
    guint counter;
    gint64 microseconds; /* spent on summaries */
    guint64 work;        /* of all runs so far, stored ones too */
    StatePool states;

    GHashTable *held_at_calls; /* see solver_note_call */
    GArray *held_sites;        /* HeldSite, in the project's code; some are there twice */
    GArray *lock_steps;        /* LockStep, likewise */
    GHashTable *given_back; /* a set of Sym *: the home-made locks that some function takes and gives back */
    const Term *loader, *child; /* the dynamic loader's lock, and the mark of a fork's child */
    const Term *recursive;      /* stands for the content of a recursive mutex */
} Solver;

Solver *solver_new(Codebase *codebase, SolverOptions options);
void solver_free(Solver *solver);

/* Aborts if `breach`, which is evaluated only with SolverOptions.asserts, names an invariant. The message
 * also names the analysed function. */
#define SOLVER_ASSERT(solver, function, breach)                                                              \
    ((solver)->options.asserts ? solver_abort_on(function, breach) : (void)0)
void solver_abort_on(const Function *function, const char *breach);

/* While a cycle is open, the summary may be a first guess; the caller is then run again. */
Instance *solver_instance(Solver *solver, Function *function, Context context);
/* Whether a function that has been summarised can afford a context for these constants. */
bool solver_can_refine(Solver *solver, Function *function, Context constants);
const Summary *solver_summary(Solver *solver, Function *function);

/* Summarises all that takes a lock or the like, and then the callers that could tell more about those. */
void solver_run_roots(Solver *solver);

/* Calls `visit` for each settled effect, and for each rising one that no caller took over. */
void solver_each_settled(const Solver *solver, void (*visit)(const Effect *effect, void *data), void *data);

/* Records which locks are held, exclusively, at a call, and answers which always are at its site. The answer
 * is a NULL-terminated array, or NULL for none, as it is unless `tracks_orders` is set. */
void solver_note_call(Solver *solver, const Function *caller, guint32 site, const Term *const *locks,
                      guint count);
const Term *const *solver_held_at_calls(const Solver *solver, const Function *caller, guint32 site);

/* Adds to the ledger what is not the loss of one run. */
void function_note_loss(Function *function, Loss loss);

typedef struct {
    Loss loss;
    const Op *op; /* NULL for the function as a whole */
} PlacedLoss;

/* The same with its place, at which the blind spot is then shown. */
void function_note_loss_at(Codebase *codebase, const Function *function, const Op *op, Loss loss);
