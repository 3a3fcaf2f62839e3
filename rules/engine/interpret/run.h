/* One run of one function: states are pushed through its blocks, and what they meet becomes its summary.
 *
 * This is the contract between the files that do it. A function that takes a `State *` and returns one
 * consumes its argument, and returns a list, linked by `next`, of the ways to go on; NULL if there are none.
 *
 * A run's summary is stored and used again. So a run reads only what digest.h covers, and for the rest it
 * uses run_ask. */
#pragma once

#include "rules/engine/interpret/layout.h"
#include "rules/engine/solver/question.h"
#include "rules/engine/summary/invariants.h"

enum { WRAPPER_OPS = 24, MAX_RELEASE_DEPTH = 3, MAX_RELEASE_SETS = 4, MAX_TAKES = 512 };

/* A path is followed on one thread, so any number will do for its identity. */
enum { OWN_THREAD = 0x7d1d };

typedef struct {
    State *states;
    guint visits;
} Arrivals;

/* See changes.c. */
typedef struct {
    bool has_any;
    bool has_lost;         /* some state has given up a cell */
    const Writes *written; /* by the callees that the body names */
    GPtrArray *others;     /* Function *: the other callees that write */
    KeyMap syms;           /* Sym *: those that the run has asked about */
} Changes;

typedef struct Frame Frame;

typedef struct {
    Solver *solver;
    Codebase *codebase;
    Terms *terms;
    Dialogue *dialogue; /* NULL in a replay */
    Instance *instance;
    Function *function;
    Memory memory;

    Changes changes;
    Frame *frame;       /* in a replay, else NULL */
    guint32 first_name; /* the frame's `first`, else 0 */
    guint32 first_live; /* the same for the outermost frame that a state can come back to */
    StatePool *pool;
    Layout layout;
    Arrivals *arrivals; /* for each block */
    guint next_ordinal; /* no pending state has a lower one, but for those of `next_turn` */
    guint next_turn;    /* where a lean run goes back to when it comes to the end of the outermost loop */
    guint32 block, position, site;
    guint32 releasing; /* the site that a release is put down to, or NO_SITE */
    guint steps;
    guint passed;        /* the steps that one state would have taken through the same blocks, once */
    guint stored;        /* cells of callees' outcomes */
    guint applied;       /* effects of callees */
    guint release_depth; /* the greatest of the callees whose releases it passes on */
    bool is_unwinding;
    bool is_brief;     /* the effect at hand keeps only the tests of arguments; see repeats.c */
    bool is_entering;  /* a loop, whose test has not waited for anything yet */
    bool *has_unwound; /* for each scope */
    bool has_locked;
    bool handles_locks; /* since it turned lean, some state has held or released one */
    bool is_blurred;    /* states that knew different things had to be merged */
    bool is_coarse;     /* states that hold different locks had to be merged */

    guint64 losses; /* as in Summary */
    guint8 lost;

    State *outcomes;
    GPtrArray *effects, *settled; /* Effect * */
    KeyMap by_key;                /* the first Effect * of each key */
    KeyMap offered;               /* a group of keys to how many it has had */
    KeyMap repeats;               /* a Repeat's key to its lowest cost, plus 1 */
    GPtrArray *caught;            /* the exceptions that have entered its clauses; see unwind.c */
    GPtrArray *leaks;             /* Leak *: so far only candidates */
    GPtrArray *balanced;          /* Term *: locks that some path takes and releases */
    GPtrArray *tested;            /* Term *: lookups and parameters that some branch has looked at */
    GPtrArray *lock_names;        /* Term *: the locks behind pointers that callers are told of */
    GPtrArray *inspected;         /* Term *: containers whose contents were asked about */
    GPtrArray *lookups;           /* Term *: the results of the lookups so far */
    const Term *sensitive[MAX_SENSITIVE];
    guint sensitive_count;
    const Term *called[MAX_CALLED];
    guint called_count;
    guint32 wants_code, dereferences, overwrites;
    bool wants_type, calls_under_lock;
} Run;

/* The callee's terms that were last put in the caller's words, while the caller's state stays the same. */
typedef struct {
    struct {
        const Term *callees, *callers;
    } at[256];
} Glossary;

