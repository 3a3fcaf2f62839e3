/* Where the last stop of a section can be, going by the frames below it. */
#include "rules/engine/graph/graph.h"
#include "rules/hang/stack/nearness.h"
#include "rules/hang/stack/signs.h"
#include "rules/hang/walk.h"

/* A thread that spins is anywhere in its loop, or in what that calls. */
enum { LOOP_LINES = 8, LOOP_STOPS = 2 };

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
    return has_wanted_effect(walk->walker->engine, section->goal, callee, hidden_left);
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

/* A timed wait, and the join of an unknown thread, are no effects. Returns whether it is such a call. */
static bool pass_wait(Run *run, const State *state, guint32 site)
{
    static const ActionKind naming[] = {ACTION_CONDITION, ACTION_END_CONDITION, ACTION_TAKE_ONE};
    const Op *op = function_site(run->function, site);
    const Function *callee = run->function->callees[site];
    guint signs = callee ? signs_of_model(callee->model) : 0;
    bool joins = (signs & SIGN_JOIN) && shows_wait(run, op, callee, SIGN_JOIN, true);
    if (!joins && !((signs & SIGN_CONDITION) && shows_wait(run, op, callee, SIGN_CONDITION, false)))
        return false;
    Awaited awaited = {.kind = joins ? WAIT_JOIN : WAIT_CONDITION};
    for (gsize i = 0; i < G_N_ELEMENTS(naming) && !awaited.subject; i++)
        awaited.subject = operand_at(run, state, site, model_action(callee->model, naming[i]));
    walk_arrive(run, state, op, (Reading){.awaited = awaited},
                operand_at(run, state, site, model_action(callee->model, ACTION_RETAKE)));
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

/* A loop of atomic operations, or a flag with a condition variable. */
static bool is_home_made(const Effect *take)
{
    const Function *callee = trace_end(take->path)->callee;
    return !callee || !(signs_of_model(callee->model) & (SIGN_LOCK | SIGN_LOADER | SIGN_CONDITION));
}

static bool is_in_loop_of(const Run *run, const Effect *take)
{
    const Section *section = section_of(run);
    const Progress *progress = progress_of(run->frame);
    const Spot *stop = progress->is_shown ? section->stops[progress->passed - 1] : NULL;
    const Body *body = &run->function->body;
    bool is_in_body = stop && stop->line >= body->first_line && stop->line <= body->last_line;
    return !is_in_body || ABS((gint64)stop->line - take->path->op->place.line) <= LOOP_LINES;
}

static void meet_home_made(Run *run, const State *state, const Effect *take)
{
    const Section *section = section_of(run);
    const Progress *progress = progress_of(run->frame);
    bool spins = section->goal == GOAL_RUNNING || section->goal == GOAL_UNSEEN;
    if ((!spins && section->goal != GOAL_CONDITION && section->goal != GOAL_FUTEX) || !progress->passed ||
        progress->passed + (progress->is_shown ? LOOP_STOPS : 0) < section->stop_count ||
        !is_in_loop_of(run, take) ||
        !engine_takes_lock(((Walk *)run->frame->replay->data)->walker->engine, take))
        return;
    Awaited awaited = {WAIT_LOCK, take->subject, .mode = take->mode, .is_spinning = true};
    walk_arrive(run, state, take->path->op, (Reading){.awaited = awaited}, NULL);
}

static void meet_take(Run *run, const State *state, const Effect *take)
{
    const Function *callee = trace_end(take->path)->callee;
    Engine *engine = ((Walk *)run->frame->replay->data)->walker->engine;
    Sign sign = take->subject == run->solver->loader ? SIGN_LOADER : SIGN_LOCK;
    if (engine_takes_lock(engine, take) &&
        shows_wait(run, take->path->op, callee, sign, take->mode & HOLD_ONCE))
        walk_arrive(run, state, take->path->op,
                    (Reading){.awaited = {WAIT_LOCK, take->subject, .mode = take->mode}}, NULL);
}

void goal_meet(Run *run, const State *state, const Effect *effect)
{
    const Section *section = section_of(run);
    if (effect_rises(effect) || !effect->path->op)
        return;
    if (effect->kind == EFFECT_TAKE && is_home_made(effect)) {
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
