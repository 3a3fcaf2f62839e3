/* Whether the handlers end a thread's wait before one of them comes to depend on that. */
#include "rules/engine/program/control_flow.h"
#include "rules/engine/threads/waiting.h"

enum { TRY_WRAPPER_OPS = 12 };

/* A clean-up is in no block. It runs after the ops, and after the clean-ups of inner scopes. */
static bool op_can_precede(const Function *function, const Op *first, const Op *second)
{
    bool is_first_late = !op_block(&function->body, first);
    if (!op_block(&function->body, second))
        return !is_first_late || function_op_number(function, first) > function_op_number(function, second);
    return is_first_late ? first->scope < second->scope && first->place.line < second->place.line
                         : op_can_follow(function, first, second);
}

/* Whether the end of the first path can come before that of the second. Both start in one function. */
static bool path_can_precede(const Trace *first, const Trace *second)
{
    for (; first && second && first->function == second->function && first->op == second->op;
         first = first->next)
        second = second->next;
    return !first || !second || first->function != second->function ||
           op_can_precede(first->function, first->op, second->op);
}

static bool surely_runs_later(const ExitHandler *one, const ExitHandler *other)
{
    if (one->phase == PHASE_UNLOAD)
        return other->phase < PHASE_UNLOAD && !function_is_library(one->code);
    if (!one->registrar || !other->registrar || one->phase == PHASE_THREAD_LOCAL)
        return false;
    if (one->registrar == other->registrar)
        return one->site < other->site;
    return handler_is_registered_at_load(one) && handler_is_registered_at_load(other) &&
           one->registrar->unit == other->registrar->unit &&
           one->registrar->index < other->registrar->index &&
           one->registrar->body.priority == other->registrar->body.priority;
}

static bool tries_lock(const Function *callee, bool may_be_wrapper)
{
    const Action *lock = callee ? model_action(callee->model, ACTION_LOCK) : NULL;
    for (guint site = 0;
         may_be_wrapper && callee && callee->body.op_count <= TRY_WRAPPER_OPS && site < callee->body.op_count;
         site++)
        if (tries_lock(callee->callees[site], false))
            return true;
    return lock && lock->attempt;
}

typedef struct {
    const Block *block;
    guint edge;
} Turn;

static bool takes_turn(const Block *block, guint edge, const void *data)
{
    const Turn *turn = data;
    return block != turn->block || edge == turn->edge;
}

/* Whether the step always follows one result of an attempt to lock, and can be skipped after the other. */
static bool needs_free_lock(const Trace *step)
{
    const Body *body = &step->function->body;
    if (!op_block(body, step->op))
        return false;
    g_autofree bool *barriers = g_new0(bool, body->op_count + 1);
    barriers[step->op - body->ops] = true;
    for (guint site = 0; site < body->op_count; site++) {
        const Op *op = &body->ops[site];
        if (!tries_lock(step->function->callees[site], true))
            continue;
        Turn turns[] = {{op_block(body, op), 0}, {op_block(body, op), 1}};
        if (op_is_reached(body, op, NULL, &(Obstacles){barriers, takes_turn, &turns[0]}) !=
            op_is_reached(body, op, NULL, &(Obstacles){barriers, takes_turn, &turns[1]}))
            return true;
    }
    return false;
}

/* A destructor that gives up on a busy lock still destroys its members. */
static bool is_given_up(const Trace *path, const Stall *stall)
{
    for (const Trace *step = trace_first_in_project(path); step && stall->kind == STALL_DESTROY;
         step = trace_first_in_project(step->next))
        for (const Trace *stuck = stall->stuck; stuck; stuck = stuck->next)
            if (stuck->function == step->function && stuck->op &&
                !op_block(&stuck->function->body, stuck->op) && needs_free_lock(step))
                return true;
    return false;
}

static bool comes_in_time(Engine *engine, const Runner *runner, const Stall *stall)
{
    if (runner->handler == stall->handler)
        return path_can_precede(runner->path, stall->stuck) && !is_given_up(runner->path, stall);
    return runner->handler && runner_is_in(engine, runner, stall->handler) &&
           !surely_runs_later(runner->handler, stall->handler);
}

static bool is_done_in_time(Waiting *waiting, Function *function, guint site, const Stall *stall)
{
    Engine *engine = waiting->engine;
    if (!g_hash_table_contains(waiting->runners.at_exit, function))
        return false;
    FOR_EACH (const Runner, runner, runners_of(&waiting->runners, function)) {
        Runner whole = *runner;
        whole.path = runner->handler ? trace_joined(engine->codebase, runner->path,
                                                    trace_from_site(engine->codebase, function, site, NULL))
                                     : NULL;
        if (comes_in_time(engine, &whole, stall))
            return true;
    }
    return false;
}

