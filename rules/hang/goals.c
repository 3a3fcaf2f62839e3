/* Where the last stop of a section can be, going by the frames below it. */
#include "rules/engine/graph/graph.h"
#include "rules/engine/threads/waiting.h"
#include "rules/hang/stack/nearness.h"
#include "rules/hang/stack/signs.h"
#include "rules/hang/walk.h"

/* A thread that spins is anywhere in its loop, or in what that calls. */
enum { LOOP_STOPS = 2 };

/* What it counts against a reading that it accounts for only a part of the frames below, or for none. */
enum { PARTLY = 1, NOT_AT_ALL = 2 };

static const Section *section_of(const Run *run)
{
    return &((const Walk *)run->frame->replay->data)->piece->section;
}

static bool is_wait(Goal goal)
{
    return goal >= GOAL_LOCK && goal <= GOAL_LOADER;
}

static bool is_named(Span below, const Function *callee)
{
    for (guint i = 0; callee && i < below.count; i++)
        if (list_contains(below.at[i].functions, callee))
            return true;
    return false;
}

static bool can_throw_at(const Function *function, guint32 site)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    return op->kind == OP_THROW || (op->kind == OP_CALL && (!callee || (callee->traits & TRAIT_THROWS)));
}

static GHashTable *throwing_table(Walker *walker)
{
    Codebase *codebase = walker->engine->codebase;
    List *edges = NULL;
    for (guint i = 0; !walker->throwing && i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        guint site = function_has(function, SYMBOL_NOEXCEPT) ? 0 : function_site_count(function);
        while (site < function_site_count(function) && !can_throw_at(function, site))
            site++;
        if (site < function_site_count(function))
            list_push(codebase, &edges, function);
    }
    return walker->throwing = walker->throwing ? walker->throwing : nearness_new(edges);
}

static GHashTable *destroying_table(Walker *walker)
{
    Codebase *codebase = walker->engine->codebase;
    List *destroyers = NULL;
    for (guint i = 0; !walker->destroying && i < codebase->functions->len; i++) {
        Function *function = codebase->functions->pdata[i];
        if (!function_is_project(function) &&
            callee_blocking_action(walker->engine, function, ACTION_END_CONDITION))
            list_push(codebase, &destroyers, function);
    }
    return walker->destroying = walker->destroying ? walker->destroying : nearness_new(destroyers);
}

static bool is_wanted(Goal goal, const Effect *effect)
{
    switch (goal) {
    case GOAL_EXIT:
        return effect->kind == EFFECT_EXIT;
    case GOAL_LOCK:
    case GOAL_LOADER:
    case GOAL_RUNNING:
        return effect->kind == EFFECT_TAKE;
    default:
        return effect->kind == EFFECT_TAKE || effect->kind == EFFECT_JOIN || effect->kind == EFFECT_WAIT;
    }
}

static bool has_wanted_effect(Engine *engine, Goal goal, Function *callee, guint hidden_left)
{
    const Summary *summary =
        engine_summary(engine, callee, goal == GOAL_EXIT ? TRAIT_EXITS : TRAIT_LOCKS | TRAIT_THREADS);
    for (guint i = 0; i < summary->effect_count; i++) {
        guint count = 0;
        for (const Trace *step = summary->effects[i]->path; step; step = step->next)
            count += function_is_project(step->function);
        if (count <= hidden_left && is_wanted(goal, summary->effects[i]))
            return true;
    }
    return summary->wants_code;
}

bool goal_may_lie_in(Walk *walk, Function *callee, guint hidden_left)
{
    const Section *section = &walk->piece->section;
    for (guint i = 0; i < section->below.count; i++) {
        const List *named = section->below.at[i].functions;
        if (named && nearness_of(walker_nearness(walk->walker, named), callee) <= hidden_left &&
            !span_starts_foreign((Span){section->below.at, i}))
            return true;
        if (named && ((const Function *)named->item)->kind == FUNCTION_OUTSIDE)
            break;
    }
    if (section->goal == GOAL_CALL || section->goal == GOAL_RETURN ||
        (function_is_project(callee) && span_starts_foreign(section->below)))
        return false;
    if (section->goal == GOAL_TERMINATE)
        return (callee->traits & TRAIT_THROWS) ||
               nearness_of(throwing_table(walk->walker), callee) <= hidden_left;
    return has_wanted_effect(walk->walker->engine, section->goal, callee, hidden_left) ||
           (section->goal == GOAL_CONDITION && (span_signs(section->below) & SIGN_DESTROY) &&
            nearness_of(destroying_table(walk->walker), callee) <= hidden_left);
}

