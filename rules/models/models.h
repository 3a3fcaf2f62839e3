/* What functions do when their bodies are missing or are not to be believed. docs/models.md has the format.
 *
 * A row matches qualified names and lists actions. The comment on each kind gives its YAML key and, in
 * brackets, the keys of the same row that qualify it. */
#pragma once

#include "rules/models/document.h"

/* docs/limits.md states this. */
#define MODELS_MAX_ROWS 2000

/* How a row names an operand: `this`, a parameter counted from 1, `result`, or the name of a global or
 * member. */
typedef enum { OPERAND_NONE, OPERAND_THIS, OPERAND_PARAMETER, OPERAND_RESULT, OPERAND_NAMED } OperandKind;

typedef struct {
    OperandKind kind;
    guint parameter;
    const char *name;
    const Node *node; /* where it is written, or NULL */
} Operand;

typedef enum { ENDING_EXIT, ENDING_QUICK_EXIT, ENDING_ABRUPT } Ending; /* exit, quick_exit, abrupt */

/* What a try-lock or timed lock returns when it succeeds. */
typedef enum { ATTEMPT_NONE, ATTEMPT_ZERO, ATTEMPT_NONZERO } Attempt; /* zero, nonzero */

/* How an atomic operation combines what a variable holds with its value. A swap replaces it. */
typedef enum { UPDATE_SWAP, UPDATE_ADD, UPDATE_SUB, UPDATE_OR, UPDATE_AND, UPDATE_XOR, UPDATE_NAND } Update;

/* What an atomic operation returns: what the variable held before or holds after, or whether it stored. */
typedef enum { YIELD_NOTHING, YIELD_OLD, YIELD_NEW, YIELD_SUCCESS } Yield; /* nothing, old, new, success */

