/* Where a replay goes for a claim, and when it has got there. */
#include "rules/engine/graph/graph.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/refute/search.h"

enum { FEW_CHOICES = 2 };

static Search *search_of(const Frame *frame)
{
    return frame->replay->data;
}

/* Says that lock_identity.h is about to be asked about a lock. */
static const Term *read_lock(const Run *run, const Term *lock)
{
    reads_get(run->frame->replay->reads, (Topic){READ_LOCK, .term = lock});
    return lock;
}

static bool may_be_same_lock(const Term *a, const Term *b)
{
    if (!lock_sym(a) || !lock_sym(b))
        return true;
    bool are_statics = term_object(a)->kind == TERM_GLOBAL && term_object(b)->kind == TERM_GLOBAL;
    return lock_sym(a) == lock_sym(b) && (!are_statics || term_object(a) == term_object(b));
}

/* A replay knows more than the claim's summary did, and so may have another name for a held lock. */
static bool is_like_claimed(const Run *run, const Claim *claim, const State *state, const Effect *effect)
{
    const Effect *claimed = &claim->effect;
    if (effect_is_exception(claimed))
        return effect->kind == EFFECT_THROW || effect->kind == claimed->kind;
    if (effect->kind != claimed->kind)
        return false;
    if (effect->kind == EFFECT_TAKE && (effect->mode & ~claimed->mode & HOLD_SHARED))
        return false;
    if (effect->kind == EFFECT_TAKE)
        return may_be_same_lock(read_lock(run, effect->subject), claimed->subject) ||
               (term_is_content(claimed->subject) && state_holds(state, effect->subject));
    return effect->kind != EFFECT_EXIT || effect->mode == claimed->mode;
}

/* For an effect of the callee's summary. A guard finds its lock through a pointer. */
static bool may_be_claimed(Run *run, const State *state, const Call *call, const Claim *claim,
                           const Effect *effect)
{
    if (effect_rises(effect))
        return false;
    Effect told = *effect;
    if (effect->kind == EFFECT_TAKE && claim->effect.kind == EFFECT_TAKE && term_is_content(effect->subject))
        told.subject = run_translate(run, state, call, effect->subject);
    return (is_like_claimed(run, claim, state, effect) || is_like_claimed(run, claim, state, &told)) &&
           run_allows(run, state, call, effect);
}

static bool is_behind_dispatch(const Claim *claim)
{
    return claim->effect.kind == EFFECT_TAKE && (claim->effect.path->evidence & EVIDENCE_WIDE);
}

static guint32 traits_wanted(const Claim *claim)
{
    if (is_behind_dispatch(claim))
        return effect_traits(EFFECT_TAKE) | TRAIT_DISPATCHES;
    return effect_is_exception(&claim->effect) ? TRAIT_THROWS : effect_traits((EffectKind)claim->effect.kind);
}

static bool site_is_below(const Search *search, const Claim *claim, Function *callee)
{
    return search_read(
        search, (Topic){READ_REACHES, .function = callee, .other = trace_end(claim->effect.path)->function});
}

static bool passes_code(const Function *function, const Op *op)
{
    for (guint i = 0; i < op->argument_count; i++)
        if (function->body.values[op_argument(function, op, i)].is_code)
            return true;
    return false;
}

static bool may_lead_openly(const Search *search, const Claim *claim, Function *function, guint32 site)
{
    const Op *op = function_site(function, site);
    if (op->kind != OP_CALL)
        return claim->kind == CLAIM_SITE ? op == trace_end(claim->effect.path)->op
                                         : op->kind == OP_THROW && effect_is_exception(&claim->effect);
    Function *callee = function->callees[site];
    if (!callee || passes_code(function, op) ||
        graph_indirect_callee(search->engine->codebase, function, site))
        return true;
    if (claim->kind == CLAIM_SITE)
        return op == trace_end(claim->effect.path)->op || site_is_below(search, claim, callee);
    return callee->traits & traits_wanted(claim);
}

static bool may_approach(const Search *search, const Function *function, guint32 site)
{
    Function *callee = function->callees[site];
    return g_hash_table_contains(search->approach, callee) ||
           g_hash_table_contains(search->approach,
                                 graph_indirect_callee(search->engine->codebase, (Function *)function, site));
}

