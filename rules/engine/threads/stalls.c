/* A handler's wait for a thread that is blocked: for its lock, for its end, or for it to leave a condition.
 */
#include "rules/engine/program/control_flow.h"
#include "rules/engine/threads/joined.h"
#include "rules/engine/threads/waiting.h"

/* The thread is in a destructor of the class whose member the handler waits for, so it has another object. */
static bool is_destroying(const Stall *stall)
{
    const Sym *member = stall->subject ? subject_sym(stall->subject) : NULL;
    for (const Trace *step = stall->other.path; member && step; step = step->next)
        if (function_has(step->function, SYMBOL_DESTRUCTOR) && step->function->sym &&
            step->function->sym->owner == member->owner)
            return true;
    return false;
}

static void offer(Waiting *waiting, Stall stall)
{
    if (!stall.other.handler && !is_destroying(&stall) &&
        runner_is_in(waiting->engine, &stall.other, stall.handler) && !is_released_at_exit(waiting, &stall) &&
        can_exit_meanwhile(waiting, &stall))
        waiting->visit(&stall, waiting->data);
}

static void find_waiters(Waiting *waiting, const ExitHandler *handler, const Term *condition,
                         const Trace *stuck)
{
    if (handler->phase == PHASE_THREAD_LOCAL || term_object(condition)->kind == TERM_LOCAL)
        return;
    g_autoptr(GPtrArray) waits = deeds_on(waiting, SIGNAL_WAIT, condition);
    for (guint i = 0; i < waits->len; i++) {
        const Deed *wait = waits->pdata[i];
        Stall stall = {STALL_DESTROY,           handler, condition, stuck, .other = wait->runner,
                       .awaited = wait->subject};
        stall.evidence = lock_match_evidence(condition, wait->subject) |
                         other_waker_evidence(waiting, SIGNAL_WAKE, condition, &wait->runner);
        stall.evidence |= wait->runner.kind == RUNNER_EXPORTED ? EVIDENCE_STILL_BLOCKED : 0;
        if (term_object(wait->subject)->kind != TERM_LOCAL)
            offer(waiting, stall);
    }
}

static void check_signal(Waiting *waiting, const Signal *signal)
{
    FOR_EACH (const Deed, deed, deeds_of(waiting, signal)) {
        if (!deed->runner.handler || !lock_sym(deed->subject))
            continue;
        if (signal->kind == SIGNAL_DESTROY)
            find_waiters(waiting, deed->runner.handler, deed->subject, deed->runner.path);
        else
            find_owed_waits(waiting, signal, deed);
    }
}

static void check_signals(Waiting *waiting, SignalKind kind)
{
    for (guint i = 0; i < waiting->signals->len; i++) {
        const Signal *signal = waiting->signals->pdata[i];
        if (signal->kind == kind && g_hash_table_contains(waiting->runners.at_exit, signal->path->function))
            check_signal(waiting, signal);
    }
}

/* Trace: a way from `start` to each site below it that can block. The caller frees the array. */
static GPtrArray *ways_to_block(Waiting *waiting, Function *start)
{
    GPtrArray *paths = g_ptr_array_new();
    const Reach *reach = sieve_reach(waiting->blocking, start);
    for (guint i = 0; i < reach->functions->len; i++) {
        Function *function = reach->functions->pdata[i];
        for (guint site = 0; site < function_site_count(function); site++)
            if (site_can_block(waiting->engine, function, site))
                g_ptr_array_add(paths, (void *)reach_path(waiting->engine, reach, function, site));
    }
    return paths;
}

/* Says on what the path's last call blocks, and what that rests on. False if it does not block. */
static bool describe_block(Waiting *waiting, const Trace *path, Stall *stall)
{
    Engine *engine = waiting->engine;
    const Function *callee = trace_end(path)->callee;
    const Action *read = callee_blocking_action(engine, callee, ACTION_READ_DESCRIPTOR);
    if (!model_action(callee->model, ACTION_WAIT)) {
        stall->awaited = read ? operand_along(engine, path, read->a) : NULL;
        return path_blocks(engine, path, &stall->evidence);
    }
    stall->awaited = operand_along(engine, path, signal_operand(callee));
    if (!lock_sym(stall->awaited) || term_object(stall->awaited)->kind == TERM_LOCAL ||
        semaphore_is_lock(stall->awaited))
        return false;
    stall->evidence |= other_waker_evidence(waiting, SIGNAL_WAKE, stall->awaited, &stall->other);
    return true;
}

