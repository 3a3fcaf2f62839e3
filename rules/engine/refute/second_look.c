/* The replays that one claim gets, and what their results come to. */
#include "rules/engine/graph/digest.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/reach.h"
#include "rules/engine/refute/background.h"
#include "rules/engine/refute/kept.h"

/* In ops. A program up to this size is replayed from main. */
enum { SMALL_PROGRAM = 2500 };

/* In steps. A story that knowing more can clear of its doubt is nearly always cleared early. */
enum { MAX_HOPE = 8000 };

enum { OPS_PER_STEP = 4 };

/* What knowing more can take back. */
enum { REFINABLE = EVIDENCE_CHANGED | EVIDENCE_OTHER_OBJECT | EVIDENCE_GUARDED | EVIDENCE_MANY_GUARDS };

struct Looker {
    Engine *engine;
    guint (*doubt)(Evidence evidence);
    GString *account; /* of the look that is under way; NULL if none is kept */
    Oracles oracles;
    Reads reads;
    Kept kept;
    Background background;
    StatePool pool;
    Arena *scratch; /* for one look */
    LookCosts costs;
};

/* Where a search starts. */
typedef struct {
    const char *name;
    Function *function;
    const Leg *leg;
    const Leg *then;
    GHashTable *approach;
    bool is_main;
    /* search_from sets these. */
    bool is_alone;
    const Writes *before_main, *meanwhile, *before_handler;
} Start;

Looker *looker_new(Engine *engine, guint (*doubt)(Evidence evidence), bool keeps_accounts)
{
    Looker *looker = g_new(Looker, 1);
    *looker = (Looker){.engine = engine,
                       .doubt = doubt,
                       .account = keeps_accounts ? g_string_new(NULL) : NULL,
                       .oracles = {engine, g_ptr_array_new_with_free_func((GDestroyNotify)shape_free)},
                       .reads = reads_new(engine->solver->terms, oracle_answer, &looker->oracles),
                       .kept = kept_new(engine->solver, &looker->reads),
                       .background = background_new(engine),
                       .pool.arena = arena_new(),
                       .scratch = arena_new()};
    return looker;
}

void looker_free(Looker *looker)
{
    if (looker->account)
        g_string_free(looker->account, TRUE);
    g_ptr_array_unref(looker->oracles.shapes);
    reads_clear(&looker->reads);
    kept_clear(&looker->kept);
    background_clear(&looker->background);
    arena_free(looker->pool.arena);
    arena_free(looker->scratch);
    g_free(looker);
}

static bool visit_more(GHashTable *visits, const GPtrArray *unexplained)
{
    guint count = g_hash_table_size(visits);
    for (guint i = 0; i < unexplained->len; i++)
        g_hash_table_add(visits, unexplained->pdata[i]);
    return g_hash_table_size(visits) > count;
}

static Search search_new(Looker *looker, const Claim *claim, Start start, GHashTable *visits,
                         GPtrArray *unexplained)
{
    return (Search){.engine = looker->engine,
                    .doubt = looker->doubt,
                    .keeps_account = looker->account,
                    .claim = claim,
                    .then = start.then,
                    .approach = start.approach,
                    .before_handler = start.before_handler,
                    .unexplained = unexplained,
                    .replay = {.solver = looker->engine->solver,
                               .reads = &looker->reads,
                               .pool = &looker->pool,
                               .quest = &claim_quest,
                               .visits = visits,
                               .is_alone = start.is_alone,
                               .background = start.meanwhile,
                               .follows_throws = effect_is_exception(&claim->effect),
                               .is_from_start = start.is_main}};
}

static void add_to_account(const Looker *looker, const Search *search, Start start)
{
    if (!looker->account)
        return;
    const char *result = search->best.is_found     ? "reached"
                         : search->replay.is_clean ? "not reached"
                                                   : "gave up";
    g_string_append_printf(looker->account, "%s from %s: %s in %u steps, %u calls visited\n%s", start.name,
                           start.function->sym->symbol.name, result, search->replay.steps,
                           g_hash_table_size(search->replay.visits),
                           search->best.is_found ? search->best.tests : "");
}

