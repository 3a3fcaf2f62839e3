/* The way through a body: blocks, clean-ups, exceptions and the callees that are entered. */
#include "rules/engine/handles/walk.h"

/* For one function, and for all those of one keeper. */
enum { MAX_WALK_STEPS = 20000, MAX_STEPS = 200000 };

static void plan_free(gpointer data)
{
    layout_clear(&((Plan *)data)->layout);
    g_free(((Plan *)data)->uses);
    g_free(data);
}

static void ignore_lost_cell(G_GNUC_UNUSED const Memory *memory, G_GNUC_UNUSED State *state,
                             G_GNUC_UNUSED const Term *address)
{
}

void walk_begin(Walk *walk)
{
    walk->terms = walk->engine->solver->terms;
    walk->memory = (Memory){.terms = walk->terms, .lose = ignore_lost_cell};
    walk->plans = g_hash_table_new_full(NULL, NULL, NULL, plan_free);
    walk->answerers = g_hash_table_new(NULL, NULL);
    walk->arena = arena_new();
}

void walk_end(Walk *walk)
{
    g_hash_table_unref(walk->plans);
    g_hash_table_unref(walk->answerers);
    arena_free(walk->arena);
    terms_drop_passing(walk->terms);
}

const Trace *visit_step(const Visit *visit, const Op *op, Function *callee, const Trace *rest)
{
    Trace step = {.function = visit->function,
                  .op = op,
                  .callee = callee,
                  .next = rest,
                  .length = (guint16)MIN((rest ? rest->length : 0) + PROJECT_STEP, G_MAXUINT16),
                  .evidence = rest ? rest->evidence : 0,
                  .programs = visit->function->programs};
    return arena_copy(visit->walk->engine->codebase->arena, &step, sizeof step);
}

const Trace *visit_path(const Visit *visit, const Op *op, Function *callee, const Trace *rest)
{
    const Trace *path = visit_step(visit, op, callee, rest);
    return visit->parent ? visit_path(visit->parent, visit->call, visit->function, path) : path;
}

static void forget_dead_locals(const Visit *visit, Way *way, guint32 position)
{
    State *state = &way->state;
    for (guint i = state->cell_count; i-- > 0;) {
        const Term *object = term_object(state->cells[i].address);
        gint64 local = object->kind == TERM_LOCAL ? object->number - visit->first_local : -1;
        if (local >= 0 && local < visit->function->body.local_count &&
            visit->plan->layout.last_use[local] < position)
            state_remove_cell(state, i);
    }
}

/* A way with no thread, and none ahead of it, has nothing more to tell. */
static void arrive(Visit *visit, Way *way, guint32 block)
{
    const BlockLayout *blocks = visit->plan->layout.blocks;
    if (!visit->parent && !visit->walk->is_of_life && !visit->plan->uses[block] && !way_has_joinable(way) &&
        !visit->plan->has_clauses) {
        ways_drop(visit->walk, way);
        return;
    }
    visit->next_ordinal = MIN(visit->next_ordinal, blocks[block].ordinal);
    if (blocks[block].loop_end)
        way->loop_end = blocks[block].ordinal > blocks[visit->block].ordinal ? blocks[block].loop_end : 0;
    forget_dead_locals(visit, way, blocks[block].position);
    ways_add(visit->walk, &visit->arrivals[block], way, visit_name(visit, &blocks[block]));
}

static Way *run_site(Visit *visit, Way *ways, guint32 site);

void walk_throw(Visit *visit, Way *way, const Op *at, const Effect *thrown)
{
    const Function *function = visit->function;
    way->thrown = thrown;
    Way *ways = way;
    for (guint32 scope = at->scope; scope && ways; scope = function->body.scopes[scope].parent) {
        const Op *op = &function->body.scopes[scope].op;
        if (op->kind == OP_CALL)
            ways = run_site(visit, ways, function->body.op_count + scope - 1);
        else if (clause_catches(visit->walk->engine->codebase, function, op, thrown->exception))
            while ((way = ways_pop(&ways))) {
                way->caught = g_steal_pointer(&way->thrown);
                arrive(visit, way, op->target);
            }
    }
    if (function_has(function, SYMBOL_NOEXCEPT) || (!visit->parent && !visit->walk->keeps_thrown))
        ways_drop(visit->walk, g_steal_pointer(&ways));
    while ((way = ways_pop(&ways)))
        ways_add(visit->walk, &visit->thrown, way, visit_name(visit, &visit->function->body));
}