const Action *site_interrupts_by(Engine *engine, const Function *function, guint site)
{
    const Action *cancel = site_action(function, site, ACTION_CANCEL);
    const Action *close = cancel ? cancel : blocking_action(engine, function, site, ACTION_CLOSE);
    return close ? close : blocking_action(engine, function, site, ACTION_INTERRUPT);
}

/* Closing a descriptor does not wake a thread that is blocked on it. */
static bool is_in_vain(const Action *action, const Term *operand, const Term *awaited)
{
    return action->kind == ACTION_CLOSE && awaited && lock_sym(awaited) &&
           lock_sym(operand) == lock_sym(awaited) && lock_may_match(operand, awaited);
}

static void add_moment(GArray *moments, Function *function, const Op *op)
{
    g_array_append_val(moments, ((Moment){function, op}));
}

/* The calls that may interrupt whatever blocks on a descriptor, or in a thread, that this names. */
static void add_interrupts(Engine *engine, const Sym *sym, const Term *awaited, GArray *moments)
{
    FOR_EACH (Function, function, sym ? sym->mentions : NULL)
        for (guint site = 0; site < function->body.op_count; site++) {
            const Action *action = site_interrupts_by(engine, function, site);
            const Term *operand = action ? operand_path(engine, function, site, action->a) : NULL;
            if (operand && lock_sym(operand) == sym && !is_in_vain(action, operand, awaited))
                add_moment(moments, function, function_site(function, site));
        }
}

static const Sym *handle_of(Engine *engine, const Registration *start)
{
    const Action *action = site_action(start->from, start->site, ACTION_THREAD);
    return action->b.kind ? lock_sym(operand_path(engine, start->from, start->site, action->b)) : NULL;
}

bool waits_for_signal(const Stall *stall)
{
    return model_action(trace_end(stall->other.path)->callee->model, ACTION_WAIT);
}

static bool is_woken_in_time(Waiting *waiting, const Term *condition, const Stall *stall)
{
    g_autoptr(GPtrArray) wakes = deeds_on(waiting, SIGNAL_WAKE, condition);
    for (guint i = 0; i < wakes->len; i++)
        if (comes_in_time(waiting->engine, &((const Deed *)wakes->pdata[i])->runner, stall))
            return true;
    return false;
}

/* The two ends of a pipe have different names, and a handle may be copied, so any such call of the handler's
 * own counts. */
static bool handler_interrupts(Waiting *waiting, const Stall *stall)
{
    Engine *engine = waiting->engine;
    const Reach *reach = sieve_reach(waiting->interrupting, stall->handler->code);
    for (guint i = 0; i < reach->functions->len; i++) {
        Function *function = reach->functions->pdata[i];
        for (guint site = 0; site < function_site_count(function); site++) {
            const Action *action = site_interrupts_by(engine, function, site);
            if (!action || (action->kind != ACTION_CANCEL && waits_for_signal(stall)))
                continue;
            const Trace *path = reach_path(engine, reach, function, site);
            if (path_can_precede(path, stall->stuck) &&
                !is_in_vain(action, operand_along(engine, path, action->a), stall->awaited))
                return true;
        }
    }
    return false;
}

static GArray *find_interrupts(Engine *engine, const Stall *stall)
{
    GArray *moments = g_array_new(FALSE, FALSE, sizeof(Moment));
    if (stall->other.start)
        add_interrupts(engine, handle_of(engine, stall->other.start), NULL, moments);
    if (stall->awaited && !waits_for_signal(stall))
        add_interrupts(engine, lock_sym(stall->awaited), stall->awaited, moments);
    return moments;
}

bool is_joined_with_others(const Runner *thread)
{
    const Trace *second = thread->path->next;
    bool passes_on = second && (choice_evidence(second->function) ||
                                (second->next && choice_evidence(second->next->function)));
    return passes_on && function_has_role(thread->code, ROLE_JOINED) &&
           !op_is_in_loop(thread->code, thread->path->op);
}

GArray *joins_and_interrupts(Engine *engine, const Stall *stall)
{
    GArray *moments = find_interrupts(engine, stall);
    FOR_EACH (const Registration, join, registrations_of(engine, ROLE_JOINED, stall->other.code)) {
        const Op *op = function_site(join->from, join->site);
        if (stall->kind != STALL_JOIN && function_is_project(join->from) &&
            !is_joined_with_others(&stall->other))
            add_moment(moments, join->from, op);
    }
    return moments;
}

bool is_released_at_exit(Waiting *waiting, const Stall *stall)
{
    Engine *engine = waiting->engine;
    if ((waits_for_signal(stall) && is_woken_in_time(waiting, stall->awaited, stall)) ||
        handler_interrupts(waiting, stall))
        return true;
    g_autoptr(GArray) stops = joins_and_interrupts(engine, stall);
    for (guint i = 0; i < stops->len; i++) {
        Moment stop = g_array_index(stops, Moment, i);
        if (is_done_in_time(waiting, stop.function, function_op_number(stop.function, stop.op) - 1, stall))
            return true;
    }
    return false;
}
