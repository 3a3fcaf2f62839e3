/* Applying a callee's summary at a call: its terms are put in the caller's words, and what the caller's state
 * rules out is dropped. */
#include "rules/engine/interpret/run.h"

#include "rules/engine/program/link.h"

enum {
    FRESH_TRAITS = TERM_IS_NEW | TERM_IS_STATUS | TERM_IS_MOVED,
    FINE_EFFECTS = 100, /* of callees, after which a run keeps them brief; see repeats.c */
    FEW_EFFECTS = 8,    /* too few to be worth a glossary */
};

static const Term *translate_fresh(Run *run, const Call *call, const Term *term)
{
    if (!(term->flags & TERM_IS_LOOKUP))
        return run_fresh(run, call->site, term->hash, term->flags & FRESH_TRAITS);
    /* One lookup made twice has one result, so that a test of the first covers the second. */
    guint64 serial = hash_mix(term->hash, run->function->id);
    bool is_repeatable = term->site == NO_SITE;
    for (guint i = 0; i < call->count; i++) {
        serial = hash_mix(serial, call->arguments[i]->hash);
        is_repeatable &= term_is_entry(call->arguments[i]);
    }
    Trace step = run_step(run, call, term->origin);
    return run_lookup(run, is_repeatable ? NO_SITE : call->site, serial, &step);
}

static const Term *translate(Run *run, const State *state, const Call *call, const Term *term)
{
    Terms *terms = run->terms;
    const Term *left = term->left ? run_translate(run, state, call, term->left) : NULL;
    switch ((TermKind)term->kind) {
    case TERM_PARAMETER:
        if (term->number == RESULT_PARAMETER && call->result)
            return call->result;
        return term->number < call->count ? call->arguments[term->number]
                                          : run_fresh(run, call->site, term->hash, 0);
    case TERM_LOCAL:
        return run_fresh(run, call->site, term->hash, TERM_IS_NEW);
    case TERM_FRESH:
        return translate_fresh(run, call, term);
    case TERM_FIELD:
        return term_field(terms, left, term->sym);
    case TERM_ELEMENT:
        return term_element(terms, left, run_translate(run, state, call, term->right));
    case TERM_INITIAL:
        return state_load(&run->memory, state, left);
    case TERM_CURRENT:
        return run_changed(run, left);
    case TERM_BINARY:
        return term_binary(terms, (Operator)term->number, left, run_translate(run, state, call, term->right));
    default:
        return term;
    }
}

const Term *run_translate(Run *run, const State *state, const Call *call, const Term *term)
{
    if (term->is_closed)
        return term;
    if (!call->glossary)
        return translate(run, state, call, term);
    gsize place = hash_mix(0, GPOINTER_TO_SIZE(term)) % G_N_ELEMENTS(call->glossary->at);
    if (call->glossary->at[place].callees != term) {
        call->glossary->at[place].callers = translate(run, state, call, term);
        call->glossary->at[place].callees = term;
    }
    return call->glossary->at[place].callers;
}

/* Assumes the constraints on the callee's entry, or else those on what it made. `before` is the state at the
 * call. */
static bool assume_constraints(Run *run, const State *before, State *state, const Call *call,
                               const Snapshot *when, bool entry)
{
    for (guint i = 0; i < when->constraint_count; i++) {
        const Constraint *constraint = &when->constraints[i];
        if (term_is_entry(constraint->term) != entry || spin_waits_for(run, when, constraint->term))
            continue;
        const Term *term = run_translate(run, before, call, constraint->term);
        if (call->is_recursive && term->depth > constraint->term->depth && constraint_is_kept(term))
            continue; /* as n - 1 or node->next, it is another condition on each turn */
        if (!run_assume(run, state, term, constraint->range))
            return false;
        if (entry && term->kind != TERM_CONSTANT)
            state->last_tested = term;
    }
    return true;
}

