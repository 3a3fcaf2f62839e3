/* Entering callees, and leaving them. */
#include "rules/engine/interpret/replay/replay.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"

static bool block_may_lead(const Frame *frame, const Block *block)
{
    for (guint32 site = block->first_op; site < block->first_op + block->op_count; site++)
        if (frame->replay->quest->may_lead(frame, site))
            return true;
    return false;
}

static bool clean_up_may_lead(const Frame *frame)
{
    for (guint32 site = frame->function->body.op_count; site < function_site_count(frame->function); site++)
        if (frame->replay->quest->may_lead(frame, site))
            return true;
    return false;
}

/* NULL if no block can be ruled out: what the frame is after may be its end. */
static bool *find_useful(const Frame *frame)
{
    const Body *body = &frame->function->body;
    bool *is_useful = ARENA_NEW(frame->replay->arena, bool, body->block_count);
    for (guint i = 0; i < body->block_count; i++)
        is_useful[i] = block_may_lead(frame, &body->blocks[i]);
    blocks_mark_predecessors(body, is_useful);
    return is_useful[0] ? is_useful : NULL;
}

static Frame *frame_new(Replay *replay, Run *caller, const Call *call, const Leg *leg)
{
    const Body *body = &call->callee->body;
    const Frame *parent = caller ? caller->frame : NULL;
    replay_read_body(replay, call->callee);
    Frame *frame = ARENA_NEW(replay->arena, Frame, 1);
    *frame = (Frame){.replay = replay,
                     .caller = caller,
                     .parent = parent,
                     .function = call->callee,
                     .call = *call,
                     .leg = leg,
                     .shape = reads_get(replay->reads, (Topic){READ_SHAPE, .function = call->callee})->shape,
                     .first = replay->names,
                     .depth = parent ? parent->depth + 1 : 0,
                     .ways = ARENA_NEW(replay->arena, List *, body->block_count * (gsize)2)};
    replay->names += MAX(function_site_count(call->callee) + 2 * body->block_count, body->local_count) + 2;
    frame->wants_throws =
        frame->shape->has_clauses || (leg ? clean_up_may_lead(frame) : parent->wants_throws);
    frame->is_useful = leg && !frame->wants_throws ? find_useful(frame) : NULL;
    return frame;
}

static bool differs_in_constant(const Call *a, const Call *b)
{
    for (guint i = 0; i < MIN(a->count, b->count); i++)
        if ((a->arguments[i]->kind == TERM_CONSTANT || a->arguments[i]->kind == TERM_CODE) &&
            a->arguments[i] != b->arguments[i])
            return true;
    return false;
}

bool frame_repeats(const Frame *frame, const Call *call, const Leg *leg)
{
    for (; frame; frame = frame->parent)
        if (frame->function == call->callee && frame->leg == leg && !differs_in_constant(call, &frame->call))
            return true;
    return false;
}

/* The frame's function may also be running further up, and hold locks there. */
static void note_outer_holds(Frame *frame, const State *state)
{
    for (guint i = 0; i < state->hold_count; i++) {
        List item = {(void *)state->holds[i].taken, frame->outer_holds};
        if (state->holds[i].taken->function == frame->function)
            frame->outer_holds = arena_copy(frame->replay->arena, &item, sizeof item);
    }
}

static void let_in(Run *caller, Frame *frame, State *state, const Call *call)
{
    note_outer_holds(frame, state);
    for (guint i = 0; i < MIN(call->count, frame->function->body.parameter_count); i++)
        state_store(&caller->memory, state, term_local(caller->terms, frame->first + i), call->arguments[i]);
}

static bool can_go_back(const Frame *frame)
{
    return frame->parent && (!frame->leg || frame->replay->follows_throws);
}

static guint32 first_live(const Frame *frame)
{
    while (can_go_back(frame))
        frame = frame->parent;
    return frame->first;
}

static void run_frame(Frame *frame);

/* Callees from which nothing comes back wait until their caller is through. The most promising goes first, so
 * that a search that runs out of steps has seen the short ways. */
static void pursue_waiting(Frame *frame)
{
    while (frame->pursuits) {
        Frame **best = &frame->pursuits;
        for (Frame **at = best; *at; at = &(*at)->next)
            best = (*at)->cost < (*best)->cost ? at : best;
        Frame *callee = *best;
        *best = callee->next;
        run_frame(callee);
    }
}