typedef struct {
    const Op *op; /* NULL in a choice or a bound function */
    guint32 site;
    const Term *arguments[MAX_ARGUMENTS];
    guint32 values[MAX_ARGUMENTS]; /* the same arguments in the body, or 0 */
    guint count;
    guint32 written;
    const Term *result; /* where a returned object is built, or NULL */
    Function *callee;
    Function *through;
    Glossary *glossary; /* may be NULL */
    guint16 evidence;
    bool destroys; /* the callee is a shared object's destructor */
    bool never_throws;
    bool never_exits;   /* a model speaks for the exits of the callee's body */
    bool only_endings;  /* all that counts of the body is its exits and exceptions */
    bool only_throws;   /* the callee ran on another thread, which kept its exception */
    bool is_recursive;  /* the callee's summary is not final yet */
    bool keeps_objects; /* what the callee's body destroys has been moved from */
} Call;

/* replay/reads.c */
Answer replay_ask(const Run *run, const Question *question);
Function *replay_virtual_targets(const Run *run, Sym *method, Sym *type);

static inline Answer run_ask(const Run *run, Question question)
{
    if (run->dialogue)
        return dialogue_ask(run->dialogue, question);
    return question.kind < TELL_CALL ? replay_ask(run, &question) : (Answer){0};
}

/* replay/: what the interpreter hands over in a replay. */
enum { REPLAY_WIDTH = 6 };
guint replay_width(const Run *run, bool is_loop_head);
bool replay_step(const Run *run, const State *state);      /* counts one; false once the budget is spent */
void replay_lose(const Run *run);                          /* a path or a hold is given up */
bool replay_arrive(Run *run, State *state, guint32 block); /* false if the block leads nowhere */
bool replay_merge(Run *run, State *into, const State *other, guint32 site);
void replay_branch(Run *run, State *state, const Term *condition, guint edge, bool is_open);
void replay_recall(State *state, const Past *earlier); /* makes sure that its past includes that one */
void replay_pass(Run *run, const State *state, guint32 site);
void replay_pursue(Run *run, guint32 site); /* all states have been to it */
void replay_before_call(Run *run, const State *state, const Call *call);
State *replay_call(Run *run, State *state, const Call *call);
void replay_after_call(Run *run, State *states, const Call *call);
void replay_invalidate(Run *run, State *state, const Call *call);
const Term *replay_store(Run *run, State *state, const Term *address, const Term *value); /* what to store */
bool replay_is_alone(const Run *run);
bool replay_keeps_holds(const Run *run);
bool replay_wants_throws(const Run *run);
void replay_throw(Run *run, const State *state, const Call *call, Effect thrown);
void replay_event(Run *run, const State *state, const Effect *effect);
void replay_return(Run *run, State *state);
const Term *replay_result_address(const Run *run); /* may be NULL */
Function *replay_expect(Run *run, Function *any);
Sym *replay_class(const Run *run, const Term *object);

static inline void run_note_loss(Run *run, Loss loss)
{
    run->losses |= loss_bit(loss);
    run->lost |= loss_removes(loss);
    if (run->frame && loss_removes(loss))
        replay_lose(run);
}

/* Checks a list of at most `limit` states. */
static inline void run_assert_states(const Run *run, const State *states, guint limit)
{
    SOLVER_ASSERT(run->solver, run->function, states_breach(states, limit));
}

/* arrivals.c: lists of states. */
State *run_copy(Run *run, const State *state);
void run_drop(Run *run, State *states);
State *states_append(State *first, State *second);
State *states_pop(State **states); /* takes the first off the list; NULL if there is none */

/* Adds a state to a list, merging it with another if that loses little or if `width` states hold the same
 * locks. */
void run_merge_into(Run *run, State **list, State *state, guint width, guint32 site);

/* For a state whose releases differ from those of all in a list: if too many sets of releases go with its
 * holds, the state to merge it with, which then has the releases of both. Else NULL. */
State *run_pool_of_releases(Run *run, State *states, const State *state);

/* Drops what is known about locals that are not read from `position` on. */
void run_collect_garbage(Run *run, State *state, guint32 position);
void run_arrive(Run *run, State *state, guint32 block);

/* steps.c: the names that a run gives to what is its own. */
guint32 run_name(const Run *run, guint32 site);
const Term *run_fresh(const Run *run, guint32 site, guint64 serial, guint8 flags);
const Term *run_changed(const Run *run,
                        const Term *address); /* what it holds once this site has written it */
const Term *run_local(const Run *run, gint64 number);
const Term *run_result_address(const Run *run);

/* evaluate.c */
const Term *run_evaluate(Run *run, const State *state, guint32 id, guint32 site);