/* A callee may let go of a lock for a while. If this function does not hold it, a caller does, as before. */
static void apply_locks(Run *run, const State *before, State *state, const Call *call, const Snapshot *when)
{
    guint32 unchanged = 0;
    for (guint i = 0; i < when->released_count; i++) {
        const Term *lock = run_translate(run, before, call, when->released[i]);
        guint place = holds_find(when->holds, when->hold_count, when->released[i]);
        if (place < when->hold_count && !state_may_hold(state, lock))
            unchanged |= 1U << place;
        else
            run_release(run, state, lock);
    }
    for (guint i = 0; i < when->hold_count; i++) {
        if ((unchanged >> i & 1) || spin_is_mere_store(run, call, &when->holds[i]))
            continue;
        Hold hold = when->holds[i];
        if (hold.awaits_mark && !spin_learn_mark(run, before, call, when, &hold))
            continue;
        Trace step = run_step(run, call, hold.taken);
        hold.lock = run_translate(run, before, call, hold.lock);
        hold.taken = run_keep_step(run, &step);
        if (hold.leak)
            run_ask(run, (Question){.kind = TELL_REACHED, .leak = hold.leak});
        run_acquire(run, state, hold);
    }
}

static bool takes_word(const Run *run, const Call *call, const Snapshot *when, const Term *address)
{
    guint place = holds_find(when->holds, when->hold_count, address);
    return place < when->hold_count && !spin_is_mere_store(run, call, &when->holds[place]);
}

static void apply_cells(Run *run, const State *before, State *state, const Call *call, const Snapshot *when)
{
    run->stored += when->cell_count;
    for (guint i = 0; i < when->cell_count; i++) {
        const Cell *cell = &when->cells[i];
        const Term *value = run_translate(run, before, call, cell->value);
        if (cell->address->kind == TERM_LOCAL) {
            state->returned = value;
            continue;
        }
        const Term *address = run_translate(run, before, call, cell->address);
        /* The callee copied a whole object that it knew nothing about; the caller may know its parts. */
        if (cell->value->kind == TERM_INITIAL && term_object(cell->value->left)->kind == TERM_PARAMETER) {
            const Term *from = run_translate(run, before, call, cell->value->left);
            state_copy_parts(&run->memory, state, address, before, from, value);
        } else if (takes_word(run, call, when, cell->address) && state_holds(state, address)) {
            state_store(&run->memory, state, address, value);
        } else {
            run_store(run, state, address, value);
        }
    }
}

static bool is_plain(const Snapshot *when)
{
    return !when->constraint_count && !when->cell_count && !when->hold_count && !when->released_count;
}

static void translate_terms(Run *run, const State *state, const Call *call, Effect *effect)
{
    const Term **terms[] = {&effect->subject, &effect->attributes, &effect->held.lock};
    for (gsize i = 0; i < G_N_ELEMENTS(terms); i++)
        if (*terms[i])
            *terms[i] = run_translate(run, state, call, *terms[i]);
}

/* Only the conditions that it came with keep an effect rising, not those of the callers on the way. */
static void apply_rising(Run *run, const State *before, const State *at, const Call *call, Effect effect)
{
    Trace step = run_step(run, call, effect.context);
    if (programs_meet(run->codebase, step.programs, effect.path->programs) == PROGRAMS_NONE)
        return;
    State carried;
    state_assign(&carried, at);
    carried.constraint_count = 0;
    assume_constraints(run, before, &carried, call, &effect.when, true);
    if (effect.attributes && term_object(effect.attributes)->kind != TERM_GLOBAL &&
        !term_is_entry(effect.attributes)) {
        const Range *truth =
            state_range(&run->memory, at, state_load(&run->memory, before, effect.attributes));
        if (!truth || truth == run->terms->zero)
            return;
        effect.attributes = NULL;
    }
    effect.context = &step;
    effect.age += function_is_project(run->function);
    run_emit_rising(run, &carried, effect);
}

/* Of what a wide choice's targets do, only exits and some exceptions get through it, and through no second
 * one. */
static bool passes_wide_choice(const Function *choice, const Effect *effect)
{
    if (effect_rises(effect) || (effect->path->evidence & EVIDENCE_WIDE))
        return false;
    if (effect->kind == EFFECT_EXIT)
        return function_passes(choice, TRAIT_SURE_EXITS);
    return effect->kind == EFFECT_THROW && function_passes(choice, TRAIT_THROWS);
}

