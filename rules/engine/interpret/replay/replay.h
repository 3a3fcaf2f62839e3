/* The interpreter, run from the top down: a callee is entered with its caller's state, in a frame of its own.
 *
 * A frame is pursued or visited. A pursued one is on the way to what the replay is after, and no state comes
 * back from it. A visited one stands in for a summary that said too little, and returns. All other calls use
 * summaries.
 *
 * Whatever a replay forgets, it forgets towards "can happen". So what it does not reach cannot happen, unless
 * it has lost a path: see `is_clean`. It tells the solver nothing, and notes all that it reads: see reads.h.
 */
#pragma once

#include "rules/engine/interpret/replay/reads.h"
#include "rules/engine/interpret/run.h"

typedef struct Replay Replay;
typedef struct Leg Leg; /* what a pursued frame is after; the Quest defines it */

/* shape.c: what a replay needs of a body. */
struct Shape {
    Function *function;
    Layout layout;
    bool *is_doomed; /* for each block: every way on ends in a throw, or in a call that does not return */
    guint32 *joins;  /* see shape_join */
    bool has_clauses;
};

enum { NO_JOIN = G_MAXUINT32 };

Shape *shape_new(Solver *solver, Function *function);
void shape_free(Shape *shape);
/* The first block that all ways from a branch meet in again, those that are doomed aside; or NO_JOIN. */
guint32 shape_join(Shape *shape, guint32 block);
/* Whether this way from a branch is doomed and the other is not. */
bool shape_is_failure(const Shape *shape, const Block *block, guint edge);

struct Frame {
    Replay *replay;
    Run *caller;         /* NULL in the first; valid only while the frame runs */
    const Frame *parent; /* the caller's */
    Function *function;
    Function *choice; /* of which it is a target, or NULL */
    Call call;
    const Leg *leg; /* NULL if it is visited */
    Shape *shape;
    guint32 first; /* added to the numbers of its sites and locals, so that no two frames share a name */
    guint depth;
    guint cost; /* see Quest.cost */
    bool wants_throws;
    bool *is_useful;   /* for each block: whether it can lead on. NULL if all can */
    List **ways;       /* for each block and edge: the histories (Test) that went that way */
    List *turned_away; /* Test: each a history, with the call whose callee it could not enter */
    List *outer_holds; /* Trace: where another frame of its function took the locks that it is entered with */
    State *states;     /* those that wait to enter it, and then those that have returned */
    Frame *pursuits;   /* the callees that states wait to enter, linked by `next` */
    Frame *next;
};

typedef enum {
    TEST_OPEN,      /* a branch that the state could take both ways */
    TEST_DECIDED,   /* a branch that it could take one way */
    TEST_SPLIT,     /* one of several ways in which the call at `op` returns */
    TEST_THROWN,    /* the call at `op` throws */
    TEST_ONCE,      /* the once at `op` runs its routine */
    TEST_FORGOTTEN, /* no test: `term` was in `range` until a call may have changed it */
} TestKind;

/* One entry in a state's past. `earlier` links the whole history. `outer` links the chain of the tests that
 * the present point depends on: a branch leaves it where its ways meet again. */
struct Test {
    TestKind kind;
    guint depth; /* in the history */
    const Test *earlier, *outer;
    const Frame *frame;
    const Block *block; /* NULL for a call */
    guint edge;
    guint32 join;
    const Op *op;
    guint32 site;     /* of the call, among all frames' */
    const Term *term; /* NULL for a branch with no condition */
    const Range *range;
    bool is_failure;  /* see shape_is_failure */
    guint32 evidence; /* see Quest.weigh */
    Tests thrown_on;  /* TEST_THROWN: as the callee's summary says */
};

/* A call that a replay has passed, to say where an unknown came from. */
typedef struct {
    const Frame *frame;
    Call call;
    const Term *contents[3]; /* of the first arguments that are locals, or NULL */
    bool is_visited;
} Passed;