typedef enum {
    ACTION_LOCK,          /* locks: A [shared, recursive, try]. A blocking lock returns 0 */
    ACTION_UNLOCK,        /* unlocks: A. Returns 0 */
    ACTION_LOCK_ALL,      /* locks_all: true. Takes every lockable argument, in a safe order */
    ACTION_GUARD_ALL,     /* guards_all: true. `this` remembers every lockable argument */
    ACTION_UNGUARD_ALL,   /* unguards_all: true. Releases what `this` remembers */
    ACTION_GUARD,         /* guard: true. The lock() and unlock() that its body calls are a lock's */
    ACTION_SPIN,          /* spins: A [try, value: B]. In a loop, an atomic exchange to B takes A */
    ACTION_ONCE,          /* once: A [routine: B]. Runs B, with the later arguments, holding control A */
    ACTION_RECURSIVE,     /* makes_recursive: A [value: B or attributes: B; equals: N or mask: N] */
    ACTION_RECURSIVE_TAG, /* recursive_when: N. Matches a field, whose value N makes its mutex recursive */
    ACTION_EXIT,          /* exits: ENDING [always, unless_zero: A, aborts_if: B, replaced_by] */
    ACTION_THROW,         /* throws: [TYPE, BASE...] or TYPE [always, unless_inspected: B, class_of: A,
                             in_destructor] */
    ACTION_NEVER_THROW,   /* never_throws: true */
    ACTION_HANDLER,       /* exit_handler: true. The function itself runs at exit */
    ACTION_REGISTER,      /* registers_handler: A [ending] */
    ACTION_THREAD,        /* starts_thread: A [handle: B] */
    ACTION_JOIN,          /* joins: A [refuses_own: N]. It returns N if A is the calling thread */
    ACTION_DETACH,        /* detaches: A */
    ACTION_CANCEL,        /* cancels: A */
    ACTION_MUST_JOIN,     /* must_be_joined: true. Aborts on a joinable thread, or starts such a one */
    ACTION_WAIT,          /* waits: true. Blocks until another thread signals */
    ACTION_FORK,          /* forks: true */
    ACTION_FORK_HOOK,     /* fork_hooks: true. Every argument runs around a fork */
    ACTION_SIGNAL,        /* signal_handler: A [value: B]. For signal B */
    ACTION_SIGNAL_FIELD,  /* holds_signal_handler: true. Matches a field */
    ACTION_LOADER,        /* needs_loader: true [first_call] */
    ACTION_DRIVER,        /* driver: NAME [unloading: N]. N is the status that says that it has shut down */
    ACTION_LOOKUP,        /* may_return_null: true */
    ACTION_DEREFERENCE,   /* dereferences: [A...] or A [by_reference]. One action for each operand */
    ACTION_DELETER,       /* deleter: A. A is called later to release an object */
    ACTION_CALL,      /* calls: A [repeat]. Calls A before it returns; on `this`, with the other arguments */
    ACTION_HOLD_CODE, /* holds_function: A. The object, or else the result, now calls A */
    ACTION_LOAD,      /* loads: A. Returns what A holds */
    ACTION_SET,       /* sets: A [value: B]. A now holds B, or zero */
    ACTION_COPY,      /* copies: A [value: B]. A now holds what B holds */
    ACTION_MOVE,      /* moves: A [value: B]. As a copy, and B is left empty */
    ACTION_SWAP,      /* swaps: A [value: B] */
    ACTION_CONSUME,   /* consumes: true. Takes over its arguments, and destroys no live object */
    ACTION_OWNER,     /* owner: true. Does nothing when `this` is empty */
    ACTION_SHARED_OWNER, /* shared_owner: true. May destroy the object that `this` points to */
    ACTION_RETURN,       /* returns: N */
    ACTION_COMPARE,      /* compares: A [value: B]. Returns whether they are equal */
    ACTION_INSPECT,      /* inspects: A. Tells what A contains */
    ACTION_REFER,        /* keeps_addresses: true. Does not touch what its arguments point to */
    ACTION_TELL_FILLED,  /* tells_filled: A. Returns zero exactly if A holds nothing */
    ACTION_TELL_EMPTY,   /* tells_empty: A. Returns zero exactly if A holds something */
    ACTION_OWN_THREAD,   /* own_thread: true. Returns the calling thread's identity */
    ACTION_SHARE_THIS,   /* points_to_this: true. Returns a smart pointer to `this` */
    ACTION_OWN_PROCESS,  /* own_process: true. Returns the calling process's identity */
    ACTION_TEST_LOOKUP,  /* tests_lookup: true. Tells whether the last lookup failed */
    ACTION_WAKE,         /* wakes: true. Ends another thread's wait */
    ACTION_RELIABLE,     /* fails_only_on_misuse: true. Nothing outside the program makes it fail */
    ACTION_COMPARE_TEXT, /* compares_text: A [value: B]. Returns 0 if the strings are equal */
    ACTION_REPORT,       /* reports_failure: true. Its result says how something outside the program went */
    ACTION_COMPUTE,      /* computes: true. Its result follows from its arguments and what they point to */
    ACTION_LOAD_SLOT,    /* loads_slot: A. Returns what the thread's slot for key A holds */
    ACTION_SET_SLOT,     /* sets_slot: A [value: B]. That slot now holds B */
    ACTION_NEW_KEY,      /* creates_key: A [routine: B]. Makes the key at A. B runs when a thread ends */
    ACTION_DELETE_KEY,   /* deletes_key: A. That key's routine no longer runs */
    ACTION_DEFER,        /* defers: A [value: B]. `this` remembers to call A with B */
    ACTION_RUN_DEFERRED, /* runs_deferred: true [unless_zero: A]. Makes that call, and forgets it */
    ACTION_CALL_FIELD,   /* calls_field: [F, A, S]. In what parameter 1 points to, calls F with A unless S is
                            zero */
    ACTION_SHIELD,       /* catches_thread_end: true. Its caller's own code runs when the thread ends */
    ACTION_LANDING,      /* jump_lands: true. A long jump can come back to its call */
    ACTION_JUMP,         /* jumps: true. Leaves for such a call, and releases nothing on the way */
    ACTION_END_THREAD,   /* ends_thread: true. Unwinds the calling thread */
    ACTION_CHECKING,     /* checking_when: N. In place of the recursive value, N asks for error checks */
    ACTION_REFUSE,  /* refuses_relock: N [if_checking, always]. Returns N to the lock's exclusive holder */
    ACTION_INHERIT, /* also_locks_on: N. Holds the lock when it returns N, too */
    ACTION_RETAKE,  /* retakes: A. Frees lock A, or the lock of guard A, and takes it again */
    ACTION_FIND_SYMBOL, /* looks_up: A [into: B]. Returns the function that text A names, or stores it at B */
    ACTION_CONDITION,   /* on_condition: A. The row's `waits`, `retakes` or `wakes` is on that condition */
    ACTION_TAKE_ONE,    /* takes_one: A [try, value: B]. Takes one, or B, from semaphore A */
    ACTION_GIVE_ONE,    /* gives_one: A [value: B]. Adds one, or B, to semaphore A */
    ACTION_START_COUNT, /* starts_count: A [value: B]. Semaphore A starts at B */
    ACTION_UPDATE,      /* updates: A [by, yields, value or value_at: B, expected or expected_at: C].
                           Atomically combines A with B, or with 1. Given C, only if A equals C */
    ACTION_SKIP_NULL,   /* ignores_null: A. If A is known to be null, the call only returns zero */
    ACTION_NEW_LOCK,    /* creates_recursive: A. Returns a new recursive lock, or stores one where A points */
    ACTION_LOCK_OF,     /* returns_lock_of: A [recursive]. Returns the same lock whenever it is given A */
    ACTION_KEEP,        /* guards: A [shared, recursive]. `this` remembers lock A, and whether it took it */
    ACTION_RELEASE_KEPT, /* releases_guarded: true. Releases that lock if `this` has it */
    ACTION_RELOCK_KEPT,  /* relocks_guarded: true. Takes it again unless `this` has it */
    ACTION_CONFIGURE,    /* configures: A [value: B]. Object A keeps B as its setting */
    ACTION_ADD_HOOK,     /* adds_hook: A [list: NAME]. Adds function A to a library's own list */
    ACTION_RUN_HOOKS,    /* runs_hooks: NAME. Calls the functions on that list */
    ACTION_JOIN_HELD, /* joins_held: A. Destroys what container A holds, which joins any self-joining thread
                       */
    ACTION_RETHROW,   /* rethrows: A. Throws what the routine of thread A throws */
    ACTION_SIGNAL_ACTION, /* sets_signal_action: A [value: B]. Installs the structure A for signal B */
    ACTION_KEEP_CALLBACK, /* keeps_callback: A [list: NAME, repeat]. Replaces what NAME has, or adds to it */
    ACTION_DROP_CALLBACK, /* drops_callback: NAME */
    ACTION_OPEN_LIBRARY,  /* opens_library: A [mask: N]. For good if flags A have those bits, or with no mask
                           */
    ACTION_CLOSE_LIBRARY, /* closes_library: A */
    ACTION_NAME_LIBRARY,  /* names_library: true. Tells which library an address is in */
    /* These say only how threads wait for each other. */
    ACTION_BLOCK,           /* blocks: true [value: B; equals: N or mask: N]. Can wait for ever for something
                               outside; given B, only if B is N or lacks the bits N */
    ACTION_READ_DESCRIPTOR, /* reads_descriptor: A. Blocks likewise, unless A is a file's */
    ACTION_READ_STREAM,     /* reads_stream: A. Blocks likewise if A is the standard input */
    ACTION_OPEN_FILE,       /* opens_file: true. Returns a file's descriptor */
    ACTION_INTERRUPT,       /* interrupts: A. May end a call that blocks on descriptor A, or in thread A */
    ACTION_CLOSE,           /* closes_descriptor: A. Likewise, but only a call on the other end of A */
    ACTION_END_CONDITION,   /* destroys_condition: A. Blocks while a thread waits on A */
    ACTION_STOPPABLE,       /* stoppable: true. The row's wait ends when its thread is asked to stop */
    ACTION_FUTURE_OF,       /* future_of: A. Returns a future that waits for promise A */
    ACTION_PAUSE,           /* pauses: true. Lets other threads run for a while */
    ACTION_POINTER,         /* is_pointer: true. The row is for calls through a field of that name */
} ActionKind;

