/* One answer of `exitlint why`. This is the contract between the files that each give a part of it. */
#pragma once

#include "db/results/explanation.h"
#include "rules/answers/answers.h"
#include "rules/answers/lock_choice.h"
#include "rules/answers/sites.h"
#include "rules/blind/spots.h"

/* What all the answers to one question share. */
typedef struct {
    Engine *engine;
    Sites *sites;
    Looker *looker;
    const GArray *candidates;  /* Candidate */
    const GPtrArray *findings; /* Finding * */
    GPtrArray *spots;          /* Spot *: all that any of the answers can need */
    GHashTable *candidates_in; /* a Function to a List of its Candidates */
    GHashTable *hazards;       /* an Op to a List of the hazards that start there */
    GHashTable *handlers;      /* a set of Function *: the code of the exit handlers */
    GPtrArray *handler_takes;  /* HandlerTake * */
} Desk;

/* A set of functions that a search has met. */
typedef struct {
    GPtrArray *functions; /* the starts, and then the nearest first */
    GHashTable *links;    /* each to the one that it was met from; NULL for a start */
} Walk;

typedef struct {
    const Desk *desk;
    Explanation *out;
    Walk above;       /* from the function's instances to all that can call them; empty for a lock */
    GHashTable *told; /* a set of the candidates, findings and wrappers that it has dealt with, and of the ops
                         of abrupt ends */
    guint replays;    /* so far */
    GPtrArray *relied_on; /* HeldSite *: a reason rests on what is not done at these */
    bool needs_handlers;  /* a reason rests on what the exit handlers do not do */
} Inquiry;

/* walk.c. A walk down does not follow a call with very many targets. `starts` has Function *. */
Walk walk_up(const GPtrArray *starts);
Walk walk_down(Codebase *codebase, const GPtrArray *starts);
void walk_clear(Walk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

static inline bool walk_has(const Walk *walk, const Function *function)
{
    return g_hash_table_contains(walk->links, function);
}

static inline bool walk_starts_at(const Walk *walk, const Function *function)
{
    return walk_has(walk, function) && !g_hash_table_lookup(walk->links, function);
}

/* The start that a function was met from. */
Function *walk_origin(const Walk *walk, Function *function);

/* From the first call in `caller` of the function where `rest` starts. */
const Trace *trace_from_caller(Codebase *codebase, Function *caller, const Trace *rest);

/* For a walk up: the calls from `function` to its origin, followed by `rest`, which starts there. */
const Trace *walk_path(const Walk *walk, Codebase *codebase, Function *function, const Trace *rest);

/* Whether the path, which may be NULL, has a step in one of the starts. */
bool walk_is_passed(const Walk *walk, const Trace *path);

/* The step of a take's path that names the lock, which is above any wrapper. NULL if none is the project's.
 */
const Trace *take_site(const Desk *desk, const Effect *take);

/* reaches.c: the headline and the paths. */
Finding *note_of_function(Engine *engine, Function *function);

/* remarks.c */
void remark_on_line(Inquiry *inquiry, Function *function, guint line);
void remark_on_call(Inquiry *inquiry, RemarkKind kind, Function *function, guint site);
/* Each call of it in the project. */
void remark_on_callers(Inquiry *inquiry, const Function *function);
/* "'a', 'b' and 3 more" for an array of char *. The caller frees it. */
char *quoted_names(const GPtrArray *names);

/* outside.c. The first is for a function with a body too. The last is for a name that only a model has. */
void remark_on_models(Inquiry *inquiry, Function *function);
void explain_outside(Inquiry *inquiry, const GPtrArray *overloads); /* sets the note */
Explanation *explain_modelled(Codebase *codebase, const char *name);

/* lock_answer.c. The first fills in who takes it and what is called under it, and returns HeldSite *: the
 * sites at which it is held. The caller frees the array. */
GPtrArray *remark_on_lock(Inquiry *inquiry, const ChosenLock *lock);
Finding *note_of_lock(Engine *engine, const ChosenLock *lock);

/* mentions.c: the findings that a function or a lock is part of, and their candidates that were refuted. */
void mention_for_functions(Inquiry *inquiry);
void mention_for_lock(Inquiry *inquiry, const ChosenLock *lock);
/* Those of a rule at an op, or anywhere in the function for no op. Returns whether it has any candidate. */
bool mention_candidates(Inquiry *inquiry, const char *rule, const Function *function, const Op *op);

/* cuts.c. Each takes its text. `at` may be NULL. */
void inquiry_no_path(Inquiry *inquiry, const char *rule, const Trace *at, char *text);
void inquiry_refuted(Inquiry *inquiry, const char *rule, const Trace *at, Location test, char *text);

/* False, once the answer has all the reasons that it may have. Then it counts one as left out. */
bool inquiry_has_room(Inquiry *inquiry);

/* Replays a path that the call graph has. If it cannot run, or not with that lock held (which may be NULL),
 * adds the test that cuts it and returns true. `goal` is where it leads, as "exit". */
bool inquiry_cut(Inquiry *inquiry, const char *rule, const Trace *path, const HeldSite *held,
                 const char *goal);

/* The same from the function's callers, of which it tries a few. */
bool inquiry_cut_above(Inquiry *inquiry, const char *rule, const Trace *path, const char *goal);

/* quiet_locks.c: why no exit or second take under a lock is reported. The second is for one site. */
void explain_locks(Inquiry *inquiry);
void explain_held_site(Inquiry *inquiry, const HeldSite *held);

/* quiet_hazards.c: the same, for an event that a summary does have under a lock. */
void explain_hazard(Inquiry *inquiry, const Effect *hazard);

/* quiet_throws.c */
void explain_throws(Inquiry *inquiry);

/* unseen.c: what was not understood in all that the function can call, and that the reasons rest on. */
void explain_unseen(Inquiry *inquiry);