/* run.c. The caller of the first two sets what differs between a summary's run and a replay's frame. */
void run_begin(Run *run, Solver *solver, Instance *instance);
void run_blocks(Run *run, State *starts);
void run_end(Run *run);
State *run_site(Run *run, State *states, guint32 site);
void run_store(Run *run, State *state, const Term *address, const Term *value);
bool run_assume(Run *run, State *state, const Term *term, const Range *range);
void run_dereference(Run *run, const State *state, const Call *at, const Term *pointer, Function *callee);
void run_note_tested(Run *run, const Term *term);

/* The result of a lookup. One that has the site and serial of an earlier one is that one. */
const Term *run_lookup(Run *run, guint32 site, guint64 serial, const Trace *origin);

/* targets.c */
void run_targets(Run *run, State *start);

/* unwind.c. The effect is an EFFECT_THROW whose path starts in this function. */
void run_throw(Run *run, const State *state, const Op *at, const Effect *thrown);
void run_throw_op(Run *run, const State *state, const Op *op);
void run_enter_clauses(Run *run, const State *state, const Op *at);
/* The same where the clauses were written for what this call throws, so that entering them is no guess. */
void run_expect_throw(Run *run, const State *state, const Op *at);

/* call.c. Each resulting state has `returned` set. */
State *run_call_op(Run *run, State *state, const Op *op, guint32 site);
State *run_call(Run *run, State *state, Call *call);
State *run_body_or_nothing(Run *run, State *state, const Call *call);
State *run_summarised(Run *run, State *state, const Call *call); /* the same, never entering the callee */

/* Calls what argument `index` holds, with the arguments from `first` on. */
State *run_callback(Run *run, State *state, const Call *call, guint index, guint first);

/* Forgets what the callee may change through its arguments. */
void run_havoc(Run *run, State *state, const Call *call);

/* changes.c */
void changes_begin(Run *run);
void changes_end(Run *run);
/* Forgets what a state knows of the variables and fields that the call may write. */
void run_invalidate(Run *run, State *state, const Call *call);
/* From here on, those that no state knows of are no longer as they were on entry. */
void run_note_writes(Run *run, const Call *call);

/* context.c: what a caller can tell a callee, and what this run was told. */

enum { MAX_BINDINGS = MAX_ARGUMENTS + MAX_SENSITIVE + MAX_CALLED + 1 };

/* What a value can call; NULL if nothing is known, or if only the caller can say. */
Function *run_resolve_code(Run *run, const State *state, const Term *term, guint32 value);

/* What a value of the body can hold, whoever the caller is; NULL for value 0, or if nothing is known. */
Function *run_any_code(const Run *run, guint32 value);

/* The class that the object is exactly of, or NULL. */
Sym *run_exact_type(Run *run, const Term *object);

/* Fills `bindings`, which has room for MAX_BINDINGS, with what the generic summary asks for. */
Context run_context(Run *run, const State *state, const Call *call, const Summary *generic,
                    Binding *bindings);

/* apply.c: a callee's summary, in the caller's words. */
const Term *run_translate(Run *run, const State *state, const Call *call, const Term *term);
bool run_allows(Run *run, const State *state, const Call *call, const Effect *effect);
State *run_apply(Run *run, State *state, const Call *call, const Summary *summary);

/* lean.c */
bool run_is_lean(const Run *run);
bool run_is_spent(const Run *run);
/* Gives up all but the latest of what a state knows outside its frame. */
void lean_trim(Run *run, State *state);
/* Notes the loss if a forgotten value could have said which lock this is. */
void lean_note_lock(Run *run, const Term *lock);
/* Whether one state can stand for all the outcomes of a call, and that state. */
bool lean_may_blur(const State *state, const Summary *summary);
State *lean_return(Run *run, State *state, const Call *call, const Summary *summary);

/* repeats.c */
typedef struct {
    guint64 plain, holds; /* hashes of a state's argument tests and releases, and of its holds */
} Occasion;

/* Effects with one key add the same to a summary, if it keeps them brief. */
typedef struct {
    guint64 key;
    guint cost;
} Repeat;

bool constraint_tests_argument(const Constraint *constraint);
Occasion occasion_of(const State *state);
bool repeat_is_possible(const State *state, const Effect *effect);
/* The effect's locks are in the caller's words, and its condition in the callee's. */
Repeat repeat_of(Run *run, const State *state, const Call *call, const Effect *effect, const Trace *step,
                 const Occasion *occasion);
