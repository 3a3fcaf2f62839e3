/* The locks that exit handlers take, and the order of the handlers. */
#include "rules/engine/program/link.h"
#include "rules/engine/query/dispatch.h"

static void index_take(Engine *engine, const ExitHandler *handler, const Effect *take)
{
    HandlerTake *entry = arena_copy(engine->codebase->arena, &(HandlerTake){handler, take}, sizeof *entry);
    lock_index_add(engine->handler_takes, 0, take->subject, entry);
}

void handlers_index_locks(Engine *engine)
{
    for (guint i = engine->handlers->len; i-- > 0;) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Summary *summary =
            engine_summary(engine, handler->bound, TRAIT_LOCKS | TRAIT_THREADS | TRAIT_DISPATCHES);
        FOR_EACH_EFFECT (dispatch, summary, EFFECT_DISPATCH)
            FOR_EACH (const Effect, take, dispatch_takes(engine, dispatch))
                index_take(engine, handler, take);
        FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
            index_take(engine, handler, take);
    }
}

bool handler_take_runs(Engine *engine, const HandlerTake *entry, Ending ending, ProgramSet programs)
{
    const Function *registrar = entry->handler->registrar;
    programs = programs_meet(engine->codebase, programs, registrar ? registrar->programs : PROGRAMS_ALL);
    return handler_ending(entry->handler) == ending &&
           engine_same_program(engine, programs, entry->take->path->programs);
}

bool handler_is_over_in(const Engine *engine, const ExitHandler *handler, const Function *running)
{
    if (handler->code == running)
        return true;
    FOR_EACH (const ExitHandler, other, g_hash_table_lookup(engine->handlers_of, running)) {
        bool is_later = other->phase == PHASE_ATEXIT && other->registrar == handler->registrar &&
                        other->site < handler->site;
        if (is_later || (other->phase == PHASE_UNLOAD && handler->phase < PHASE_UNLOAD))
            return true;
    }
    return false;
}

static int compare_takes(gconstpointer left, gconstpointer right)
{
    guint a = effect_cost((*(const HandlerTake *const *)left)->take);
    guint b = effect_cost((*(const HandlerTake *const *)right)->take);
    return (a > b) - (a < b);
}

GPtrArray *engine_handler_takes(Engine *engine)
{
    GPtrArray *takes = g_ptr_array_new();
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Summary *summary = engine_summary(engine, handler->bound, TRAIT_LOCKS | TRAIT_THREADS);
        FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
            if (take->subject != engine->solver->loader && engine_takes_lock(engine, take))
                g_ptr_array_add(takes, arena_copy(engine->codebase->arena, &(HandlerTake){handler, take},
                                                  sizeof(HandlerTake)));
    }
    g_ptr_array_sort(takes, compare_takes);
    return takes;
}

GPtrArray *handler_takes_that(const GPtrArray *takes, HandlerFilter *accepts, void *data)
{
    GPtrArray *accepted = g_ptr_array_new();
    for (guint i = 0; i < takes->len; i++)
        if (accepts(takes->pdata[i], data))
            g_ptr_array_add(accepted, takes->pdata[i]);
    return accepted;
}