static void run_throw(Visit *visit, Way *way, const Op *op)
{
    if (way->thrown || ((op->flags & OP_ANY) && !way->caught)) {
        ways_drop(visit->walk, way);
        return;
    }
    bool is_own = (op->flags & OP_ANY) && way->caught->path->function == visit->function;
    Effect thrown = {.kind = EFFECT_THROW, .exception.type = visit->function->syms[op->symbol]};
    thrown = op->flags & OP_ANY ? *way->caught : thrown;
    thrown.path = is_own ? thrown.path : visit_step(visit, op, NULL, NULL);
    walk_throw(visit, way, op, arena_copy(visit->walk->engine->codebase->arena, &thrown, sizeof thrown));
}

static Way *leave_scopes(Visit *visit, Way *ways, const Op *op)
{
    const Body *body = &visit->function->body;
    for (guint32 from = op->scope, to = op->target; from != to && ways;) {
        if (from < to) {
            to = body->scopes[to].parent;
            continue;
        }
        if (body->scopes[from].op.kind == OP_CALL)
            ways = run_site(visit, ways, body->op_count + from - 1);
        from = body->scopes[from].parent;
    }
    return ways;
}

static Way *run_op(Visit *visit, Way *way, guint32 site)
{
    const Op *op = function_site(visit->function, site);
    if (visit->is_rerun && (op->kind == OP_CALL || op->kind == OP_STORE)) {
        state_forget_site(visit->walk->terms, &way->state, visit_name(visit, op));
        way_lose_from(way, visit_name(visit, op));
    }
    switch ((OpKind)op->kind) {
    case OP_CALL:
        return visit_call(visit, way, op, visit->function->callees[site]);
    case OP_STORE:
        visit_store_op(visit, way, op);
        return way;
    case OP_THROW:
        run_throw(visit, way, op);
        return NULL;
    case OP_LEAVE:
        return leave_scopes(visit, way, op);
    case OP_RETURN:
        way->returned_at = op;
        if (op->value)
            state_store(&visit->walk->memory, &way->state,
                        visit_local(visit, visit->function->body.local_count),
                        visit_evaluate(visit, way, op->value, op));
        return way;
    default:
        return way;
    }
}

static Way *run_site(Visit *visit, Way *ways, guint32 site)
{
    Walk *walk = visit->walk;
    Way *results = NULL;
    for (Way *way; (way = ways_pop(&ways));) {
        if (++walk->steps > walk->limit) {
            ways_drop(walk, way);
            continue;
        }
        for (Way *after = run_op(visit, way, site); (way = ways_pop(&after));)
            ways_add(walk, &results, way, visit_name(visit, function_site(visit->function, site)) + 1);
    }
    return results;
}

static void end_block(Visit *visit, Way *way, const Block *block)
{
    Way *sides[2] = {NULL, NULL};
    if (block->end == END_BRANCH)
        way_branch(visit, way, sides);
    else if (block->end == END_JUMP)
        sides[0] = way;
    else if (block->end == END_RETURN)
        ways_add(visit->walk, &visit->returned, way, visit_name(visit, &visit->function->body));
    else
        ways_drop(visit->walk, way);
    for (guint i = 0; i < 2; i++)
        if (sides[i])
            arrive(visit, sides[i], block->next[i]);
}

/* Only a loop's head remembers its ways, to know when the loop has nothing new. */
static Way *take_pending(Visit *visit, guint32 block)
{
    if (!visit->plan->layout.blocks[block].loop_end)
        return g_steal_pointer(&visit->arrivals[block]);
    Way *pending = NULL;
    for (Way *way = visit->arrivals[block]; way; way = way->next) {
        if (way->is_pending)
            pending = ways_append(pending, way_copy(visit->walk, way));
        way->is_pending = false;
    }
    return pending;
}

static void run_block(Visit *visit, guint32 id)
{
    const Block *block = &visit->function->body.blocks[id];
    Way *ways = take_pending(visit, id);
    if (!ways)
        return;
    guint ordinal = visit->plan->layout.blocks[id].ordinal;
    visit->block = id;
    visit->is_rerun = ordinal < visit->first_unrun || (visit->parent && visit->parent->is_rerun);
    visit->first_unrun = MAX(visit->first_unrun, ordinal + 1);
    visit->walk->steps++;
    for (guint i = 0; i < block->op_count && ways; i++)
        ways = run_site(visit, ways, block->first_op + i);
    for (Way *way; (way = ways_pop(&ways));)
        end_block(visit, way, block);
}