/* What a replay is after. Each function but `weigh` is called for pursued frames only. */
typedef struct {
    /* The leg of the call's callee, which has a body, or NULL if it leads nowhere. */
    const Leg *(*lead)(Run *run, const State *state, const Call *call);
    guint (*cost)(const Replay *replay, const Leg *leg,
                  const Call *call); /* of the best way that it may lead to */
    /* False only for a site at which no `lead`, `meet` or `pass` can succeed. */
    bool (*may_lead)(const Frame *frame, guint32 site);
    /* What a call through a pointer is taken to reach, given what it can hold. Either may be NULL. */
    Function *(*expect)(const Frame *frame, const Op *op, Function *any);
    void (*pass)(Run *run, const State *state, guint32 site); /* before each op */
    void (*meet)(Run *run, const State *state,
                 const Effect *effect);          /* an event, or an exception that leaves */
    void (*leave)(Run *run, const State *state); /* a return */
    /* The Evidence that any path through a TEST_OPEN rests on. */
    guint32 (*weigh)(Replay *replay, const Test *test);
    /* The only function that the frame's leg goes on in, or NULL. */
    const Function *(*next_function)(const Frame *frame);
} Quest;

struct Replay {
    Solver *solver;
    Reads *reads;
    StatePool *pool;
    const Quest *quest;
    void *data;
    GHashTable *visits; /* a set of Op *: the calls whose callees are visited */
    guint budget;       /* in steps; the quest may set it to 0 when it has seen enough */
    /* Statics have their initial values, all the project's callees are visited, and short loops are unrolled.
     */
    bool is_from_start;
    guint width;         /* how many states that hold the same locks stay apart */
    bool is_alone;       /* no other thread can hold a lock */
    bool is_hasty;       /* only a small callee is visited for the context that its summary wants */
    bool follows_throws; /* out of pursued frames too */
    /* A hold outlasts the take of a lock like one that a callee left, and the release of another lock with
     * the same wrapper. */
    bool keeps_holds;
    const Writes *background; /* what other threads may write at any time */

    /* Set by the replay. What is in the arena, and passing terms, last until replay_clear. */
    Arena *arena;
    guint steps;
    guint32 names;
    bool is_clean;       /* it has lost no path, and has not run out of steps */
    bool has_skipped;    /* a callee, since it is hasty */
    bool is_blurred;     /* states that knew different things were merged */
    const Test *stop;    /* the last branch that a state had to take away from what it was after, or NULL */
    GHashTable *passed;  /* a site to its Passed */
    GHashTable *classes; /* the Term of an object that the replay has built to its class */
};

/* frames.c. Runs `function` as the first frame. `object` is its `this`, or NULL for any. `changed` is what
 * has been written since the start. */
void replay_run(Replay *replay, Function *function, const Leg *leg, const Term *object,
                const Writes *changed);
void replay_clear(Replay *replay);
/* Pursues a function that nothing calls at this point, such as an exit handler. */
void replay_go_on(Run *run, const State *state, const Call *call, const Leg *leg, const Writes *changed);
/* Whether a call would enter a frame like one that it is in already: of the same function, on the same leg,
 * and with no other constant or function for an argument. */
bool frame_repeats(const Frame *frame, const Call *call, const Leg *leg);
/* The step by which a frame was entered, followed by `path`. */
const Trace *frame_step(const Frame *frame, const Trace *path);

/* reads.c: the common topics. */
const Summary *replay_summary(const Replay *replay, Function *function);
const Writes *replay_writes(const Replay *replay, const Function *function);
const Stored *replay_stored(const Replay *replay, Sym *sym);
const Term *replay_initial(const Replay *replay, const Term *address);
void replay_read_body(const Replay *replay, Function *function);

/* history.c */
const Passed *replay_passed(const Replay *replay, guint32 site); /* NULL if no call made that name */
/* For a TEST_DECIDED, the last test at which its path parted from one that went the other way, or NULL. */
const Test *test_reason(const Test *test);
void history_turn_away(Run *run, const State *state, const Call *call);
void history_add(Run *run, State *state, Test test);

/* memory.c */
void memory_begin(Run *run);
/* Forgets what these writes may change. */
void memory_clobber(Run *run, State *state, const Writes *writes, guint32 site);
/* The term as it would be had no call changed anything. */
const Term *term_unchanged(Terms *terms, const Term *term);
