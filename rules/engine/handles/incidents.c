/* Which faults of an object's life are the class's, as opposed to an order of calls that no user would make.
 */
#include "rules/engine/handles/life.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/reach.h"

/* Those that can join the thread from one stage. */
typedef struct {
    GHashTable *leading; /* they, and all that can call them */
    const Function *first;
    bool is_called;
} Stoppers;

static void add_stopper(Stoppers *stoppers, const Entry *entry)
{
    add_with_callers(stoppers->leading, entry->function);
    stoppers->is_called |= entry->is_called;
    if (!stoppers->first || function_has(stoppers->first, SYMBOL_DESTRUCTOR))
        stoppers->first = entry->function;
}

/* The keeper's own destructor is no way to stop it beforehand, nor is a restart. A caller of the start that
 * goes on to join is. */
static Stoppers stoppers_new(const Life *life, const Stage *stage)
{
    Stoppers stoppers = {.leading = g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < stage->stoppers->len; i++) {
        const Entry *entry = stage->stoppers->pdata[i];
        if (!entry->starts &&
            (entry->kind != ENTRY_END || entry->function->sym->owner != life->walk->keeper->owner))
            add_stopper(&stoppers, entry);
    }
    for (guint i = 0; i < life->entries->len; i++) {
        const Entry *entry = &g_array_index(life->entries, Entry, i);
        if (entry->runs_through &&
            (entry->function == stage->starter
                 ? function_is_main(entry->function)
                 : function_can_reach(life->walk->engine, entry->function, stage->starter)))
            add_stopper(&stoppers, entry);
    }
    return stoppers;
}

static bool is_spared_at(const Life *life, const Entry *entry, const Stage *stage)
{
    for (guint i = 0; i < life->incidents->len; i++) {
        const Incident *incident = &g_array_index(life->incidents, Incident, i);
        if (incident->entry == entry && incident->stage == stage)
            return false;
    }
    return stage->handle.state == HANDLE_JOINABLE;
}

/* Whether the entry is safe on some thread that is joinable, and so is meant to be called on one. */
static bool is_guarded(const Life *life, const Entry *entry)
{
    for (guint i = 0; i < life->stages->len; i++)
        if (is_spared_at(life, entry, life->stages->pdata[i]))
            return true;
    return false;
}

/* A start after a stop, or a second call of an unguarded start, may be what the class is not made for. */
static bool is_reached_by_misuse(const Stage *stage)
{
    if (stage->change.function && stage->entry->starts && !stage->change.is_thread && !stage->thrown)
        return true;
    for (; stage && stage->entry; stage = stage->earlier)
        if (stage->handle.state != HANDLE_JOINABLE && !stage->entry->starts &&
            (stage->entry->stops || stage->entry->kind == ENTRY_THREAD))
            return true;
    return false;
}

static bool is_set_by_a_stop(const Life *life, const Sym *flag)
{
    for (guint i = 0; i < life->entries->len; i++) {
        const Entry *entry = &g_array_index(life->entries, Entry, i);
        if (entry->kind >= ENTRY_CALL && !entry->starts && writes_include(entry->function->writes, flag))
            return true;
    }
    return false;
}

/* A flag that only the thread clears may be its answer to a request that the join follows. */
static Evidence weigh_changes(const Life *life, const Stage *stage)
{
    Evidence evidence = 0;
    for (; stage && stage->change.function; stage = stage->earlier) {
        const Change *change = &stage->change;
        if (!change->is_thread)
            evidence |= stage->thrown ? 0 : EVIDENCE_CALL_ORDER;
        else if (change->has_left_loop && !is_set_by_a_stop(life, change->flag))
            evidence |= change->was_told ? EVIDENCE_ALLOWED_FOR : EVIDENCE_CALL_ORDER;
    }
    return evidence;
}

static Fault fault_at(const Life *life, const Stage *stage, Fault fault)
{
    Arena *arena = life->walk->engine->codebase->arena;
    fault.evidence |= stage->is_guessed || is_reached_by_misuse(stage) ? EVIDENCE_ALLOWED_FOR : 0;
    fault.change = stage->change.function ? arena_copy(arena, &stage->change, sizeof stage->change) : NULL;
    fault.event = stage->thrown;
    fault.evidence |= weigh_changes(life, stage);
    return fault;
}

static bool is_stopped_after_change(const Stage *stage, const Stoppers *stoppers)
{
    for (; stage && stage->change.function; stage = stage->earlier)
        if (!stage->change.is_thread && is_always_followed_by_stop(stage->change.function, stoppers->leading))
            return true;
    return false;
}

/* Whether objects are made in sight. With no call of their destructor, they then last for ever. */
static bool is_built_in_sight(const Life *life)
{
    for (guint i = 0; i < life->entries->len; i++)
        if (g_array_index(life->entries, Entry, i).kind == ENTRY_BUILD &&
            g_array_index(life->entries, Entry, i).function->callers)
            return true;
    return false;
}

