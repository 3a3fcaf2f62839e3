#include "rules/sites.h"

#include "rules/engine/locks.h"

const Action *site_action(Engine *engine, const Function *function, guint site, ActionKind kind)
{
    const Function *callee = function->callees[site];
    return callee ? model_action(function_model(engine->program, callee), kind) : NULL;
}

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
    for (guint i = 0; i < body->block_count; i++) {
        const Op *first = &body->ops[body->blocks[i].first_op];
        if (op >= first && op < first + body->blocks[i].op_count)
            return i;
    }
    return G_MAXUINT;
}

/* Whether `to` can run after `from` with no op in between that `barriers`, if given, marks. */
static bool can_follow(const Body *body, const Op *from, const Op *to, const bool *barriers)
{
    guint start = block_of(body, from);
    if (start == G_MAXUINT)
        return false;
    g_autofree bool *is_queued = g_new0(bool, body->block_count);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(queue, start);
    for (guint i = 0; i < queue->len; i++) {
        const Block *block = &body->blocks[g_array_index(queue, guint, i)];
        const Op *end = &body->ops[block->first_op + block->op_count];
        const Op *op = i == 0 ? from + 1 : &body->ops[block->first_op];
        while (op < end && op != to && !(barriers && barriers[op - body->ops]))
            op++;
        if (op < end && op == to)
            return true;
        guint exits = op < end ? 0 : block->end == END_BRANCH ? 2 : block->end == END_JUMP;
        for (guint k = 0; k < exits; k++) {
            if (!is_queued[block->next[k]])
                g_array_append_vals(queue, &block->next[k], 1);
            is_queued[block->next[k]] = true;
        }
    }
    return false;
}

bool op_is_in_loop(const Function *function, const Op *op)
{
    return can_follow(&function->body, op, op, NULL);
}

/* A callee that also takes the lock does not count. */
static bool site_releases(Engine *engine, const Function *function, guint site, const Term *lock)
{
    Function *callee = function->callees[site];
    if (!callee || !function_is_project(callee))
        return site_action(engine, function, site, ACTION_UNLOCK) &&
               op_is_given(function, function_site(function, site), lock_sym(lock));
    const Summary *summary = engine_summary(engine, callee, TRAIT_LOCKS);
    FOR_EACH_EFFECT(take, summary, EFFECT_TAKE)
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
    bool is_skipped = false;
    for (guint site = 0; site < holder->body.op_count; site++) {
        const Op *release = function_site(holder, site);
        if (!site_releases(engine, holder, site, hazard->held.lock))
            continue;
        if (can_follow(&holder->body, take, release, takes) &&
            can_follow(&holder->body, release, event, takes))
            is_skipped = true;
        else if (can_follow(&holder->body, event, release, takes))
            return false;
    }
    return is_skipped;
}

bool hold_is_plain(Engine *engine, const Effect *hazard)
{
    return hold_is_intended(&hazard->held) && !comes_from_mixed_callee(engine, &hazard->held) &&
           !skips_last_release(engine, hazard);
}