static bool may_lead(const Frame *frame, guint32 site)
{
    const Leg *leg = frame->leg;
    if (leg->kind == LEG_GUIDED)
        return function_site(frame->function, site) == leg->op;
    if (leg->kind == LEG_APPROACH)
        return may_approach(search_of(frame), frame->function, site);
    return may_lead_openly(search_of(frame), leg->claim, frame->function, site);
}

static bool summary_leads(Run *run, const State *state, const Call *call, const Claim *claim)
{
    const Summary *summary = replay_summary(run->frame->replay, call->callee);
    if (summary->wants_code || summary->called_count)
        return true;
    if (summary->lost & (claim->effect.kind == EFFECT_TAKE ? LOST_TAKES : LOST_EVENTS))
        replay_lose(run);
    for (guint i = 0; i < summary->effect_count; i++)
        if (may_be_claimed(run, state, call, claim, summary->effects[i]) ||
            (summary->effects[i]->kind == EFFECT_DISPATCH && is_behind_dispatch(claim)))
            return true;
    return false;
}

/* A way that comes round to a function again is left out. */
static bool is_under_way(Run *run, const Call *call, const Leg *leg)
{
    bool repeats = frame_repeats(run->frame, call, leg);
    if (repeats)
        replay_lose(run);
    return repeats;
}

/* The state's hold that the claim is about, or NULL. */
static const Hold *claimed_hold(const Run *run, const Claim *claim, const State *state)
{
    const Hold *claimed = &claim->effect.held;
    const Hold *found = NULL;
    for (guint i = 0; i < state->hold_count; i++) {
        const Hold *hold = &state->holds[i];
        if (hold->taken->function != claimed->taken->function ||
            !(may_be_same_lock(read_lock(run, hold->lock), claimed->lock) ||
              (term_is_content(claimed->lock) && hold->taken->op == claimed->taken->op)) ||
            ((hold->mode ^ claimed->mode) & (HOLD_CHILD | HOLD_ONCE)))
            continue;
        found = !found || hold->taken->op == claimed->taken->op ? hold : found;
    }
    return found;
}

/* A hazard's path starts under its hold. */
static bool lacks_hold(const Run *run, const Leg *leg, const State *state)
{
    const Effect *effect = &leg->claim->effect;
    return leg->starts_path && effect->held.lock && effect->path->op != effect->held.taken->op &&
           !(effect->held.mode & HOLD_ONCE) && !claimed_hold(run, leg->claim, state);
}

static const Leg *lead(Run *run, const State *state, const Call *call)
{
    const Search *search = search_of(run->frame);
    const Leg *leg = run->frame->leg;
    const Leg *next = leg->next;
    if (lacks_hold(run, leg, state))
        return NULL;
    if (next && next->function == call->callee)
        return next;
    if (leg->kind == LEG_APPROACH)
        return g_hash_table_contains(search->approach, call->callee) && !is_under_way(run, call, leg) ? leg
                                                                                                      : NULL;
    if (!next || next->function)
        return NULL;
    const Claim *claim = leg->claim;
    bool leads = claim->kind == CLAIM_SITE
                     ? site_is_below(search, claim, call->callee)
                     : ((call->callee->traits & traits_wanted(claim)) || call->callee->calls_pointer) &&
                           summary_leads(run, state, call, claim);
    return leads && !is_under_way(run, call, next) ? next : NULL;
}

static guint cost(const Replay *replay, const Leg *leg, const Call *call)
{
    const Summary *summary =
        leg->kind == LEG_OPEN && leg->claim->kind != CLAIM_SITE ? replay_summary(replay, call->callee) : NULL;
    guint least = G_MAXUINT16;
    for (guint i = 0; summary && i < summary->effect_count; i++)
        if (summary->effects[i]->kind == leg->claim->effect.kind && !effect_rises(summary->effects[i]))
            least = MIN(least, trace_cost(summary->effects[i]->path));
    return least + call->evidence * 64U;
}