static Spark stop_of(const Search *search)
{
    const Replay *replay = &search->replay;
    if (search->done_before.text)
        return search->done_before;
    if (!replay->stop)
        return (Spark){.text = "no way to it can run"};
    return (Spark){.text = "this test never goes that way",
                   .function = replay->stop->frame->function,
                   .place = replay->stop->block->place};
}

/* Unproven is as good as refuted, for all that a further replay would cost. */
static bool is_worth_refining(const Looker *looker, const Claim *claim, const Arrival *arrival)
{
    return !claim->is_brief && arrival->is_found && looker->doubt(arrival->evidence & ~REFINABLE) < HOPELESS;
}

static bool is_unproven(const Looker *looker, const Arrival *arrival)
{
    return arrival->is_found && looker->doubt(arrival->evidence) >= HOPELESS;
}

static const Term *first_object(const Claim *claim, Start start)
{
    return claim->handler && !start.approach ? claim->handler->bound->object : NULL;
}

/* The first replay is narrow: it merges wherever paths meet. The next keeps them apart. More follow for as
 * long as the best way tests something that a callee, if it were visited, could explain. Large callees are
 * entered for their locks only if nothing is found without. A replay that runs out of steps takes nothing
 * back. */
static Outcome replay_from(Looker *looker, const Claim *claim, Start start, guint budget)
{
    g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) unexplained = g_ptr_array_new();
    Outcome outcome = {0};
    bool is_hasty = true;
    guint limit = budget;
    for (bool is_narrow = !start.is_main; outcome.steps < limit; is_narrow = false) {
        Search search = search_new(looker, claim, start, visits, unexplained);
        search.replay.data = &search;
        search.replay.is_hasty = is_hasty;
        search.replay.budget = limit - outcome.steps;
        search.replay.width = is_narrow ? 1 : REPLAY_WIDTH;
        g_ptr_array_set_size(unexplained, 0);
        replay_run(&search.replay, start.function, start.leg, first_object(claim, start), start.before_main);
        bool is_spent = search.replay.budget && search.replay.steps > search.replay.budget;
        outcome.steps = MIN(outcome.steps + search.replay.steps, budget);
        outcome.stop = stop_of(&search);
        add_to_account(looker, &search, start);
        replay_clear(&search.replay);
        if (is_spent && outcome.arrival.is_found)
            break;
        outcome.arrival = search.best;
        outcome.is_finished = !is_spent;
        outcome.is_clean = search.replay.is_clean;
        bool was_too_hasty = !search.best.is_found && search.replay.has_skipped && !claim->is_brief;
        is_hasty &= !was_too_hasty;
        bool can_learn = visit_more(visits, unexplained) || (is_narrow && search.replay.is_blurred);
        if (!was_too_hasty && (!can_learn || !is_worth_refining(looker, claim, &outcome.arrival)))
            break;
        limit = is_unproven(looker, &outcome.arrival) ? MIN(budget, MAX_HOPE) : budget;
    }
    return outcome;
}

static guint64 set_digest(GHashTable *functions)
{
    guint64 digest = 1;
    GHashTableIter members;
    gpointer function;
    for (g_hash_table_iter_init(&members, functions); g_hash_table_iter_next(&members, &function, NULL);)
        digest += function ? ((const Function *)function)->id : 0;
    return digest;
}

static guint64 start_digest(Codebase *codebase, const Claim *claim, const Start *start)
{
    const guint64 parts[] = {claim_digest(codebase, claim),
                             claim->then ? claim_digest(codebase, claim->then) : 0,
                             start->function->id,
                             legs_digest(start->leg),
                             legs_digest(start->then),
                             start->approach ? set_digest(start->approach) : 0,
                             writes_digest(codebase, start->before_main),
                             writes_digest(codebase, start->meanwhile),
                             writes_digest(codebase, start->before_handler)};
    guint64 digest = start->is_main * 2U + start->is_alone;
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        digest = hash_mix(digest, parts[i]);
    return digest;
}

