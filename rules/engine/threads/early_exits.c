/* The exits that can come while a thread is blocked, before the code that would stop it. */
#include "rules/engine/graph/graph.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/threads/waiting.h"

/* A stop flag is set at most so many calls above the wake. */
enum { GETTER_OPS = 12, STOPPER_DEPTH = 3 };

/* By itself, in the predicate that it gives to its wait, or through a method that only tells. */
static bool step_reads(Engine *engine, const Trace *step, const Sym *flag)
{
    Function *function = step->function;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Function *callee = graph_indirect_callee(engine->codebase, function, site);
        callee = callee && callee->target_count ? callee->targets[0]
                 : callee                       ? callee
                                                : function->callees[site];
        if (callee && function_is_project(callee) && callee->body.op_count <= GETTER_OPS &&
            function_mentions(callee, flag))
            return true;
    }
    return function_mentions(function, flag);
}

static bool path_reads(Engine *engine, const Trace *path, const Sym *flag)
{
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next))
        if (step_reads(engine, step, flag))
            return true;
    return false;
}

/* A flag that the waiter reads and never resets says that it is to stop, not that there is work. */
static bool sets_stop_flag(Engine *engine, const Trace *wake, const Runner *waiter)
{
    const Function *function = wake->function;
    if (wake->length > STOPPER_DEPTH * PROJECT_STEP)
        return false;
    for (guint site = 0; function_is_project(function) && site < function->body.op_count; site++) {
        const Op *op = &function->body.ops[site];
        guint32 value = op->kind == OP_STORE ? op->value : op_argument(function, op, 1);
        const Sym *flag = site_changes(function, site);
        if (flag && function->body.values[value].kind == VALUE_CONSTANT &&
            !writes_include(waiter->code->writes, flag) && path_reads(engine, waiter->path, flag))
            return true;
    }
    return false;
}

static bool repeats(const Trace *path)
{
    for (; path; path = path->next)
        if (path->op && op_is_in_loop(path->function, path->op))
            return true;
    return false;
}

static void add_last_wakes(Waiting *waiting, const Stall *stall, GArray *moments)
{
    g_autoptr(GPtrArray) wakes = deeds_on(waiting, SIGNAL_WAKE, stall->awaited);
    bool is_once = !repeats(stall->other.path);
    for (guint i = 0; i < wakes->len; i++) {
        const Runner *waker = &((const Deed *)wakes->pdata[i])->runner;
        if (waker->code == stall->other.code || waker->kind == RUNNER_THREAD ||
            !runner_is_in(waiting->engine, waker, stall->handler))
            continue;
        for (const Trace *step = waker->path; step; step = step->next)
            if (is_once ? step == trace_last_in_project(waker->path)
                        : sets_stop_flag(waiting->engine, step, &stall->other))
                g_array_append_vals(moments, &(Moment){step->function, step->op}, 1);
    }
}

/* Moment: the calls that stop the thread and that can run before exit. The caller frees them. */
static GArray *find_stops(Waiting *waiting, const Stall *stall)
{
    Engine *engine = waiting->engine;
    GArray *stops = joins_and_interrupts(engine, stall);
    if (waits_for_signal(stall))
        add_last_wakes(waiting, stall, stops);
    for (guint i = stops->len; i-- > 0;) {
        bool runs_before_exit = false;
        FOR_EACH (const Runner, runner,
                  runners_of(&waiting->runners, g_array_index(stops, Moment, i).function))
            runs_before_exit |= runner->kind != RUNNER_HANDLER && runner->code != stall->other.code &&
                                runner_is_in(engine, runner, stall->handler);
        if (!runs_before_exit)
            g_array_remove_index(stops, i);
    }
    return stops;
}

typedef struct {
    Runner runner;
    const Effect *exit;
} Exit;

static void add_exits(Waiting *waiting, Runner runner)
{
    Engine *engine = waiting->engine;
    if (!function_is_project(runner.code))
        return;
    FOR_EACH_EFFECT (exit, engine_summary(engine, runner.code, TRAIT_EXITS), EFFECT_EXIT) {
        runner.path = exit->path;
        g_ptr_array_add(waiting->exits,
                        arena_copy(engine->codebase->arena, &(Exit){runner, exit}, sizeof(Exit)));
    }
}

