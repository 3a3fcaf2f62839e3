/* From an event in a state to effects: its condition, its hazards, and whether callers are to hear of it. */
#include "rules/engine/interpret/run.h"

enum {
    MAX_EFFECT_CONSTRAINTS = 10,
    MAX_CONSTRAINT_DEPTH = 4,
    CONSTRAINT_PRIORITIES = 3,
    MAX_EFFECT_CELLS = 8,
    MAX_AGE = 4
};

/* A sum or a comparison is of use to others only as the constant that it comes to. */
static const Term *flag_value(Run *run, const State *state, const Cell *cell)
{
    gint64 number;
    if (cell->value->kind != TERM_BINARY)
        return cell->value;
    if (range_is_single(state_range(&run->memory, state, cell->value), &number))
        return term_constant(run->terms, number);
    return term_content(run->terms, TERM_CURRENT, cell->address);
}

/* The stores outside the frame, which an exit handler could test, whose values are of this kind. */
static void keep_flags(Run *run, const State *state, TermKind kind, State *when)
{
    for (guint i = 0; i < state->cell_count && when->cell_count < MAX_EFFECT_CELLS; i++) {
        const Cell *cell = &state->cells[i];
        if (term_object(cell->address)->kind == TERM_LOCAL)
            continue;
        const Term *value = flag_value(run, state, cell);
        if (value->kind == kind)
            when->cells[when->cell_count++] = (Cell){cell->address, value};
    }
}

bool constraint_is_kept(const Term *term)
{
    return term_is_entry(term) && term->depth <= MAX_CONSTRAINT_DEPTH;
}

/* Parameters and globals themselves come first, then what lies behind a parameter. */
static guint constraint_priority(const Term *term)
{
    if (!constraint_is_kept(term))
        return CONSTRAINT_PRIORITIES;
    return term->depth <= 1 ? 0 : term->flags & TERM_HAS_PARAMETER ? 1 : 2;
}

/* Of one priority, the latest are chosen. They stay in their order. */
static void keep_constraints(const State *state, State *when)
{
    bool chosen[MAX_CONSTRAINTS] = {0};
    guint count = 0;
    for (guint priority = 0; priority < CONSTRAINT_PRIORITIES; priority++) {
        for (guint i = state->constraint_count; i-- > 0 && count < MAX_EFFECT_CONSTRAINTS;) {
            if (constraint_priority(state->constraints[i].term) == priority) {
                chosen[i] = true;
                count++;
            }
        }
    }
    for (guint i = 0; i < state->constraint_count; i++)
        if (chosen[i])
            when->constraints[when->constraint_count++] = state->constraints[i];
}

static void keep_argument_tests(const State *state, State *when)
{
    for (guint i = 0; i < state->constraint_count && when->constraint_count < MAX_EFFECT_CONSTRAINTS; i++)
        if (constraint_tests_argument(&state->constraints[i]) &&
            constraint_is_kept(state->constraints[i].term))
            when->constraints[when->constraint_count++] = state->constraints[i];
}

/* Makes `when` the part of a state that callers, or an exit handler, can make use of. */
static void keep_condition(Run *run, const State *state, const Effect *effect, State *when)
{
    when->constraint_count = when->cell_count = when->hold_count = when->released_count = 0;
    if (run->is_brief && !effect->context)
        keep_argument_tests(state, when);
    else
        keep_constraints(state, when);
    if (effect->kind == EFFECT_EXIT && !run->is_brief) {
        keep_flags(run, state, TERM_CONSTANT, when);
        keep_flags(run, state, TERM_CURRENT, when);
    }
    for (guint i = 0; i < state->released_count && !effect_rises(effect); i++)
        when->released[when->released_count++] = state->released[i];
}

static bool depends_on_caller(const Effect *effect)
{
    if (effect_is_order(effect))
        return order_needs_caller(effect);
    /* To a lock that is taken twice, it does not matter which element of an array it is. */
    bool is_retake = effect->kind == EFFECT_TAKE && effect->held.lock;
    const Term *terms[] = {effect->held.lock, effect->subject, effect->attributes};
    for (gsize i = 0; i < G_N_ELEMENTS(terms); i++)
        if (terms[i] && ((is_retake ? term_object(terms[i]) : terms[i])->flags & TERM_HAS_PARAMETER))
            return true;
    for (guint i = 0; i < effect->when.constraint_count; i++)
        if ((effect->when.constraints[i].term->flags & TERM_HAS_PARAMETER) &&
            effect->when.constraints[i].term->depth <= 2)
            return true;
    return false;
}