/* A witness may come from a context in which the pointer was known. */
static Function *expect(const Frame *frame, const Op *op, Function *any)
{
    const Leg *leg = frame->leg;
    if (leg->kind != LEG_GUIDED || op != leg->op || !leg->callee || (any && !leg->is_certain))
        return any;
    for (guint i = 0; any && i < any->target_count; i++) {
        Function *target = any->targets[i];
        if (target->target_count && target->choice == CHOICE_FUNCTOR && target->targets[0] == leg->callee)
            return target;
    }
    return any && any->choice == CHOICE_FUNCTOR ? any : leg->callee;
}

/* One of a few targets is a fair link, and so is a last owner. In a chain of them the odds multiply. */
static bool has_many_choices(const Trace *path)
{
    guint count = 0;
    for (; path; path = path->next)
        count += choice_evidence(path->function) ||
                 (path->through && model_action(path->through->model, ACTION_SHARED_OWNER));
    return count > FEW_CHOICES;
}

Effect way_effect(const Way *way, const Claim *claim)
{
    Effect effect = claim->effect;
    effect.context = way->lacks_context ? NULL : effect.context;
    if (!way->path)
        return effect;
    effect.path = way->path;
    effect.exception = way->exception;
    effect.tests = way->tests;
    effect.subject = effect.kind == EFFECT_TAKE ? effect.subject : way->subject;
    return effect;
}

/* The way from the start of the claim's path, and what the whole story's links rest on. */
static Way way_from_start(Run *run, const Effect *event, Evidence *links)
{
    const Frame *frame = run->frame;
    const Effect *claimed = &frame->leg->claim->effect;
    const Trace *path = run_keep_step(run, event->path);
    bool is_witness = true;
    for (; !frame->leg->starts_path; frame = frame->parent) {
        is_witness &= frame->leg->kind == LEG_GUIDED;
        path = frame_step(frame, path);
    }
    bool lacks_context = frame->leg->is_first;
    for (*links = path->evidence; !frame->leg->is_first; frame = frame->parent)
        *links |= frame->call.evidence;
    *links |= has_many_choices(path) ? EVIDENCE_WIDE : 0;
    if (claimed->kind == EFFECT_EXIT)
        *links &=
            ~(Evidence)EVIDENCE_WIDE; /* a dispatcher under a lock comes to each of its targets some time */
    is_witness &= trace_end(path)->op == trace_end(claimed->path)->op && !frame->leg->claim->place;
    for (const Trace *step = is_witness ? claimed->path : path; step; step = step->next)
        if (step->function->kind != FUNCTION_BOUND)
            replay_read_body(frame->replay, step->function);
    if (is_witness)
        return (Way){.lacks_context = lacks_context};
    return (Way){lacks_context, path, term_lasting(run->terms, event->subject), event->exception,
                 event->tests};
}

static bool is_better(const Search *search, const Arrival *arrival)
{
    const Arrival *best = &search->best;
    return !best->is_found || search->doubt(arrival->evidence) < search->doubt(best->evidence);
}

static bool always_takes(const Run *run, Function *function, const Term *lock)
{
    const Summary *summary = replay_summary(run->frame->replay, function);
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        if (!(take->path->evidence & EVIDENCE_GUESSED_TARGET) &&
            lock_match(read_lock(run, take->subject), lock) == MATCH_EXACT)
            return true;
    return false;
}

/* Whether each pointer on the way leads to the lock whichever function it holds. */
static bool is_taken_by_any_target(const Run *run, const Effect *take)
{
    for (const Trace *step = take->path; step; step = step->next)
        for (guint i = 0;
             (choice_evidence(step->function) & EVIDENCE_POINTER) && i < step->function->target_count; i++)
            if (!always_takes(run, step->function->targets[i], take->subject))
                return false;
    return true;
}

/* A handler is meant to stop everything, so it comes to each of a few targets. */
static bool is_guessed_take(const Run *run, const Effect *take, Evidence links, bool is_in_handler)
{
    if (take->kind != EFFECT_TAKE || is_in_handler)
        return take->kind == EFFECT_TAKE && (links & EVIDENCE_WIDE) && !trace_sweeps(take->path);
    Evidence guesses = links & EVIDENCE_GUESSED_TARGET;
    return guesses && (guesses != EVIDENCE_POINTER || !(take->path->evidence & EVIDENCE_POINTER) ||
                       !is_taken_by_any_target(run, take));
}

