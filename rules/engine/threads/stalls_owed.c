/* A handler's wait for something that the exiting thread was yet to do. */
#include "rules/engine/graph/graph.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/threads/waiting.h"

/* `gifts` are the Deeds that end the wait. */
static bool site_gives(Engine *engine, Function *function, guint site, const GPtrArray *gifts)
{
    const Function *callee = graph_indirect_callee(engine->codebase, function, site);
    callee = callee ? callee : function->callees[site];
    for (guint i = 0; i < gifts->len; i++) {
        const Deed *gift = gifts->pdata[i];
        const Trace *last = step_naming(gift->runner.path, gift->subject);
        if (last &&
            (function_site(function, site) == last->op || function_can_reach(engine, callee, last->function)))
            return true;
    }
    return false;
}

static bool site_waits_below(Engine *engine, const Function *function, guint site)
{
    Function *callee = function->callees[site];
    return site_action(function, site, ACTION_WAIT) ||
           (callee && function_is_project(callee) && engine_effect(engine, callee, EFFECT_WAIT));
}

typedef enum { DEBT_NONE, DEBT_PAID, DEBT_OPEN, DEBT_PAID_FOR_EXIT } Debt;

static bool leads_only_to(const Body *body, const Op *op, const Op *exit)
{
    g_autofree bool *barriers = g_new0(bool, body->op_count + 1);
    barriers[exit - body->ops] = true;
    Obstacles obstacles = {.barriers = barriers};
    return !op_is_reached(body, op, NULL, &obstacles) && !op_is_reached(body, op, op, &obstacles);
}

/* What one site that ends the wait says. In a loop, one that stands before the exit has paid for this turn,
 * unless the thread waits for more work in between. */
static Debt debt_by(Engine *engine, const Trace *step, const Op *giving, const bool *waits)
{
    const Body *body = &step->function->body;
    if (!op_block(body, giving) || giving->place.line > step->op->place.line ||
        !op_is_reached(body, giving, step->op, &(Obstacles){.barriers = waits}))
        return DEBT_OPEN;
    bool never_returns = !step->next || !engine_summary(engine, step->callee, TRAIT_EXITS)->outcome_count;
    return never_returns && leads_only_to(body, giving, step->op) ? DEBT_PAID_FOR_EXIT : DEBT_PAID;
}

static Debt debt_at(Engine *engine, const Trace *step, const GPtrArray *gifts)
{
    Function *function = step->function;
    g_autofree bool *waits = g_new0(bool, function->body.op_count + 1);
    for (guint site = 0; site < function->body.op_count; site++)
        waits[site] = site_waits_below(engine, function, site);
    Debt debt = DEBT_NONE;
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (!site_gives(engine, function, site, gifts))
            continue;
        Debt one = op != step->op                ? debt_by(engine, step, op, waits)
                   : op_is_in_loop(function, op) ? DEBT_OPEN
                                                 : DEBT_NONE;
        debt = MAX(debt, one);
    }
    return debt;
}

/* The innermost function that says anything decides. */
static Debt debt_on(Engine *engine, const Trace *exit, const GPtrArray *gifts)
{
    Debt inner = exit->next ? debt_on(engine, exit->next, gifts) : DEBT_NONE;
    return inner || !function_is_project(exit->function) ? inner : debt_at(engine, exit, gifts);
}

bool exit_leaves_undone(Engine *engine, const Effect *exit, const GPtrArray *gifts)
{
    return debt_on(engine, exit->path, gifts) == DEBT_OPEN;
}

static bool path_names(const Trace *path, const Sym *sym)
{
    for (; path; path = path->next)
        if (function_is_project(path->function) && function_mentions(path->function, sym))
            return true;
    return false;
}

typedef bool SiteTest(const Function *function, guint site, const Sym *sym);

/* Whether a site that can come before one of the path's steps passes the test. */
static bool path_passes(const Trace *path, SiteTest *test, const Sym *sym)
{
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next))
        for (guint site = 0; site < step->function->body.op_count; site++)
            if (test(step->function, site, sym) &&
                op_can_follow(step->function, function_site(step->function, site), step->op))
                return true;
    return false;
}

static bool changes_count(const Function *function, guint site, const Sym *count)
{
    const Function *callee = function->callees[site];
    return site_changes(function, site) == count ||
           (callee && function_is_project(callee) && function_mentions(callee, count) &&
            writes_include(callee->writes, count));
}

/* A number that the thread changes on the way to the exit, that it was going to change back, and that the
 * handler reads; or NULL. */
static const Sym *count_of_work(const Trace *exit, const Stall *stall)
{
    const Function *giver = trace_last_in_project(stall->other.path)->function;
    for (guint site = 0; site < function_site_count(giver); site++) {
        const Sym *count = site_changes(giver, site);
        bool is_number =
            count && (function_site(giver, site)->kind == OP_STORE ||
                      site_action(giver, site, ACTION_UPDATE) || site_action(giver, site, ACTION_SET));
        if (is_number && path_names(stall->stuck, count) && path_passes(exit, changes_count, count))
            return count;
    }
    return NULL;
}

