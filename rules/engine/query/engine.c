#include "rules/engine/query/engine.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/graph/initial.h"
#include "rules/engine/interpret/interpret.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/named.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/reach.h"

/* A mark on an object that has no name would speak for every semaphore of its class. */
static bool starts_at_one(const Engine *engine, const Hold *hold)
{
    Terms *terms = engine->solver->terms;
    if (term_object(hold->lock)->kind == TERM_GLOBAL &&
        initial_content(engine->codebase, terms, hold->lock) == term_constant(terms, 1))
        return true;
    const Term *start = term_field(terms, hold->lock, named_made_up(engine->codebase, STARTS_AT_ONE));
    FOR_EACH_LIKE (const Effect, mark, engine->recursive, 0, start)
        if (lock_may_match(mark->subject, start) &&
            hold_word(&(Hold){mark->subject->left, .mode = HOLD_SEMAPHORE}) == hold_word(hold))
            return true;
    return false;
}

bool engine_holds_lock(const Engine *engine, const Hold *hold)
{
    if (!(hold->mode & HOLD_HOME_MADE))
        return true;
    if (hold_word(hold) && !g_hash_table_contains(engine->solver->given_back, hold_word(hold)))
        return false;
    return !(hold->mode & HOLD_SEMAPHORE) || starts_at_one(engine, hold);
}

bool engine_takes_lock(const Engine *engine, const Effect *take)
{
    guint mode = take_home_made_mode(take->path) & ~(guint)HOLD_SPIN;
    return engine_holds_lock(engine, &(Hold){take->subject, .mode = mode});
}

static void collect_mark(const Effect *effect, void *data)
{
    Engine *engine = data;
    if (effect->kind == EFFECT_RECURSIVE)
        lock_index_add(engine->recursive, 0, effect->subject, effect);
}

static void collect_hazard(const Effect *effect, void *data)
{
    Engine *engine = data;
    if (effect->kind != EFFECT_RECURSIVE && effect->kind != EFFECT_TERMINATE &&
        engine_holds_lock(engine, &effect->held) &&
        (effect->kind != EFFECT_TAKE || engine_takes_lock(engine, effect)))
        g_ptr_array_add(engine->hazards, (void *)effect);
}

static void collect_leaks(Engine *engine)
{
    const GPtrArray *instances = engine->solver->instances;
    for (guint i = 0; i < instances->len; i++) {
        const Summary *summary = &((const Instance *)instances->pdata[i])->summary;
        for (guint k = 0; k < summary->leak_count; k++) {
            Leak *leak = summary->leaks[k];
            if (engine_holds_lock(engine, &leak->hold) &&
                (hold_word(&leak->hold) || !(leak->hold.mode & HOLD_HOME_MADE)))
                g_ptr_array_add(engine->leaks, leak);
        }
    }
}

static bool hides_traits(const Function *choice)
{
    guint32 traits = 0;
    for (guint i = 0; i < choice->target_count; i++)
        traits |= choice->targets[i]->traits & (TRAIT_LOCKS | TRAIT_EXITS | TRAIT_THROWS | TRAIT_THREADS);
    return traits & ~choice->traits;
}

static void note_wide_choices(const Codebase *codebase)
{
    for (guint i = codebase->body_count; i < codebase->functions->len; i++) {
        const Function *choice = codebase->functions->pdata[i];
        FOR_EACH (Function, caller, function_is_wide(choice) && hides_traits(choice) ? choice->callers : NULL)
            function_note_loss(caller, LOSS_WIDE);
    }
}