static void arrive(Run *run, const State *state, const Effect *event, Evidence evidence)
{
    Search *search = search_of(run->frame);
    Evidence links;
    Way way = way_from_start(run, event, &links);
    Effect effect = way_effect(&way, run->frame->leg->claim);
    bool is_then = run->frame->leg->claim != search->claim;
    Arrival arrival = {.is_found = true,
                       .evidence =
                           evidence | links | search->claim->evidence | (is_then ? search->exit_links : 0),
                       .way = is_then ? search->exit : way,
                       .then = way};
    if (is_guessed_take(run, &effect, links, is_then))
        arrival.evidence |= EVIDENCE_GUESSED_TAKE;
    if (search->claim->is_use && (links & (EVIDENCE_GUESSED_TARGET | EVIDENCE_VIRTUAL)))
        arrival.evidence |= EVIDENCE_GUESSED_USE;
    g_autoptr(GPtrArray) unexplained = g_ptr_array_new();
    if (!read_arrival(search, run->frame, state, &arrival, unexplained) || !is_better(search, &arrival))
        return;
    search->best = arrival;
    g_ptr_array_set_size(search->unexplained, 0);
    g_ptr_array_extend(search->unexplained, unexplained, NULL, NULL);
    if (search->doubt(arrival.evidence) <=
            MAX(search->doubt(search->claim->evidence), search->claim->fair_doubt) &&
        (search->claim->is_brief || !search->doubt(arrival.evidence & ~search->claim->evidence) ||
         run->frame->leg->kind == LEG_OPEN))
        search->replay.budget = 0;
}

static void go_on_in_handler(Run *run, const State *state, const Leg *first)
{
    const ExitHandler *handler = first->claim->handler;
    const Term *object = handler->bound->object;
    Call call = {.callee = first->function, .arguments = {object}, .count = object != NULL};
    replay_go_on(run, state, &call, first, search_of(run->frame)->before_handler);
}

static void run_handler(Run *run, const State *state, const Effect *exit)
{
    Search *search = search_of(run->frame);
    search->exit = way_from_start(run, exit, &search->exit_links);
    go_on_in_handler(run, state, search->then);
}

/* Another way than the witness may lead to the same field of another object. */
static bool is_lock_claimed(const Run *run, const Claim *claim, const Effect *take)
{
    const Term *claimed = claim->effect.subject;
    if (claim->effect.held.lock == claimed || !lock_sym(claimed) || !lock_sym(read_lock(run, take->subject)))
        return true;
    return term_object(claimed)->kind == TERM_GLOBAL ? lock_match(claimed, take->subject)
                                                     : lock_may_match(claimed, take->subject);
}

static void meet_take(Run *run, const State *state, const Effect *take, const Hold *hold)
{
    const Search *search = search_of(run->frame);
    const Effect *claimed = &search->claim->effect;
    bool is_retake = claimed->kind == EFFECT_TAKE && claimed->held.lock == claimed->subject;
    bool is_same =
        !is_retake || term_unchanged(run->terms, hold->lock) == term_unchanged(run->terms, take->subject);
    if (is_same || !term_is_entry(take->subject) || !take->subject->is_closed || !hold->lock->is_closed) {
        ((Search *)search)->taken = is_retake && hold->lock != take->subject ? take->subject : NULL;
        arrive(run, state, take,
               is_same && is_lock_claimed(run, run->frame->leg->claim, take) ? 0 : EVIDENCE_OTHER_OBJECT);
    }
}

static bool is_exception_claimed(const Claim *claim, const Effect *effect)
{
    const Trace *step = effect->path;
    while (claim->place && step && step->op != claim->place->op)
        step = step->next;
    return !claim->place || (step && exception_fits(effect->exception, &claim->effect));
}

