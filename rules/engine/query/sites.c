#include "rules/engine/query/sites.h"

#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/reach.h"

bool op_is_given(const Function *function, const Op *op, const Sym *sym)
{
    for (guint i = 0; i < op->argument_count; i++)
        if (value_sym(function, op_argument(function, op, i)) == sym)
            return true;
    return false;
}

/* G_MAXUINT for a scope's op, which is in no block. */
static guint block_of(const Body *body, const Op *op)
{
    for (guint i = 0; i < body->block_count; i++)
        if (block_has_op(body, &body->blocks[i], op))
            return i;
    return G_MAXUINT;
}

/* What a walk through a body leaves out. */
typedef struct {
    const bool *barriers;   /* ops that end a way, or NULL */
    const Function *caller; /* with `call`: its constant arguments decide branches; or NULL */
    const Op *call;
} Limits;

static bool is_changed(const Body *body, gint64 local)
{
    for (guint i = 0; i < body->op_count; i++) {
        const Op *op = &body->ops[i];
        for (guint k = 0; k <= op->argument_count && (op->kind == OP_CALL || op->kind == OP_STORE); k++) {
            const Value *address =
                &body->values[k ? body->arguments[op->first_argument + k - 1] : op->target];
            if (address->kind == VALUE_LOCAL && address->number == local)
                return true;
        }
    }
    return false;
}

static bool evaluate(const Body *body, guint32 index, const Limits *limits, gint64 *number)
{
    const Value *value = &body->values[index];
    const Value *left = &body->values[value->left];
    gint64 right;
    if (value->kind == VALUE_BINARY && evaluate(body, value->left, limits, number) &&
        evaluate(body, value->right, limits, &right)) {
        *number = operator_apply((Operator)value->number, *number, right);
        return true;
    }
    if (value->kind == VALUE_LOAD && left->kind == VALUE_LOCAL && left->number < body->parameter_count &&
        !is_changed(body, left->number))
        value = &limits->caller->body.values[op_argument(limits->caller, limits->call, (guint)left->number)];
    *number = value->number;
    return value->kind == VALUE_CONSTANT;
}

static bool is_taken(const Body *body, const Block *block, guint edge, const Limits *limits)
{
    gint64 truth;
    if (block->end != END_BRANCH)
        return block->end == END_JUMP && edge == 0;
    return !limits->call || !evaluate(body, block->condition, limits, &truth) || edge == !truth;
}

/* Whether `to` can run after `from`, or at all if that is NULL. */
static bool can_follow(const Body *body, const Op *from, const Op *to, const Limits *limits)
{
    guint start = from ? block_of(body, from) : 0;
    if (start == G_MAXUINT)
        return false;
    g_autofree bool *is_queued = g_new0(bool, body->block_count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(queue, start);
    for (guint i = 0; i < queue->len; i++) {
        const Block *block = &body->blocks[g_array_index(queue, guint, i)];
        const Op *end = &body->ops[block->first_op + block->op_count];
        const Op *op = from && i == 0 ? from + 1 : &body->ops[block->first_op];
        while (op < end && op != to && !(limits->barriers && limits->barriers[op - body->ops]))
            op++;
        if (op < end && op == to)
            return true;
        for (guint k = 0; k < 2 && op == end; k++) {
            if (is_taken(body, block, k, limits) && !is_queued[block->next[k]]) {
                is_queued[block->next[k]] = true;
                g_array_append_vals(queue, &block->next[k], 1);
            }
        }
    }
    return false;
}

bool op_can_follow(const Function *function, const Op *first, const Op *second)
{
    return can_follow(&function->body, first, second, &(Limits){0});
}

bool op_is_in_loop(const Function *function, const Op *op)
{
    return op_can_follow(function, op, op);
}

bool path_calls_first(const Trace *path, ActionKind kind)
{
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next))
        for (guint site = 0;
             site < step->function->body.op_count && function_site(step->function, site) != step->op; site++)
            if (site_action(step->function, site, kind))
                return true;
    return false;
}

bool function_reaches_action(Engine *engine, Function *function, ActionKind kind)
{
    const GPtrArray *reached = reach_from(engine, function)->functions;
    for (guint i = 0; i < reached->len; i++)
        for (guint site = 0; site < function_site_count(reached->pdata[i]); site++)
            if (site_action(reached->pdata[i], site, kind))
                return true;
    return false;
}

/* A clean-up is in no block, and is taken to come after everything. */
bool path_calls_later(Engine *engine, const Trace *path, ActionKind kind)
{
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next)) {
        const Function *function = step->function;
        for (guint site = 0; site < function_site_count(function); site++) {
            Function *callee = function->callees[site];
            if (callee &&
                (site >= function->body.op_count ||
                 can_follow(&function->body, step->op, function_site(function, site), &(Limits){0})) &&
                (site_action(function, site, kind) || function_reaches_action(engine, callee, kind)))
                return true;
        }
    }
    return false;
}

