/* A walk through a function and the callees that matter, which knows whether each handle is joinable. This is
 * the contract between the files that do it.
 *
 * Unlike a summary's states, ways stay apart if their handles or their flags differ, and all others are
 * merged. A handle that goes out of sight is dropped, so a walk errs towards "was joined".
 *
 * A function that takes a `Way *` and returns one consumes its argument, and returns a list, linked by
 * `next`. */
#pragma once

#include "rules/engine/handles/census.h"
#include "rules/engine/handles/faults.h"
#include "rules/engine/interpret/layout.h"

enum { MAX_HANDLES = 8, MAX_FLAGS = 6, MAX_OPERANDS = 16 };

/* Of the unknowns that stand for what a question gives. visit_name never has it. */
enum { ANSWER_SITE = 1 };

typedef enum {
    HANDLE_UNKNOWN,
    HANDLE_EMPTY, /* a null pointer or an empty container too */
    HANDLE_IDLE,
    HANDLE_JOINABLE,
} HandleState;

/* A pointer, an optional or a container is one handle with what it holds. */
typedef struct {
    const Term *place;
    HandleState state;
    bool is_many; /* it stands for several threads, and a join of one for that of all */
    bool must_join;
    const Trace *start;
    Function *routine;
    const Turn *turns; /* those of the way when it started */
} Handle;

typedef struct Way {
    struct Way *next;
    bool is_pending;
    guint32 loop_end; /* of the loop that it has come to and not yet been round, or 0 */
    guint handle_count;
    Handle handles[MAX_HANDLES];
    const Turn *turns;
    const Turn *decided;  /* the last that what it knows left no choice about */
    const Effect *thrown; /* while it unwinds; the path starts in the function that it has come to */
    const Effect *caught;
    const Op *returned_at;
    Change change; /* its last store to a flag, and how it last left a loop */
    State state;
} Way;

/* What a walk needs of a body. */
typedef struct {
    Layout layout;
    guint64 *uses; /* for each block, a hash set of the uses of handles that it leads to */
    bool has_clauses;
} Plan;

typedef struct Walk Walk;

typedef struct Visit {
    Walk *walk;
    const struct Visit *parent;
    Function *function;
    const Op *call;               /* the parent's */
    const Op *caller_returned_at; /* if the call is a clean-up after a return */
    const Plan *plan;
    guint32 first_local;
    guint64 name;       /* of the chain of calls */
    const Term *result; /* where it builds a returned object */
    bool is_polled;     /* it is called by a loop's test */
    bool is_in_destructor;
    bool has_catcher; /* in a caller */
    bool is_rerun;    /* the present block, or a caller's, has been run before */
    guint32 block;
    guint first_unrun;  /* no block from this ordinal on has been run */
    guint next_ordinal; /* no way is pending at a block before it */
    Way **arrivals;     /* for each block */
    Way *returned, *thrown;
} Visit;

typedef struct {
    const Op *op;
    Function *callee; /* may be NULL */
    const Term *arguments[MAX_OPERANDS];
    guint count;
    const Term *target; /* where the result goes, or NULL */
} Callsite;

struct Walk {
    Engine *engine;
    const Census *census;
    Sym *keeper;          /* the member or static that it follows besides locals, or NULL */
    GHashTable *relevant; /* the functions that can lead to a use of the keeper */
    GHashTable *givers;   /* the functions that give their caller a thread */
    GHashTable *keepers;  /* Sym *: gains the others that are given a thread; may be NULL */
    GArray *faults;       /* Fault: gains those that it meets */
    bool seeks_exits;     /* in place of exceptions */

    /* For the life of one object, whatever the pointer that names it. */
    bool is_of_life;
    bool is_of_thread; /* the first function is a thread's routine */
    bool keeps_thrown; /* the ways on which an exception leaves count as outcomes */
    const Term *flags[MAX_FLAGS];
    guint flag_count;
    GHashTable *flag_setters; /* functions; may be NULL */
    GPtrArray *armed;         /* Term *: gains the addresses that get a constant beside a start */
    GPtrArray *tested;        /* Term *: gains the addresses that turns test */

    /* Its own. */
    Terms *terms;
    Memory memory;
    GHashTable *plans, *answerers;
    Way *spare;
    Arena *arena;
    guint steps, limit;
};

/* walk.c. The first completes a walk whose first fields are set. */
void walk_begin(Walk *walk);
void walk_end(Walk *walk);
/* The ways on which a function returns, each with `state.returned`. Running out of steps is a loss. */
Way *walk_function(Walk *walk, Function *function, Way *start);
Way *walk_enter(Visit *caller, Way *way, const Callsite *call);
void walk_throw(Visit *visit, Way *way, const Op *at, const Effect *thrown);
/* The calls from the walk's first function to an op, and then `rest`, which may be NULL. */
const Trace *visit_path(const Visit *visit, const Op *op, Function *callee, const Trace *rest);
const Trace *visit_step(const Visit *visit, const Op *op, Function *callee,
                        const Trace *rest); /* the last alone */