/* Exit: those of signal handlers and threads, which can come at any time. */
static const GPtrArray *sudden_exits(Waiting *waiting)
{
    static const Role roles[] = {ROLE_SIGNAL, ROLE_THREAD, ROLE_TASK};
    if (waiting->exits)
        return waiting->exits;
    waiting->exits = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(roles); i++)
        for (guint k = 0; k < waiting->engine->roles[roles[i]]->len; k++) {
            const Registration *start = waiting->engine->roles[roles[i]]->pdata[k];
            add_exits(waiting, (Runner){roles[i] == ROLE_SIGNAL ? RUNNER_SIGNAL : RUNNER_THREAD, start->code,
                                        .start = start});
        }
    return waiting->exits;
}

static bool is_one_thread(Engine *engine, const Runner *a, const Runner *b)
{
    const List *starts = registrations_of(engine, ROLE_THREAD, a->code);
    const List *callers = a->start->from->callers;
    return a->code == b->code && !(starts && starts->next) && !(callers && callers->next) &&
           !op_is_in_loop(a->start->from, function_site(a->start->from, a->start->site));
}

/* A wait that threads answer is brief, unless the exit is what keeps one from that. */
static bool is_answered(Waiting *waiting, const Stall *stall, const Exit *exit)
{
    if (stall->other.kind != RUNNER_MAIN || exit->runner.kind != RUNNER_THREAD ||
        !(stall->evidence & EVIDENCE_OTHER_WAKER))
        return false;
    g_autoptr(GPtrArray) wakes = deeds_on(waiting, SIGNAL_WAKE, stall->awaited);
    return !exit_leaves_undone(waiting->engine, exit->exit, wakes);
}

static bool add_sudden_exit(Waiting *waiting, Stall *stall)
{
    const GPtrArray *exits = sudden_exits(waiting);
    for (guint i = 0; i < exits->len; i++) {
        const Exit *exit = exits->pdata[i];
        if (exit->exit->mode != handler_ending(stall->handler) ||
            !runner_is_in(waiting->engine, &exit->runner, stall->handler) ||
            (stall->kind == STALL_JOIN && exit->runner.code == stall->other.code) ||
            is_one_thread(waiting->engine, &exit->runner, &stall->other) || is_answered(waiting, stall, exit))
            continue;
        stall->exiting = exit->runner;
        stall->exit = exit->exit;
        return true;
    }
    return false;
}

/* Whether some step comes straight after a test of the call that starts the thread, and so of its failure. */
static bool follows_failed_start(Engine *engine, const Trace *path, const Registration *start)
{
    for (; path; path = path->next) {
        const Body *body = &path->function->body;
        const Block *block = path->op ? op_block(body, path->op) : NULL;
        for (guint site = 0; block && site < body->op_count; site++) {
            bool starts = (path->function == start->from && site == start->site) ||
                          function_can_reach(engine, path->function->callees[site], start->from);
            const Block *test = starts && body->ops[site].target ? op_block(body, &body->ops[site]) : NULL;
            if (test && test->end == END_BRANCH && !test->is_loop_test &&
                &body->blocks[test->next[0]] == block)
                return true;
        }
    }
    return false;
}

static bool site_forks(const Function *function, guint site)
{
    const Function *callee = function->callees[site];
    for (guint inner = 0; callee && function_is_project(callee) && inner < callee->body.op_count; inner++)
        if (site_action(callee, inner, ACTION_FORK))
            return true;
    return site_action(function, site, ACTION_FORK);
}

/* Whether the op lies only where a test of a fork's result for zero leads. */
static bool is_in_child(const Function *function, const Op *op)
{
    const Body *body = &function->body;
    for (guint site = 0; op_block(body, op) && site < body->op_count; site++) {
        const Block *test = site_forks(function, site) ? op_block(body, &body->ops[site]) : NULL;
        const Value *value = test && test->end == END_BRANCH ? &body->values[test->condition] : NULL;
        if (!value || value->kind != VALUE_BINARY || value->number != OPERATOR_EQ ||
            body->values[value->right].kind != VALUE_CONSTANT || body->values[value->right].number)
            continue;
        guint32 id = (guint32)(test - body->blocks);
        g_autofree bool *in_child = blocks_reached(body, test->next[0], id);
        g_autofree bool *in_parent = blocks_reached(body, test->next[1], id);
        gsize at = (gsize)(op_block(body, op) - body->blocks);
        if (in_child[at] && !in_parent[at])
            return true;
    }
    return false;
}

static Order order_on_path(Engine *engine, Moment event, const Trace *path)
{
    Order order = ORDER_NEVER;
    for (const Trace *step = path; step; step = step->next) {
        Order one = step->op ? ran_within(engine, event, (Moment){step->function, step->op}) : ORDER_NEVER;
        order = MAX(order, one);
    }
    return order;
}