/* Consumes the states that wait at the frame. */
static void run_frame(Frame *frame)
{
    Replay *replay = frame->replay;
    Instance instance = {.function = frame->function};
    Run run;
    run_begin(&run, replay->solver, &instance);
    run.frame = frame;
    run.pool = replay->pool;
    run.first_name = frame->first;
    run.first_live = first_live(frame);
    run.layout = frame->shape->layout;
    memory_begin(&run);
    run_blocks(&run, g_steal_pointer(&frame->states));
    pursue_waiting(frame);
    run_end(&run);
}

/* A step's work grows with its state, so it counts once more for each so many things that the state knows. */
enum { KNOWN_PER_STEP = 32 };

bool replay_step(const Run *run, const State *state)
{
    Replay *replay = run->frame->replay;
    replay->steps += 1 + (state->cell_count + state->constraint_count) / KNOWN_PER_STEP;
    replay->is_clean &= replay->steps <= replay->budget;
    return replay->steps <= replay->budget;
}

void replay_lose(const Run *run)
{
    run->frame->replay->is_clean = false;
}

guint replay_width(const Run *run, bool is_loop_head)
{
    return is_loop_head && !run->frame->replay->is_from_start ? 1 : run->frame->replay->width;
}

bool replay_is_alone(const Run *run)
{
    return run->frame->replay->is_alone;
}

bool replay_keeps_holds(const Run *run)
{
    return run->frame->replay->keeps_holds;
}

bool replay_wants_throws(const Run *run)
{
    return run->frame->wants_throws;
}

const Term *replay_result_address(const Run *run)
{
    return run->frame->call.result;
}

void replay_run(Replay *replay, Function *function, const Leg *leg, const Term *object, const Writes *changed)
{
    static const State empty = {.is_replayed = true};
    replay->arena = arena_new();
    replay->passed = g_hash_table_new(NULL, NULL);
    replay->classes = g_hash_table_new(NULL, NULL);
    replay->steps = 0;
    replay->names = 2;
    replay->is_clean = true;
    replay->is_blurred = replay->has_skipped = false;
    replay->stop = NULL;
    Call call = {.callee = function, .count = MIN(function->body.parameter_count, MAX_ARGUMENTS)};
    for (guint i = 0; i < call.count; i++)
        call.arguments[i] = i == 0 && object ? object : term_parameter(replay->solver->terms, i);
    Frame *frame = frame_new(replay, NULL, &call, leg);
    Run outside = {.solver = replay->solver,
                   .codebase = replay->solver->codebase,
                   .terms = replay->solver->terms,
                   .memory.terms = replay->solver->terms,
                   .frame = frame,
                   .pool = replay->pool};
    memory_begin(&outside);
    frame->states = run_copy(&outside, &empty);
    memory_clobber(&outside, frame->states, changed, 1);
    let_in(&outside, frame, frame->states, &call);
    run_frame(frame);
}

void replay_clear(Replay *replay)
{
    terms_drop_passing(replay->solver->terms);
    g_clear_pointer(&replay->arena, arena_free);
    g_clear_pointer(&replay->passed, g_hash_table_unref);
    g_clear_pointer(&replay->classes, g_hash_table_unref);
}

void replay_go_on(Run *run, const State *state, const Call *call, const Leg *leg, const Writes *changed)
{
    Frame *frame = frame_new(run->frame->replay, run, call, leg);
    frame->states = run_copy(run, state);
    memory_clobber(run, frame->states, changed, run->site);
    let_in(run, frame, frame->states, call);
    run_frame(frame);
}

const Trace *frame_step(const Frame *frame, const Trace *path)
{
    Call call = frame->call;
    if (frame->choice) {
        Trace through = *path;
        through.function = frame->choice;
        through.op = through.rethrown_at = NULL;
        through.callee = frame->function;
        through.through = NULL;
        through.next = path;
        path = run_keep_step(frame->caller, &through);
        call.callee = frame->choice;
    }
    Trace step = run_step(frame->caller, &call, path);
    return run_keep_step(frame->caller, &step);
}

/* The states that make one call enter its callee together, once all have been to the call. */
static void wait_to_enter(Run *run, const State *state, const Call *call, const Leg *leg, Function *choice)
{
    Frame **at = &run->frame->pursuits;
    while (*at && ((*at)->function != call->callee || (*at)->call.op != call->op ||
                   (*at)->call.evidence != call->evidence))
        at = &(*at)->next;
    if (!*at) {
        *at = frame_new(run->frame->replay, run, call, leg);
        (*at)->choice = choice;
        (*at)->cost = run->frame->replay->quest->cost(run->frame->replay, leg, call);
    }
    State *entering = run_copy(run, state);
    if (call->through && model_action(call->through->model, ACTION_ONCE)) {
        history_add(
            run, entering,
            (Test){.kind = TEST_ONCE, .join = NO_JOIN, .op = call->op, .site = run_name(run, call->site)});
        entering->past.chain = entering->past.history;
    }
    let_in(run, *at, entering, call);
    (*at)->states = states_append((*at)->states, entering);
}