static bool is_past_stops(const Run *run)
{
    return progress_of(run->frame)->passed == section_of(run)->stop_count &&
           section_of(run)->goal != GOAL_ENTRY;
}

/* Whether the frames below can be those of a call of `callee`, which waits as `sign` says. */
static bool shows_wait(const Run *run, const Op *op, const Function *callee, Sign sign, bool leaves_no_name)
{
    static const guint shown[] = {[GOAL_LOCK] = SIGN_LOCK,
                                  [GOAL_JOIN] = SIGN_JOIN,
                                  [GOAL_CONDITION] = SIGN_CONDITION,
                                  [GOAL_FUTEX] = SIGNS_OF_WAITING,
                                  [GOAL_LOADER] = SIGN_LOADER};
    const Section *section = section_of(run);
    const Progress progress = progress_at(run->frame, op);
    bool has_line = progress.passed && section->stops[progress.passed - 1]->line;
    if (section->goal == GOAL_UNSEEN)
        return progress.passed && (leaves_no_name || (has_line ? progress.is_placed : !progress.hidden));
    if (!is_wait(section->goal))
        return false;
    if (is_named(section->below, callee))
        return sign != SIGN_LOADER || section->goal == GOAL_LOADER;
    return (shown[section->goal] & sign) &&
           (!span_starts_foreign(section->below) || (has_line && progress.is_placed));
}

static const Term *operand_at(Run *run, const State *state, guint32 site, const Action *action)
{
    const Function *function = run->function;
    guint32 value = action ? op_argument(function, function_site(function, site),
                                         operand_index(function->callees[site], action->a))
                           : 0;
    return value ? run_evaluate(run, state, value, site) : NULL;
}

static Engine *engine_of(const Run *run)
{
    return ((const Walk *)run->frame->replay->data)->walker->engine;
}

/* A wait is in the way of a condition's end, and the mutex can be in the way of a wait's. */
static bool pass_condition(Run *run, const State *state, guint32 site)
{
    const Op *op = function_site(run->function, site);
    const Function *callee = run->function->callees[site];
    guint shown = span_signs(section_of(run)->below);
    const Action *named = shown & SIGN_DESTROY
                              ? blocking_action(engine_of(run), run->function, site, ACTION_END_CONDITION)
                              : NULL;
    bool waits = !(shown & SIGN_DESTROY) && (signs_of_model(callee->model) & SIGN_CONDITION);
    if ((!named && !waits) || !shows_wait(run, op, callee, SIGN_CONDITION, false))
        return false;
    named = named ? named : model_action(callee->model, ACTION_CONDITION);
    named = named ? named : model_action(callee->model, ACTION_TAKE_ONE);
    const Term *freed = operand_at(run, state, site, model_action(callee->model, ACTION_RETAKE));
    Awaited awaited = freed && (shown & SIGN_RETAKE)
                          ? (Awaited){.kind = WAIT_LOCK, .subject = freed}
                          : (Awaited){.kind = WAIT_CONDITION, .subject = operand_at(run, state, site, named)};
    walk_arrive(run, state, op, (Reading){.awaited = awaited}, freed);
    return true;
}

/* A timed wait, and the join of an unknown thread, are no effects. Returns whether it is such a call. */
static bool pass_wait(Run *run, const State *state, guint32 site)
{
    const Op *op = function_site(run->function, site);
    const Function *callee = run->function->callees[site];
    if (!callee || !(signs_of_model(callee->model) & SIGN_JOIN) ||
        !shows_wait(run, op, callee, SIGN_JOIN, true))
        return callee && pass_condition(run, state, site);
    walk_arrive(run, state, op, (Reading){.awaited.kind = WAIT_JOIN}, NULL);
    return true;
}

void goal_pass(Run *run, const State *state, guint32 site)
{
    const Section *section = section_of(run);
    const Op *op = function_site(run->function, site);
    if (!is_past_stops(run) || section->goal == GOAL_RETURN || pass_wait(run, state, site))
        return;
    const Progress *progress = progress_of(run->frame);
    bool tells_more = is_wait(section->goal) || section->goal == GOAL_TERMINATE;
    if (section->goal == GOAL_TERMINATE && can_throw_at(run->function, site))
        walk_arrive(run, state, op, (Reading){0}, NULL);
    else if (is_named(section->below, run->function->callees[site]))
        walk_arrive(run, state, op, (Reading){.misfits = tells_more ? PARTLY : 0}, NULL);
    else if (progress->is_shown) {
        bool is_on_line = section->stops[progress->passed - 1]->line && progress_at(run->frame, op).is_placed;
        bool is_enough =
            !tells_more && section->goal != GOAL_EXIT && (is_on_line || section->goal == GOAL_RUNNING);
        walk_arrive(run, state, op, (Reading){.misfits = is_enough ? 0 : NOT_AT_ALL, .is_loose = !is_on_line},
                    NULL);
    }
}

