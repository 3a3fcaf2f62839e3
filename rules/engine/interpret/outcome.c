/* The ways out of a function, and the summary that they end in. */
#include "rules/engine/interpret/run.h"

enum { MAX_OUTCOMES = 12, MAX_RESULTS = 4, MAX_OUTCOME_CELLS = 16, MAX_COPIES = 3 };

const Term *run_result(Run *run, const State *state)
{
    for (guint i = 0; i < state->cell_count; i++)
        if (state->cells[i].address->kind == TERM_PARAMETER &&
            state->cells[i].address->number == RESULT_PARAMETER)
            return state->cells[i].value;
    return state_load(&run->memory, state, run_local(run, RETURN_LOCAL));
}

static bool is_mentioned(const State *state, const Term *term)
{
    while (term->left && !term_is_entry(term->left) && term->kind != TERM_CURRENT)
        term = term->left;
    for (guint i = 0; i < state->cell_count; i++)
        if (term_contains(state->cells[i].value, term))
            return true;
    return false;
}

static bool outlives_call(const State *state, const Cell *cell)
{
    const Term *object = term_object(cell->address);
    if (object->kind == TERM_LOCAL)
        return object->number == RETURN_LOCAL;
    return term_is_entry(object) || is_mentioned(state, object);
}

/* That a global has changed in some way, a caller learns from the function's writes. A small function may be
 * releasing a spin lock, which takes a store to see. */
static bool is_told_by_writes(const Run *run, const Cell *cell)
{
    return run->function->body.op_count > WRAPPER_OPS / 2 && cell->value->kind == TERM_CURRENT &&
           cell->value->left == cell->address && term_is_entry(cell->address) &&
           !(cell->address->flags & TERM_HAS_PARAMETER);
}

static bool is_copy_of_result(const Function *function, guint32 value, const Op *call, guint depth)
{
    const Value *values = function->body.values;
    const Value *address = &values[values[value].left];
    if (values[value].kind != VALUE_LOAD || address->kind != VALUE_LOCAL)
        return false;
    for (guint i = 0; depth && i < function->body.op_count; i++) {
        const Op *op = &function->body.ops[i];
        if (op->kind <= OP_STORE && value_is_local(function, op->target, address->number) &&
            (op == call || (op->kind == OP_STORE && is_copy_of_result(function, op->value, call, depth - 1))))
            return true;
    }
    return false;
}

static bool returns_result_of(const Function *function, const Op *call)
{
    for (guint i = 0; i < function->body.op_count; i++)
        if (function->body.ops[i].kind == OP_RETURN &&
            is_copy_of_result(function, function->body.ops[i].value, call, MAX_COPIES))
            return true;
    return false;
}

/* A wrapper of fork returns 0 to the child, and the child's number to the parent. In any other function, a
 * child that returns has become the program. */
static bool stays_child(Run *run, const State *state, const Hold *child)
{
    return (run->function->body.op_count <= WRAPPER_OPS ||
            returns_result_of(run->function, child->taken->op)) &&
           state_range(&run->memory, state, run_result(run, state)) == run->terms->zero;
}

/* A lock that a callee left held with an error is the direct caller's to release, or nobody's. */
static bool is_abandoned(const Run *run, const Hold *hold)
{
    return hold->leak && !hold->leak->signals_success && run->function->kind == FUNCTION_BODY &&
           run->function->body.op_count > WRAPPER_OPS;
}

/* A lookup's result is followed into the caller only if it is handed back untested. */
static bool ends_lookup(const Run *run, const Cell *cell)
{
    if (!(cell->value->flags & TERM_IS_LOOKUP))
        return false;
    bool is_put_away = cell->address->depth || cell->address->kind == TERM_GLOBAL;
    return is_put_away || g_ptr_array_find(run->tested, cell->value, NULL);
}

/* Locals go first, since what only they lead to goes with them. */
static void forget_frame_cells(Run *run, State *state)
{
    for (guint i = state->cell_count; i-- > 0;)
        if (term_object(state->cells[i].address)->kind == TERM_LOCAL &&
            !outlives_call(state, &state->cells[i]))
            state_remove_cell(state, i);
    for (guint i = state->cell_count; i-- > 0;) {
        Cell *cell = &state->cells[i];
        if (!outlives_call(state, cell) || is_told_by_writes(run, cell))
            state_remove_cell(state, i);
        else if (ends_lookup(run, cell))
            cell->value = term_fresh(run->terms, NO_SITE, cell->value->hash, 0);
    }
}

static bool ends_with_frame(Run *run, const State *state, const Hold *hold)
{
    if (is_abandoned(run, hold))
        run_note_loss(run, LOSS_FAR_LOCK);
    if (term_object(hold->lock)->kind == TERM_LOCAL || is_abandoned(run, hold))
        return true;
    if ((hold->mode & HOLD_CHILD) && !stays_child(run, state, hold))
        return true;
    return (hold->mode & HOLD_UNPROVEN) && run->function->body.op_count > 2 * WRAPPER_OPS;
}

