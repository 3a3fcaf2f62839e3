/* The second look at a candidate: its story is replayed with the context that summaries drop. If that refutes
 * it, the other ways to the same fault are tried. What is left says which evidence it rests on, and what sets
 * it off. */
#pragma once

#include "db/results/results.h"
#include "rules/engine/query/engine.h"

typedef enum {
    CLAIM_EVENT, /* the effect happens: under its hold if it has one, and an exception leaves the path's start
                  */
    CLAIM_SITE,  /* the last op of the effect's path is reached */
    CLAIM_LEAK,  /* the function that took the effect's hold returns with it */
} ClaimKind;

/* What a rule would report. The story starts at the effect's context, or else at its path. */
typedef struct Claim Claim;
struct Claim {
    ClaimKind kind;
    Effect effect;
    const ExitHandler *handler; /* the handler that the story starts in, or NULL */
    const Claim *then;          /* what a handler goes on to do after the exit, or NULL */
    Function *joined;           /* the routine of the thread that is joined under the hold, or NULL */
    Evidence evidence;          /* what the rule knows that it rests on */
    bool is_brief;              /* it is worth one narrow replay and no more */
    bool is_use;                /* it is a fault only at one time, as a use of what may be gone is */
    const Trace *place;         /* a step that every way must take, with an exception of that type; or NULL */
    bool is_guess;              /* no summary has it, so it is nothing unless a replay gets there */
    guint fair_doubt;           /* a way with no more than this is as good as any */
};

/* A call of outside code, and a result of it that decides a test. */
typedef struct {
    const char *callee; /* NULL if there is none */
    const Function *caller;
    Place place;
    gint64 result;
} SparkCall;

/* The texts live in the codebase's arena. */
typedef struct {
    TriggerKind kind;
    const char *text;
    const Function *function; /* of the test, or NULL */
    Place place;
    SparkCall call;
} Spark;

typedef struct {
    bool is_refuted;   /* no way to the fault can run, and no replay that showed it lost a path */
    bool is_cut_short; /* it ran out of steps before it found a way */
    bool is_further;   /* look_further made it */
    Evidence evidence;
    Spark trigger; /* or, if it is refuted, the proof */
    Effect effect; /* the claim's, or that of a better way */
    Effect then;   /* likewise */
    guint steps;
    const char *account; /* a line for each replay and for each test that it depends on, or NULL */
} Look;

/* Keeps what looks can share. */
typedef struct Looker Looker;

/* From this doubt on, a story is unproven. */
enum { HOPELESS = 2 };

/* `doubt` says how much a set of evidence counts against a story; 0 for not at all. */
Looker *looker_new(Engine *engine, guint (*doubt)(Evidence evidence), bool keeps_accounts);
void looker_free(Looker *looker);

/* All its replays together take at most `budget` steps, and the search for another way than a hopeless
 * witness at most `patience`. */
Look second_look(Looker *looker, const Claim *claim, guint budget, guint patience);

/* Of all its looks. */
typedef struct {
    gint64 microseconds;    /* without those of the summaries that they asked for */
    guint replayed, reused; /* searches: a look has one for each place that it starts from */
} LookCosts;

LookCosts looker_costs(const Looker *looker);

/* A look at something that needs no path, or that another look's story needs besides. */
Look look_always(const char *text);
Look look_refuted(const char *proof);
void look_add(Look *look, const Look *other);
