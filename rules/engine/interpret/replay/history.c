/* What a state remembers of the way that it came, so that a story can say what it rests on. */
#include "rules/engine/interpret/replay/replay.h"

static guint depth_of(const Test *test)
{
    return test ? test->depth : 0;
}

void history_add(Run *run, State *state, Test test)
{
    test.frame = run->frame;
    test.earlier = state->past.history;
    test.outer = state->past.chain;
    test.depth = depth_of(test.earlier) + 1;
    state->past.history = arena_copy(run->frame->replay->arena, &test, sizeof test);
}

static void note_way(Frame *frame, guint32 block, guint edge, const Test *history)
{
    List **ways = &frame->ways[block * 2 + edge];
    List way = {(void *)history, *ways};
    *ways = arena_copy(frame->replay->arena, &way, sizeof way);
}

void replay_branch(Run *run, State *state, const Term *condition, guint edge, bool is_open)
{
    Frame *frame = run->frame;
    const Block *block = &run->function->body.blocks[run->block];
    if (!function_is_project(run->function) && !is_open)
        return;
    bool is_failure = shape_is_failure(frame->shape, block, edge);
    history_add(run, state,
                (Test){.kind = is_open ? TEST_OPEN : TEST_DECIDED,
                       .block = block,
                       .edge = edge,
                       .join = is_failure ? NO_JOIN : shape_join(frame->shape, run->block),
                       .term = condition,
                       .range = edge ? run->terms->zero : run->terms->nonzero,
                       .is_failure = is_failure});
    state->past.chain = state->past.history;
    note_way(frame, run->block, edge, state->past.history);
    Test *test = (Test *)state->past.history;
    if (!is_open && frame->is_useful && !frame->is_useful[block->next[edge]])
        frame->replay->stop = test;
    test->evidence = is_open ? frame->replay->quest->weigh(frame->replay, test) : 0;
    state->past.evidence |= test->evidence;
}

bool replay_arrive(Run *run, State *state, guint32 block)
{
    const Test *chain = state->past.chain;
    while (chain && chain->frame == run->frame && chain->join == block)
        chain = chain->outer;
    state->past.chain = chain;
    return !run->frame->is_useful || run->frame->is_useful[block];
}

void replay_recall(State *state, const Past *earlier)
{
    const Test *history = state->past.history;
    while (depth_of(history) > depth_of(earlier->history))
        history = history->earlier;
    if (history == earlier->history)
        return;
    state->past.history = earlier->history;
    state->past.chain = earlier->chain;
    state->past.evidence |= earlier->evidence;
}

/* The first entry of `history` that `other` does not have, or NULL. */
static const Test *parting(const Test *history, const Test *other)
{
    const Test *first = NULL;
    while (history != other) {
        if (depth_of(history) < depth_of(other)) {
            other = other->earlier;
            continue;
        }
        first = history->kind == TEST_OPEN || history->kind == TEST_SPLIT || history->kind == TEST_THROWN
                    ? history
                    : first;
        history = history->earlier;
    }
    return first;
}

void history_turn_away(Run *run, const State *state, const Call *call)
{
    Arena *arena = run->frame->replay->arena;
    Test entry = {.op = call->op, .earlier = state->past.history};
    List item = {arena_copy(arena, &entry, sizeof entry), run->frame->turned_away};
    run->frame->turned_away = arena_copy(arena, &item, sizeof item);
}

static const Test *later(const Test *a, const Test *b)
{
    return depth_of(b) > depth_of(a) ? b : a;
}

/* The path that would have gone the other way may have been kept out of the frame for that very reason. */
const Test *test_reason(const Test *test)
{
    const Frame *frame = test->frame;
    const Test *reason = NULL;
    FOR_EACH (const Test, other, frame->ways[(test->block - frame->function->body.blocks) * 2 + !test->edge])
        reason = later(reason, parting(test, other));
    for (; !reason && frame->parent && frame->leg; frame = frame->parent)
        FOR_EACH (const Test, other, frame->parent->turned_away)
            reason = other->op == frame->call.op ? later(reason, parting(test, other->earlier)) : reason;
    return reason;
}

const Passed *replay_passed(const Replay *replay, guint32 site)
{
    return g_hash_table_lookup(replay->passed, GUINT_TO_POINTER(site));
}

/* A constructor that another calls for the same object builds a base. */
static void note_class(const Frame *frame, const Call *call)
{
    if (!call->callee || !call->count || !function_has(call->callee, SYMBOL_CONSTRUCTOR) ||
        (call->op->flags & OP_PART))
        return;
    bool builds_base = function_has(frame->function, SYMBOL_CONSTRUCTOR) && frame->call.count &&
                       frame->call.arguments[0] == call->arguments[0];
    if (!builds_base)
        g_hash_table_insert(frame->replay->classes, (void *)call->arguments[0], call->callee->sym->owner);
}

void replay_before_call(Run *run, const State *state, const Call *call)
{
    Replay *replay = run->frame->replay;
    guint32 site = run_name(run, call->site);
    note_class(run->frame, call);
    if (replay_passed(replay, site))
        return;
    Passed *passed = arena_copy(replay->arena, &(Passed){.frame = run->frame, .call = *call}, sizeof(Passed));
    for (guint i = 0; i < MIN(call->count, G_N_ELEMENTS(passed->contents)); i++) {
        const Cell *cell =
            call->arguments[i]->kind == TERM_LOCAL ? state_cell(state, call->arguments[i]) : NULL;
        passed->contents[i] = cell ? cell->value : NULL;
    }
    g_hash_table_insert(replay->passed, GUINT_TO_POINTER(site), passed);
}

void replay_after_call(Run *run, State *states, const Call *call)
{
    const Replay *replay = run->frame->replay;
    guint32 site = run_name(run, call->site);
    bool has_split = states && states->next && !replay_passed(replay, site)->is_visited;
    for (State *state = states; state; state = state->next) {
        if (has_split)
            history_add(run, state,
                        (Test){.kind = TEST_SPLIT,
                               .op = call->op,
                               .site = site,
                               .term = state->returned,
                               .range = state_range(&run->memory, state, state->returned)});
        memory_clobber(run, state, replay->background, call->site);
    }
}

void replay_throw(Run *run, const State *state, const Call *call, Effect thrown)
{
    State *throwing = run_copy(run, state);
    history_add(run, throwing,
                (Test){.kind = TEST_THROWN,
                       .join = NO_JOIN,
                       .op = call->op,
                       .site = run_name(run, call->site),
                       .is_failure = true,
                       .thrown_on = thrown.tests});
    throwing->past.chain = throwing->past.history;
    memory_clobber(run, throwing, replay_writes(run->frame->replay, call->callee), call->site);
    thrown.is_summarised = true;
    run_throw(run, throwing, call->op, &thrown);
    run_drop(run, throwing);
}