static void run_visit(Visit *visit, Way *way)
{
    Walk *walk = visit->walk;
    const Body *body = &visit->function->body;
    visit->plan = walk_plan(walk, visit->function);
    visit->is_in_destructor |= function_has(visit->function, SYMBOL_DESTRUCTOR);
    if (walk->keeper && function_has(visit->function, SYMBOL_CONSTRUCTOR) &&
        walk->keeper->symbol.kind == SYMBOL_FIELD && visit->function->sym->owner == walk->keeper->owner) {
        const Term *object = state_load(&walk->memory, &way->state, visit_local(visit, 0));
        way_set_handle(walk, way,
                       (Handle){.place = visit_field(visit, object, walk->keeper), .state = HANDLE_EMPTY});
    }
    g_autofree Way **arrivals = visit->arrivals = g_new0(Way *, body->block_count);
    way->is_pending = true;
    way->loop_end = visit->plan->layout.blocks[0].loop_end;
    arrivals[0] = way;
    while (visit->next_ordinal < visit->plan->layout.count && walk->steps <= walk->limit)
        run_block(visit, visit->plan->layout.order[visit->next_ordinal++]);
    for (guint i = 0; i < body->block_count; i++)
        ways_drop(walk, arrivals[i]);
    for (way = visit->returned; way; way = way->next)
        way->state.returned = state_load(&walk->memory, &way->state, visit_local(visit, body->local_count));
}

static void leave_visit(const Visit *visit, Way *way)
{
    for (guint i = way->state.cell_count; i-- > 0;) {
        const Term *object = term_object(way->state.cells[i].address);
        if (object->kind == TERM_LOCAL && object->number >= visit->first_local)
            state_remove_cell(&way->state, i);
    }
    for (guint i = way->handle_count; i-- > 0;) {
        const Term *root = term_root(way->handles[i].place);
        if (root->kind == TERM_LOCAL && root->number >= visit->first_local)
            way->handles[i] = way->handles[--way->handle_count];
    }
}

Way *walk_enter(Visit *caller, Way *way, const Callsite *call)
{
    Walk *walk = caller->walk;
    Visit visit = {.walk = walk,
                   .parent = caller,
                   .function = call->callee,
                   .call = call->op,
                   .first_local = caller->first_local + caller->function->body.local_count + 1,
                   .name = visit_name(caller, call->op),
                   .result = call->target ? call->target : visit_fresh(caller, call->op, 0, 0),
                   .is_polled =
                       caller->is_polled || caller->function->body.blocks[caller->block].is_loop_test,
                   .is_in_destructor = caller->is_in_destructor,
                   .has_catcher = caller->has_catcher || caller->plan->layout.catcher[call->op->scope]};
    for (guint i = 0; i < MIN(call->count, call->callee->body.parameter_count); i++)
        state_store(&walk->memory, &way->state, visit_local(&visit, i), call->arguments[i]);
    const Op *returned_at = visit.caller_returned_at = g_steal_pointer(&way->returned_at);
    guint32 loop_end = way->loop_end;
    run_visit(&visit, way);
    while ((way = ways_pop(&visit.thrown))) {
        Effect thrown = *way->thrown;
        thrown.path = visit_step(caller, call->op, call->callee, thrown.path);
        leave_visit(&visit, way);
        way->returned_at = returned_at;
        walk_throw(caller, way, call->op, arena_copy(walk->engine->codebase->arena, &thrown, sizeof thrown));
    }
    for (way = visit.returned; way; way = way->next) {
        leave_visit(&visit, way);
        way->returned_at = returned_at;
        way->loop_end = loop_end;
    }
    return visit.returned;
}

/* No caller learns of a thread that is left in one of these parameters. */
static void note_late_starts(const Visit *visit, const Way *way)
{
    const Function *function = visit->function;
    for (guint i = MAX_OPERANDS; function->callers && i < function->body.parameter_count; i++)
        if (way_has_joinable_behind(way, visit_load(visit, way, visit_local(visit, i))))
            function_note_loss_at(visit->walk->engine->codebase, function, NULL, LOSS_HANDLE_ARGUMENTS);
}

Way *walk_function(Walk *walk, Function *function, Way *start)
{
    Visit visit = {
        .walk = walk, .function = function, .result = term_parameter(walk->terms, RESULT_PARAMETER)};
    for (guint i = 0; i < MIN(function->body.parameter_count, MAX_OPERANDS); i++)
        state_store(&walk->memory, &start->state, visit_local(&visit, i), term_parameter(walk->terms, i));
    bool goes_on = pace_go_on(walk->engine->solver->options.pace);
    walk->limit = goes_on ? MIN(walk->steps + MAX_WALK_STEPS, MAX_STEPS) : 0;
    run_visit(&visit, start);
    if (goes_on && walk_is_spent(walk))
        function_note_loss(function, LOSS_HANDLES);
    for (Way *way = visit.returned; way; way = way->next) {
        note_late_starts(&visit, way);
        if (walk->seeks_exits && function_is_main(function))
            visit_main_returns(&visit, way);
    }
    return ways_append(visit.returned, visit.thrown);
}
