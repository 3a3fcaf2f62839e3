/* A loop that takes one lock of many on each turn is matched by another that releases them. No state can
 * count the turns, so one hold stands for them all, until the first loop or callee that releases any. */
#include "rules/engine/interpret/run.h"

enum { TAKES = 1 << 0, RELEASES = 1 << 1 };

static bool may_mean(const Term *term, const Sym *lock, bool is_given)
{
    return term_sym(term) ? term_sym(term) == lock : is_given;
}

static guint summary_steps(const Summary *summary, const Sym *lock, bool is_given)
{
    guint steps = 0;
    for (guint i = 0; i < summary->outcome_count; i++) {
        const Snapshot *outcome = &summary->outcomes[i];
        for (guint k = 0; k < outcome->released_count; k++)
            steps |= may_mean(outcome->released[k], lock, is_given) ? RELEASES : 0;
        for (guint k = 0; k < outcome->hold_count; k++)
            steps |= may_mean(outcome->holds[k].lock, lock, is_given) ? TAKES : 0;
    }
    return steps;
}

static guint site_steps(Run *run, guint32 site, const Sym *lock)
{
    Function *callee = run->function->callees[site];
    if (!callee || !(callee->traits & TRAIT_LOCKS))
        return 0;
    bool is_given = op_is_given(run->function, function_site(run->function, site), lock);
    if (callee->model && !callee->model->follow_body)
        return !is_given ? 0 : model_action(callee->model, ACTION_UNLOCK) ? RELEASES : TAKES;
    const Instance *instance = run_ask(run, (Question){.kind = ASK_SUMMARY, .function = callee}).instance;
    return summary_steps(&instance->summary, lock, is_given);
}

/* What the loop does with locks like this one. */
static guint loop_steps(Run *run, const BlockLayout *head, const Term *lock)
{
    const Layout *layout = &run->layout;
    guint steps = 0;
    for (guint at = head->ordinal;
         at < layout->count && layout->blocks[layout->order[at]].position <= head->loop_end; at++) {
        const Block *block = &run->function->body.blocks[layout->order[at]];
        for (guint32 site = block->first_op; site < block->first_op + block->op_count; site++)
            steps |= site_steps(run, site, term_sym(lock));
    }
    return steps;
}

static bool holds_like(const State *state, const Term *lock, guint mode)
{
    for (guint i = 0; i < state->hold_count; i++)
        if (term_sym(state->holds[i].lock) == term_sym(lock) && (state->holds[i].mode & mode) == mode)
            return true;
    return false;
}

static bool was_held_on_entry(const State *earlier, const Term *lock)
{
    for (; earlier; earlier = earlier->next)
        if (holds_like(earlier, lock, 0) && !holds_like(earlier, lock, HOLD_SWEPT))
            return true;
    return false;
}

static bool is_one_of_many(const Term *lock)
{
    return !term_is_entry(lock) || lock->kind == TERM_ELEMENT ||
           (lock->kind == TERM_FIELD && lock->left->kind == TERM_ELEMENT);
}

/* The same lock of an object or an element that could be any. */
static const Term *any_like(Run *run, const Term *lock)
{
    const Term *any = term_fresh(run->terms, NO_SITE, 0, 0);
    if (lock->kind == TERM_FIELD)
        return term_field(run->terms, any_like(run, lock->left), lock->sym);
    return lock->kind == TERM_ELEMENT ? term_element(run->terms, lock->left, any) : any;
}

/* A loop that also releases such locks has kept this one for a reason that the state does not show. */
static void end_turn(Run *run, State *state, guint32 head)
{
    for (guint i = state->hold_count; i-- > 0;) {
        Hold hold = state->holds[i];
        if ((hold.mode & HOLD_SWEPT) || !is_one_of_many(hold.lock) ||
            was_held_on_entry(run->arrivals[head].states, hold.lock))
            continue;
        state_remove_hold(state, i);
        bool is_plain =
            !hold.leak && !hold.has_guard && !(hold.mode & (HOLD_HOME_MADE | HOLD_CHILD | HOLD_ONCE));
        if (!is_plain || !term_sym(hold.lock) ||
            loop_steps(run, &run->layout.blocks[head], hold.lock) != TAKES)
            run_note_loss(run, LOSS_LOOP_HOLDS);
        else if (!holds_like(state, hold.lock, HOLD_SWEPT))
            state_hold(state, (Hold){any_like(run, hold.lock), hold.taken, .mode = hold.mode | HOLD_SWEPT});
    }
}

void sweeps_arrive(Run *run, State *state, guint32 head)
{
    const BlockLayout *to = &run->layout.blocks[head];
    if (to->position <= run->position) {
        end_turn(run, state, head);
        return;
    }
    for (guint i = state->hold_count; i-- > 0;)
        if ((state->holds[i].mode & HOLD_SWEPT) && loop_steps(run, to, state->holds[i].lock) == RELEASES)
            state_remove_hold(state, i);
}

void sweeps_release(State *after, const Summary *summary)
{
    for (; after; after = after->next)
        for (guint i = after->hold_count; i-- > 0;)
            if ((after->holds[i].mode & HOLD_SWEPT) &&
                (summary_steps(summary, term_sym(after->holds[i].lock), false) & RELEASES))
                state_remove_hold(after, i);
}