/* A class whose destructor never joins may leave that to its owners. */
static void judge_end(const Life *life, const Incident *incident, const Stoppers *stoppers, GArray *faults)
{
    const Stage *stage = incident->stage;
    Owners owners =
        owners_of(life->walk->census, incident->entry->function, stoppers->leading, stage->starter);
    if ((!owners.handler && !owners.has_careless) || (stage->thrown && !is_guarded(life, incident->entry)))
        return;
    Fault fault = fault_at(life, stage, incident->fault);
    fault.handler = owners.handler;
    fault.stopper = stoppers->first;
    fault.owner = stoppers->first ? owners.forgetful : NULL;
    fault.joins_otherwise = is_guarded(life, incident->entry);
    fault.evidence |= stoppers->first ? EVIDENCE_CALL_ORDER : 0;
    if (!fault.joins_otherwise && !owners.handler && !incident->entry->function->callers &&
        is_built_in_sight(life))
        fault.evidence |= EVIDENCE_NO_CALLER;
    bool is_relied_on = fault.joins_otherwise && (stage->change.function || stage->thrown) &&
                        !is_stopped_after_change(stage, stoppers);
    fault.evidence |= stoppers->is_called && !is_relied_on && !fault.owner ? EVIDENCE_ALLOWED_FOR : 0;
    g_array_append_val(faults, fault);
}

/* Whether the start sets a flag back that has been changed to tell of the thread's end, or to ask for it. */
static bool is_rearmed(const Life *life, const Incident *incident)
{
    const Stage *stage = incident->stage;
    for (guint i = 0; i < life->stages->len; i++) {
        const Stage *fresh = life->stages->pdata[i];
        gint64 number;
        for (guint k = 0; fresh->starter == incident->entry->function && !fresh->change.function &&
                          fresh->handle.state == HANDLE_JOINABLE && k < MAX_FLAGS;
             k++)
            if (range_is_single(fresh->flags[k], &number) && range_is_single(stage->flags[k], &number) &&
                stage->flags[k] != fresh->flags[k] && stage->starter == fresh->starter)
                return true;
    }
    return false;
}

/* Any method that starts a thread is wrong to call twice, unless it shows that it is meant for that. */
static void judge_restart(const Life *life, const Incident *incident, const Stoppers *stoppers,
                          GArray *faults)
{
    const Stage *stage = incident->stage;
    const Function *container = trace_end(incident->fault.end)->function;
    bool is_meant = is_guarded(life, incident->entry) || (!stoppers->first && is_rearmed(life, incident));
    bool only_discards = !stoppers->first && !incident->entry->starts && !incident->entry->adopts &&
                         !incident->entry->runs_through && !incident->entry->stops;
    if (!((stage->change.function && is_meant) || only_discards) || stage->thrown ||
        incident->entry->kind != ENTRY_CALL || function_has(container, SYMBOL_DESTRUCTOR))
        return;
    Fault fault = fault_at(life, stage, incident->fault);
    fault.evidence |= EVIDENCE_CALL_ORDER;
    if (is_stopped_after_change(stage, stoppers) ||
        (incident->entry->starts && !can_repeat_unstopped(incident->entry->function, stoppers->leading)))
        fault.evidence |= EVIDENCE_ALLOWED_FOR;
    g_array_append_val(faults, fault);
}

/* The compiler writes a destructor only where one is used, which for a library's class may be out of sight.
 */
static bool has_unwritten_destructor(const Life *life, const Stage *stage)
{
    const Sym *keeper = life->walk->keeper;
    const Function *destructor = class_destructor(life->walk->engine->codebase, keeper->owner);
    return destructor && destructor->kind == FUNCTION_OUTSIDE &&
           function_has(destructor, SYMBOL_IMPLICIT | SYMBOL_INLINE) &&
           !(keeper->symbol.flags & SYMBOL_POINTER) && function_is_exported(stage->starter) &&
           !is_built_in_sight(life);
}

/* For a destructor that is not the project's code, and so joins nothing. */
static void judge_bare(const Life *life, const Stage *stage, GArray *faults)
{
    const Walk *walk = life->walk;
    const ExitHandler *handler = engine_destroyer(walk->engine, walk->keeper);
    bool ends = walk->keeper->symbol.kind == SYMBOL_FIELD
                    ? has_unwritten_destructor(life, stage)
                    : handler && handler->phase == PHASE_STATIC &&
                          g_hash_table_contains(walk->census->enders, handler->code);
    if (!ends || stage->thrown)
        return;
    Stoppers stoppers = stoppers_new(life, stage);
    Fault fault = {.kind = FAULT_DESTROYED,
                   .keeper = walk->keeper,
                   .start = stage->handle.start,
                   .routine = stage->handle.routine,
                   .evidence = (stoppers.first ? EVIDENCE_CALL_ORDER : 0) |
                               (stoppers.is_called ? EVIDENCE_ALLOWED_FOR : 0),
                   .spans_calls = true,
                   .stopper = stoppers.first,
                   .handler = handler};
    fault = fault_at(life, stage, fault);
    g_array_append_val(faults, fault);
    g_hash_table_unref(stoppers.leading);
}

void life_judge(const Life *life, GArray *faults)
{
    for (guint i = 0; i < life->incidents->len; i++) {
        const Incident *incident = &g_array_index(life->incidents, Incident, i);
        Stoppers stoppers = stoppers_new(life, incident->stage);
        if (incident->entry->kind == ENTRY_END)
            judge_end(life, incident, &stoppers, faults);
        else
            judge_restart(life, incident, &stoppers, faults);
        g_hash_table_unref(stoppers.leading);
    }
    for (guint i = 0; i < life->stages->len; i++)
        if (((const Stage *)life->stages->pdata[i])->handle.must_join)
            judge_bare(life, life->stages->pdata[i], faults);
}
