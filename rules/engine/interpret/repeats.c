/* A run that has met many effects of callees keeps only what its own arguments say about each. Most of them
 * then come again and again in the same words, and are passed over at the price of a hash. */
#include "rules/engine/interpret/run.h"

bool constraint_tests_argument(const Constraint *constraint)
{
    const Term *term = constraint->term->kind == TERM_BINARY ? constraint->term->left : constraint->term;
    return term->kind == TERM_PARAMETER;
}

static guint64 hash_constraint(const Constraint *constraint)
{
    return hash_mix(constraint->term->hash, GPOINTER_TO_SIZE(constraint->range));
}

Occasion occasion_of(const State *state)
{
    Occasion occasion = {0};
    for (guint i = 0; i < state->constraint_count; i++)
        if (constraint_tests_argument(&state->constraints[i]))
            occasion.plain += hash_constraint(&state->constraints[i]);
    for (guint i = 0; i < state->released_count; i++)
        occasion.plain += hash_mix(1, state->released[i]->hash);
    for (guint i = 0; i < state->hold_count; i++)
        occasion.holds += hash_mix(state->holds[i].lock->hash + state->holds[i].mode,
                                   GPOINTER_TO_SIZE(state->holds[i].taken->op));
    return occasion;
}

static bool may_be_held(const State *state, const Term *lock)
{
    const Sym *sym = term_sym(lock);
    for (guint i = 0; i < state->hold_count; i++)
        if (!sym || !term_sym(state->holds[i].lock) || sym == term_sym(state->holds[i].lock))
            return true;
    return false;
}

/* An exception's way depends on the state, and an exit under a lock is worth all that is known. */
bool repeat_is_possible(const State *state, const Effect *effect)
{
    if (effect->kind == EFFECT_THROW || effect->kind == EFFECT_THREAD_END)
        return false;
    if (effect_rises(effect))
        return !effect->attributes;
    return effect->kind == EFFECT_TAKE || effect->kind == EFFECT_DISPATCH || !state->hold_count;
}

static guint64 hash_of_condition(Run *run, const State *state, const Call *call, const Effect *effect)
{
    guint64 hash = 0;
    for (guint i = 0; i < effect->when.constraint_count; i++) {
        Constraint own = effect->when.constraints[i];
        if (!effect_rises(effect) && !(own.term->flags & TERM_HAS_PARAMETER))
            continue;
        own.term = run_translate(run, state, call, own.term);
        if (effect_rises(effect) ? term_is_entry(own.term) : term_operand(own.term)->kind == TERM_PARAMETER)
            hash += hash_constraint(&own);
    }
    for (guint i = 0; i < effect->when.released_count; i++)
        hash += hash_mix(2, run_translate(run, state, call, effect->when.released[i])->hash);
    return hash;
}

static guint64 hash_of_place(const Run *run, const State *state, const Call *call, const Effect *effect,
                             const Occasion *occasion)
{
    if (effect_rises(effect))
        return hash_mix(GPOINTER_TO_SIZE(effect->path), GPOINTER_TO_SIZE(effect->held.taken));
    if (!state->hold_count || effect->kind != EFFECT_TAKE)
        return occasion->plain;
    if (effect->when.released_count || may_be_held(state, effect->subject))
        return hash_mix(occasion->plain + occasion->holds, call->site);
    return occasion->plain + (run->solver->options.tracks_orders ? occasion->holds : 0);
}

Repeat repeat_of(Run *run, const State *state, const Call *call, const Effect *effect, const Trace *step,
                 const Occasion *occasion)
{
    guint64 key = hash_mix((guint64)step->programs << 16 | effect->mode << 8 | effect->kind,
                           hash_of_place(run, state, call, effect, occasion));
    bool is_exact = effect_rises(effect) || state->hold_count;
    if (effect->subject)
        key = hash_mix(key, is_exact ? effect->subject->hash : effect->subject->shape);
    if (effect->held.lock)
        key = hash_mix(key, effect->held.lock->hash);
    guint cost = effect_rises(effect) ? effect->age + effect_cost(effect) + call->evidence : trace_cost(step);
    return (Repeat){hash_mix(key, hash_of_condition(run, state, call, effect)), cost};
}

bool repeat_is_known(const Run *run, Repeat repeat)
{
    guint known = GPOINTER_TO_UINT(key_map_find(&run->repeats, repeat.key));
    return known && known - 1 <= repeat.cost;
}

void repeat_note(Run *run, Repeat repeat)
{
    *key_map_slot(&run->repeats, repeat.key) = GUINT_TO_POINTER(repeat.cost + 1);
}
