#include "rules/engine/query/thread_order.h"

#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/reach.h"

typedef struct {
    Engine *engine;
    const Sym *lock, *flag;
    const Range *seen;
    guint8 *marks; /* Mark, by a function's index */
} Signal;

typedef enum { IS_ENTERED = 1, NAMES_FLAG = 2, IS_SEARCHED = 4, SIGNALS = 8 } Mark;

static bool site_takes(const Signal *signal, const Function *function, guint site)
{
    Function *callee = function->callees[site];
    if (!callee)
        return false;
    bool is_given = op_is_given(function, function_site(function, site), signal->lock);
    if (callee->model && !callee->model->follow_body)
        return is_given && model_action(callee->model, ACTION_LOCK);
    FOR_EACH_EFFECT (take, engine_summary(signal->engine, callee, TRAIT_LOCKS), EFFECT_TAKE)
        if (lock_sym(take->subject) ? lock_sym(take->subject) == signal->lock : is_given)
            return true;
    return false;
}

static bool takes_later(const Signal *signal, const Function *function, const Op *op)
{
    for (guint site = 0; site < function->body.op_count; site++)
        if (site_takes(signal, function, site) && op_can_follow(function, op, &function->body.ops[site]))
            return true;
    return false;
}

/* A store, or a call such as an atomic's, whose first argument is the flag and whose second is the value. It
 * may add that value as a bit. */
static bool op_signals(const Signal *signal, const Function *function, const Op *op)
{
    bool is_call = op->kind == OP_CALL && (op->written & 1);
    if (op->kind != OP_STORE && !is_call)
        return false;
    const Value *value = &function->body.values[is_call ? op_argument(function, op, 1) : op->value];
    while (value->kind == VALUE_BINARY && operator_is_conversion((Operator)value->number))
        value = &function->body.values[value->left];
    if (value->kind == VALUE_BINARY && value->number == OPERATOR_OR)
        value = &function->body.values[value->right];
    return value_sym(function, is_call ? op_argument(function, op, 0) : op->target) == signal->flag &&
           value->kind == VALUE_CONSTANT && range_has(signal->seen, value->number);
}

/* A call that gives a setter of the flag the one value that the joiner looks for. */
static bool calls_setter(const Signal *signal, const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    gint64 seen;
    if (!callee || !(signal->marks[callee->index] & NAMES_FLAG) ||
        !writes_include(callee->writes, signal->flag) || !range_is_single(signal->seen, &seen))
        return false;
    for (guint i = 0; i < op->argument_count; i++) {
        const Value *value = &function->body.values[op_argument(function, op, i)];
        if (value->kind == VALUE_CONSTANT && value->number == seen)
            return true;
    }
    return false;
}

static bool site_signals(const Signal *signal, const Function *function, guint site)
{
    return op_signals(signal, function, function_site(function, site)) ||
           calls_setter(signal, function, site);
}

static bool mark_if_signals(const Signal *signal, const Function *function)
{
    guint8 *marks = &signal->marks[function->index];
    for (guint site = 0; site < function_site_count(function) && !(*marks & (IS_SEARCHED | SIGNALS)); site++)
        *marks |= site_signals(signal, function, site) ? SIGNALS : 0;
    *marks |= IS_SEARCHED;
    return *marks & SIGNALS;
}

/* Returns whether any function signals. */
static bool mark_signallers(const Signal *signal)
{
    bool has_any = false;
    FOR_EACH (const Function, namer, signal->flag->mentions)
        signal->marks[namer->index] |= NAMES_FLAG;
    FOR_EACH (const Function, namer, signal->flag->mentions) {
        if (!writes_include(namer->writes, signal->flag))
            continue;
        has_any |= mark_if_signals(signal, namer);
        FOR_EACH (const Function, caller, namer->callers)
            has_any |= mark_if_signals(signal, caller);
    }
    return has_any;
}

