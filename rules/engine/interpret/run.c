/* The walk through a body: values, stores, branches and clean-ups. */
#include "rules/engine/interpret/run.h"

#include "rules/engine/interpret/interpret.h"
#include "rules/engine/values/fixed.h"

enum { MAX_STEPS = 4000000, STEPS_PER_PACE = 256 };

/* False once the run has had its share. */
static bool take_step(Run *run, const State *state)
{
    if (run->steps % STEPS_PER_PACE == 0 && !pace_go_on(run->solver->options.pace))
        return false;
    run->steps++;
    return run->frame ? replay_step(run, state) : run->steps < MAX_STEPS;
}

void run_note_tested(Run *run, const Term *term)
{
    if (term->kind == TERM_BINARY)
        run_note_tested(run, term->left);
    else if ((term->kind == TERM_PARAMETER || (term->flags & TERM_IS_LOOKUP)) &&
             !g_ptr_array_find(run->tested, term, NULL))
        g_ptr_array_add(run->tested, (void *)term);
}

const Term *run_lookup(Run *run, guint32 site, guint64 serial, const Trace *origin)
{
    for (guint i = 0; i < run->lookups->len; i++) {
        const Term *known = run->lookups->pdata[i];
        if (known->site == run_name(run, site) && known->number == (gint64)serial)
            return known;
    }
    const Term *result = term_lookup(run->terms, run_name(run, site), serial, run_keep_step(run, origin));
    g_ptr_array_add(run->lookups, (void *)result);
    return result;
}

static void note_sensitive(Run *run, const Term *term)
{
    term = term_operand(term);
    if (!term_is_entry(term) || !(term->flags & TERM_HAS_PARAMETER) || run->sensitive_count == MAX_SENSITIVE)
        return;
    for (guint i = 0; i < run->sensitive_count; i++)
        if (run->sensitive[i] == term)
            return;
    run->sensitive[run->sensitive_count++] = term;
}

bool run_assume(Run *run, State *state, const Term *term, const Range *range)
{
    run_note_tested(run, term);
    note_sensitive(run, term);
    return state_assume(&run->memory, state, term, range);
}

void run_dereference(Run *run, const State *state, const Call *at, const Term *pointer, Function *callee)
{
    if ((pointer->kind != TERM_PARAMETER && !(pointer->flags & TERM_IS_LOOKUP)) ||
        g_ptr_array_find(run->tested, pointer, NULL))
        return;
    if (pointer->kind == TERM_PARAMETER) {
        if (pointer->number < 32 && !state->constraint_count && !state->last_tested)
            run->dereferences |= 1U << pointer->number;
        return;
    }
    run_note_tested(run, pointer);
    Trace step = run_step(run, at, NULL);
    step.callee = callee;
    run_emit_rising(run, state, (Effect){.kind = EFFECT_NULL_USE, .subject = pointer, .path = &step});
}

void run_store(Run *run, State *state, const Term *address, const Term *value)
{
    if (state->hold_count)
        spin_note_store(run, state, address, value);
    state_store(&run->memory, state, address, run->frame ? replay_store(run, state, address, value) : value);
}

/* A mutex's initialiser sets a field deep inside it. */
static void note_recursive_tag(Run *run, State *state, const Call *at, const Term *address, const Term *value)
{
    Sym *field = address->sym;
    if (!field || !(field->symbol.flags & SYMBOL_SYSTEM) || value->kind != TERM_CONSTANT)
        return;
    run_note_checking_tag(run, state, at, address, value->number);
    const Action *tag = model_action(sym_model(run->codebase, field), ACTION_RECURSIVE_TAG);
    if (!tag || tag->number != value->number)
        return;
    while (address->kind == TERM_FIELD && (address->sym->symbol.flags & SYMBOL_SYSTEM))
        address = address->left;
    Trace step = run_step(run, at, NULL);
    if (term_object(address)->kind == TERM_LOCAL) /* a template, to be copied into the real one */
        state_store(&run->memory, state, address, run->solver->recursive);
    else
        run_emit_rising(run, state, (Effect){.kind = EFFECT_RECURSIVE, .subject = address, .path = &step});
}