/* Entering a function costs by its size, which no step counts, and one huge caller can be above every claim.
 */
static bool is_too_large_to_enter(const Claim *claim, const Function *start, guint budget)
{
    return start != claim->effect.path->function &&
           start->body.op_count > MAX(SMALL_PROGRAM, budget * OPS_PER_STEP);
}

/* A kept search has no account. */
static Outcome search_from(Looker *looker, const Claim *claim, Start start, guint budget)
{
    Engine *engine = looker->engine;
    if (!budget || is_too_large_to_enter(claim, start.function, budget))
        return (Outcome){0};
    if (start.is_main) {
        start.is_alone = !engine_has_threads(engine, start.function->programs);
        start.before_main = written_before_main(&looker->background, start.function);
        start.meanwhile = written_meanwhile(&looker->background, start.function);
    }
    if (claim->then || start.approach)
        start.before_handler =
            written_before_handler(&looker->background, (claim->then ? claim->then : claim)->handler);
    if (looker->account)
        return replay_from(looker, claim, start, budget);
    guint64 digest = start_digest(engine->codebase, claim, &start);
    const Outcome *kept = kept_find(&looker->kept, claim, digest, budget);
    looker->costs.reused += kept != NULL;
    if (kept)
        return *kept;
    reads_start_list(&looker->reads);
    Outcome outcome = replay_from(looker, claim, start, budget);
    if (!pace_has_stopped(engine->solver->options.pace))
        kept_add(&looker->kept, digest, budget, outcome);
    looker->costs.replayed++;
    return outcome;
}

static guint doubt_of(const Looker *looker, const Outcome *outcome)
{
    return outcome->arrival.is_found ? looker->doubt(outcome->arrival.evidence) : G_MAXUINT;
}

static Start start_of(Arena *arena, const Claim *claim, bool is_open, const Trace *context)
{
    const Leg *leg = legs_of(arena, claim, is_open, context);
    const Leg *then = claim->then ? legs_of(arena, claim->then, is_open, claim->then->effect.context) : NULL;
    return (Start){.name = is_open ? "any way" : "the witness",
                   .function = leg && (then || !claim->then) ? leg->function : NULL,
                   .leg = leg,
                   .then = then};
}

/* Whether the functions that a hazard rose through have other calls that lead to it. */
static bool has_other_contexts(Engine *engine, const Effect *effect)
{
    for (const Trace *step = effect->context; step; step = step->next)
        for (guint site = 0;
             function_is_project(step->function) && site < function_site_count(step->function); site++)
            if (function_site(step->function, site) != step->op && step->function->callees[site] &&
                function_can_reach(engine, step->function->callees[site], effect->path->function))
                return true;
    return false;
}

/* The witness, and then any way to the same fault. */
static Outcome search_ways(Looker *looker, Arena *arena, const Claim *claim, guint budget, guint patience)
{
    if (claim->effect.path->length / PROJECT_STEP * 2U >= budget)
        return (Outcome){0}; /* each call takes two steps at least */
    Start start = start_of(arena, claim, false, claim->effect.context);
    if (!start.function)
        return (Outcome){0};
    Outcome witness = search_from(looker, claim, start, budget);
    bool is_settled = doubt_of(looker, &witness) <= MAX(looker->doubt(claim->evidence), claim->fair_doubt) ||
                      (claim->is_brief && witness.arrival.is_found);
    if (is_settled) {
        witness.is_clean = false;
        return witness;
    }
    guint more = doubt_of(looker, &witness) < HOPELESS ? budget / 2 : patience;
    Outcome other = search_from(looker, claim, start_of(arena, claim, true, claim->effect.context),
                                MIN(more, budget - witness.steps));
    Outcome best = doubt_of(looker, &other) < doubt_of(looker, &witness) ? other : witness;
    best.is_clean = witness.is_clean && other.is_clean &&
                    (best.arrival.is_found || !has_other_contexts(looker->engine, &claim->effect));
    best.steps = witness.steps + other.steps;
    return best;
}

