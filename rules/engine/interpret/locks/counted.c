/* Locks that are made recursive by hand. One function takes the lock unless this thread is its owner already,
 * and another releases it when a count comes back to zero. Owner and count are soon forgotten on a long path,
 * so the first is summarised as always taking the lock, in a mode that does not wait for itself, and the
 * second as always releasing it. */
#include "rules/engine/interpret/run.h"

/* The constraint that some place did not hold this thread's identity, or constraint_count. */
static guint other_owner_constraint(Run *run, const State *state)
{
    const Range *other = range_compared(run->terms, OPERATOR_NE, OWN_THREAD);
    guint i = 0;
    while (i < state->constraint_count &&
           (state->constraints[i].range != other || state->constraints[i].term->kind != TERM_INITIAL))
        i++;
    return i;
}

static bool becomes_owner(Run *run, const State *state)
{
    guint constraint = other_owner_constraint(run, state);
    return state->hold_count == 1 && constraint < state->constraint_count &&
           state_load(&run->memory, state, state->constraints[constraint].term->left) ==
               term_constant(run->terms, OWN_THREAD);
}

static void drop_reentries(Run *run, const Term *owner)
{
    const Range *own = range_between(run->terms, OWN_THREAD, OWN_THREAD);
    for (State **at = &run->outcomes; *at;) {
        State *state = *at;
        if (state->hold_count || state_range(&run->memory, state, owner) != own) {
            at = &state->next;
            continue;
        }
        *at = g_steal_pointer(&state->next);
        run_drop(run, state);
    }
}

void counted_recognise(Run *run)
{
    for (State *state = run->outcomes; state && run->function->body.op_count <= 2 * WRAPPER_OPS;
         state = state->next) {
        if (!state->hold_count || !becomes_owner(run, state))
            continue;
        guint constraint = other_owner_constraint(run, state);
        drop_reentries(run, state->constraints[constraint].term);
        state_remove_constraint(state, constraint);
        state->holds[0].mode |= HOLD_COUNTED;
        for (guint i = 0; i < run->effects->len; i++) {
            Effect *effect = run->effects->pdata[i];
            if (effect->kind == EFFECT_TAKE && effect->subject == state->holds[0].lock)
                effect->mode |= HOLD_COUNTED;
        }
    }
}

static guint count_holds(const State *state, const Sym *lock)
{
    guint count = 0;
    for (guint i = 0; i < state->hold_count; i++)
        count += (state->holds[i].mode & HOLD_COUNTED) && term_sym(state->holds[i].lock) == lock;
    return count;
}

static void release_if_kept(Run *run, const State *before, State *after, const Term *lock)
{
    guint held = count_holds(before, term_sym(lock));
    for (; after && held; after = after->next)
        if (count_holds(after, term_sym(lock)) == held)
            run_release(run, after, lock);
}

void counted_release(Run *run, const State *before, State *after, const Call *call, const Summary *summary)
{
    if (!before->hold_count || call->callee->body.op_count > 2 * WRAPPER_OPS)
        return;
    for (guint i = 0; i < summary->outcome_count; i++)
        for (guint k = 0; k < summary->outcomes[i].released_count && !summary->outcomes[i].hold_count; k++)
            release_if_kept(run, before, after,
                            run_translate(run, before, call, summary->outcomes[i].released[k]));
}

bool counted_is_only_asserted(Run *run, const Block *block, const Term *condition)
{
    if (!block->is_assertion)
        return false;
    for (guint32 site = block->first_op; site < block->first_op + block->op_count; site++)
        if (run->function->callees[site] &&
            model_action(run->function->callees[site]->model, ACTION_OWN_THREAD))
            return true;
    return term_contains(condition, term_constant(run->terms, OWN_THREAD));
}
