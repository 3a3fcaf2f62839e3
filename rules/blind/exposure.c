#include "rules/blind/exposure.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/support/story.h"

struct Exposures {
    Engine *engine;
    GHashTable *held;      /* a site_key to the Term of a lock */
    GHashTable *functions; /* Function * to Exposure * */
    GPtrArray *queue;      /* Function *: the keys of `functions`, nearest first */
    guint spread;          /* how many of those have passed it on */
};

/* GLib hashes only the low half of a pointer. */
static gpointer site_key(const Function *function, guint site)
{
    return GSIZE_TO_POINTER(hash_mix(0, (guint64)function->index << 32 | site));
}

bool hold_is_lock(const Engine *engine, const Hold *hold)
{
    return !(hold->mode & (HOLD_CHILD | HOLD_UNPROVEN)) && hold->lock != engine->solver->loader &&
           engine_holds_lock(engine, hold);
}

bool held_site_is_lock(const Engine *engine, const HeldSite *held)
{
    return hold_is_lock(engine, &(Hold){held->lock, .mode = held->mode});
}

/* A wide choice says too little of what runs. Its call is a blind spot of its own. */
static void expose(Exposures *exposures, Function *function, Exposure exposure)
{
    if (!function || function->kind == FUNCTION_OUTSIDE || function_is_wide(function) ||
        g_hash_table_contains(exposures->functions, function))
        return;
    Arena *arena = exposures->engine->codebase->arena;
    g_hash_table_insert(exposures->functions, function, arena_copy(arena, &exposure, sizeof exposure));
    g_ptr_array_add(exposures->queue, function);
}

static void expose_callees(Exposures *exposures, Function *function, guint site, Exposure exposure)
{
    exposure.distance++;
    expose(exposures, function->callees[site], exposure);
    expose(exposures, graph_indirect_callee(exposures->engine->codebase, function, site), exposure);
}

static void spread(Exposures *exposures)
{
    while (exposures->spread < exposures->queue->len) {
        Function *function = exposures->queue->pdata[exposures->spread++];
        Exposure exposure = exposure_of_function(exposures, function);
        for (guint i = 0; i < function->target_count; i++)
            expose(exposures, function->targets[i], exposure);
        for (guint site = 0; function_body_runs(function) && site < function_site_count(function); site++)
            expose_callees(exposures, function, site, exposure);
    }
}

static void start_from_holds(Exposures *exposures)
{
    const GArray *sites = exposures->engine->solver->held_sites;
    for (guint i = 0; i < sites->len; i++) {
        const HeldSite *held = &g_array_index(sites, HeldSite, i);
        if (!held->function->is_live || !held_site_is_lock(exposures->engine, held))
            continue;
        g_hash_table_insert(exposures->held, site_key(held->function, held->site), (void *)held->lock);
        expose_callees(exposures, held->function, held->site,
                       (Exposure){STAKE_LOCK, 0, held->function, held->lock});
    }
}

static void start_from_once_routines(Exposures *exposures)
{
    Codebase *codebase = exposures->engine->codebase;
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        bool may_call = function->is_live && (function->traits & TRAIT_ROOT) && function_is_project(function);
        for (guint site = 0; may_call && site < function_site_count(function); site++)
            if (site_action(function, site, ACTION_ONCE))
                expose_callees(exposures, function, site, (Exposure){STAKE_LOCK, 0, function, NULL});
    }
}

static void start_from_handlers(Exposures *exposures)
{
    const GPtrArray *handlers = exposures->engine->handlers;
    for (guint i = 0; i < handlers->len; i++) {
        Function *code = ((const ExitHandler *)handlers->pdata[i])->code;
        expose(exposures, code, (Exposure){STAKE_EXIT, 0, code, NULL});
    }
}

static void start_from_release_code(Exposures *exposures)
{
    const Codebase *codebase = exposures->engine->codebase;
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        if (function->is_live && function_is_project(function) &&
            (function_has(function, SYMBOL_DESTRUCTOR) || function_has_role(function, ROLE_DELETER)))
            expose(exposures, function, (Exposure){STAKE_RELEASE, 0, function, NULL});
    }
}

Exposures *exposures_new(Engine *engine, const GPtrArray *asked)
{
    Exposures *exposures = g_new(Exposures, 1);
    *exposures =
        (Exposures){engine, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), g_ptr_array_new(), 0};
    start_from_holds(exposures);
    start_from_once_routines(exposures);
    spread(exposures);
    start_from_handlers(exposures);
    spread(exposures);
    start_from_release_code(exposures);
    spread(exposures);
    for (guint i = 0; asked && i < asked->len; i++)
        expose(exposures, asked->pdata[i], (Exposure){STAKE_ASKED, 0, asked->pdata[i], NULL});
    spread(exposures);
    return exposures;
}

void exposures_free(Exposures *exposures)
{
    g_hash_table_unref(exposures->held);
    g_hash_table_unref(exposures->functions);
    g_ptr_array_unref(exposures->queue);
    g_free(exposures);
}

Exposure exposure_of_function(const Exposures *exposures, const Function *function)
{
    const Exposure *exposure = g_hash_table_lookup(exposures->functions, function);
    return exposure ? *exposure : NOT_EXPOSED;
}

Exposure exposure_of_site(const Exposures *exposures, const Function *function, guint site)
{
    const Term *lock = g_hash_table_lookup(exposures->held, site_key(function, site));
    return lock ? (Exposure){STAKE_LOCK, 0, function, lock} : exposure_of_function(exposures, function);
}

char *exposure_text(Exposure exposure)
{
    if (exposure.stake >= STAKE_ASKED)
        return NULL;
    if (!exposure.origin)
        return g_strdup("as an exit handler");
    g_autofree char *origin = story_name(exposure.origin);
    if (exposure.stake != STAKE_LOCK)
        return g_strdup_printf("in the %s %s", exposure.stake == STAKE_EXIT ? "exit handler" : "release code",
                               origin);
    if (!exposure.lock || !lock_sym(exposure.lock))
        return g_strdup_printf("while %s holds %s", origin, exposure.lock ? "a lock" : "a once control");
    g_autofree char *lock = lock_name(exposure.lock);
    return g_strdup_printf("while %s holds '%s'", origin, lock);
}