/* Only a count shows a thread other than a worker to be in the middle of anything. One that the waiter goes
 * on to change too is a home-made lock's or semaphore's, which need not be exhausted. */
static bool is_awaited_work(const Trace *exit, const Stall *stall)
{
    const Sym *count = count_of_work(exit, stall);
    const Function *waiter =
        trace_last_in_project(stall->stuck) ? trace_last_in_project(stall->stuck)->function : NULL;
    for (guint site = 0; count && waiter && site < waiter->body.op_count; site++)
        if (site_changes(waiter, site) == count)
            return false;
    return count || stall->other.kind == RUNNER_THREAD;
}

/* The handler goes on only if two counts agree, such as those of all threads and of the idle ones, and the
 * thread has changed one of them. */
static bool compares_counts(Engine *engine, const Trace *step, const Trace *exit)
{
    const Body *body = &step->function->body;
    for (guint i = 0; i < body->block_count; i++) {
        const Value *test = &body->values[body->blocks[i].condition];
        if (body->blocks[i].is_loop_test || test->kind != VALUE_BINARY || test->number > OPERATOR_NE)
            continue;
        const Sym *left = lock_sym(access_path(engine, step->function, test->left));
        const Sym *right = lock_sym(access_path(engine, step->function, test->right));
        if (left && right &&
            (path_passes(exit, changes_count, left) || path_passes(exit, changes_count, right)))
            return true;
    }
    return false;
}

static bool waits_only_if_idle(Engine *engine, const Stall *stall)
{
    const Trace *wait = step_naming(stall->stuck, stall->subject);
    for (const Trace *step = trace_first_in_project(stall->stuck); step != wait;
         step = trace_first_in_project(step->next))
        if (compares_counts(engine, step, stall->exit->path))
            return true;
    return false;
}

static bool asks_for_thread(const Function *function, guint site, G_GNUC_UNUSED const Sym *unused)
{
    const Function *callee = function->callees[site];
    bool is_question = callee && function_is_project(callee) && function_site(function, site)->target;
    for (guint inner = 0; is_question && inner < callee->body.op_count; inner++)
        if (site_action(callee, inner, ACTION_OWN_THREAD))
            return true;
    return site_action(function, site, ACTION_OWN_THREAD);
}

/* The handler asks which thread it is on, by its identity or by a thread_local that the thread sets. */
static bool knows_its_thread(const Stall *stall)
{
    for (const Trace *step = trace_first_in_project(stall->stuck); step;
         step = trace_first_in_project(step->next))
        for (guint i = 0; i < step->function->body.key_count; i++) {
            const Sym *sym = step->function->syms[i];
            if ((sym->symbol.flags & SYMBOL_THREAD_LOCAL) && writes_include(stall->other.code->writes, sym))
                return true;
        }
    return path_passes(stall->stuck, asks_for_thread, NULL);
}

static void check_exit(Waiting *waiting, Stall stall, const Effect *exit, const GPtrArray *gifts)
{
    Engine *engine = waiting->engine;
    if (exit->mode != handler_ending(stall.handler) || !exit_leaves_undone(engine, exit, gifts) ||
        !is_awaited_work(exit->path, &stall))
        return;
    stall.exit = exit;
    stall.exiting = stall.other;
    stall.exiting.path = exit->path;
    stall.evidence |=
        knows_its_thread(&stall) || waits_only_if_idle(engine, &stall) ? EVIDENCE_ALLOWED_FOR : 0;
    waiting->visit(&stall, waiting->data);
}

void find_owed_waits(Waiting *waiting, const Signal *signal, const Deed *wait)
{
    Engine *engine = waiting->engine;
    const ExitHandler *handler = wait->runner.handler;
    if (semaphore_is_lock(wait->subject))
        return;
    SignalKind kind = signal->kind == SIGNAL_POLL ? SIGNAL_STORE : SIGNAL_WAKE;
    g_autoptr(GPtrArray) gifts = deeds_on(waiting, kind, wait->subject);
    g_autoptr(GHashTable) givers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < gifts->len; i++) {
        const Deed *gift = gifts->pdata[i];
        if (gift->runner.handler || !runner_is_in(engine, &gift->runner, handler) ||
            !(gift->runner.code->traits & TRAIT_EXITS) || !trace_last_in_project(gift->runner.path) ||
            !g_hash_table_add(givers, gift->runner.code))
            continue;
        Stall stall = {STALL_OWED, handler, wait->subject, wait->runner.path, .other = gift->runner};
        stall.evidence = lock_match_evidence(wait->subject, gift->subject) |
                         other_waker_evidence(waiting, kind, wait->subject, &gift->runner);
        FOR_EACH_EFFECT (exit, engine_summary(engine, gift->runner.code, TRAIT_EXITS), EFFECT_EXIT)
            check_exit(waiting, stall, exit, gifts);
    }
}