static bool settles(const Run *run, const Effect *effect)
{
    if (effect->kind == EFFECT_NULL_USE)
        return true;
    if (!function_is_project(run->function))
        return run->function->kind == FUNCTION_BOUND;
    if (effect->kind == EFFECT_TERMINATE || (effect->held.lock && run->effects->len >= MAX_TAKES))
        return true;
    return !depends_on_caller(effect) || effect->age >= MAX_AGE * (effect->kind == EFFECT_RECURSIVE ? 3 : 1);
}

void run_emit_rising(Run *run, const State *state, Effect effect)
{
    if (run->frame) {
        replay_event(run, state, &effect);
        return;
    }
    if (effect.kind == EFFECT_TAKE && !take_under_lock_matters(run, &effect))
        return;
    State when;
    keep_condition(run, state, &effect, &when);
    /* The other locks that are held may be what makes an order of two safe. */
    for (guint i = 0; i < state->hold_count && effect.kind == EFFECT_TAKE && !effect.context; i++)
        if (state->holds[i].lock != effect.held.lock)
            when.holds[when.hold_count++] = state->holds[i];
    effect.when = state_view(&when);
    bool is_settled = settles(run, &effect);
    if (!is_settled)
        effect.when.hold_count = 0;
    else if (effect_is_order(&effect))
        order_shorten(run, &effect);
    run_keep_effect(run, &effect, is_settled ? run->settled : run->effects);
}

static bool makes_hazard(const Effect *effect, const Hold *hold)
{
    if (hold->mode & HOLD_CHILD)
        return effect->kind == EFFECT_EXIT;
    if ((hold->mode & HOLD_UNPROVEN) && !(hold->lock->sym && hold->lock->sym->is_spun_on))
        return false;
    if (effect->kind != EFFECT_TAKE)
        return effect->kind == EFFECT_EXIT || effect->kind == EFFECT_JOIN;
    bool is_recursive = (effect->mode & HOLD_RECURSIVE) || (effect->mode & hold->mode & HOLD_COUNTED);
    return !(hold->mode & (HOLD_GROUPED | HOLD_SWEPT)) && !(is_recursive && hold->lock == effect->subject);
}

/* A lock in this function's frame, or in an object that it made, is nothing that a caller can hold. The exit
 * of a fork's child does not end the caller's process. */
static bool concerns_caller(const State *state, const Effect *effect)
{
    for (guint i = 0; i < state->hold_count && effect->kind == EFFECT_EXIT; i++)
        if (state->holds[i].mode & HOLD_CHILD)
            return false;
    const Term *object = effect->kind == EFFECT_TAKE ? term_object(effect->subject) : NULL;
    return !object || (object->kind != TERM_LOCAL && !(object->flags & TERM_IS_NEW) &&
                       (term_sym(effect->subject) || term_is_entry(effect->subject)));
}

static bool follows_outside_answer(const State *state)
{
    return state->last_tested && (term_operand(state->last_tested)->flags & TERM_IS_STATUS);
}

/* The user says that the exits in this body run no handlers. */
static bool ends_abruptly(const Function *function)
{
    const Action *action =
        function->model && function->model->rest ? model_action(function->model, ACTION_EXIT) : NULL;
    return action && action->ending == ENDING_ABRUPT;
}

void run_emit(Run *run, const State *state, Effect effect)
{
    if (effect.kind == EFFECT_EXIT && ends_abruptly(run->function))
        return;
    if (run->frame) {
        replay_event(run, state, &effect);
        return;
    }
    Trace step = *effect.path;
    step.chances += effect.kind == EFFECT_TAKE && follows_outside_answer(state) && step.chances < G_MAXUINT8;
    effect.path = &step;
    effect.context = NULL;
    if (effect.kind == EFFECT_WAIT && effect.subject)
        effect.subject = run_retake(run, state, effect.subject, effect.path);
    for (guint i = 0; i < state->hold_count; i++) {
        Effect hazard = effect;
        hazard.held = state->holds[i];
        if (makes_hazard(&effect, &hazard.held))
            run_emit_rising(run, state, hazard);
    }
    if (!concerns_caller(state, &effect))
        return;
    if (effect.kind == EFFECT_TAKE)
        effect.subject = lock_for_callers(run, effect.subject);
    State when;
    keep_condition(run, state, &effect, &when);
    effect.when = state_view(&when);
    run_keep_effect(run, &effect, run->effects);
}