static bool passes_call(const Run *run, const Call *call, const Effect *effect)
{
    if (function_is_wide(run->function) && !passes_wide_choice(run->function, effect))
        return false;
    if (effect->kind == EFFECT_THROW ? call->never_throws : call->only_throws)
        return false;
    bool is_exit = effect->kind == EFFECT_EXIT && !effect_rises(effect);
    if (is_exit ? call->never_exits : call->only_endings && effect->kind != EFFECT_THROW)
        return false;
    return !(call->keeps_objects && effect->path->destroys && !effect_rises(effect));
}

/* Whether the effect would only add to the summary what that has already. */
static bool adds_nothing(const Run *run, const State *state, const Effect *effect, const Trace *step)
{
    bool is_caught = effect->kind == EFFECT_THROW && step->op && run->layout.catcher[step->op->scope];
    return !state->hold_count && !state->released_count && !is_caught && run_already_has(run, effect, step);
}

/* Makes `at` the state in which an effect with this condition happens. False if `before` rules it out. */
static bool narrow_to(Run *run, const State *before, State *at, const Call *call, const Snapshot *when)
{
    state_assign(at, before);
    if (!assume_constraints(run, before, at, call, when, true))
        return false;
    guint32 site = run->releasing;
    run->releasing = NO_SITE; /* the callee may have the lock again when it returns */
    apply_locks(run, before, at, call, when);
    apply_cells(run, before, at, call, when);
    run->releasing = site;
    return true;
}

/* Its locks are in the caller's words. False if the state rules it out. */
static bool add_effect(Run *run, const State *state, const Call *call, Effect effect, const Trace *step)
{
    State narrowed;
    if (run->is_brief)
        effect.when.cell_count = 0;
    bool has_condition = !is_plain(&effect.when);
    if (has_condition && !narrow_to(run, state, &narrowed, call, &effect.when))
        return false;
    const State *at = has_condition ? &narrowed : state;
    if (effect_rises(&effect)) {
        apply_rising(run, state, at, call, effect);
        return true;
    }
    effect.path = step;
    if (effect.kind == EFFECT_THROW)
        run_throw(run, at, call->op, &effect);
    else if (effect.kind == EFFECT_THREAD_END)
        run_end_thread(run, at, call->op, &effect);
    else
        run_emit(run, at, effect);
    return true;
}

/* `occasion` is NULL while the run keeps whole conditions. */
static void apply_effect(Run *run, const State *state, const Call *call, const Effect *from,
                         const Occasion *occasion)
{
    if (!passes_call(run, call, from))
        return;
    Trace step = run_step(run, call, from->path);
    bool is_brief = occasion && repeat_is_possible(state, from);
    if (step.programs == PROGRAMS_NONE || (!is_brief && adds_nothing(run, state, from, &step)))
        return;
    Effect effect = *from;
    effect.was_parameter |= from->held.lock && (from->held.lock->flags & TERM_HAS_PARAMETER);
    translate_terms(run, state, call, &effect);
    if (from->kind == EFFECT_TAKE && term_is_entry(from->subject))
        lean_note_lock(run, effect.subject);
    if (!is_brief) {
        if (add_effect(run, state, call, effect, &step))
            tell_given_take(run, call, from, effect.subject);
        return;
    }
    tell_given_take(run, call, from, effect.subject);
    Repeat repeat = repeat_of(run, state, call, &effect, &step, occasion);
    if (repeat_is_known(run, repeat))
        return;
    run->is_brief = true;
    if (add_effect(run, state, call, effect, &step))
        repeat_note(run, repeat);
    run->is_brief = false;
}

/* For what the callee may write through its arguments, and its outcomes do not say. */
static void forget_unlisted(Run *run, State *state, const Call *call, const Summary *summary)
{
    if (!summary->lists_stores) {
        run_havoc(run, state, call);
    } else if (call->written & summary->overwrites) {
        Call writing = *call;
        writing.written &= summary->overwrites;
        run_havoc(run, state, &writing);
    }
}

static State *apply_outcome(Run *run, const State *before, const Call *call, const Snapshot *outcome,
                            const Summary *summary)
{
    State *state = run_copy(run, before);
    bool is_possible = assume_constraints(run, before, state, call, outcome, true);
    if (is_possible) {
        run_invalidate(run, state, call);
        forget_unlisted(run, state, call, summary);
        state->returned = run_fresh(run, call->site, 0, 0);
        if (call->result)
            state_store(&run->memory, state, call->result, state->returned);
        spins_forget_retaken(run, before, state, call, summary);
        apply_locks(run, before, state, call, outcome);
        apply_cells(run, before, state, call, outcome);
        is_possible = assume_constraints(run, before, state, call, outcome, false);
    }
    state->last_tested = before->last_tested;
    if (is_possible)
        return state;
    run_drop(run, state);
    return NULL;
}