/* The names of made-up fields: a key's slot in the calling thread, whether a mutex checks for errors, and
 * what `configures` keeps. */
#define THREAD_SLOT "the thread's slot"
#define ERROR_CHECKING "its error checking"
#define OBJECT_SETTING "its setting"

typedef struct {
    ActionKind kind;
    const Node *node; /* where it is written, or NULL */
    Operand a, b, c;
    Ending ending;
    Attempt attempt;
    Update update;
    Yield yield;
    bool b_is_address; /* B points to the value */
    bool c_is_address; /* C points to the expected value, and receives the old one */
    bool shared, recursive, always, repeat;
    bool by_reference;    /* A is the address of the pointer */
    bool in_destructor;   /* only while the object is being built or destroyed */
    bool first_call;      /* only the first such call in a process does it */
    bool if_checking;     /* only a mutex that checks for errors does it */
    bool b_is_attributes; /* B was given as `attributes` */
    bool has_number, number_is_mask;
    gint64 number;
    const char *const
        *names; /* NULL-terminated: the exception and its bases, or the driver's or list's name */
    const char *replaced_by; /* a field; where the project stores a function in it, that runs instead */
} Action;

/* An item of a row's `cases`: `if: A` or `if_setting: A`, with `is: N`, `has_bits: N` or neither, which means
 * "is not zero". One with no test always fits. */