bool step_is_followed_by(const Trace *step, ActionKind kind)
{
    const Body *body = &step->function->body;
    guint block = block_of(body, step->op);
    if (block == G_MAXUINT)
        return false;
    guint end = body->blocks[block].first_op + body->blocks[block].op_count;
    for (guint site = (guint)(step->op - body->ops) + 1; site < end; site++)
        if (site_action(step->function, site, kind))
            return true;
    return false;
}

/* An op in a catch clause or a clean-up has no way to it from the entry, whatever the arguments. */
static bool is_step_ruled_out(const Trace *step)
{
    const Function *caller = step->function;
    const Body *body = &step->next->function->body;
    if (!can_follow(body, NULL, step->next->op, &(Limits){0}))
        return false;
    for (guint site = 0; site < function_site_count(caller); site++)
        if (caller->callees[site] == step->callee &&
            can_follow(body, NULL, step->next->op,
                       &(Limits){.caller = caller, .call = function_site(caller, site)}))
            return false;
    return true;
}

bool path_is_ruled_out(const Trace *path)
{
    for (; path->next; path = path->next)
        if (path->op && path->next->op && !path->through && is_step_ruled_out(path))
            return true;
    return false;
}

/* A callee that also takes the lock does not count. */
static bool site_releases(Engine *engine, const Function *function, guint site, const Term *lock)
{
    Function *callee = function->callees[site];
    if (!callee || !function_is_project(callee))
        return site_action(function, site, ACTION_UNLOCK) &&
               op_is_given(function, function_site(function, site), lock_sym(lock));
    const Summary *summary = engine_summary(engine, callee, TRAIT_LOCKS);
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        if (lock_sym(take->subject) == lock_sym(lock))
            return false;
    for (guint i = 0; i < summary->outcome_count; i++)
        for (guint k = 0; k < summary->outcomes[i].released_count; k++) {
            const Term *released = summary->outcomes[i].released[k];
            if (lock_sym(released) ? lock_sym(released) == lock_sym(lock)
                                   : op_is_given(function, function_site(function, site), lock_sym(lock)))
                return true;
        }
    return false;
}

/* A callee that returns no status cannot tell its caller which of the two it did. */
static bool comes_from_mixed_callee(Engine *engine, const Hold *hold)
{
    if (hold->leak && hold->leak->signals_success)
        return false;
    for (const Trace *step = hold->taken; step && step->callee; step = step->next)
        for (guint site = 0; function_is_project(step->callee) && site < step->callee->body.op_count; site++)
            if (site_releases(engine, step->callee, site, hold->lock))
                return true;
    return false;
}

/* Marks each op of the holder that takes the lock as the hold's own does. The caller frees the result. */
static bool *find_takes(const Hold *hold)
{
    const Function *holder = hold->taken->function;
    bool is_named = op_is_given(holder, hold->taken->op, lock_sym(hold->lock));
    bool *takes = g_new0(bool, holder->body.op_count);
    for (guint site = 0; site < holder->body.op_count; site++)
        takes[site] = holder->callees[site] == hold->taken->callee &&
                      (!is_named || op_is_given(holder, function_site(holder, site), lock_sym(hold->lock)));
    return takes;
}

static bool skips_last_release(Engine *engine, const Effect *hazard)
{
    const Function *holder = hazard->held.taken->function;
    const Op *take = hazard->held.taken->op;
    const Op *event = hazard->path->op;
    if (holder != hazard->path->function || !take || !event || holder->body.scope_count > 1)
        return false;
    g_autofree bool *takes = find_takes(&hazard->held);
    const Limits limits = {.barriers = takes};
    bool is_skipped = false;
    for (guint site = 0; site < holder->body.op_count; site++) {
        const Op *release = function_site(holder, site);
        if (!site_releases(engine, holder, site, hazard->held.lock))
            continue;
        /* In a loop either can follow the other, so the order in the source decides. */
        if (release < event && can_follow(&holder->body, take, release, &limits) &&
            can_follow(&holder->body, release, event, &limits))
            is_skipped = true;
        else if (can_follow(&holder->body, event, release, &limits))
            return false;
    }
    return is_skipped;
}

bool hold_is_plain(Engine *engine, const Effect *hazard)
{
    return hold_is_intended(&hazard->held) && !comes_from_mixed_callee(engine, &hazard->held) &&
           !skips_last_release(engine, hazard);
}
