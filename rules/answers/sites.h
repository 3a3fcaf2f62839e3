/* What one site of a body does, and which sites a call leads to. This goes by the call graph and by the
 * callees' summaries, and not by the conditions on the way. */
#pragma once

#include "rules/blind/exposure.h"

/* Keeps what is found out. Each array that is returned here is its own, unless that is said otherwise. */
typedef struct Sites Sites;

Sites *sites_new(Engine *engine);
void sites_free(Sites *sites);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sites, sites_free)

/* HeldSite *: those of a function at which it holds a lock, by site and with no repeats. */
const GPtrArray *sites_held(Sites *sites, const Function *function);

typedef enum {
    DEED_EXIT,   /* ends the process, and runs handlers */
    DEED_ABRUPT, /* ends it, and runs none */
    DEED_THROW,
    DEED_WAIT, /* for another thread */
    DEED_TAKE,
    DEED_TRY,
    DEED_RELEASE,
    DEED_KIND_COUNT,
} DeedKind;

/* What a site does itself, or through a callee that only a model or a lock's wrapper stands for. */
typedef struct {
    DeedKind kind;
    Function *function;
    guint site;
    Function *callee;    /* NULL for a throw or a store */
    const Term *lock;    /* in the function's words */
    Exception exception; /* of DEED_THROW */
} Deed;

/* Deed: those of a function's body, by site. */
const GArray *sites_deeds(Sites *sites, Function *function);

/* A deed, and the calls that lead to it. */
typedef struct {
    Deed deed;
    const Trace *path; /* ends at the deed's site */
} Lead;

/* Lead: the nearest way to each deed of this kind that calling the function can come to, the nearest first.
 */
const GArray *sites_leads(Sites *sites, Function *function, DeedKind kind);

/* The same for one site, whose own deeds come first. The caller frees the array. */
GArray *site_leads(Sites *sites, Function *function, guint site, DeedKind kind);

/* False if the function's summary rules out the DEED_WAIT of one of its leads. */
bool sites_may_wait(Sites *sites, Function *function, const Deed *wait);

enum { MAX_CALLEES = MAX_ARGUMENTS + 1 };

/* Fills `callees` with what a site calls and what a model makes that run, and returns their number. A task
 * has run on another thread, and only its exception comes here. */
guint site_callees(Codebase *codebase, Function *function, guint site, bool with_tasks, Function **callees);