typedef struct {
    Operand tested;
    bool is_setting, has_number, number_is_mask;
    gint64 number;
    guint first_action, action_count; /* among its row's */
} ModelCase;

/* Whether it atomically puts the value B in A. */
static inline bool action_exchanges(const Action *action)
{
    return action->kind == ACTION_SPIN ||
           (action->kind == ACTION_UPDATE && action->update == UPDATE_SWAP && !action->b_is_address);
}

/* What still counts of a body that a user's row stands beside. Its exits, exceptions and result never do if
 * the row speaks of those. */
typedef enum {
    REST_UNASKED,  /* `follow_body` alone decides */
    REST_FOLLOWED, /* all: it runs after the actions */
    REST_ASIDE,    /* all that happens on the way, but the actions alone say how the call returns */
    REST_ENDINGS,  /* its exits and exceptions: the rest is the workings of the row's lock */
} Rest;

/* A row: `match` (PCRE2, the whole qualified name), optional `signature` and `unless_signature` (PCRE2,
 * searched in Symbol.signature), `because`, `source`, `follow_body`, and the actions in the order written. */
typedef struct Model {
    const Action *actions;
    guint action_count;     /* the row's own, and then those of its cases */
    const ModelCase *cases; /* the first that fits a call acts, after the row's own actions */
    guint case_count;
    const char *because; /* ends "which can call exit() ..."; may be NULL */
    const char *source;  /* where the row was checked; may be NULL */
    bool follow_body;    /* the body runs as well, after the actions */
    bool is_builtin; /* gives way to a body outside system headers; a user's row, or `overrides_body`, does
                        not */
    bool is_users;
    bool is_about_throwing;        /* a user's row that says nothing else, and so takes no other's place */
    const struct Model *with_body; /* stands for it where there is a body outside system headers, or NULL */
    Rest rest;                     /* of that one */
} Model;

typedef struct Models Models;

/* The built-in rows. */
Models *models_new(void);
void models_free(Models *models);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Models, models_free)

/* Adds a user's list of rows, which must outlive `models`. */
bool models_add(Models *models, const Node *list, GError **error);

/* The first row that matches and is not only about throwing, a user's before the built-in ones, or NULL. It
 * lives as long as `models`. A NULL signature is one that is not known, and fits any row. */
const Model *models_find(Models *models, const char *name, const char *signature);

/* Likewise the first of the user's that is only about throwing, unless an earlier row speaks of that too. */
const Model *models_find_throwing(Models *models, const char *name, const char *signature);

/* Row *, in the order written. */
const GPtrArray *models_user_rows(const Models *models);

/* Sets `error` and returns false if a pattern has passed its matching limit in any models_find. */
bool models_check(const Models *models, GError **error);

/* The first action of this kind, or NULL. `model` may be NULL. */
const Action *model_action(const Model *model, ActionKind kind);

/* Whether the action only says what a call leaves behind or takes back, or how it blocks. That changes no
 * state of a run. */
bool action_only_records(ActionKind kind);

/* Whether the row says more of a call than what kind of result it has. `model` may be NULL. */
bool model_describes_call(const Model *model);

/* Whether it has only the actions from ACTION_BLOCK to ACTION_PAUSE. A call then runs as if there were no
 * row. */
bool model_is_about_blocking(const Model *model);

/* The YAML key of an action. */
const char *action_name(ActionKind kind);
