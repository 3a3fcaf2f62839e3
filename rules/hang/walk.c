/* Which callees a walk enters: the next stop, or one that may have been inlined or tail-called on the way. */
#include "rules/hang/walk.h"

#include "rules/engine/graph/graph.h"
#include "rules/hang/stack/nearness.h"

enum { WALK_WIDTH = 3, MAX_DEPTH = 40, LIKE_ENTRIES = 2, MISFIT_COST = 64 };

/* The calls that have entered one function, at one point of the stack, with the same locks. */
typedef struct {
    const Frame *frame;
    const Op *op;
    guint count, cost;
} Entries;

void walker_begin(Walker *walker, Engine *engine)
{
    *walker =
        (Walker){.engine = engine,
                 .oracles = {engine, g_ptr_array_new_with_free_func((GDestroyNotify)shape_free)},
                 .reads = reads_new(engine->solver->terms, oracle_answer, &walker->oracles),
                 .pool.arena = arena_new(),
                 .visits = g_hash_table_new(NULL, NULL),
                 .nearness = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
}

void walker_end(Walker *walker)
{
    g_ptr_array_unref(walker->oracles.shapes);
    reads_clear(&walker->reads);
    arena_free(walker->pool.arena);
    g_hash_table_unref(walker->visits);
    g_hash_table_unref(walker->nearness);
    g_clear_pointer(&walker->destroying, g_hash_table_unref);
    g_clear_pointer(&walker->throwing, g_hash_table_unref);
}

GHashTable *walker_nearness(Walker *walker, const List *functions)
{
    if (!g_hash_table_contains(walker->nearness, functions))
        g_hash_table_insert(walker->nearness, (void *)functions, nearness_new(functions));
    return g_hash_table_lookup(walker->nearness, functions);
}

/* NULL once only the goal is left. */
static const Spot *next_stop(const Walk *walk, const Progress *progress)
{
    const Section *section = &walk->piece->section;
    return progress->passed < section->stop_count + (section->goal == GOAL_ENTRY)
               ? section->stops[progress->passed]
               : NULL;
}

/* Where inlined functions get no frames, the line is that of the innermost of them. */
Progress progress_at(const Frame *frame, const Op *op)
{
    Progress progress = *progress_of(frame);
    const Walk *walk = frame->replay->data;
    const Spot *stop = progress.passed ? walk->piece->section.stops[progress.passed - 1] : NULL;
    progress.is_placed |= !stop || !stop->line;
    if (!stop || progress.is_placed || !op ||
        !path_likeness(stop->frame->file, function_file(frame->function, op->place.file)))
        return progress;
    progress.is_placed = op->place.line == stop->line && !stop->is_line_rough;
    if (progress.is_shown)
        progress.distance += (guint)ABS((gint64)op->place.line - stop->line);
    return progress;
}

/* A stack with a function that the graph lacks is of other code, where any function could be missing. */
static guint hidden_left(const Walk *walk, const Progress *progress)
{
    const Section *section = &walk->piece->section;
    const Spot *next = next_stop(walk, progress);
    if (next && progress->passed &&
        span_starts_foreign(span_between(section->stops[progress->passed - 1], next)))
        return 0;
    return walk->max_hidden - MIN(walk->max_hidden, progress->hidden);
}

static bool may_lead(const Frame *frame, guint32 site)
{
    Walk *walk = frame->replay->data;
    const Spot *next = next_stop(walk, progress_of(frame));
    if (!next)
        return true;
    Function *function = frame->function;
    const Op *op = function_site(function, site);
    if (op->kind != OP_CALL)
        return false;
    const Function *callee = function->callees[site];
    GHashTable *nearness = walker_nearness(walk->walker, next->functions);
    return !callee || nearness_of(nearness, callee) < TOO_FAR ||
           nearness_of(nearness, graph_indirect_callee(walk->walker->engine->codebase, function, site)) <
               TOO_FAR;
}

static guint cost_of(const Progress *progress)
{
    return progress->misfits * MISFIT_COST + progress->missing;
}

/* Without lines, each call of the next function is a way, and their number multiplies with each frame. */
static bool is_new_entry(Walk *walk, const Run *run, const State *state, const Call *call,
                         const Progress *next)
{
    guint64 key = hash_mix(hash_mix(GPOINTER_TO_SIZE(call->callee), next->passed), next->is_placed);
    for (guint i = 0; i < state->hold_count; i++)
        key = hash_mix(key, GPOINTER_TO_SIZE(state->holds[i].taken->op));
    for (guint i = 0; i < call->count; i++)
        if (call->arguments[i]->is_closed && call->arguments[i]->kind != TERM_STRING)
            key = hash_mix(key, call->arguments[i]->hash + i);
    Entries *entries = g_hash_table_lookup(walk->entries, GSIZE_TO_POINTER(key));
    if (!entries)
        g_hash_table_insert(walk->entries, GSIZE_TO_POINTER(key), entries = g_new0(Entries, 1));
    if (entries->frame == run->frame && entries->op == call->op)
        return true;
    if (entries->count >= LIKE_ENTRIES && entries->cost <= cost_of(next))
        return false;
    *entries = (Entries){run->frame, call->op, entries->count + 1,
                         entries->count ? MIN(entries->cost, cost_of(next)) : cost_of(next)};
    return true;
}

static Progress entering(Progress progress)
{
    return (Progress){.passed = progress.passed + 1,
                      .is_shown = true,
                      .misfits = progress.misfits + !progress.is_placed,
                      .missing = progress.missing,
                      .distance = progress.distance};
}

static bool may_be_hidden(Walk *walk, const Progress *progress, Function *callee)
{
    const Spot *next = next_stop(walk, progress);
    guint left = hidden_left(walk, progress);
    if (progress->depth == MAX_DEPTH || left < function_is_project(callee))
        return false;
    return next ? nearness_of(walker_nearness(walk->walker, next->functions), callee) <= left
                : goal_may_lie_in(walk, callee, left);
}

static const Leg *lead(Run *run, const State *state, const Call *call)
{
    Replay *replay = run->frame->replay;
    Walk *walk = replay->data;
    Progress progress = progress_at(run->frame, call->op);
    const Spot *next = next_stop(walk, &progress);
    if (next && list_contains(next->functions, call->callee)) {
        if (progress.passed == walk->piece->section.stop_count) {
            walk_arrive(run, state, call->op, (Reading){0}, NULL);
            return NULL;
        }
        progress = entering(progress);
    } else if (may_be_hidden(walk, &progress, call->callee)) {
        progress.is_shown = false;
        progress.depth++;
        progress.hidden += function_is_project(call->callee);
        progress.missing += function_is_project(call->callee);
    } else {
        return NULL;
    }
    if (progress.misfits > walk->least_misfits || !is_new_entry(walk, run, state, call, &progress))
        return NULL;
    walk->deepest = MAX(walk->deepest, progress.passed);
    return arena_copy(replay->arena, &progress, sizeof progress);
}

static guint cost(const Replay *replay, const Leg *leg, const Call *call)
{
    const Progress *progress = (const Progress *)leg;
    (void)replay;
    (void)call;
    return cost_of(progress) + (progress->is_shown || progress->is_placed ? 0 : MISFIT_COST);
}

static Function *expect(const Frame *frame, const Op *op, Function *any)
{
    (void)frame;
    (void)op;
    return any;
}

static guint32 weigh(Replay *replay, const Test *test)
{
    (void)replay;
    (void)test;
    return 0;
}

static const Function *next_function(const Frame *frame)
{
    const Spot *next = next_stop(frame->replay->data, progress_of(frame));
    return next && !next->functions->next ? next->functions->item : NULL;
}

static const Quest stack_quest = {lead,      cost,       may_lead, expect,       goal_pass,
                                  goal_meet, goal_leave, weigh,    next_function};

void walk_from(Walk *walk, Function *function, const Term *object, Progress start)
{
    Walker *walker = walk->walker;
    g_autoptr(GHashTable) entries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Replay replay = {.solver = walker->engine->solver,
                     .reads = &walker->reads,
                     .pool = &walker->pool,
                     .quest = &stack_quest,
                     .data = walk,
                     .visits = walker->visits,
                     .budget = walk->steps_left,
                     .width = WALK_WIDTH,
                     .keeps_holds = true};
    walk->entries = entries;
    walk->deepest = MAX(walk->deepest, start.passed);
    traits_compute(walker->engine->codebase, function);
    if (replay.budget) {
        replay_run(&replay, function, (const Leg *)&start, object, NULL);
        replay_clear(&replay);
    }
    walk->entries = NULL;
    walker->steps += replay.steps;
    walk->steps_left -= MIN(walk->steps_left, replay.steps);
    walk->piece->is_cut_short |= !walk->steps_left;
}
