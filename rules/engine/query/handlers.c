/* Where an exit under a lock meets the handlers that it runs. */
#include "rules/engine/program/link.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/usage.h"

void handlers_index_locks(Engine *engine)
{
    for (guint i = engine->handlers->len; i-- > 0;) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Summary *summary = engine_summary(engine, handler->bound, TRAIT_LOCKS | TRAIT_THREADS);
        FOR_EACH_EFFECT (take, summary, EFFECT_TAKE) {
            HandlerTake entry = {handler, take};
            lock_index_add(engine->codebase, engine->handler_takes, take->subject,
                           arena_copy(engine->codebase->arena, &entry, sizeof entry));
        }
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

static bool waits_forever(Engine *engine, const HandlerTake *entry, const Effect *hazard)
{
    const Hold *held = &hazard->held;
    if ((entry->take->path->evidence & EVIDENCE_WIDE) || !runs_after(engine, entry, hazard))
        return false;
    return lock_blocks(engine, held->lock, held->mode, entry->take->mode) &&
           !is_skipped(hazard, entry->take) && !is_own_hold(hazard, entry) &&
           !relock_is_handled(engine, held, entry->take);
}

const HandlerTake *engine_blocked_handler(Engine *engine, const Effect *hazard, bool *by_type)
{
    const HandlerTake *best = NULL;
    guint least = G_MAXUINT;
    FOR_EACH (const HandlerTake, entry, lock_index_find(engine->handler_takes, hazard->held.lock)) {
        Match match = lock_match(hazard->held.lock, entry->take->subject);
        guint cost = effect_cost(entry->take) + (match == MATCH_EXACT ? 0 : 1024);
        if (match && cost < least && waits_forever(engine, entry, hazard)) {
            best = entry;
            least = cost;
            *by_type = match == MATCH_BY_TYPE;
        }
    }
    return best;
}

bool engine_handler_takes(Engine *engine, const Effect *hazard)
{
    FOR_EACH (const HandlerTake, entry, lock_index_find(engine->handler_takes, hazard->held.lock))
        if (lock_match(hazard->held.lock, entry->take->subject) &&
            !(entry->take->path->evidence & EVIDENCE_WIDE) && runs_after(engine, entry, hazard))
            return true;
    return false;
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
                take->subject != engine->solver->loader && !(take->path->evidence & EVIDENCE_WIDE) &&
                runs_for(engine, &entry, ending, programs) && (!accepts || accepts(take, data)))
                best = entry;
        }
    }
    return best.take ? arena_copy(engine->codebase->arena, &best, sizeof best) : NULL;
}