static void store_object(Run *run, State *state, const Call *at, const Term *address, const Term *from)
{
    state_copy_object(&run->memory, state, address, from);
    Trace step = run_step(run, at, NULL);
    if (state_load(&run->memory, state, address) == run->solver->recursive &&
        term_object(address)->kind != TERM_LOCAL)
        run_emit_rising(run, state, (Effect){.kind = EFFECT_RECURSIVE, .subject = address, .path = &step});
}

static bool value_is_in_local(const Function *function, guint32 address)
{
    const Value *at = &function->body.values[address];
    return at->kind == VALUE_FIELD ? value_is_in_local(function, at->left) : at->kind == VALUE_LOCAL;
}

static void store(Run *run, State *state, const Op *op, guint32 site)
{
    const Term *address = run_evaluate(run, state, op->target, site);
    const Term *value =
        op->flags & OP_NEW ? run_fresh(run, site, 0, TERM_IS_NEW) : run_evaluate(run, state, op->value, site);
    Call at = {.op = op, .site = site};
    if (memory_fixed(&run->memory, address) && value_is_in_local(run->function, op->target)) {
        state_forget(state, address);
        note_recursive_tag(run, state, &at, address, value);
        return;
    }
    if (op->flags & OP_OBJECT) {
        store_object(run, state, &at, address, value);
        return;
    }
    monitors_store(run, state, op, address, value);
    run_store(run, state, address, value);
    note_recursive_tag(run, state, &at, address, value);
    run_note_stored_mutex(run, state, &at, address, value);
}

static State *leave(Run *run, State *states, const Op *op)
{
    const Body *body = &run->function->body;
    for (guint32 from = op->scope, to = op->target; from != to && states;) {
        if (from < to) {
            to = body->scopes[to].parent;
            continue;
        }
        if (body->scopes[from].op.kind == OP_CALL)
            states = run_site(run, states, body->op_count + from - 1);
        from = body->scopes[from].parent;
    }
    return states;
}

/* A home-made lock may have no call under it, not even its release. */
static void tell_holds(const Run *run, const State *state, const Op *op, guint32 site)
{
    for (guint i = 0; i < state->hold_count && function_is_project(run->function); i++) {
        const Hold *hold = &state->holds[i];
        bool is_told = op->kind == OP_CALL || op->kind == OP_UNSEEN ||
                       (op->kind == OP_STORE && (hold->mode & HOLD_HOME_MADE));
        if (!is_told || hold->leak)
            continue;
        const Term *terms[] = {hold->lock, term_constant(run->terms, hold->mode)};
        run_ask(run, (Question){TELL_HOLD, site, .terms = terms, .term_count = G_N_ELEMENTS(terms)});
    }
}

static State *step(Run *run, State *state, const Op *op, guint32 site)
{
    if (run->layout.blocks[run->block].in_loop)
        state_forget_site(run->terms, state, run_name(run, site));
    if (state->cell_count > state_room(state, MAX_CELLS) / 3)
        run_collect_garbage(run, state, run->position);
    run->site = site;
    if (run->frame)
        replay_pass(run, state, site);
    else
        tell_holds(run, state, op, site);
    switch ((OpKind)op->kind) {
    case OP_CALL:
        return run_call_op(run, state, op, site);
    case OP_STORE:
        store(run, state, op, site);
        break;
    case OP_THROW:
        run_throw_op(run, state, op);
        run_drop(run, state);
        return NULL;
    case OP_USE:
        run_dereference(run, state, &(Call){.op = op}, run_evaluate(run, state, op->value, site), NULL);
        break;
    case OP_RETURN:
        state->returned_at = op;
        if (op->value)
            state_store(&run->memory, state, run_local(run, RETURN_LOCAL),
                        run_evaluate(run, state, op->value, site));
        break;
    default:
        break;
    }
    return state;
}

static guint width_after_call(const Run *run)
{
    if (run->frame)
        return MAX(replay_width(run, false), 2);
    return run_is_lean(run) ? 1 : 4;
}

/* For the states that a call has split. */
static State *merge_after(Run *run, State *states, guint32 site)
{
    bool is_block_call =
        function_site(run->function, site)->kind == OP_CALL && site < run->function->body.op_count;
    State *merged = NULL;
    for (State *state; (state = states_pop(&states));) {
        run_collect_garbage(run, state, run->position + is_block_call);
        run_merge_into(run, &merged, state, width_after_call(run), site);
    }
    return merged;
}