static bool is_small_program(Engine *engine, Function *main)
{
    const GPtrArray *reached = reach_from(engine, main)->functions;
    guint ops = 0;
    for (guint i = 0; i < reached->len && ops <= SMALL_PROGRAM; i++)
        ops +=
            function_is_project(reached->pdata[i]) ? ((const Function *)reached->pdata[i])->body.op_count : 0;
    return ops <= SMALL_PROGRAM;
}

/* The mains that a story comes from, or whose return runs its handler. NULL unless their programs are small.
 */
static GPtrArray *find_mains(Engine *engine, const Claim *claim, Function *function, GHashTable *approach)
{
    g_autoptr(GPtrArray) mains = claim->handler ? mains_with(engine, claim->handler->bound)
                                                : mains_above(engine, function, approach, SMALL_PROGRAM);
    for (guint i = 0; mains && i < mains->len; i++)
        if (!is_small_program(engine, mains->pdata[i]))
            return NULL;
    return g_steal_pointer(&mains);
}

static bool is_all_in_project(const Trace *path)
{
    for (; path; path = path->next)
        if (!function_is_project(path->function))
            return false;
    return true;
}

/* A hazard keeps one of the ways that it rose by. From main, all are tried. */
static const Trace *context_from_main(const Effect *effect)
{
    return is_all_in_project(effect->context) && function_is_project(effect->path->function)
               ? NULL
               : effect->context;
}

/* Sets the start's approach and legs. NULL if there is nowhere to start. */
static GPtrArray *find_starts(Engine *engine, Arena *arena, const Claim *claim, Start *start)
{
    GHashTable *approach = start->approach;
    *start = start_of(arena, claim, true, context_from_main(&claim->effect));
    GPtrArray *starts = find_mains(engine, claim, start->function, approach);
    if (!starts)
        *start = start_of(arena, claim, true, claim->effect.context);
    start->approach = approach;
    start->is_main = starts;
    if (starts || claim->handler)
        return starts;
    g_hash_table_remove_all(approach);
    g_hash_table_add(approach, start->function);
    return all_callers(engine, start->function);
}

/* The best arrival from any of `starts`. It is finished if each search either was, or got there. */
static Outcome search_from_each(Looker *looker, Arena *arena, const Claim *claim, Start story,
                                const GPtrArray *starts, guint budget)
{
    Outcome best = {.is_finished = !claim->handler}; /* an exit runs a handler too */
    for (guint i = 0; i < starts->len && doubt_of(looker, &best) > 0; i++) {
        Start start = story;
        start.function = starts->pdata[i];
        if (claim->then && handler_is_over_in(looker->engine, claim->then->handler, start.function))
            continue;
        start.is_main = story.is_main && function_is_main(start.function);
        start.leg = start.function == story.function ? story.leg : leg_approaching(arena, story.leg);
        Outcome one = search_from(looker, claim, start, budget - best.steps);
        best.steps += one.steps;
        best.is_finished &= one.is_finished || one.arrival.is_found;
        best.arrival = doubt_of(looker, &one) < doubt_of(looker, &best) ? one.arrival : best.arrival;
    }
    return best;
}

static bool have_one_end(const Claim *claim, const Arrival *a, const Arrival *b)
{
    return trace_end(way_effect(&a->way, claim).path)->op == trace_end(way_effect(&b->way, claim).path)->op;
}

/* The callers may know what the story's first function does not. If none gets there, the story is not
 * refuted: the next caller may. */
