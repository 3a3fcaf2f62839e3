/* One replay for one claim. This is the contract between the files of the second look. */
#pragma once

#include "rules/engine/interpret/replay/replay.h"
#include "rules/engine/refute/second_look.h"

typedef enum {
    LEG_GUIDED,   /* it goes on at `op`, as the claim's witness does */
    LEG_OPEN,     /* it goes on wherever a summary has the like of the claim's event */
    LEG_APPROACH, /* it is on the way to the function in which the story starts */
} LegKind;

struct Leg {
    LegKind kind;
    const Claim *claim;
    Function *function; /* whose frame it is for; NULL for any */
    const Op *op;
    Function *callee; /* what the witness calls there, past any choice */
    bool is_certain;  /* the witness knew that callee */
    bool is_first;    /* the story starts in its frame */
    bool starts_path; /* so does the effect's path */
    const Leg *next;
};

/* How a way differs from the claim's witness. */
typedef struct {
    bool lacks_context; /* it came by other callers */
    const Trace *path;  /* NULL if it is the witness's, and so is the rest */
    const Term *subject;
    Exception exception;
    guint8 tests;
} Way;

/* The best way found so far. */
typedef struct {
    bool is_found;
    Evidence evidence;
    Spark trigger;
    const char *tests; /* the deciding ones, a line each, if an account is kept */
    Way way, then;
} Arrival;

typedef struct {
    Engine *engine;
    guint (*doubt)(Evidence evidence);
    bool keeps_account;
    const Claim *claim;
    const Leg *then;              /* the first leg of the claim's `then` */
    GHashTable *approach;         /* a set of Function *: those that an approach may enter; may be NULL */
    Way exit;                     /* while the handler is pursued: the way to the exit */
    Evidence exit_links;          /* and the evidence of its steps */
    const Term *taken;            /* a lock that is taken again under another name, or NULL */
    const Writes *before_handler; /* what the handlers that may run earlier than the claim's write */
    Arrival best;
    Spark done_before; /* one-time set-up that a way needed, and that has run already; else it has no text */
    GPtrArray *unexplained; /* Op *: the calls whose callees could tell more about the best way */
    Replay replay;
} Search;

/* For a topic that comes to a number. */
static inline guint search_read(const Search *search, Topic topic)
{
    return reads_get(search->replay.reads, topic)->number;
}

/* oracle.c: an Oracle, whose data is this. */
typedef struct {
    Engine *engine;
    GPtrArray *shapes; /* Shape *: gains those that it makes */
} Oracles;

void oracle_answer(Read *read, void *data);
/* What a READ_ANSWER asks. It points into the topic. */
Question topic_question(const Topic *topic);

/* legs.c. They live in `arena`. With `is_open`, they leave the witness as soon as the claim allows. */
const Leg *legs_of(Arena *arena, const Claim *claim, bool is_open, const Trace *context);
const Leg *leg_approaching(Arena *arena, const Leg *first);
const Trace *first_in_body(const Trace *step); /* where the legs of a path start, or NULL */

/* quest.c */
extern const Quest claim_quest;
Effect way_effect(const Way *way, const Claim *claim);

/* origin.c: where a tested value comes from, in order of how freely the outside world chooses it. */
typedef enum {
    ORIGIN_DATA,     /* the program's own memory */
    ORIGIN_MISUSE,   /* the status of a call that fails only on misuse */
    ORIGIN_ARGUMENT, /* of main, or of an exported function */
    ORIGIN_OUTSIDE,  /* what a call to outside code gave */
} OriginKind;

typedef struct {
    OriginKind kind;
    const Term *term;     /* the part of the value that it is about */
    const Passed *passed; /* the call that gave it, or NULL */
    bool is_payload;      /* it is computed from what that call has read, so it is no status */
} Origin;

Origin test_origin(const Test *test);
/* The numbers that a test leaves to the leftmost operand of its term, or NULL if it does not say. */
const Range *test_operand_range(const Test *test);
/* The variable or field that it tests, or NULL. */
Sym *test_sym(const Test *test);
bool test_is_of_loop(const Test *test);
/* Adds the calls behind a test whose callees have a body that was not visited. */
void test_add_unexplained(const Test *test, GPtrArray *ops);
void term_add_unexplained(const Replay *replay, const Term *term, GPtrArray *ops);

/* weigh.c: Quest.weigh. */
guint32 weigh_test(Replay *replay, const Test *test);

/* reading.c. What a state's past says of the story that it has just completed in `frame`. Adds
 * to `unexplained`. False if that shows that the story cannot happen. */
bool read_arrival(const Search *search, const Frame *frame, const State *state, Arrival *arrival,
                  GPtrArray *unexplained);

/* first_use.c. One-time set-up on the way to a frame. */
typedef struct {
    const Frame *frame; /* of the function that sets up, or NULL if there is none */
    Place place;
    bool has_run; /* by proof */
    Evidence evidence;
} FirstUse;

/* `reason` is the open test behind `test`, or that test itself. */
FirstUse first_use_of(const Search *search, const Test *test, const Test *reason);

bool has_many_users(const Function *function);
bool is_head_of_list(const Function *tester, const Sym *pointer);

/* An open test that a fault depends on. It may do so through a later branch, which its outcome decides. */
typedef struct {
    const Test *test;
    bool is_failure, is_assertion; /* it, or that branch */
} Decider;

/* trigger.c */
Spark trigger_of_test(const Decider *decider, TriggerKind kind);
/* The trigger of a way from a story's callers. If they leave no test open, it names the one that they settle,
 * which is the story's `own` trigger. */
Spark trigger_from_above(Codebase *codebase, Spark above, Spark own);
Spark trigger_of_lookup(const Decider *decider, const Function *lookup);
Spark trigger_of_model(const Search *search, const Effect *effect, TriggerKind kind);
Spark trigger_of_first_use(const Search *search, const FirstUse *use);