/* A thread has one place where it waits for work. If the handler sees to any, the others are brief. */
static void check_join(Waiting *waiting, const ExitHandler *handler, const Effect *join, Function *routine)
{
    const List *starts = registrations_of(waiting->engine, ROLE_THREAD, routine);
    starts = starts ? starts : registrations_of(waiting->engine, ROLE_TASK, routine);
    if (!starts)
        return;
    g_autoptr(GPtrArray) paths = ways_to_block(waiting, routine);
    g_autoptr(GArray) stalls = g_array_new(FALSE, FALSE, sizeof(Stall));
    const Trace *stuck = join->path->function->kind == FUNCTION_BOUND ? join->path->next : join->path;
    for (guint i = 0; i < paths->len; i++) {
        Stall stall = {STALL_JOIN, handler,
                       NULL,       stuck,
                       join,       .other = {RUNNER_THREAD, routine, starts->item, .path = paths->pdata[i]}};
        if (!describe_block(waiting, stall.other.path, &stall))
            continue;
        if (is_released_at_exit(waiting, &stall))
            return;
        g_array_append_val(stalls, stall);
    }
    for (guint i = 0; i < stalls->len; i++)
        offer(waiting, g_array_index(stalls, Stall, i));
}

static void check_handler(Waiting *waiting, const ExitHandler *handler)
{
    Engine *engine = waiting->engine;
    if (handler->object && callee_blocking_action(engine, handler->code, ACTION_END_CONDITION))
        find_waiters(waiting, handler, handler->bound->object, NULL);
    FOR_EACH_EFFECT (join, engine_summary(engine, handler->bound, TRAIT_THREADS), EFFECT_JOIN)
        for (guint i = 0; joined_routine(join, i); i++)
            check_join(waiting, handler, join, joined_routine(join, i));
}

static bool site_takes(Engine *engine, Function *function, guint site)
{
    Function *callee = function->callees[site];
    if (!callee || !(callee->traits & TRAIT_LOCKS))
        return false;
    if (callee->model && !callee->model->follow_body)
        return !model_action(callee->model, ACTION_UNLOCK);
    const Summary *summary = engine_summary(engine, callee, TRAIT_LOCKS);
    for (guint i = 0; i < summary->outcome_count; i++)
        if (summary->outcomes[i].hold_count)
            return true;
    return false;
}

/* The last call before the held site that takes a lock: one that names this lock, if there is one. */
static const Trace *find_take(Engine *engine, const HeldSite *held)
{
    Function *function = held->function;
    guint best = 0;
    guint64 most = 0;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = function_site(function, site);
        if (!site_takes(engine, function, site) ||
            !op_can_follow(function, op, function_site(function, held->site)))
            continue;
        bool is_above = op->place.line <= function_site(function, held->site)->place.line;
        guint64 merit =
            ((guint64)op_is_given(function, op, lock_sym(held->lock)) << 33 | (guint64)is_above << 32) +
            op->place.line;
        best = merit > most ? site : best;
        most = MAX(most, merit);
    }
    return most ? trace_from_site(engine->codebase, function, best, NULL) : NULL;
}

/* A wait on a condition frees its mutex. */
static bool keeps_lock(Engine *engine, const Trace *path, const Term *lock)
{
    const Action *retake = model_action(trace_end(path)->callee->model, ACTION_RETAKE);
    const Term *freed = retake ? operand_along(engine, path, retake->a) : NULL;
    if (freed && term_is_content(freed) && lock_sym(freed) && lock_sym(freed)->is_alias)
        return false;
    return !freed ||
           (lock_sym(freed) && term_object(freed)->kind != TERM_LOCAL && !lock_may_match(freed, lock));
}

static void check_holders(Waiting *waiting, const HandlerTake *entry, const Effect *hazard)
{
    Engine *engine = waiting->engine;
    const Effect *take = entry->take;
    const Trace *stuck = take->path->function->kind == FUNCTION_BOUND ? take->path->next : take->path;
    FOR_EACH (const Runner, runner, runners_of(&waiting->runners, hazard->path->function)) {
        Stall stall = {STALL_LOCK, entry->handler,   take->subject,    stuck,
                       take,       .other = *runner, .hazard = *hazard};
        if (runner->handler)
            continue;
        stall.other.path = trace_joined(engine->codebase, runner->path, hazard->path);
        stall.approach = runner->path;
        stall.evidence = lock_match_evidence(hazard->held.lock, take->subject) | EVIDENCE_STILL_BLOCKED;
        if (describe_block(waiting, hazard->path, &stall))
            offer(waiting, stall);
    }
}