bool repeat_is_known(const Run *run, Repeat repeat); /* at no greater cost */
void repeat_note(Run *run, Repeat repeat);

/* actions.c */
State *run_model(Run *run, State *state, const Call *call, const Model *model);
/* Throws what the callee's `throw_model` says, and tells whether the call can return too. */
bool run_throw_model(Run *run, const State *state, const Call *call);
State *run_outside(Run *run, State *state, const Call *call);
/* An event that a model says the call has. */
void run_emit_modelled(Run *run, const State *state, const Call *call, Effect effect, guint16 evidence);

/* thread_actions.c */
void run_thread_action(Run *run, State *state, const Call *call, const Action *action);

/* library_locks.c */
State *run_library_lock_action(Run *run, State *state, const Call *call, const Action *action);

/* value_actions.c */
const Term *run_setting_of(Run *run, const Term *object); /* the address of what `configures` keeps */
void run_value_action(Run *run, State *state, const Call *call, const Action *action);

/* The operand as a value of the caller's body, or 0. */
guint32 call_operand_value(const Call *call, Operand operand);

/* thread_end.c. The effect is an EFFECT_THREAD_END whose path starts in this function. */
void run_end_thread(Run *run, const State *state, const Op *at, const Effect *end);
void run_defer(Run *run, State *state, const Call *call, const Action *action);
State *run_deferred(Run *run, State *state, const Call *call, const Action *action);
/* For ACTION_CALL_FIELD. The second needs the first to hold. */
bool run_knows_field_call(const State *state, const Call *call, const Action *action);
State *run_field_call(Run *run, State *state, const Call *call, const Action *action);

/* marks.c */
void run_mark_lock(Run *run, State *state, const Call *call, const Action *action);

/* For a constant that is stored in a system field, as a mutex's initialiser does. */
void run_note_stored_mutex(Run *run, State *state, const Call *at, const Term *address, const Term *pointer);
void run_note_checking_tag(Run *run, const State *state, const Call *at, const Term *field, gint64 value);

/* lock_actions.c */
State *run_lock_action(Run *run, State *state, const Call *call, const Action *action);
const Term *run_operand(Run *run, const Call *call, Operand operand);
Hold run_hold(Run *run, const Call *call, const Term *lock, guint mode); /* as this call takes it */
void run_acquire(Run *run, State *state, Hold hold);
void run_take(Run *run, State *state, Hold hold); /* waits for it first */
/* The state becomes the one that succeeds, followed by one that fails. */
State *run_attempt(Run *run, State *state, const Call *call, Hold hold, Attempt success);
void run_release(Run *run, State *state, const Term *lock);

/* A condition wait frees `lock`, or the lock of that guard, and takes it again under the others. Returns it
 * if a caller may be the one that holds it, or else NULL. */
const Term *run_retake(Run *run, const State *state, const Term *lock, const Trace *path);

/* lock_steps.c: tells the solver where the project's code takes and releases locks. */
void tell_take(const Run *run, const Hold *hold);
void tell_hold(const Run *run, const Hold *hold); /* with or without a wait */
void tell_release(const Run *run, const Term *lock, const Hold *held);
void tell_given_take(const Run *run, const Call *call, const Effect *callees, const Term *lock);
void tell_retake(const Run *run, const Term *lock, const Trace *wait);

/* spins.c */
State *run_update(Run *run, State *state, const Call *call, const Action *action);
State *run_spin(Run *run, State *state, const Call *call, const Action *action);
/* Whether a loop reads the word of a lock that is held. It goes on to take it, as if the holder had let go.
 */
bool spin_is_polled(const Run *run, const State *state, const Term *word);
/* A taker comes to its take whatever it first read in the word. */
void spin_forget_tests(State *state, const Term *word);
bool spin_is_retried(const Run *run, const Term *word);
/* A callee that takes a word which an earlier one has leaked does not know of that, so its store is no
 * release of that hold. */
void spins_forget_retaken(Run *run, const State *before, State *state, const Call *call,
                          const Summary *summary);
/* Whether a hold of the callee's outcome is that of an exchange's wrapper, whose result this call drops. */
bool spin_is_mere_store(const Run *run, const Call *call, const Hold *hold);
/* For a hold of the callee's outcome that awaits its mark. False if the call stores no lock's mark. */
bool spin_learn_mark(Run *run, const State *before, const Call *call, const Snapshot *outcome, Hold *hold);
/* Whether a call in a loop tries for the word that the term reads, so that its present value says nothing. */
bool spin_waits_for(const Run *run, const Snapshot *outcome, const Term *term);
/* An atomic store. If it clears or lowers a word that is spun on, it releases a caller's hold, or one by
 * another name. */