static bool is_where_claimed(const Frame *frame, const Effect *effect)
{
    const Leg *leg = frame->leg;
    const Effect *claimed = &leg->claim->effect;
    bool is_retry = effect->kind == EFFECT_TAKE && effect->path->next; /* the wait is above the atomic */
    if (!effect_is_exception(claimed))
        return leg->kind == LEG_OPEN ||
               (effect->path->op == leg->op && (!leg->next || leg->next->kind == LEG_OPEN || is_retry));
    const Leg *below = leg->next;
    while (leg->claim->place && below && below->kind == LEG_GUIDED)
        below = below->next;
    bool is_open = below && below->kind == LEG_OPEN;
    return leg->starts_path && effect->kind == claimed->kind && !effect->is_summarised &&
           !effect->exception.is_current && is_exception_claimed(leg->claim, effect) &&
           (is_open || trace_end(effect->path)->op == trace_end(claimed->path)->op);
}

/* A wait takes its mutex again. It has freed it first, so that is no deadlock with itself. */
static bool is_claimed_retake(const Run *run, const Claim *claim, const State *state, const Effect *effect)
{
    const Effect *claimed = &claim->effect;
    if (effect->kind != EFFECT_WAIT || !effect->subject || claimed->kind != EFFECT_TAKE ||
        claimed->held.lock == claimed->subject)
        return false;
    const Term *lock = effect->subject;
    for (guint i = 0; i < state->cell_count; i++)
        if (term_is_within(state->cells[i].address, effect->subject) &&
            state_holds(state, state->cells[i].value))
            lock = state->cells[i].value; /* the wait was given its guard */
    return may_be_same_lock(read_lock(run, lock), claimed->subject);
}

static void meet_event(Run *run, const State *state, const Effect *effect)
{
    const Claim *story = search_of(run->frame)->claim;
    const Claim *claim = run->frame->leg->claim;
    const Hold *hold = story->effect.held.lock ? claimed_hold(run, story, state) : NULL;
    if (story->effect.held.lock && !hold)
        return;
    if (claim->then)
        run_handler(run, state, effect);
    else if (hold && effect->kind == EFFECT_TAKE)
        meet_take(run, state, effect, hold);
    else
        arrive(run, state, effect,
               effect->kind == EFFECT_TAKE && !is_lock_claimed(run, claim, effect) ? EVIDENCE_OTHER_OBJECT
                                                                                   : 0);
}

static void meet(Run *run, const State *state, const Effect *effect)
{
    const Leg *leg = run->frame->leg;
    const Claim *claim = leg->claim;
    if (leg->kind == LEG_APPROACH || claim->kind == CLAIM_LEAK)
        return;
    if (is_claimed_retake(run, claim, state, effect) && is_where_claimed(run->frame, effect))
        arrive(run, state, effect, 0);
    if (claim->kind == CLAIM_EVENT && is_like_claimed(run, claim, state, effect) &&
        is_where_claimed(run->frame, effect))
        meet_event(run, state, effect);
}

static void arrive_at(Run *run, const State *state, const Op *op, Function *callee)
{
    Trace step = run_step(run, &(Call){.op = op, .callee = callee}, NULL);
    Effect event = run->frame->leg->claim->effect;
    event.path = &step;
    arrive(run, state, &event, 0);
}

static void pass(Run *run, const State *state, guint32 site)
{
    const Leg *leg = run->frame->leg;
    if (leg->claim->kind != CLAIM_SITE || leg->kind == LEG_APPROACH)
        return;
    const Trace *end = trace_end(leg->claim->effect.path);
    if (function_site(run->function, site) == end->op &&
        (!leg->claim->effect.held.lock || claimed_hold(run, leg->claim, state)))
        arrive_at(run, state, end->op, end->callee);
}

static void leave(Run *run, const State *state)
{
    const Leg *leg = run->frame->leg;
    if (leg->kind == LEG_APPROACH && leg->claim->handler && function_is_main(run->function))
        go_on_in_handler(run, state, leg->next);
    bool is_in_place = !leg->claim->place || leg->claim->place->op == state->returned_at;
    if (leg->claim->kind == CLAIM_LEAK && leg->starts_path && is_in_place &&
        claimed_hold(run, leg->claim, state))
        arrive_at(run, state, state->returned_at, NULL);
}

static const Function *next_function(const Frame *frame)
{
    return frame->leg->kind == LEG_GUIDED && frame->leg->next ? frame->leg->next->function : NULL;
}

const Quest claim_quest = {lead, cost, may_lead, expect, pass, meet, leave, weigh_test, next_function};