State *run_site(Run *run, State *states, guint32 site)
{
    const Op *op = function_site(run->function, site);
    if (op->kind == OP_LEAVE)
        return leave(run, states, op);
    State *results = NULL;
    bool has_split = false;
    guint32 outer = run->releasing;
    for (State *state; (state = states_pop(&states));) {
        if (!take_step(run, state)) {
            run_drop(run, state);
            continue;
        }
        run->releasing = site;
        State *after = step(run, state, op, site);
        has_split |= after && after->next;
        results = states_append(results, after);
    }
    run->releasing = outer;
    if (run->frame)
        replay_pursue(run, site);
    run_assert_states(run, results, G_MAXUINT);
    return has_split ? merge_after(run, results, site) : results;
}

/* Once an outside call has failed, that is the reason for whatever follows, and not the tests of the details.
 */
static bool handles_failure(const Run *run, const State *state)
{
    const Term *tested = term_operand(state->last_tested);
    return tested && (tested->flags & TERM_IS_STATUS) &&
           !range_overlaps(state_range(&run->memory, state, tested), run->terms->zero);
}

/* The way out of a loop that what is already known keeps the state from entering, or NULL. */
static const guint32 *way_past_loop(Run *run, const State *state, const Block *block, guint32 site)
{
    if (!block->is_loop_test || !block->condition || run->arrivals[run->block].visits > 1)
        return NULL;
    run->is_entering = true;
    const Range *truth = state_range(&run->memory, state, run_evaluate(run, state, block->condition, site));
    run->is_entering = false;
    if (truth != run->terms->zero && range_overlaps(truth, run->terms->zero))
        return NULL;
    const guint32 *way = &block->next[truth == run->terms->zero];
    return run->layout.blocks[*way].in_loop ? NULL : way;
}

static void take_way(Run *run, State *state, const Term *condition, guint edge, bool is_open)
{
    if (condition && condition->kind != TERM_CONSTANT && !handles_failure(run, state))
        state->last_tested = condition;
    state->has_branched = true;
    if (!is_open)
        spins_decided(run, state, edge);
    tickets_branch(run, state, condition, edge);
    if (run->frame)
        replay_branch(run, state, condition, edge, is_open);
    run_arrive(run, state, run->function->body.blocks[run->block].next[edge]);
}

static void branch(Run *run, State *state, const Block *block)
{
    guint32 site = function_site_count(run->function) + run->function->body.block_count + run->block;
    if (run->layout.blocks[run->block].in_loop)
        state_forget_site(run->terms, state, run_name(run, site));
    const guint32 *past = way_past_loop(run, state, block, site);
    if (past) {
        run_arrive(run, state, *past);
        return;
    }
    const Term *condition = block->condition ? run_evaluate(run, state, block->condition, site) : NULL;
    if (condition && counted_is_only_asserted(run, block, condition))
        condition = NULL;
    State *ways[] = {run_copy(run, state), state};
    bool is_possible[2];
    for (guint i = 0; i < 2; i++)
        is_possible[i] =
            !condition || run_assume(run, ways[i], condition, i ? run->terms->zero : run->terms->nonzero);
    for (guint i = 0; i < 2; i++) {
        if (is_possible[i])
            take_way(run, ways[i], condition, i, is_possible[!i]);
        else
            run_drop(run, ways[i]);
    }
}

static void end_block(Run *run, State *states, const Block *block)
{
    for (State *state; (state = states_pop(&states));) {
        if (block->end == END_BRANCH)
            branch(run, state, block);
        else if (block->end == END_JUMP)
            run_arrive(run, state, block->next[0]);
        else if (block->end == END_RETURN)
            run_return(run, state);
        else
            run_drop(run, state);
    }
}

/* Only a loop's head remembers its states, to know when the loop has nothing new. */
static State *take_pending(Run *run, guint32 id)
{
    Arrivals *arrivals = &run->arrivals[id];
    if (!run->layout.blocks[id].loop_end && arrivals->visits < 1000)
        return g_steal_pointer(&arrivals->states);
    State *pending = NULL;
    for (State *state = arrivals->states; state; state = state->next) {
        if (state->is_pending)
            pending = states_append(pending, run_copy(run, state));
        state->is_pending = false;
    }
    return pending;
}