static inline bool walk_is_relevant(const Walk *walk, const Function *function)
{
    return g_hash_table_contains(walk->relevant, function) || g_hash_table_contains(walk->givers, function);
}

/* Whether the last function has run out of steps. */
static inline bool walk_is_spent(const Walk *walk)
{
    return walk->steps > walk->limit;
}

/* ways.c */
Way *way_new(Walk *walk);
Way *way_copy(Walk *walk, const Way *way);
void ways_drop(Walk *walk, Way *ways);
Way *ways_append(Way *first, Way *second);
Way *ways_pop(Way **ways);
/* Adds the way to a list, or merges it into a like one, which is then pending if it has changed. */
void ways_add(Walk *walk, Way **list, Way *way, guint32 site);
const Range *way_flag(Walk *walk, const Way *way, guint index);
/* The ways on from the visit's present block, a branch. Either may be NULL. */
void way_branch(Visit *visit, Way *way, Way *sides[2]);
const Plan *walk_plan(Walk *walk, Function *function);
void walk_note_tested(Walk *walk, const Term *operand); /* which may be NULL */

/* values.c */
guint32 visit_name(const Visit *visit, const void *op_or_block); /* for the unknowns that it makes */
const Term *visit_fresh(const Visit *visit, const void *op_or_block, guint64 serial, guint8 flags);
const Term *visit_local(const Visit *visit, gint64 number);
const Term *visit_field(const Visit *visit, const Term *object, Sym *field);
const Term *visit_evaluate(const Visit *visit, const Way *way, guint32 value, const void *op_or_block);
const Term *visit_load(const Visit *visit, const Way *way, const Term *address);
void visit_store(const Visit *visit, Way *way, const Op *op, const Term *address, const Term *value);
void visit_store_op(const Visit *visit, Way *way, const Op *op);
/* Forgets what a call that is not entered may change. */
void visit_forget_changed(const Visit *visit, Way *way, const Callsite *call);
/* For a model that loads, stores or exchanges a value. Each way has `state.returned`. NULL for any other. */
Way *visit_value_model(const Visit *visit, Way *way, const Callsite *call);
const Term *callsite_operand(const Callsite *call, Operand operand); /* may be NULL */
bool walk_has_flag(const Walk *walk, const Term *address);

/* calls.c */
Way *visit_call(Visit *visit, Way *way, const Op *op, Function *callee);

/* events.c. What a call that is not entered can throw, and its exits. False if it cannot return. */
bool visit_events(Visit *visit, const Way *way, const Callsite *call);
void visit_main_returns(const Visit *visit, const Way *way);
bool clause_catches(Codebase *codebase, const Function *function, const Op *clause, Exception exception);

/* handles.c */
const Term *handle_place(const Term *term); /* without the steps into pointers and containers */
const Term *handle_pointee(Walk *walk, const Term *pointer); /* what it holds while that is not null */
bool handle_is_one_of_many(const Term *term);
const Term *term_root(const Term *term);
Handle *way_handle(const Way *way, const Term *term); /* or NULL */
bool way_has_joinable(const Way *way);
void way_set_handle(Walk *walk, Way *way, Handle handle);
void way_move_handle(Walk *walk, Way *way, const Term *from, const Term *to);
/* A join or a detach. One of an unknown handle may be of any that is like it. */
void way_release(Walk *walk, Way *way, const Term *term);
/* Whether whoever has the term can get at a joinable handle; with `is_exact`, other than by its name. */
bool way_exposes(const Way *way, const Term *term, bool is_exact);
void way_lose_exposed(Way *way, const Term *term);
/* Whether the call is given a joinable handle, but behind more pointers than those two follow. */
bool way_hides_from(const Way *way, const Callsite *call);
bool way_has_joinable_behind(const Way *way, const Term *pointer);
void way_lose_keepers(Way *way);
void way_lose_from(Way *way, guint32 site); /* those whose place that site made */

/* library_calls.c. What a call outside the project does to handles. */
typedef enum { CALL_IS_OTHER, CALL_IS_DONE, CALL_TERMINATES } CallResult;
CallResult visit_handle_call(const Visit *visit, Way *way, const Callsite *call);

/* weighing.c. Adds a fault at an op of the visit. */
void visit_fault(const Visit *visit, const Way *way, const Handle *handle, Fault fault);
/* Whether the way passed by a use of a handle on a test of which nothing is known. */
bool way_is_guessed(const Way *way);
