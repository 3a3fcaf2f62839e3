#include "rules/engine/query/plain_hold.h"

#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/lock_identity.h"

/* A larger function is not taken for a release, so a finding past it keeps its verdict. */
enum { CLEARER_OPS = 24 };

static bool is_retaken(const Snapshot *outcome, const Term *released)
{
    return holds_find(outcome->holds, outcome->hold_count, released) < outcome->hold_count;
}

/* `is_given` says whether the call passes the lock, which a release with no name may then mean. */
static bool summary_releases(const Summary *summary, const Sym *lock, bool is_given)
{
    for (guint i = 0; i < summary->outcome_count; i++) {
        const Snapshot *outcome = &summary->outcomes[i];
        for (guint k = 0; k < outcome->released_count; k++) {
            const Sym *released = lock_sym(outcome->released[k]);
            if (!is_retaken(outcome, outcome->released[k]) && (released ? released == lock : is_given))
                return true;
        }
    }
    return false;
}

/* Whether it sets what an argument points to to zero, as a spin lock's release does with no name for the
 * word. */
static bool clears_argument(Engine *engine, Function *function)
{
    if (function->body.op_count > CLEARER_OPS)
        return false;
    const Summary *summary = solver_summary(engine->solver, function);
    for (guint i = 0; i < summary->outcome_count; i++)
        for (guint k = 0; !summary->outcomes[i].hold_count && k < summary->outcomes[i].cell_count; k++) {
            const Cell *cell = &summary->outcomes[i].cells[k];
            if (term_is_zero(cell->value) && term_object(cell->address)->kind == TERM_PARAMETER)
                return true;
        }
    return false;
}

static bool site_releases(Engine *engine, const Function *function, guint site, const Hold *hold)
{
    Function *callee = function->callees[site];
    bool is_given = op_is_given(function, function_site(function, site), lock_sym(hold->lock));
    if (!callee || !function_is_project(callee))
        return is_given && site_action(function, site, ACTION_UNLOCK);
    const Summary *summary = engine_summary(engine, callee, TRAIT_LOCKS);
    return summary_releases(summary, lock_sym(hold->lock), is_given) ||
           (is_given && (hold->mode & HOLD_SPIN) && clears_argument(engine, callee));
}

/* What releases one lock seldom takes another. More likely it updates a list of waiters. */
static bool comes_from_release(Engine *engine, const Hold *hold)
{
    for (const Trace *step = hold->taken; step && step->callee && function_is_project(step->callee);
         step = step->next) {
        const Summary *summary = engine_summary(engine, step->callee, TRAIT_LOCKS | TRAIT_THREADS);
        for (guint i = 0; i < summary->outcome_count; i++) {
            const Snapshot *outcome = &summary->outcomes[i];
            for (guint k = 0; k < outcome->released_count; k++)
                if (!is_retaken(outcome, outcome->released[k]))
                    return true;
        }
    }
    return false;
}

