/* What is known at one point on some paths through a function: the locks held, what has been stored, and
 * which way the branches went. Everything is relative to the function's entry. When a state is full it
 * forgets. */
#pragma once

#include "rules/engine/values/term.h"

typedef struct Leak Leak;
typedef struct Test Test;
typedef struct Clobber Clobber;

typedef struct {
    const Term *term;
    const Range *range;
} Constraint;

typedef struct {
    const Term *address, *value;
} Cell;

typedef enum {
    HOLD_SHARED = 1 << 0,
    HOLD_RECURSIVE = 1 << 1,
    HOLD_ONCE = 1 << 2,
    HOLD_SPIN = 1 << 3,
    HOLD_UNPROVEN = 1 << 4, /* an atomic that was set outside any loop, and may be a mere flag */
    HOLD_CHILD = 1 << 5,    /* no lock: this is the child of a fork */
    HOLD_GROUPED = 1 << 6,  /* one of several that are being taken in a safe order */
    HOLD_COUNTED = 1 << 7,  /* recursive by hand; see counted.c */
    HOLD_SWEPT = 1 << 8,    /* stands for all that a loop has taken, if it ran at all; see sweeps.c */
    HOLD_SEMAPHORE = 1 << 9,
    HOLD_MONITOR = 1 << 10, /* a variable that is set after a wait for it to be clear; see monitors.h */
} HoldMode;

/* Each is a lock only if some taker gives it back. */
enum { HOLD_HOME_MADE = HOLD_SPIN | HOLD_SEMAPHORE | HOLD_MONITOR };

typedef struct {
    const Term *lock;
    const Trace *taken;
    Leak *leak; /* set once it has left a function that releases it on other paths */
    guint mode;
    guint8 mark;      /* the low byte of what was stored in a spin lock to take it */
    bool awaits_mark; /* what was stored is an argument, which may yet turn out to be no mark */
    bool has_guard;   /* an object's destructor will release it */
} Hold;

/* The variable or field by which a home-made lock is known, or NULL. A semaphore's is that of its wrapper. */
static inline Sym *hold_word(const Hold *hold)
{
    bool is_wrapped =
        (hold->mode & HOLD_SEMAPHORE) && hold->lock->kind == TERM_FIELD && term_sym(hold->lock->left);
    return term_sym(is_wrapped ? hold->lock->left : hold->lock);
}

enum { MAX_CONSTRAINTS = 72, MAX_CELLS = 144, MAX_HOLDS = 12, MAX_RELEASED = 8 };

/* How a state in a replay came to be; see replay.h. */
typedef struct {
    const Test *history, *chain;
    const Clobber *clobbers;
    guint32 evidence; /* of the tests in its history */
} Past;

typedef struct State {
    struct State *next;
    guint constraint_count, cell_count, hold_count, released_count;
    bool is_replayed; /* it speaks of several frames, and has all the room of its arrays */
    bool is_pending;
    bool has_branched;
    bool is_speculative;     /* in a catch clause that no known exception reaches */
    const Term *last_tested; /* by the nearest branch */
    const Term *returned;    /* by the call just made */
    const Op *returned_at;
    Past past;
    Constraint constraints[MAX_CONSTRAINTS];
    Cell cells[MAX_CELLS];
    Hold holds[MAX_HOLDS];
    const Term *released[MAX_RELEASED]; /* locks that a caller took */
} State;

/* How much of an array a state may fill. */
static inline guint state_room(const State *state, guint size)
{
    return state->is_replayed ? size : size / 3;
}

/* States that are kept for reuse. */
typedef struct {
    Arena *arena;
    State *spare;
    guint count; /* spare or in use */
} StatePool;

/* A state that outlives its run. */
typedef struct {
    guint8 constraint_count, cell_count, hold_count, released_count;
    const Constraint *constraints;
    const Cell *cells;
    const Hold *holds;
    const Term *const *released;
} Snapshot;