/* In a loop, a stop that an earlier turn can have made says little. */
static bool is_between(Engine *engine, const Trace *path, const Registration *start, const GArray *stops)
{
    Moment started = {start->from, function_site(start->from, start->site)};
    Order order = function_is_main(path->function) ? ran_before_end(engine, started, path)
                                                   : order_on_path(engine, started, path);
    if (order == ORDER_NEVER || follows_failed_start(engine, path, start) ||
        is_in_child(path->function, path->op))
        return false;
    Order most = op_is_in_loop(path->function, path->op) ? ORDER_UNKNOWN : ORDER_NEVER;
    for (guint i = 0; i < stops->len; i++)
        if (order_on_path(engine, g_array_index(stops, Moment, i), path) > most)
            return false;
    return true;
}

/* The exit that a site leads to, or NULL. A return from main is one. */
static const Effect *exit_at(Engine *engine, Function *function, guint site)
{
    Function *callee = function->callees[site];
    Effect exit = {.kind = EFFECT_EXIT, .mode = ENDING_EXIT};
    const Action *action = site_action(function, site, ACTION_EXIT);
    const Effect *below = callee && !callee->model && callee->kind != FUNCTION_OUTSIDE
                              ? engine_effect(engine, callee, EFFECT_EXIT)
                              : NULL;
    if (below)
        exit = (Effect){.kind = EFFECT_EXIT, .mode = below->mode, .subject = below->subject};
    else if (action && action->always && action->ending == ENDING_EXIT)
        exit.subject = term_code(engine->solver->terms, callee);
    else if (function_is_main(function) && function->body.ops[site].kind == OP_RETURN)
        exit.subject = term_code(engine->solver->terms, function);
    else
        return NULL;
    exit.path = trace_from_site(engine->codebase, function, site, below ? below->path : NULL);
    return arena_copy(engine->codebase->arena, &exit, sizeof exit);
}

static bool is_cleaned_up(Engine *engine, const Function *function, const GArray *stops)
{
    for (guint site = function->body.op_count; site < function_site_count(function); site++)
        for (guint i = 0; i < stops->len; i++) {
            Moment stop = g_array_index(stops, Moment, i);
            if (stop.op == function_site(function, site) ||
                function_can_reach(engine, function->callees[site], stop.function))
                return true;
        }
    return false;
}

static bool add_early_exit(Engine *engine, Stall *stall, Runner runner, const GArray *stops)
{
    Function *function = runner.code;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Effect *exit = exit_at(engine, function, site);
        if (!exit || exit->mode != handler_ending(stall->handler) ||
            (exit->subject->function == function && is_cleaned_up(engine, function, stops)) ||
            !is_between(engine, exit->path, stall->other.start, stops))
            continue;
        stall->exiting = runner;
        stall->exiting.path = exit->path;
        stall->exit = exit;
        return true;
    }
    return false;
}

static bool stops_what_it_starts(const Registration *start, const GArray *stops)
{
    for (guint i = 0; i < stops->len; i++)
        if (g_array_index(stops, Moment, i).function == start->from)
            return true;
    return false;
}

bool can_exit_meanwhile(Waiting *waiting, Stall *stall)
{
    Engine *engine = waiting->engine;
    const Runner *other = &stall->other;
    if (other->kind == RUNNER_MAIN)
        return add_sudden_exit(waiting, stall);
    if (other->kind != RUNNER_THREAD)
        return other->kind == RUNNER_EXPORTED;
    g_autoptr(GArray) stops = find_stops(waiting, stall);
    stall->evidence |= stall->kind != STALL_JOIN && is_joined_with_others(other) ? EVIDENCE_NOT_STOPPED : 0;
    if (!stops->len)
        return true;
    FOR_EACH (const Runner, runner, runners_of(&waiting->runners, other->start->from))
        if (!runner->handler && runner_is_in(engine, runner, stall->handler) &&
            add_early_exit(engine, stall, *runner, stops))
            return true;
    if (add_sudden_exit(waiting, stall))
        return true;
    stall->evidence |= EVIDENCE_NOT_STOPPED;
    return function_is_library(other->start->from) && !stops_what_it_starts(other->start, stops);
}

Evidence other_waker_evidence(Waiting *waiting, SignalKind kind, const Term *subject, const Runner *except)
{
    g_autoptr(GPtrArray) wakes = deeds_on(waiting, kind, subject);
    for (guint i = 0; i < wakes->len; i++) {
        const Runner *waker = &((const Deed *)wakes->pdata[i])->runner;
        if (waker->kind == RUNNER_THREAD && waker->code != except->code &&
            engine_same_program(waiting->engine, waker->path->programs, except->path->programs))
            return EVIDENCE_OTHER_WAKER;
    }
    return 0;
}
