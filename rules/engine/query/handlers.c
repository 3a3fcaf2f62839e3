/* Where an exit under a lock meets the handlers that it runs. */
#include "rules/engine/program/link.h"
#include "rules/engine/query/dispatch.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/usage.h"

static void index_take(Engine *engine, const ExitHandler *handler, const Effect *take)
{
    HandlerTake entry = {handler, take};
    lock_index_add(engine->codebase, engine->handler_takes, take->subject,
                   arena_copy(engine->codebase->arena, &entry, sizeof entry));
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

static bool runs_for(Engine *engine, const HandlerTake *entry, Ending ending, ProgramSet programs)
{
    const Function *registrar = entry->handler->registrar;
    programs = programs_meet(engine->codebase, programs, registrar ? registrar->programs : PROGRAMS_ALL);
    return handler_ending(entry->handler) == ending &&
           engine_same_program(engine, programs, entry->take->path->programs);
}

static bool runs_after(Engine *engine, const HandlerTake *entry, const Effect *hazard)
{
    const Function *registrar = entry->handler->registrar;
    return runs_for(engine, entry, (Ending)hazard->mode, engine_programs_of(engine, hazard)) &&
           (!registrar || programs_use(engine, registrar->programs, hazard->held.taken->function));
}

bool store_contradicts(const Cell *store, const Constraint *need)
{
    return store->value->kind == TERM_CONSTANT && lock_match(store->address, need->term->left) &&
           !range_has(need->range, store->value->number);
}

/* Whether what the exiting thread stored in a place, or else saw there, is not what a handler needs. */
static bool exit_contradicts(const Snapshot *exit, const Constraint *need)
{
    const Term *place = need->term->left;
    for (guint i = 0; i < exit->cell_count; i++)
        if (lock_match(exit->cells[i].address, place))
            return store_contradicts(&exit->cells[i], need);
    for (guint i = 0; i < exit->constraint_count; i++) {
        const Constraint *seen = &exit->constraints[i];
        if (seen->term->kind == TERM_INITIAL && lock_match(seen->term->left, place))
            return !range_overlaps(need->range, seen->range);
    }
    return false;
}

/* Whether a flag on the way to the exit makes the handler skip its lock. */
static bool is_skipped(const Effect *hazard, const Effect *take)
{
    for (guint i = 0; i < take->when.constraint_count; i++) {
        const Constraint *need = &take->when.constraints[i];
        if (need->term->kind == TERM_INITIAL && exit_contradicts(&hazard->when, need))
            return true;
    }
    for (guint i = 0; i < take->when.released_count; i++)
        if (lock_match(take->when.released[i], take->subject))
            return true;
    return false;
}

/* exit() does not run the handler that called it a second time. */
static bool is_own_hold(const Effect *hazard, const HandlerTake *entry)
{
    const Function *holder = hazard->held.taken->function;
    bool is_called = false;
    FOR_EACH (const Function, caller, holder->callers)
        is_called |= caller->is_live;
    return holder == entry->handler->code && !is_called && !function_is_exported(holder);
}

static bool may_wait_forever(Engine *engine, const HandlerTake *entry, const Effect *hazard)
{
    const Hold *held = &hazard->held;
    return lock_may_match(held->lock, entry->take->subject) && runs_after(engine, entry, hazard) &&
           lock_blocks(engine, hazard, entry->take) && !is_own_hold(hazard, entry) &&
           !relock_is_handled(engine, hazard, entry->take);
}

guint32 handler_take_evidence(const Effect *hazard, const Effect *take)
{
    return lock_match_evidence(hazard->held.lock, take->subject) |
           (is_skipped(hazard, take) ? EVIDENCE_ALLOWED_FOR : 0);
}

static bool is_far_fetched(const Effect *hazard, const Effect *take)
{
    return handler_take_evidence(hazard, take) & ~EVIDENCE_BY_TYPE;
}

static guint64 cost_of_wait(const Effect *hazard, const Effect *take)
{
    return (guint64)handler_take_evidence(hazard, take) * 4 + effect_cost(take) +
           (is_far_fetched(hazard, take) ? G_MAXUINT32 : 0);
}

static int compare_waits(gconstpointer left, gconstpointer right, gpointer hazard)
{
    guint64 a = cost_of_wait(hazard, (*(HandlerTake *const *)left)->take);
    guint64 b = cost_of_wait(hazard, (*(HandlerTake *const *)right)->take);
    return (a > b) - (a < b);
}

GPtrArray *engine_blockable_handlers(Engine *engine, const Effect *hazard)
{
    GPtrArray *waits = g_ptr_array_new();
    FOR_EACH (HandlerTake, entry, lock_index_find(engine->handler_takes, hazard->held.lock))
        if (may_wait_forever(engine, entry, hazard))
            g_ptr_array_add(waits, entry);
    g_ptr_array_sort_with_data(waits, compare_waits, (void *)hazard);
    return waits;
}

bool engine_blocks_handler(Engine *engine, const Effect *hazard)
{
    FOR_EACH (const HandlerTake, entry, lock_index_find(engine->handler_takes, hazard->held.lock))
        if (lock_match(hazard->held.lock, entry->take->subject) && !is_far_fetched(hazard, entry->take) &&
            may_wait_forever(engine, entry, hazard))
            return true;
    return false;
}

bool handler_is_over_in(const Engine *engine, const ExitHandler *handler, const Function *running)
{
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *other = engine->handlers->pdata[i];
        bool is_later = other->phase == PHASE_ATEXIT && other->registrar == handler->registrar &&
                        other->site < handler->site;
        bool is_last = other->phase == PHASE_UNLOAD && handler->phase < PHASE_UNLOAD;
        if (other->code == running && (other == handler || is_later || is_last))
            return true;
    }
    return false;
}

Match engine_handler_match(Engine *engine, const Effect *hazard)
{
    Match best = MATCH_NONE;
    FOR_EACH (const HandlerTake, entry, lock_index_find(engine->handler_takes, hazard->held.lock)) {
        Match match = lock_match(hazard->held.lock, entry->take->subject);
        match = entry->take->path->evidence & EVIDENCE_WIDE ? MIN(match, MATCH_BY_TYPE) : match;
        best = match > best && runs_after(engine, entry, hazard) ? match : best;
    }
    return best;
}

const HandlerTake *engine_locking_handler(Engine *engine, Ending ending, ProgramSet programs,
                                          HandlerFilter *accepts, void *data)
{
    HandlerTake best = {0};
    for (guint i = 0; i < engine->handlers->len; i++) {
        HandlerTake entry = {engine->handlers->pdata[i], NULL};
        const Summary *summary = engine_summary(engine, entry.handler->bound, TRAIT_LOCKS | TRAIT_THREADS);
        FOR_EACH_EFFECT (take, summary, EFFECT_TAKE) {
            entry.take = take;
            if ((!best.take || effect_cost(take) < effect_cost(best.take)) &&
                take->subject != engine->solver->loader && engine_takes_lock(engine, take) &&
                runs_for(engine, &entry, ending, programs) && (!accepts || accepts(take, data)))
                best = entry;
        }
    }
    return best.take ? arena_copy(engine->codebase->arena, &best, sizeof best) : NULL;
}
