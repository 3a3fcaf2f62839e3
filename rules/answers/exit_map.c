/* What runs at exit, with the locks that each takes and what it waits for. */
#include "rules/answers/answers.h"
#include "rules/answers/programs.h"
#include "rules/answers/sites.h"
#include "rules/engine/program/link.h"

enum { MAX_EXITS_SHOWN = 100 };

typedef struct {
    LockIndex *hazards;  /* the exits that block some handler */
    GHashTable *shown;   /* cache: a hash of what exits_for asks, to its result */
    ProgramSet programs; /* the only ones that count */
} Exits;

static GPtrArray *find_exits(Engine *engine, const Exits *exits, Ending ending, const Effect *take)
{
    ProgramSet programs = programs_meet(engine->codebase, take->path->programs, exits->programs);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *anchors = g_ptr_array_new();
    FOR_EACH_LIKE (const Effect, hazard, exits->hazards, ending, take->subject) {
        if (anchors->len == MAX_EXITS_SHOWN)
            return anchors;
        if (lock_match(hazard->held.lock, take->subject) &&
            engine_same_program(engine, engine_programs_of(engine, hazard), programs) &&
            g_hash_table_add(seen, cause_of_hold(&hazard->held)))
            g_ptr_array_add(anchors, (void *)story_anchor(hazard));
    }
    return anchors;
}

/* Trace *: the places that can exit with the lock of the take. */
static const GPtrArray *exits_for(Engine *engine, const Exits *exits, Ending ending, const Effect *take)
{
    gpointer key =
        GSIZE_TO_POINTER(hash_mix(hash_mix(GPOINTER_TO_SIZE(take->subject), ending), take->path->programs));
    if (!g_hash_table_contains(exits->shown, key))
        g_hash_table_insert(exits->shown, key, find_exits(engine, exits, ending, take));
    return g_hash_table_lookup(exits->shown, key);
}

static void add_exits(const GPtrArray *anchors, HandlerLock *out)
{
    for (guint i = 0; i < anchors->len; i++) {
        const Trace *at = anchors->pdata[i];
        g_autofree char *name = story_name(at->function);
        story_add_step(out->exits, at->function, at->op,
                       g_strdup_printf("%s can exit while it holds the lock", name));
    }
}

static void add_locks(Engine *engine, const ExitHandler *handler, const Exits *exits, Handler *out)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Summary *summary = engine_summary(engine, handler->bound, TRAIT_LOCKS | TRAIT_THREADS);
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE) {
        const Trace *at = trace_last_in_project(take->path);
        if (!at || (take->path->evidence & EVIDENCE_WIDE) || take->subject == engine->solver->loader ||
            (exits->programs != PROGRAMS_ALL &&
             !engine_same_program(engine, take->path->programs, exits->programs)) ||
            !g_hash_table_add(seen, lock_name(take->subject)))
            continue;
        g_autofree char *name = lock_name(take->subject);
        HandlerLock *lock = handler_add_lock(out, name);
        lock->taken_at = story_location(at->function, at->op);
        add_exits(exits_for(engine, exits, handler_ending(handler), take), lock);
    }
}

static char *wait_text(const Function *callee)
{
    const Model *model = callee->model;
    const char *what = model_action(model, ACTION_JOIN)       ? "joins a thread"
                       : model_action(model, ACTION_TAKE_ONE) ? "waits on a semaphore"
                       : !model_action(model, ACTION_WAIT)    ? "waits on a condition, with a time limit,"
                       : model_action(model, ACTION_RETAKE)   ? "waits on a condition"
                                                              : "waits for another thread";
    return g_strdup_printf("%s in %s", what, callee->sym->symbol.name);
}

static void add_waits(Engine *engine, Sites *sites, const ExitHandler *handler, ProgramSet programs,
                      Handler *out)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GArray *leads = sites_leads(sites, handler->code, DEED_WAIT);
    out->waits = steps_new();
    for (guint i = 0; i < leads->len; i++) {
        const Lead *lead = &g_array_index(leads, Lead, i);
        const Trace *own = trace_last_in_project(lead->path);
        const Function *where = own ? own->function : handler->registrar;
        if (!where || !engine_same_program(engine, lead->path->programs, programs) ||
            !sites_may_wait(sites, handler->bound, &lead->deed))
            continue;
        const Op *op = own ? own->op : function_site(where, handler->site);
        if (g_hash_table_add(seen, cause_at(where, op, "")))
            story_mark(story_add_step(out->waits, where, op, wait_text(lead->deed.callee)), STEP_WAIT,
                       lead->deed.callee, NULL);
    }
}

static LockIndex *index_blocking_exits(Engine *engine)
{
    LockIndex *hazards = lock_index_new(engine->codebase);
    for (guint i = engine->hazards->len; i-- > 0;) {
        const Effect *hazard = engine->hazards->pdata[i];
        if (hazard->kind == EFFECT_EXIT && hold_is_intended(&hazard->held) && story_anchor(hazard) &&
            engine_blocks_handler(engine, hazard))
            lock_index_add(hazards, hazard->mode, hazard->held.lock, hazard);
    }
    return hazards;
}

static const Function *home_of(const ExitHandler *handler)
{
    return handler->registrar ? handler->registrar : handler->code;
}

/* `programs` and `sites` are NULL for a check. */
static void add_handlers(Engine *engine, const Programs *programs, Sites *sites, Results *results)
{
    g_autoptr(LockIndex) hazards = index_blocking_exits(engine);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Exits exits = {hazards, shown, programs ? programs_chosen(programs) : PROGRAMS_ALL};
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Function *where = home_of(handler);
        if (!function_is_project(where) || (programs && programs_membership(programs, where) != PART_OF_IT))
            continue;
        const Op *op = handler->registrar ? function_site(where, handler->site) : NULL;
        g_autofree char *name = story_handler_name(handler);
        g_autofree char *cause = cause_at(where, op, name);
        Handler *out = g_hash_table_lookup(seen, cause);
        if (!out) {
            out = results_add_handler(results, name, exit_phase_name(handler->phase));
            g_hash_table_insert(seen, g_steal_pointer(&cause), out);
            out->at = story_location(where, op);
            add_locks(engine, handler, &exits, out);
        }
        if (programs && !out->programs) {
            out->programs = g_ptr_array_new_with_free_func(g_free);
            add_waits(engine, sites, handler, exits.programs, out);
        }
        if (programs)
            programs_name(programs, where, out->programs);
    }
}

void answer_exit_map(Engine *engine, Results *results)
{
    add_handlers(engine, NULL, NULL, results);
}

static void admit_unused(Engine *engine, const Programs *programs, const char *program, Results *results)
{
    guint count = 0;
    for (guint i = 0; i < engine->handlers->len; i++) {
        const Function *where = home_of(engine->handlers->pdata[i]);
        count += function_is_project(where) && programs_membership(programs, where) == PART_NOT_USED;
    }
    if (count)
        g_ptr_array_add(results->limitations,
                        g_strdup_printf("%u %s left out, of libraries that %s is not seen to use", count,
                                        count == 1 ? "handler is" : "handlers are", program));
}

bool answer_handlers(Engine *engine, const char *program, Results *results, GError **error)
{
    g_autoptr(Programs) programs = programs_new(engine);
    if (program && !programs_choose(programs, program, error))
        return false;
    g_autoptr(Sites) sites = sites_new(engine);
    add_handlers(engine, programs, sites, results);
    admit_unused(engine, programs, program, results);
    return true;
}