/* What the operations need to know about the function that a state belongs to. */
typedef struct Memory Memory;
struct Memory {
    Terms *terms;
    guint parameter_count;
    const Cell *const *fixed; /* see fixed.h; a state's own cells come first */
    /* What an address that has no cell holds. Without this, what it held on entry. */
    const Term *(*read)(const Memory *memory, const State *state, const Term *address);
    /* Told of a cell that a full state gives up. May be NULL. */
    void (*lose)(const Memory *memory, State *state, const Term *address);
    void *data;
};

void state_assign(State *to, const State *from);
void state_restore(State *state, const Snapshot *snapshot); /* its constraints and cells */
Snapshot state_view(const State *state);
Snapshot snapshot_copy(const Snapshot *snapshot, Arena *arena);
bool snapshot_has_lookup(const Snapshot *snapshot); /* as the value of some cell */

/* What an address holds since `site` may have changed it. Site 0 stands for the last change, whichever. */
const Term *term_since(Terms *terms, const Term *address, guint32 site);

const Term *state_load(const Memory *memory, const State *state, const Term *address);
void state_store(const Memory *memory, State *state, const Term *address, const Term *value);

/* The parts of the fixed local that `address` lies in, or NULL. */
const Cell *memory_fixed(const Memory *memory, const Term *address);

/* Makes an object unknown, or a fixed local what it was at first. */
void state_forget(State *state, const Term *object);
void state_copy_object(const Memory *memory, State *state, const Term *to, const Term *from);

/* Stores `whole` at `to`, with the parts that the object at `from` has in `source`. */
void state_copy_parts(const Memory *memory, State *state, const Term *to, const State *source,
                      const Term *from, const Term *whole);

/* Forgets what was known about the unknowns of a site that runs again. */
void state_forget_site(Terms *terms, State *state, guint32 site);

/* The cell of exactly this address, and the constraint on exactly this term; or NULL. */
const Cell *state_cell(const State *state, const Term *address);
const Constraint *state_constraint(const State *state, const Term *term);
/* Replaces it, whatever it said. */
void state_constrain(State *state, const Term *term, const Range *range);

/* assume.c */
const Range *state_range(const Memory *memory, const State *state, const Term *term);

/* False if the state rules it out. */
bool state_assume(const Memory *memory, State *state, const Term *term, const Range *range);

/* Whether it has a constraint on a parameter itself. */
bool state_tests_parameter(const State *state);

void state_remove_constraint(State *state, guint index);
void state_remove_cell(State *state, guint index);
/* The same, and tells Memory.lose. */
void state_lose_cell(const Memory *memory, State *state, guint index);
void state_remove_hold(State *state, guint index);

void state_hold(State *state, Hold hold);

/* The place of the first of the holds that is of exactly this lock, or `count`. */
guint holds_find(const Hold *holds, guint count, const Term *lock);
bool state_holds(const State *state, const Term *lock);
bool state_holds_part_of(const State *state, const Term *object);

/* Releases with one shape count as one. Of an object that is unknown, or two pointers away, only the field
 * tells. */
guint64 release_shape(const Term *lock);
bool state_has_released(const State *state, const Term *lock);

/* Whether state_release would find a hold. */
bool state_may_hold(const State *state, const Term *lock);

/* Releases the hold that `lock` most likely means, and returns it. Failing that, notes that a caller's is
 * released and returns a hold with no lock. */
Hold state_release(State *state, const Term *lock);

/* Whether state_release would have no room for that note. */
bool state_would_lose_release(const State *state, const Term *lock);

/* merge.c */

/* Whether they hold the same locks; the second also asks that they have released the same of their callers'.
 */
bool states_own_the_same(const State *a, const State *b);
bool states_hold_the_same(const State *a, const State *b);

/* How much a merge would lose. Up to 1, nothing that matters. */
guint states_distance(const Memory *memory, const State *a, const State *b);

/* Makes `into` stand for both, with unknowns from `site`. A lock stays held only if both hold it. Returns
 * whether `into` changed. */
bool state_merge(const Memory *memory, State *into, const State *other, guint32 site);
/* The same, but `into` keeps its own locks, which `other` is given first. */
bool state_merge_under(const Memory *memory, State *into, State *other, guint32 site);