static void apply_effects(Run *run, const State *state, const Call *call, const Summary *summary)
{
    run->applied += summary->effect_count;
    bool is_crowded = summary->effect_count && (run->applied > FINE_EFFECTS || run_is_lean(run));
    Occasion occasion = is_crowded ? occasion_of(state) : (Occasion){0};
    g_autofree Glossary *glossary = summary->effect_count > FEW_EFFECTS ? g_new0(Glossary, 1) : NULL;
    Call glossed = *call;
    glossed.glossary = glossary;
    for (guint i = 0; i < summary->effect_count; i++)
        apply_effect(run, state, &glossed, summary->effects[i], is_crowded ? &occasion : NULL);
}

/* Whether the state allows an effect of a callee's summary. */
bool run_allows(Run *run, const State *state, const Call *call, const Effect *effect)
{
    State narrowed;
    state_assign(&narrowed, state);
    return passes_call(run, call, effect) &&
           assume_constraints(run, state, &narrowed, call, &effect->when, true);
}

static bool is_like_earlier(const GPtrArray *earlier, const Effect *thrown)
{
    for (guint i = 0; i < earlier->len; i++) {
        const Exception *known = &((const Effect *)earlier->pdata[i])->exception;
        if (known->type == thrown->exception.type && known->is_current == thrown->exception.is_current &&
            (known->names == thrown->exception.names ||
             (known->names && thrown->exception.names &&
              g_strv_equal(known->names, thrown->exception.names))))
            return true;
    }
    return false;
}

/* A replay meets events by entering callees. Of a summary's, only exceptions matter, for where they lead. */
static void apply_throws(Run *run, const State *state, const Call *call, const Summary *summary)
{
    g_autoptr(GPtrArray) applied = g_ptr_array_new();
    for (guint i = 0; i < summary->effect_count; i++) {
        Effect effect = *summary->effects[i];
        if (effect.kind != EFFECT_THROW || effect_rises(&effect) || is_like_earlier(applied, &effect) ||
            !run_allows(run, state, call, &effect))
            continue;
        g_ptr_array_add(applied, (void *)summary->effects[i]);
        State at;
        state_assign(&at, state);
        apply_locks(run, state, &at, call, &effect.when);
        Trace step = run_step(run, call, effect.path);
        effect.path = &step;
        replay_throw(run, &at, call, effect);
    }
}

static bool leaves_any_hold(const Summary *summary)
{
    for (guint i = 0; i < summary->outcome_count; i++)
        if (summary->outcomes[i].hold_count)
            return true;
    return false;
}

/* What a system function or a choice loses is charged to the project's function that calls it. */
static void inherit_losses(Run *run, const Call *call, const Summary *summary)
{
    run->lost |= summary->lost & (leaves_any_hold(summary) ? ~0 : ~LOST_HOLDS);
    run->losses |= function_is_project(call->callee) ? 0 : summary->losses;
    if (run->frame && (run->lost & (LOST_WAYS | LOST_HOLDS)))
        replay_lose(run);
}

State *run_apply(Run *run, State *state, const Call *call, const Summary *summary)
{
    inherit_losses(run, call, summary);
    if (!run->frame)
        apply_effects(run, state, call, summary);
    else if (replay_wants_throws(run))
        apply_throws(run, state, call, summary);
    if (run_is_lean(run) && lean_may_blur(state, summary))
        return lean_return(run, state, call, summary);
    guards_before_call(run, state, summary);
    State *states = NULL;
    for (guint i = 0; i < summary->outcome_count; i++)
        states = states_append(states, apply_outcome(run, state, call, &summary->outcomes[i], summary));
    counted_release(run, state, states, call, summary);
    sweeps_release(states, summary);
    for (const State *after = states; after; after = after->next)
        if (after->released_count > state->released_count)
            run->release_depth = MAX(run->release_depth, summary->release_depth);
    run_drop(run, state);
    return states;
}