/* A clean-up can run while states still wait at the call that threw. */
void replay_pursue(Run *run, guint32 site)
{
    for (Frame **at = &run->frame->pursuits; *at && run->frame->replay->follows_throws;) {
        Frame *frame = *at;
        if (frame->call.site != site) {
            at = &frame->next;
            continue;
        }
        *at = frame->next;
        run_frame(frame);
    }
}

/* A functor among a pointer's targets takes its object first. */
static Call call_of_target(Run *run, const Call *call, Function *target)
{
    Call inner = *call;
    inner.callee = target;
    inner.evidence |= choice_evidence(call->callee);
    if (target->kind != FUNCTION_CHOICE || target->choice != CHOICE_FUNCTOR)
        return inner;
    inner.count = MIN(call->count + 1, MAX_ARGUMENTS);
    inner.written <<= 1;
    for (guint i = 0; i < inner.count; i++) {
        inner.arguments[i] = i ? call->arguments[i - 1] : run_fresh(run, call->site, G_MAXUINT16, 0);
        inner.values[i] = i ? call->values[i - 1] : 0;
    }
    return inner;
}

/* The number of the target of a wide call that the witness goes on in, or else the count of its targets. */
static guint guided_target(const Run *run, const Function *callee)
{
    const Function *wanted =
        function_is_wide(callee) ? run->frame->replay->quest->next_function(run->frame) : NULL;
    guint number = wanted ? 0 : callee->target_count;
    while (number < callee->target_count && callee->targets[number] != wanted)
        number++;
    return number;
}

static void offer(Run *run, const State *state, const Call *call, Function *choice);

/* Beside the witness's target, all the others could only be turned away. */
static void offer_targets(Run *run, const State *state, const Call *call, Function *choice)
{
    Function *callee = call->callee;
    replay_read_body(run->frame->replay, callee);
    guint guided = guided_target(run, callee);
    bool is_guided = guided < callee->target_count;
    if (is_guided && state->past.history)
        history_turn_away(run, state, call);
    guint end = MIN(guided + 1, callee->target_count);
    for (guint i = is_guided ? guided : 0; i < end; i++) {
        Call inner = call_of_target(run, call, callee->targets[i]);
        if (inner.callee->model || inner.callee->throw_model || inner.callee->kind == FUNCTION_OUTSIDE)
            run_drop(run, run_call(run, run_copy(run, state), &inner));
        else
            offer(run, state, &inner, choice);
    }
}

static void offer(Run *run, const State *state, const Call *call, Function *choice)
{
    Function *callee = call->callee;
    if (callee->target_count)
        offer_targets(run, state, call, choice ? choice : callee);
    const Leg *leg = callee->kind == FUNCTION_BODY ? run->frame->replay->quest->lead(run, state, call) : NULL;
    if (leg)
        wait_to_enter(run, state, call, leg, choice);
    else if (callee->kind == FUNCTION_BODY && state->past.history)
        history_turn_away(run, state, call);
}

/* The frame's locals go, and the locks that it took are now its caller's. */
static void leave_frame(const Frame *frame, State *state)
{
    for (guint i = state->cell_count; i-- > 0;) {
        const Term *object = term_object(state->cells[i].address);
        if (object->kind == TERM_LOCAL && object->number >= frame->first)
            state_remove_cell(state, i);
    }
    for (guint i = 0; i < state->hold_count; i++)
        if (state->holds[i].taken->function == frame->function &&
            frame->function != frame->parent->function &&
            !list_contains(frame->outer_holds, state->holds[i].taken))
            state->holds[i].taken = frame_step(frame, state->holds[i].taken);
}

static State *visit(Run *run, State *state, const Call *call)
{
    Frame *frame = frame_new(run->frame->replay, run, call, NULL);
    Passed *passed = (Passed *)replay_passed(frame->replay, run_name(run, call->site));
    passed->is_visited |= passed->call.callee == call->callee;
    const Test *chain = state->past.chain;
    const Op *returned_at = state->returned_at;
    let_in(run, frame, state, call);
    frame->states = state;
    run_frame(frame);
    const Term *result = term_local(run->terms, frame->first + call->callee->body.local_count);
    for (State *after = frame->states; after; after = after->next) {
        after->returned = state_load(&run->memory, after, call->result ? call->result : result);
        after->returned_at = returned_at;
        after->past.chain = chain;
        leave_frame(frame, after);
    }
    return frame->states;
}