static void run_block(Run *run, guint32 id)
{
    const Block *block = &run->function->body.blocks[id];
    State *states = take_pending(run, id);
    run->arrivals[id].visits += states != NULL;
    run->passed += states && run->arrivals[id].visits == 1 ? block->op_count + 1 : 0;
    run->block = id;
    run->position = run->layout.blocks[id].position;
    for (guint i = 0; i < block->op_count && states; i++, run->position++)
        states = run_site(run, states, block->first_op + i);
    if (!states || take_step(run, states))
        end_block(run, states, block);
    else
        run_drop(run, states);
}

/* Settling each inner loop on each turn of the one around it would multiply their turns. */
static bool find_next_block(Run *run)
{
    const Layout *layout = &run->layout;
    if (run->next_ordinal == layout->count || !layout->blocks[layout->order[run->next_ordinal]].in_loop) {
        run->next_ordinal = MIN(run->next_ordinal, run->next_turn);
        run->next_turn = G_MAXUINT;
    }
    return run->next_ordinal < layout->count;
}

void run_blocks(Run *run, State *starts)
{
    const Body *body = &run->function->body;
    run->arrivals = g_new0(Arrivals, body->block_count);
    run->has_unwound = g_new0(bool, body->scope_count);
    for (State *start; (start = states_pop(&starts));)
        run_arrive(run, start, 0);
    run->next_turn = G_MAXUINT;
    while (find_next_block(run))
        run_block(run, run->layout.order[run->next_ordinal++]);
    if (run->steps >= MAX_STEPS)
        run_note_loss(run, LOSS_STEPS);
    for (guint i = 0; i < body->block_count; i++)
        run_drop(run, run->arrivals[i].states);
    g_free(run->arrivals);
    g_free(run->has_unwound);
}

static void run_body(Run *run, State *start)
{
    run->layout = layout_new(&run->function->body);
    run->memory.fixed = fixed_locals(run->terms, run->function, run->solver->arena);
    run_blocks(run, start);
    layout_clear(&run->layout);
}

void run_begin(Run *run, Solver *solver, Instance *instance)
{
    *run = (Run){.solver = solver,
                 .codebase = solver->codebase,
                 .terms = solver->terms,
                 .instance = instance,
                 .function = instance->function,
                 .memory.terms = solver->terms,
                 .releasing = NO_SITE,
                 .caught = g_ptr_array_new(),
                 .leaks = g_ptr_array_new(),
                 .balanced = g_ptr_array_new(),
                 .tested = g_ptr_array_new(),
                 .inspected = g_ptr_array_new(),
                 .lookups = g_ptr_array_new()};
}

void run_end(Run *run)
{
    GPtrArray *arrays[] = {run->caught, run->leaks, run->balanced, run->tested, run->inspected, run->lookups};
    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
}

static State *start_in_context(Run *run)
{
    static const State empty = {0};
    State *start = run_copy(run, &empty);
    for (guint i = 0; i < run->instance->context.count; i++) {
        Binding binding = run->instance->context.bindings[i];
        if (binding.value->kind == TERM_CONSTANT)
            state_assume(&run->memory, start, binding.term, state_range(&run->memory, start, binding.value));
    }
    return start;
}

Summary run_instance(Instance *instance, Dialogue *dialogue)
{
    Run run;
    run_begin(&run, dialogue->solver, instance);
    run.dialogue = dialogue;
    run.pool = &run.solver->states;
    run.memory.parameter_count = run.function->body.parameter_count;
    g_autoptr(GPtrArray) effects = run.effects = g_ptr_array_new();
    g_autoptr(GPtrArray) settled = run.settled = g_ptr_array_new();
    g_autoptr(GPtrArray) lock_names = run.lock_names = g_ptr_array_new();
    KeyMap *maps[] = {&run.by_key, &run.offered, &run.repeats};
    for (gsize i = 0; i < G_N_ELEMENTS(maps); i++)
        *maps[i] = key_map_new(0);
    changes_begin(&run);
    if (run.function->kind == FUNCTION_BODY)
        run_body(&run, start_in_context(&run));
    else
        run_targets(&run, start_in_context(&run));
    Summary summary = run_finish(&run);
    changes_end(&run);
    for (gsize i = 0; i < G_N_ELEMENTS(maps); i++)
        key_map_clear(maps[i]);
    run_end(&run);
    return summary;
}