static bool signals_last(const Signal *signal, Function *function)
{
    if (!function || (signal->marks[function->index] & IS_ENTERED))
        return false;
    guint8 marks = signal->marks[function->index] |= IS_ENTERED;
    if (!writes_include(function->writes, signal->flag))
        return false;
    for (guint i = 0; i < function->target_count; i++)
        if (signals_last(signal, function->targets[i]))
            return true;
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        bool signals = (marks & SIGNALS) && site_signals(signal, function, site);
        if ((signals || signals_last(signal, function->callees[site])) && !takes_later(signal, function, op))
            return true;
    }
    return false;
}

bool thread_says_done(Engine *engine, Function *routine, const Term *lock, const Sym *flag, const Range *seen)
{
    if (!seen || !writes_include(routine->writes, flag))
        return false;
    g_autofree guint8 *marks = g_new0(guint8, engine->codebase->functions->len);
    Signal signal = {engine, lock_sym(lock), flag, seen, marks};
    return mark_signallers(&signal) && signals_last(&signal, routine);
}

/* A summary keeps one way to each lock, so ruling out that way says nothing unless it is the only one. */
static bool is_only_user(Engine *engine, Function *routine, const Function *user, const Term *lock)
{
    const GPtrArray *reached = reach_from(engine, routine)->functions;
    for (guint i = 0; i < reached->len; i++)
        if (reached->pdata[i] != user && function_mentions(reached->pdata[i], lock_sym(lock)))
            return false;
    return function_mentions(user, lock_sym(lock));
}

/* Whether the op is the routine's only wait for the lock, and runs once. */
static bool locks_once(const Function *routine, const Op *take, const Term *lock)
{
    for (guint site = 0; site < routine->body.op_count; site++) {
        const Op *op = function_site(routine, site);
        bool is_given = op_is_given(routine, op, lock_sym(lock));
        if (site_action(routine, site, ACTION_WAIT) ||
            (is_given && op != take && !site_action(routine, site, ACTION_UNLOCK)))
            return false;
    }
    return !op_is_in_loop(routine, take);
}

static bool waits_after_start(const Registration *start, const Term *lock)
{
    for (guint site = start->site; site < start->from->body.op_count; site++)
        if (site_action(start->from, site, ACTION_WAIT))
            return function_mentions(start->from, lock_sym(lock));
    return false;
}

/* The thread takes the lock only to say that it has started, and whoever starts it waits for that. */
static bool is_handshake(Engine *engine, Function *routine, const Effect *hazard, const Effect *take)
{
    FOR_EACH (const Registration, start, registrations_of(engine, ROLE_THREAD, routine))
        if (start->from == hazard->held.taken->function || !waits_after_start(start, take->subject))
            return false;
    return function_has_role(routine, ROLE_THREAD) && is_only_user(engine, routine, routine, take->subject) &&
           locks_once(routine, take->path->op, take->subject);
}

static bool decrements(const Function *function, const Sym *counter)
{
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = function_site(function, site);
        const Value *value = &function->body.values[op->value];
        if (value->kind == VALUE_BINARY && value->number == OPERATOR_WRAP)
            value = &function->body.values[value->left];
        const Value *amount = &function->body.values[value->right];
        if (op->kind == OP_STORE && value_sym(function, op->target) == counter &&
            value->kind == VALUE_BINARY && amount->kind == VALUE_CONSTANT &&
            (amount->number < 0 ? OPERATOR_ADD : OPERATOR_SUB) == value->number)
            return true;
    }
    return false;
}

/* The thread takes the lock only to release one of some objects, and the joiner has seen that none is left.
 */
static bool has_nothing_to_release(Engine *engine, Function *routine, const Effect *hazard,
                                   const Effect *take)
{
    const Trace *last = trace_last_in_project(take->path);
    for (guint i = 0; last && i < hazard->when.constraint_count; i++) {
        const Constraint *constraint = &hazard->when.constraints[i];
        if (constraint->term->kind == TERM_INITIAL && constraint->range == engine->solver->terms->zero &&
            last->function != routine && decrements(last->function, term_sym(constraint->term->left)))
            return is_only_user(engine, routine, last->function, take->subject);
    }
    return false;
}

bool thread_is_past_take(Engine *engine, Function *routine, const Effect *join, const Effect *take)
{
    return is_handshake(engine, routine, join, take) || has_nothing_to_release(engine, routine, join, take);
}