/* Only a caller that applies its summary can show that it takes a spin lock. */
static bool tries_for_word(Run *run, Function *callee)
{
    const Summary *summary = callee->traits & TRAIT_THREADS && callee->body.op_count <= WRAPPER_OPS
                                 ? replay_summary(run->frame->replay, callee)
                                 : NULL;
    for (guint i = 0; summary && i < summary->outcome_count; i++)
        for (guint k = 0; k < summary->outcomes[i].hold_count; k++)
            if (summary->outcomes[i].holds[k].mode & HOLD_UNPROVEN)
                return true;
    return false;
}

/* A summary that wants a context has none here. */
static bool is_visited(Run *run, const Call *call)
{
    Function *callee = call->callee;
    Replay *replay = run->frame->replay;
    if (callee->kind != FUNCTION_BODY || frame_repeats(run->frame, call, NULL))
        return false;
    if (function_is_project(callee) && !callee->model && !tries_for_word(run, callee) &&
        (replay->is_from_start || g_hash_table_contains(replay->visits, call->op)))
        return true;
    const Summary *summary = callee->traits & TRAIT_LOCKS ? replay_summary(run->frame->replay, callee) : NULL;
    if (!summary || !(summary->wants_code || (summary->is_coarse && summary->sensitive_count)))
        return false;
    bool is_skipped = replay->is_hasty && callee->body.op_count > 2 * WRAPPER_OPS;
    replay->has_skipped |= is_skipped;
    replay->is_clean &= !is_skipped;
    return !is_skipped;
}

State *replay_call(Run *run, State *state, const Call *call)
{
    if (run->frame->leg && run->frame->replay->quest->may_lead(run->frame, call->site))
        offer(run, state, call, NULL);
    if (!is_visited(run, call))
        return run_summarised(run, state, call);
    State *states = visit(run, state, call);
    if (!function_has(call->callee, SYMBOL_NORETURN))
        return states;
    run_drop(run, states);
    return NULL;
}

void replay_pass(Run *run, const State *state, guint32 site)
{
    if (run->frame->leg)
        run->frame->replay->quest->pass(run, state, site);
}

void replay_return(Run *run, State *state)
{
    Frame *frame = run->frame;
    if (frame->leg) {
        frame->replay->quest->leave(run, state);
        run_drop(run, state);
        return;
    }
    run_collect_garbage(run, state, G_MAXUINT32);
    run_merge_into(run, &frame->states, state, frame->replay->width,
                   function_site_count(run->function) + 2 * run->function->body.block_count);
}

/* What a pursued frame's summary says that it throws, its caller learns from that summary. */
static void throw_to_caller(Run *run, const State *state, const Effect *thrown)
{
    const Frame *frame = run->frame;
    if (!can_go_back(frame) || frame->call.never_throws || !frame->call.op ||
        (frame->leg && thrown->is_summarised))
        return;
    Effect effect = *thrown;
    effect.is_summarised |= !frame->leg;
    effect.path = frame_step(frame, run_keep_step(run, thrown->path));
    State *leaving = run_copy(run, state);
    leave_frame(frame, leaving);
    run_throw(frame->caller, leaving, frame->call.op, &effect);
    run_drop(run, leaving);
}

void replay_event(Run *run, const State *state, const Effect *effect)
{
    if (run->frame->leg)
        run->frame->replay->quest->meet(run, state, effect);
    if (effect->kind == EFFECT_THROW)
        throw_to_caller(run, state, effect);
}

Function *replay_expect(Run *run, Function *any)
{
    const Frame *frame = run->frame;
    return frame->leg ? frame->replay->quest->expect(frame, function_site(run->function, run->site), any)
                      : any;
}

/* While an object is built or destroyed, it is only of the class that does so. */
Sym *replay_class(const Run *run, const Term *object)
{
    GHashTable *classes = run->frame->replay->classes;
    for (const Frame *frame = run->frame; frame; frame = frame->parent)
        if (function_has(frame->function, SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR) && frame->call.count &&
            frame->call.arguments[0] == object)
            return frame->function->sym->owner;
    return g_hash_table_lookup(classes, object);
}