/* A loop of atomic operations, or a flag with a condition variable. The project's own lock() may be either.
 */
static bool is_home_made(const Run *run, const Effect *take)
{
    const Function *callee = trace_end(take->path)->callee;
    if (callee && callee->is_inferred && function_is_project(callee))
        return section_of(run)->goal == GOAL_RUNNING;
    return !callee || !(signs_of_model(callee->model) & (SIGN_LOCK | SIGN_LOADER | SIGN_CONDITION));
}

/* A line outside the function is that of one that was inlined. */
static bool may_be_in_loop(const Run *run, const Op *take)
{
    const Progress *progress = progress_of(run->frame);
    const Body *body = &run->function->body;
    guint line = progress->is_shown ? section_of(run)->stops[progress->passed - 1]->line : 0;
    guint first = take->place.line;
    guint last = first;
    for (guint i = 0; i < body->block_count && run->layout.blocks[run->block].in_loop; i++)
        for (guint k = 0; run->layout.blocks[i].in_loop && k < body->blocks[i].op_count; k++) {
            guint own = body->ops[body->blocks[i].first_op + k].place.line;
            first = own ? MIN(first, own) : first;
            last = MAX(last, own);
        }
    return line < body->first_line || line > body->last_line || (line + 1 >= first && line <= last + 1);
}

static void arrive_at_take(Run *run, const State *state, const Effect *take, bool is_spinning)
{
    Awaited awaited = {.kind = WAIT_LOCK,
                       .subject = take->subject,
                       .mode = take->mode,
                       .path = run_keep_step(run, take->path),
                       .is_spinning = is_spinning};
    if (engine_takes_lock(engine_of(run), take))
        walk_arrive(run, state, take->path->op, (Reading){.awaited = awaited}, NULL);
}

static void meet_home_made(Run *run, const State *state, const Effect *take)
{
    const Section *section = section_of(run);
    const Progress *progress = progress_of(run->frame);
    bool may_wait = section->goal == GOAL_RUNNING || section->goal == GOAL_UNSEEN ||
                    section->goal == GOAL_CONDITION || section->goal == GOAL_FUTEX;
    if (may_wait && progress->passed &&
        progress->passed + (progress->is_shown ? LOOP_STOPS : 0) >= section->stop_count &&
        may_be_in_loop(run, take->path->op))
        arrive_at_take(run, state, take, true);
}

static void meet_take(Run *run, const State *state, const Effect *take)
{
    const Function *callee = trace_end(take->path)->callee;
    Sign sign = signs_of_model(callee->model) & SIGN_CONDITION ? SIGN_CONDITION : SIGN_LOCK;
    if (shows_wait(run, take->path->op, callee, take->subject == run->solver->loader ? SIGN_LOADER : sign,
                   take->mode & HOLD_ONCE))
        arrive_at_take(run, state, take, false);
}

void goal_meet(Run *run, const State *state, const Effect *effect)
{
    const Section *section = section_of(run);
    if (effect_rises(effect) || !effect->path->op)
        return;
    if (effect->kind == EFFECT_TAKE && is_home_made(run, effect)) {
        meet_home_made(run, state, effect);
        return;
    }
    if (!is_past_stops(run) || trace_first_in_project(effect->path->next))
        return;
    const Op *op = effect->path->op;
    const Function *callee = trace_end(effect->path)->callee;
    if (effect->kind == EFFECT_TAKE)
        meet_take(run, state, effect);
    else if (effect->kind == EFFECT_JOIN && shows_wait(run, op, callee, SIGN_JOIN, true))
        walk_arrive(run, state, op, (Reading){.awaited = {WAIT_JOIN, .routine = effect->subject->function}},
                    NULL);
    else if (effect->kind == EFFECT_EXIT && section->goal == GOAL_EXIT)
        walk_arrive(run, state, op, (Reading){.misfits = is_named(section->below, callee) ? 0 : PARTLY},
                    NULL);
}

void goal_leave(Run *run, const State *state)
{
    if (section_of(run)->goal == GOAL_RETURN)
        walk_arrive(run, state, state->returned_at, (Reading){0}, NULL);
}