Engine *engine_new(Codebase *codebase, const GPtrArray *libraries, SolverOptions options)
{
    Engine *engine = g_new0(Engine, 1);
    engine->codebase = codebase;
    engine->libraries = libraries;
    options.interpret = run_instance;
    engine->solver = solver_new(codebase, options);
    engine->handlers = g_ptr_array_new();
    for (guint i = 0; i < ROLE_COUNT; i++) {
        engine->roles[i] = g_ptr_array_new();
        engine->registrations[i] = g_hash_table_new(NULL, NULL);
    }
    engine->initialisers = g_ptr_array_new();
    engine->mains = g_ptr_array_new();
    engine->hazards = g_ptr_array_new();
    engine->leaks = g_ptr_array_new();
    engine->recursive = lock_index_new(codebase);
    engine->handler_takes = lock_index_new(codebase);
    engine->handlers_of = g_hash_table_new(NULL, NULL);
    engine->marking = g_hash_table_new(NULL, NULL);
    engine->waiters = waiters_table_new();
    engine->destroyers = g_hash_table_new(NULL, NULL);
    engine->reaches = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)reach_free);
    engine->accesses = g_hash_table_new(NULL, NULL);
    engine->usage = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    gint64 start = g_get_monotonic_time();
    graph_build(codebase);
    engine->graph_microseconds = g_get_monotonic_time() - start;
    registry_build(engine);
    solver_run_roots(engine->solver);
    handlers_index_locks(engine);
    solver_each_settled(engine->solver, collect_mark, engine);
    solver_each_settled(engine->solver, collect_hazard, engine);
    effects_sort(engine->hazards);
    collect_leaks(engine);
    note_wide_choices(codebase);
    return engine;
}

void engine_free(Engine *engine)
{
    for (guint i = 0; i < ROLE_COUNT; i++) {
        g_ptr_array_unref(engine->roles[i]);
        g_hash_table_unref(engine->registrations[i]);
    }
    g_ptr_array_unref(engine->handlers);
    g_ptr_array_unref(engine->initialisers);
    g_ptr_array_unref(engine->mains);
    g_ptr_array_unref(engine->hazards);
    g_ptr_array_unref(engine->leaks);
    lock_index_free(engine->recursive);
    lock_index_free(engine->handler_takes);
    g_hash_table_unref(engine->handlers_of);
    g_hash_table_unref(engine->marking);
    g_hash_table_unref(engine->waiters);
    g_hash_table_unref(engine->destroyers);
    g_hash_table_unref(engine->reaches);
    g_hash_table_unref(engine->accesses);
    g_hash_table_unref(engine->usage);
    orders_free(engine->orders);
    solver_free(engine->solver);
    g_free(engine);
}

const Summary *engine_summary(Engine *engine, Function *function, guint32 traits)
{
    static const Effect *const no_effects[1] = {NULL};
    static const Summary nothing = {.effects = no_effects};
    traits_compute(engine->codebase, function);
    return function->traits & traits ? solver_summary(engine->solver, function) : &nothing;
}

guint32 effect_traits(EffectKind kind)
{
    switch (kind) {
    case EFFECT_EXIT:
        return TRAIT_EXITS;
    case EFFECT_THROW:
        return TRAIT_THROWS;
    case EFFECT_TAKE:
        return TRAIT_LOCKS | TRAIT_THREADS;
    default:
        return TRAIT_THREADS;
    }
}

const Effect *engine_effect(Engine *engine, Function *function, EffectKind kind)
{
    const Summary *summary = engine_summary(engine, function, effect_traits(kind));
    const Effect *best = NULL;
    FOR_EACH_EFFECT (effect, summary, kind)
        if (!best || effect_cost(effect) < effect_cost(best))
            best = effect;
    return best;
}

const Action *site_action(const Function *function, guint site, ActionKind kind)
{
    const Function *callee = function->callees[site];
    return callee ? model_action(callee->model, kind) : NULL;
}

bool engine_same_program(Engine *engine, ProgramSet a, ProgramSet b)
{
    return programs_meet(engine->codebase, a, b) != PROGRAMS_NONE;
}

bool engine_has_threads(Engine *engine, ProgramSet programs)
{
    return programs == PROGRAMS_ALL || engine_same_program(engine, programs, engine->threaded);
}

bool function_has_role(const Function *code, Role role)
{
    return code->roles >> role & 1;
}

bool function_starts_as_thread(const Function *code)
{
    return function_has_role(code, ROLE_THREAD) || function_has_role(code, ROLE_TASK);
}

ProgramSet engine_programs_of(Engine *engine, const Effect *hazard)
{
    ProgramSet programs = hazard->path->programs;
    if (hazard->context)
        programs = programs_meet(engine->codebase, programs, hazard->context->programs);
    return hazard->held.taken ? programs_meet(engine->codebase, programs, hazard->held.taken->programs)
                              : programs;
}