void spin_store(Run *run, State *state, const Call *call, const Term *word, const Term *value);
void spin_note_store(Run *run, State *state, const Term *address, const Term *value);
/* The state can leave the present block only by this edge. */
void spins_decided(Run *run, State *state, guint edge);
/* For a finished run: proves the holds of a lock's fast path, and drops those of flags. Returns whether it
 * changed any outcome. */
bool spins_settle(Run *run);

/* tickets.c. The state leaves the present block by this edge. */
void tickets_branch(Run *run, State *state, const Term *condition, guint edge);

/* semaphores.c */
State *run_semaphore_action(Run *run, State *state, const Call *call, const Action *action);

void semaphore_start(Run *run, const State *state, const Call *at, const Term *semaphore, const Term *count);

/* It is known to start at another count than one. */
static inline bool semaphore_is_signal(const Term *semaphore)
{
    return semaphore->sym && semaphore->sym->starts_otherwise && !semaphore->sym->may_start_at_one;
}

/* monitors.c. For a store of the body, before it is made. */
void monitors_store(Run *run, State *state, const Op *op, const Term *address, const Term *value);

/* guards.c. Each forgets the holds whose guard has gone out of sight: the first where a function returns, the
 * second where a callee may destroy a guard. */
void guards_leave_function(Run *run, State *state);
void guards_before_call(Run *run, State *state, const Summary *summary);
/* A clean-up with no source ends this object. What becomes of a lock that it points to is not known. */
void guards_end_unseen(Run *run, State *state, const Term *guard);

/* lock_names.c. An order is the hazard of taking one lock while another is held. */
const Term *lock_for_callers(Run *run, const Term *lock);
void order_shorten(Run *run, Effect *order);

/* Whether a caller can say more about which locks they are, or show that they are one. */
bool order_needs_caller(const Effect *order);

/* Whether a rule can come to report this hazard. Most takes under a lock are harmless, and they are many. */
bool take_under_lock_matters(Run *run, const Effect *hazard);

/* steps.c. A step is the call that leads to `next`; it is valid until run_keep_step copies it. */
Trace run_step(Run *run, const Call *call, const Trace *next);
const Trace *run_keep_step(Run *run, const Trace *step);

/* variants.c. Adds a copy of the effect to `list`, unless one that is there can stand for it. */
void run_keep_effect(Run *run, Effect *effect, GPtrArray *list);
bool run_already_has(const Run *run, const Effect *effect, const Trace *path);
bool effect_is_order(const Effect *effect);

/* effects.c. Records an event, and a hazard for each lock that is held. Copies what it keeps, but for the
 * tail of the path. */
void run_emit(Run *run, const State *state, Effect effect);
void run_emit_rising(Run *run, const State *state, Effect effect);

/* Whether a constraint on the term can become part of an effect's condition. */
bool constraint_is_kept(const Term *term);

/* counted.c. The first rewrites the outcomes of a finished run, the second the states after a call. */
void counted_recognise(Run *run);
void counted_release(Run *run, const State *before, State *after, const Call *call, const Summary *summary);

/* Whether the block asserts which thread owns something. That prevents no fault of a lock: it is the fault,
 * found a moment earlier, and only in a build that has assertions. */
bool counted_is_only_asserted(Run *run, const Block *block, const Term *condition);

/* sweeps.c. The first is for a state that comes to a loop's head, the second for the states after a call. */
void sweeps_arrive(Run *run, State *state, guint32 head);
void sweeps_release(State *after, const Summary *summary);

/* disputes.c. Each returns whether it changed any outcome. The first drops the leaks that go with them. */
bool run_forget_mirrored(Run *run);
bool run_forget_disputed(Run *run);

/* leaks.c. The first notes candidates on a way out. The second keeps those that other ways release. */
void run_note_leaks(Run *run, const State *state, const Trace *leaves, bool by_exception);
void run_confirm_leaks(Run *run);

/* outcome.c */
void run_return(Run *run, State *state);
Summary run_finish(Run *run);

/* What a state returns. For an object, its whole value, such as what a smart pointer holds. */
const Term *run_result(Run *run, const State *state);