/* A callee that returns no status cannot tell its caller which of the two it did. */
static bool comes_from_mixed_callee(Engine *engine, const Hold *hold)
{
    if (hold->leak && hold->leak->signals_success)
        return false;
    if ((hold->mode & HOLD_HOME_MADE) && (hold->leak || comes_from_release(engine, hold)))
        return true; /* its release can be a plain store, which no summary lists */
    for (const Trace *step = hold->taken; step && step->callee; step = step->next)
        for (guint site = 0; function_is_project(step->callee) && site < step->callee->body.op_count; site++)
            if (site_releases(engine, step->callee, site, hold))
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

static bool is_assigned(const Function *function, gint64 local)
{
    for (guint i = 0; i < function->body.op_count; i++)
        if (function->body.ops[i].kind <= OP_STORE &&
            value_is_local(function, function->body.ops[i].target, local))
            return true;
    return false;
}

static bool tests_argument(const Function *function, const Block *block)
{
    guint32 tested = block->end == END_BRANCH ? block->condition : 0;
    while (function->body.values[tested].kind == VALUE_BINARY &&
           function->body.values[function->body.values[tested].right].kind == VALUE_CONSTANT)
        tested = function->body.values[tested].left;
    guint parameter = value_parameter(function, tested);
    return parameter != NO_PARAMETER && !is_assigned(function, parameter);
}

/* Whether an argument alone decides on the release of a lock that is always taken. The replay follows that
 * exactly, so no hidden reason ties the release to the take. */
static bool is_on_request(const Function *holder, const Op *release, const Op *event, const Obstacles *takes)
{
    const Body *body = &holder->body;
    if (op_is_reached(body, NULL, event, takes))
        return false;
    for (guint i = 0; i < body->block_count; i++)
        for (guint edge = 0; edge < 2 && tests_argument(holder, &body->blocks[i]); edge++)
            if (block_has_op(body, &body->blocks[body->blocks[i].next[edge]], release))
                return true;
    return false;
}

static bool skips_last_release(Engine *engine, const Effect *hazard)
{
    const Function *holder = hazard->held.taken->function;
    const Op *take = hazard->held.taken->op;
    const Op *event = hazard->path->op;
    if (holder != hazard->path->function || !take || !event || holder->body.scope_count > 1)
        return false;
    g_autofree bool *takes = find_takes(&hazard->held);
    const Obstacles retakes = {.barriers = takes};
    bool is_skipped = false;
    for (guint site = 0; site < holder->body.op_count; site++) {
        const Op *release = function_site(holder, site);
        if (!site_releases(engine, holder, site, &hazard->held))
            continue;
        if (release == event && hazard->kind == EFFECT_TAKE &&
            op_is_reached(&holder->body, take, event, &retakes))
            return true; /* what is meant to release a lock does not wait for it */
        /* In a loop either can follow the other, so the order in the source decides. */
        if (release < event && op_is_reached(&holder->body, take, release, &retakes) &&
            op_is_reached(&holder->body, release, event, &retakes))
            is_skipped |= !is_on_request(holder, release, event, &retakes);
        else if (op_is_reached(&holder->body, event, release, &retakes))
            return false;
    }
    return is_skipped;
}

static bool tests_parameter(const Snapshot *outcome)
{
    for (guint i = 0; i < outcome->constraint_count; i++)
        if (term_operand(outcome->constraints[i].term)->kind == TERM_PARAMETER)
            return true;
    return false;
}

/* Whether the call names the hold's lock, or is first given what the take was. */
static bool is_about_hold(const Hold *hold, const Op *call, const Term *released)
{
    const Function *holder = hold->taken->function;
    const Op *take = hold->taken->op;
    if (!(released->flags & TERM_HAS_PARAMETER))
        return released == hold->lock;
    const Sym *given = take->argument_count ? value_sym(holder, op_argument(holder, take, 0)) : NULL;
    return given && lock_sym(released) == lock_sym(hold->lock) && op_is_given(holder, call, given);
}

/* Whether the callee at a site releases the lock only if some data says so, as "if (m->is_set_up)" does. */
static bool may_decline_release(Engine *engine, const Hold *hold, guint site)
{
    Function *callee = hold->taken->function->callees[site];
    if (!callee || !function_is_project(callee))
        return false;
    const Summary *summary = engine_summary(engine, callee, TRAIT_LOCKS);
    bool releases = false;
    bool declines = false;
    for (guint i = 0; i < summary->outcome_count; i++) {
        const Snapshot *outcome = &summary->outcomes[i];
        if (outcome->hold_count || tests_parameter(outcome))
            return false;
        declines |= !outcome->released_count;
        releases |= outcome->released_count == 1 &&
                    is_about_hold(hold, function_site(hold->taken->function, site), outcome->released[0]);
    }
    return releases && declines;
}

/* What lets a wrapper take a lock lets its counterpart release it, whatever ran between them. */
static bool passes_declined_release(Engine *engine, const Effect *hazard)
{
    const Function *holder = hazard->held.taken->function;
    const Op *take = hazard->held.taken->op;
    const Op *event = hazard->path->op;
    if (holder != hazard->path->function || !take || !event || !op_block(&holder->body, take) ||
        !op_block(&holder->body, event))
        return false;
    g_autofree bool *takes = find_takes(&hazard->held);
    const Obstacles retakes = {.barriers = takes};
    for (guint site = 0; site < holder->body.op_count; site++) {
        const Op *release = function_site(holder, site);
        if (release != event && may_decline_release(engine, &hazard->held, site) &&
            op_is_reached(&holder->body, take, release, &retakes) &&
            op_is_reached(&holder->body, release, event, release < event ? &(Obstacles){0} : &retakes))
            return true;
    }
    return false;
}

static bool is_same_local(const Function *function, guint32 a, guint32 b)
{
    const Value *values = function->body.values;
    return values[a].kind == VALUE_LOCAL && values[b].kind == VALUE_LOCAL &&
           values[a].number == values[b].number;
}

static bool is_in_scope(const Body *body, const Op *op, guint32 outer)
{
    guint32 scope = op->scope;
    while (scope && scope != outer)
        scope = body->scopes[scope].parent;
    return scope == outer;
}

/* Whether a local guard took the lock, and the event comes after that guard's end. */
static bool outlives_guard(const Effect *hazard)
{
    const Trace *taken = hazard->held.taken;
    const Body *body = &taken->function->body;
    const Op *event = hazard->path->op;
    if (!hazard->held.has_guard || taken->function != hazard->path->function || !event ||
        !op_block(body, event) || !taken->op || !taken->op->argument_count || !taken->callee ||
        !function_has(taken->callee, SYMBOL_CONSTRUCTOR))
        return false;
    guint32 guard = op_argument(taken->function, taken->op, 0);
    guint32 ends = 0;
    for (guint32 scope = 1; scope < body->scope_count; scope++) {
        const Op *op = &body->scopes[scope].op;
        if (op->kind == OP_CALL && op->argument_count &&
            is_same_local(taken->function, op_argument(taken->function, op, 0), guard))
            ends = scope;
    }
    return !is_in_scope(body, event, ends);
}

static bool has_release(Engine *engine, const Function *function, const Hold *hold)
{
    for (guint site = 0; site < function_site_count(function); site++)
        if (site_releases(engine, function, site, hold))
            return true;
    return false;
}

/* Whether code out of sight is given the lock after the take, or runs in a clean-up that can come before the
 * event. */
static bool may_hide_release(const Trace *take, guint site, const Sym *lock, const Trace *event)
{
    const Function *function = take->function;
    const Function *callee = function->callees[site];
    const Op *op = function_site(function, site);
    if (op->kind != OP_CALL)
        return false;
    bool is_unseen =
        !callee || function_is_wide(callee) || (callee->kind == FUNCTION_OUTSIDE && !callee->model);
    if (site < function->body.op_count)
        return is_unseen && op_is_given(function, op, lock) && op_can_follow(function, take->op, op);
    if (event->function == function && event->op &&
        is_in_scope(&function->body, event->op, site - function->body.op_count + 1))
        return false;
    bool is_destructor = callee && function_has(callee, SYMBOL_DESTRUCTOR);
    return callee && !function_is_standard(callee) &&
           ((is_unseen && !is_destructor) || callee->calls_pointer);
}

/* Whether a function on the way to the take has no release in sight, and a place where one could be. */
static bool has_hidden_release(Engine *engine, const Effect *hazard)
{
    const Hold *hold = &hazard->held;
    const Sym *lock = lock_sym(hold->lock);
    for (const Trace *step = hold->taken; step && lock && !hold->has_guard; step = step->next)
        for (guint site = 0;
             step->op && function_is_project(step->function) && site < function_site_count(step->function);
             site++)
            if (may_hide_release(step, site, lock, hazard->path))
                return !has_release(engine, step->function, hold);
    return false;
}

Evidence hold_evidence(Engine *engine, const Effect *hazard)
{
    bool is_doubtful = comes_from_mixed_callee(engine, &hazard->held) || skips_last_release(engine, hazard) ||
                       passes_declined_release(engine, hazard) || outlives_guard(hazard) ||
                       has_hidden_release(engine, hazard);
    return is_doubtful ? EVIDENCE_KEPT_HOLD : 0;
}

static bool is_pointer(const State *outcome, const Term *result)
{
    const Sym *source = term_is_content(result) ? term_sym(result->left) : NULL;
    return (source && (source->symbol.flags & SYMBOL_POINTER)) || state_holds_part_of(outcome, result);
}

/* Sets `outcome` to the state that the summary has kept. */
static const Term *result_of(Memory *memory, const Snapshot *kept, State *outcome)
{
    state_restore(outcome, kept);
    for (guint i = 0; i < kept->hold_count; i++)
        state_hold(outcome, kept->holds[i]);
    return state_load(memory, outcome, term_local(memory->terms, RETURN_LOCAL));
}

bool zero_means_unlocked(Engine *engine, Function *function)
{
    if (!function_is_project(function))
        return false;
    const Summary *summary = engine_summary(engine, function, TRAIT_LOCKS | TRAIT_THREADS);
    Memory memory = {.terms = engine->solver->terms};
    bool can_fail = false;
    for (guint i = 0; i < summary->outcome_count; i++) {
        State outcome;
        const Term *result = result_of(&memory, &summary->outcomes[i], &outcome);
        bool is_zero = state_range(&memory, &outcome, result) == memory.terms->zero;
        if (is_zero == (outcome.hold_count > 0))
            return false;
        can_fail |= is_zero;
    }
    return can_fail;
}

/* Whether the function gives a pointer with a lock held, and null with none. */
static bool locks_what_it_finds(Engine *engine, Function *function)
{
    const Summary *summary = engine_summary(engine, function, TRAIT_LOCKS | TRAIT_THREADS);
    Memory memory = {.terms = engine->solver->terms};
    bool gives_pointer = false;
    bool gives_null = false;
    for (guint i = 0; i < summary->outcome_count; i++) {
        const Snapshot *kept = &summary->outcomes[i];
        State outcome;
        const Term *result = result_of(&memory, kept, &outcome);
        bool is_null = state_range(&memory, &outcome, result) == memory.terms->zero;
        if (is_null && kept->hold_count)
            return false;
        gives_pointer |= kept->hold_count && is_pointer(&outcome, result);
        gives_null |= !kept->hold_count && !is_pointer(&outcome, result);
    }
    return gives_pointer && gives_null;
}

static bool takes_more_or_less(Engine *engine, Function *function)
{
    const Summary *summary = engine_summary(engine, function, TRAIT_LOCKS);
    for (guint i = 1; i < summary->outcome_count; i++)
        if (summary->outcomes[i].hold_count != summary->outcomes[0].hold_count)
            return true;
    return false;
}

/* Whether every way from the take to the return calls the take's counterpart. That is a function that
 * releases the lock and keeps the same books, such as a count of holds, or any that releases what was taken
 * on a condition. */
static bool passes_counterpart(Engine *engine, const Leak *leak)
{
    const Trace *taken = leak->hold.taken;
    const Function *holder = taken->function;
    if (leak->by_exception || holder != leak->leaves->function || !taken->callee ||
        !function_is_project(taken->callee) || !op_block(&holder->body, taken->op))
        return false;
    bool is_conditional = takes_more_or_less(engine, taken->callee);
    g_autofree bool *counterparts = g_new0(bool, holder->body.op_count);
    for (guint site = 0; site < holder->body.op_count; site++) {
        const Function *callee = holder->callees[site];
        counterparts[site] = callee &&
                             (is_conditional || writes_overlap(callee->writes, taken->callee->writes,
                                                               term_sym(leak->hold.lock))) &&
                             site_releases(engine, holder, site, &leak->hold);
    }
    return !op_is_reached(&holder->body, taken->op, NULL, &(Obstacles){.barriers = counterparts});
}

Evidence leak_evidence(Engine *engine, const Leak *leak)
{
    bool is_meant = !leak->by_exception && locks_what_it_finds(engine, leak->leaves->function);
    return (is_meant ? EVIDENCE_ALLOWED_FOR : 0) |
           (comes_from_mixed_callee(engine, &leak->hold) || passes_counterpart(engine, leak)
                ? EVIDENCE_KEPT_HOLD
                : 0);
}