static void forget_frame(Run *run, State *state)
{
    forget_frame_cells(run, state);
    for (guint i = state->constraint_count; i-- > 0;)
        if (!term_is_entry(state->constraints[i].term) && !is_mentioned(state, state->constraints[i].term))
            state_remove_constraint(state, i);
    for (guint i = state->hold_count; i-- > 0;)
        if (ends_with_frame(run, state, &state->holds[i]))
            state_remove_hold(state, i);
    state->last_tested = NULL;
}

/* Whether a caller's constant can rule out a change to the caller's own data. */
static bool changes_on_request(const State *state)
{
    for (guint i = 0; i < state->cell_count; i++)
        if (term_object(state->cells[i].address)->kind == TERM_PARAMETER)
            return state_tests_parameter(state);
    return false;
}

static bool are_told_apart(Run *run, const State *a, const State *b)
{
    if (run->function->body.op_count <= WRAPPER_OPS && function_is_project(run->function) &&
        changes_on_request(a) != changes_on_request(b))
        return true;
    const Term *left = run_result(run, a);
    const Term *right = run_result(run, b);
    return left != right &&
           (left->kind == TERM_CONSTANT || right->kind == TERM_CONSTANT ||
            !range_overlaps(state_range(&run->memory, a, left), state_range(&run->memory, b, right)));
}

/* Of the outcomes that hold the same locks, the one to merge with: one with a like result, or if there are
 * too many, one that agrees on whether the result is zero. */
static State *outcome_for(Run *run, const State *state, bool keeps_conditions, guint *total)
{
    State *fallback = NULL;
    guint alike = 0;
    bool is_zero = term_is_zero(run_result(run, state));
    for (State *known = run->outcomes; known; known = known->next, ++*total) {
        if (!states_hold_the_same(known, state))
            continue;
        if (!are_told_apart(run, known, state) &&
            (!keeps_conditions || states_distance(&run->memory, known, state) <= 1))
            return known;
        alike++;
        fallback = !fallback || term_is_zero(run_result(run, known)) == is_zero ? known : fallback;
    }
    if (!alike)
        return run_pool_of_releases(run, run->outcomes, state);
    return alike >= MAX_RESULTS || *total >= MAX_OUTCOMES ? fallback : NULL;
}

static void add_outcome(Run *run, State *state, bool keeps_conditions)
{
    guint total = 0;
    State *known = outcome_for(run, state, keeps_conditions, &total);
    if (!known && total < MAX_OUTCOMES) {
        run->outcomes = states_append(run->outcomes, state);
        return;
    }
    run->is_coarse |= !known;
    state_merge(&run->memory, known ? known : run->outcomes, state, NO_SITE);
    run_drop(run, state);
}

static void add_outcomes_again(Run *run, bool keeps_conditions)
{
    State *states = g_steal_pointer(&run->outcomes);
    for (State *state; (state = states_pop(&states));)
        add_outcome(run, state, keeps_conditions);
}

/* Exact conditions are worth their cost only where they decide which locks are held. */
static void merge_outcomes(Run *run)
{
    if (run_forget_disputed(run)) {
        run_note_loss(run, LOSS_FAR_LOCK);
        add_outcomes_again(run, true);
    }
    for (const State *state = run->outcomes; state; state = state->next)
        if (!states_hold_the_same(state, run->outcomes))
            return;
    add_outcomes_again(run, false);
}

/* A return from main runs the exit handlers too, under whatever is still held. */
static void return_from_main(Run *run, const State *state, const Trace *step)
{
    for (guint i = 0; i < state->hold_count; i++)
        if (!(state->holds[i].mode & (HOLD_CHILD | HOLD_UNPROVEN)))
            run_emit_rising(run, state,
                            (Effect){.kind = EFFECT_EXIT,
                                     .mode = ENDING_EXIT,
                                     .subject = term_code(run->terms, run->function),
                                     .path = step,
                                     .held = state->holds[i]});
}

/* An object whose lock is held exists. */
static void note_locked_result(Run *run, State *state)
{
    const Term *result = run_result(run, state);
    if (state_holds_part_of(state, result))
        run_assume(run, state, result, run->terms->nonzero);
}

void run_return(Run *run, State *state)
{
    if (state->hold_count) {
        Trace step = run_step(run, &(Call){.op = state->returned_at}, NULL);
        note_locked_result(run, state);
        run_note_leaks(run, state, &step, false);
        if (function_is_main(run->function))
            return_from_main(run, state, &step);
    }
    if (run->frame) {
        replay_return(run, state);
        return;
    }
    forget_frame(run, state);
    if (state->hold_count)
        guards_leave_function(run, state);
    add_outcome(run, state, run->function->traits & (TRAIT_LOCKS | TRAIT_THREADS));
}