static void search_from_above(Looker *looker, Arena *arena, const Claim *claim, Outcome *outcome,
                              guint budget)
{
    g_autoptr(GHashTable) approach = g_hash_table_new(NULL, NULL);
    Start start = {.approach = approach};
    g_autoptr(GPtrArray) starts = find_starts(looker->engine, arena, claim, &start);
    if (!starts || (!start.is_main && !is_worth_refining(looker, claim, &outcome->arrival)))
        return;
    guint left = budget - outcome->steps;
    left = !start.is_main && is_unproven(looker, &outcome->arrival) ? MIN(left, MAX_HOPE) : left;
    Outcome best = search_from_each(looker, arena, claim, start, starts, left);
    outcome->steps += best.steps;
    if (best.arrival.is_found && outcome->arrival.is_found &&
        have_one_end(claim, &best.arrival, &outcome->arrival))
        best.arrival.trigger =
            trigger_from_above(looker->engine->codebase, best.arrival.trigger, outcome->arrival.trigger);
    if (!best.arrival.is_found && best.is_finished)
        outcome->arrival.evidence |= EVIDENCE_NO_CALLER;
    else if (best.arrival.is_found &&
             (best.is_finished || doubt_of(looker, &best) < doubt_of(looker, outcome)))
        outcome->arrival = best.arrival;
}

static Look look_of(const Claim *claim, const Outcome *outcome)
{
    const Arrival *arrival = &outcome->arrival;
    if (arrival->is_found)
        return (Look){.evidence = arrival->evidence,
                      .trigger = arrival->trigger,
                      .effect = way_effect(&arrival->way, claim),
                      .then = way_effect(&arrival->then, claim->then ? claim->then : claim)};
    Spark unknown = {.kind = TRIGGER_INVARIANT,
                     .text = "only if there is a way that the second look did not find"};
    return (Look){.is_refuted = outcome->is_clean || claim->is_guess,
                  .is_cut_short = !outcome->is_finished && !outcome->is_clean,
                  .evidence = claim->evidence | claim->effect.path->evidence | EVIDENCE_NOT_REPLAYED,
                  .trigger = outcome->is_clean ? outcome->stop : unknown,
                  .effect = claim->effect,
                  .then = claim->then ? claim->then->effect : claim->effect};
}

Look second_look(Looker *looker, const Claim *claim, guint budget, guint patience)
{
    Arena *arena = looker->scratch;
    const Solver *solver = looker->engine->solver;
    if (!pace_go_on(solver->options.pace))
        return look_of(claim, &(Outcome){.is_clean = true});
    arena_clear(arena);
    looker->costs.microseconds -= g_get_monotonic_time() - solver->microseconds;
    Outcome outcome = search_ways(looker, arena, claim, budget, patience);
    bool may_have_other_context =
        !outcome.arrival.is_found && outcome.is_finished && !outcome.is_clean && claim->effect.context;
    if (!claim->is_brief && (outcome.arrival.is_found || may_have_other_context))
        search_from_above(looker, arena, claim, &outcome, budget);
    Look look = look_of(claim, &outcome);
    look.steps = outcome.steps;
    if (looker->account) {
        look.account = arena_string(looker->engine->codebase->arena, looker->account->str);
        g_string_truncate(looker->account, 0);
    }
    looker->costs.microseconds += g_get_monotonic_time() - solver->microseconds;
    return look;
}

LookCosts looker_costs(const Looker *looker)
{
    return looker->costs;
}

Look look_always(const char *text)
{
    return (Look){.trigger = {.kind = TRIGGER_ALWAYS, .text = text}};
}

void look_add(Look *look, const Look *other)
{
    if (!look->is_refuted && (other->is_refuted || other->trigger.kind > look->trigger.kind))
        look->trigger = other->trigger;
    look->is_refuted |= other->is_refuted;
    look->evidence |= other->evidence;
}

Look look_refuted(const char *proof)
{
    return (Look){.is_refuted = true, .trigger.text = proof};
}