static GPtrArray *ways_from_site(Waiting *waiting, Function *function, guint site)
{
    Engine *engine = waiting->engine;
    bool is_direct = site_can_block(engine, function, site);
    GPtrArray *paths = is_direct ? g_ptr_array_new() : ways_to_block(waiting, function->callees[site]);
    if (is_direct)
        g_ptr_array_add(paths, NULL);
    for (guint i = 0; i < paths->len; i++)
        paths->pdata[i] = (void *)trace_from_site(engine->codebase, function, site, paths->pdata[i]);
    return paths;
}

static bool must_wait(Engine *engine, const HeldSite *held, const Effect *take)
{
    return lock_may_match(held->lock, take->subject) && !(held->mode & take->mode & HOLD_SHARED) &&
           engine_takes_lock(engine, take);
}

static void check_held_site(Waiting *waiting, const HeldSite *held)
{
    Engine *engine = waiting->engine;
    const HandlerTake *best = NULL;
    FOR_EACH_LIKE (const HandlerTake, entry, engine->handler_takes, 0, held->lock)
        if (must_wait(engine, held, entry->take) &&
            handler_take_runs(engine, entry, handler_ending(entry->handler), held->function->programs) &&
            (!best || effect_cost(entry->take) < effect_cost(best->take)))
            best = entry;
    g_autoptr(GPtrArray) paths = best ? ways_from_site(waiting, held->function, held->site) : NULL;
    Effect hazard = {.kind = EFFECT_WAIT, .held = {held->lock, .mode = held->mode}};
    hazard.held.taken = paths && paths->len ? find_take(engine, held) : NULL;
    for (guint i = 0; hazard.held.taken && i < paths->len; i++) {
        hazard.path = paths->pdata[i];
        if (keeps_lock(engine, hazard.path, held->lock))
            check_holders(waiting, best, &hazard);
    }
}

static int compare_held_sites(gconstpointer left, gconstpointer right)
{
    const HeldSite *a = left;
    const HeldSite *b = right;
    const guint64 keys[][2] = {{a->function->index, b->function->index},
                               {a->site, b->site},
                               {a->lock->shape, b->lock->shape},
                               {a->mode, b->mode}};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* HeldSite, in source order: those whose lock a handler may take. The caller frees them. */
static GArray *find_held_sites(Engine *engine)
{
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(HeldSite));
    for (guint i = 0; i < engine->solver->held_sites->len; i++) {
        HeldSite held = g_array_index(engine->solver->held_sites, HeldSite, i);
        LockSearch takes = lock_index_find(engine->handler_takes, 0, held.lock);
        if (lock_search_next(&takes) && held.function->callees[held.site] &&
            held.lock != engine->solver->loader && !(held.mode & (HOLD_CHILD | HOLD_UNPROVEN | HOLD_ONCE)) &&
            engine_holds_lock(engine, &(Hold){held.lock, .mode = held.mode}))
            g_array_append_val(sites, held);
    }
    g_array_sort(sites, compare_held_sites);
    return sites;
}

static bool site_interrupts(Engine *engine, const Function *function, guint site)
{
    return site_interrupts_by(engine, function, site);
}

void engine_each_stall(Engine *engine, StallVisitor *visit, void *data)
{
    if (!engine->handlers->len)
        return;
    g_autoptr(GPtrArray) signals = g_ptr_array_new();
    g_autoptr(LockIndex) index = lock_index_new(engine->codebase);
    g_autoptr(GHashTable) deeds = g_hash_table_new(NULL, NULL);
    g_autoptr(Sieve) blocking = sieve_new(engine, site_can_block);
    g_autoptr(Sieve) interrupting = sieve_new(engine, site_interrupts);
    g_autoptr(GArray) held = find_held_sites(engine);
    Waiting waiting = {engine,   runners_new(engine), signals, index, deeds,
                       blocking, interrupting,        NULL,    visit, data};
    signals_collect(&waiting);
    check_signals(&waiting, SIGNAL_WAIT);
    check_signals(&waiting, SIGNAL_POLL);
    check_signals(&waiting, SIGNAL_DESTROY);
    for (guint i = 0; i < engine->handlers->len; i++)
        check_handler(&waiting, engine->handlers->pdata[i]);
    for (guint i = 0; i < held->len; i++) {
        const HeldSite *site = &g_array_index(held, HeldSite, i);
        if (!i || compare_held_sites(site - 1, site))
            check_held_site(&waiting, site);
    }
    note_far_pauses(&waiting);
    g_clear_pointer(&waiting.exits, g_ptr_array_unref);
    runners_clear(&waiting.runners);
}