static void *keep_array(Run *run, const GPtrArray *array, guint *count)
{
    *count = array->len;
    return arena_copy(run->solver->arena, array->pdata, array->len * sizeof(void *));
}

static void keep_outcomes(Run *run, Summary *summary)
{
    for (const State *state = run->outcomes; state; state = state->next)
        summary->outcome_count++;
    Snapshot *outcome = ARENA_NEW(run->solver->arena, Snapshot, summary->outcome_count);
    summary->outcomes = outcome;
    summary->lists_stores = !function_is_wide(run->function) && !run->changes.has_lost;
    for (State *state = run->outcomes; state; state = state->next) {
        for (guint i = state->cell_count; i-- > 0 && state->cell_count > MAX_OUTCOME_CELLS;) {
            if (state->cells[i].address->kind != TERM_LOCAL) {
                state_remove_cell(state, i);
                summary->lists_stores = false;
            }
        }
        if (state->released_count)
            summary->release_depth =
                MIN(run->release_depth + (run->function->body.op_count > WRAPPER_OPS), MAX_RELEASE_DEPTH);
        Snapshot view = state_view(state);
        *outcome++ = snapshot_copy(&view, run->solver->arena);
    }
    run_drop(run, run->outcomes);
}

/* Where merging has only blurred the conditions of its effects, constant arguments are worth another run. */
static void keep_sensitive(Run *run, Summary *summary)
{
    if (!run->is_coarse && !(run->is_blurred && run->effects->len))
        return;
    const Term **sensitive = ARENA_NEW(run->solver->arena, const Term *, run->sensitive_count);
    for (guint i = 0; i < run->sensitive_count; i++)
        if (run->is_coarse || run->sensitive[i]->kind == TERM_PARAMETER)
            sensitive[summary->sensitive_count++] = run->sensitive[i];
    summary->sensitive = sensitive;
    summary->is_coarse = run->is_coarse;
}

/* Recursion can move an argument to another parameter, and so give an exit a further condition each time. */
static guint64 tested_parameters(const Effect *effect)
{
    guint64 tested = 0;
    for (guint i = 0; effect->kind == EFFECT_EXIT && !effect->held.lock && i < effect->when.constraint_count;
         i++) {
        const Term *term = effect->when.constraints[i].term;
        tested |= term->kind == TERM_PARAMETER && term->number < MAX_ARGUMENTS ? 1U << term->number : 0;
    }
    return tested;
}

static Outline outline_of(const Summary *summary)
{
    Outline outline = {summary->outcome_count > 0, summary->wants_code * 2ULL + summary->wants_type};
    for (guint i = 0; i < summary->effect_count; i++) {
        const Effect *effect = summary->effects[i];
        if ((effect->kind == EFFECT_EXIT || effect->kind == EFFECT_THROW) && !effect->held.lock)
            outline.major |= 2U << (effect->kind * 2 + effect->mode);
        outline.major |= tested_parameters(effect) << 32;
        if (!effect->same_key)
            outline.minor += effect->key;
    }
    for (guint i = 0; i < summary->outcome_count; i++)
        if (summary->outcomes[i].hold_count || summary->outcomes[i].released_count)
            outline.minor +=
                hash_mix(summary->outcomes[i].hold_count, summary->outcomes[i].released_count * 64ULL);
    return outline;
}

Summary run_finish(Run *run)
{
    if (spins_settle(run))
        add_outcomes_again(run, true);
    counted_recognise(run);
    if (run_forget_mirrored(run)) {
        run_note_loss(run, LOSS_FAR_LOCK);
        add_outcomes_again(run, true);
    }
    run_confirm_leaks(run);
    Summary summary = {.wants_code = run->wants_code,
                       .dereferences = run->function->kind == FUNCTION_BODY ? run->dereferences : 0,
                       .overwrites = run->overwrites,
                       .wants_type = run->wants_type,
                       .calls_under_lock = run->calls_under_lock};
    summary.called = arena_copy(run->solver->arena, run->called, run->called_count * sizeof(Term *));
    summary.called_count = run->called_count;
    merge_outcomes(run);
    run_assert_states(run, run->outcomes, MAX_OUTCOMES);
    keep_outcomes(run, &summary);
    summary.effects = keep_array(run, run->effects, &summary.effect_count);
    summary.settled = keep_array(run, run->settled, &summary.settled_count);
    summary.leaks = keep_array(run, run->leaks, &summary.leak_count);
    if (run->is_coarse)
        run_note_loss(run, run->sensitive_count ? LOSS_MERGED_HOLDS : LOSS_STATES);
    summary.work = 1 + run->steps + run->stored / 4 + run->applied / 8;
    summary.losses = run->losses;
    summary.lost = run->lost;
    keep_sensitive(run, &summary);
    summary.outline = outline_of(&summary);
    return summary;
}
