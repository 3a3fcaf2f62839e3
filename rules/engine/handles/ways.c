/* Lists of ways: where they part, and where they are merged. */
#include "rules/engine/handles/walk.h"

#include "rules/engine/program/control_flow.h"

#include <string.h>

enum { USE_BITS = 32 };

Way *way_new(Walk *walk)
{
    Way *way = walk->spare ? ways_pop(&walk->spare) : ARENA_NEW(walk->arena, Way, 1);
    memset(way, 0, G_STRUCT_OFFSET(Way, state.constraints));
    way->state.is_replayed = true;
    return way;
}

Way *way_copy(Walk *walk, const Way *way)
{
    Way *copy = way_new(walk);
    memcpy(copy, way, G_STRUCT_OFFSET(Way, state));
    state_assign(&copy->state, &way->state);
    copy->next = NULL;
    return copy;
}

Way *ways_append(Way *first, Way *second)
{
    Way **end = &first;
    while (*end)
        end = &(*end)->next;
    *end = second;
    return first;
}

Way *ways_pop(Way **ways)
{
    Way *first = *ways;
    if (first)
        *ways = g_steal_pointer(&first->next);
    return first;
}

void ways_drop(Walk *walk, Way *ways)
{
    walk->spare = ways_append(ways, walk->spare);
}

const Range *way_flag(Walk *walk, const Way *way, guint index)
{
    return state_range(&walk->memory, &way->state,
                       state_load(&walk->memory, &way->state, walk->flags[index]));
}

static bool are_alike(Walk *walk, const Way *a, const Way *b)
{
    if (a->handle_count != b->handle_count || a->loop_end != b->loop_end || a->thrown != b->thrown)
        return false;
    for (guint i = 0; i < a->handle_count; i++) {
        const Handle *other = way_handle(b, a->handles[i].place);
        if (!other || other->state != a->handles[i].state)
            return false;
    }
    for (guint i = 0; i < walk->flag_count; i++)
        if (way_flag(walk, a, i) != way_flag(walk, b, i))
            return false;
    return true;
}

static guint doubt_of(const Way *way)
{
    return (way_is_guessed(way) ? G_MAXUINT16 : 0) + (way->turns ? way->turns->count : 0);
}

void ways_add(Walk *walk, Way **list, Way *way, guint32 site)
{
    while (*list && !are_alike(walk, *list, way))
        list = &(*list)->next;
    Way *like = *list;
    if (!like) {
        way->is_pending = true;
        *list = way;
        return;
    }
    const Term *returned = like->state.returned;
    like->is_pending |= state_merge(&walk->memory, &like->state, &way->state, site);
    like->state.returned = returned == way->state.returned ? returned : NULL;
    like->caught = like->caught ? like->caught : way->caught;
    if (way->change.has_left_loop + way->change.was_told < like->change.has_left_loop + like->change.was_told)
        like->change = way->change;
    if (doubt_of(way) < doubt_of(like)) {
        memcpy(like->handles, way->handles, sizeof way->handles);
        like->turns = way->turns;
        like->returned_at = way->returned_at;
    }
    ways_drop(walk, way);
}

static bool uses_handle(const Walk *walk, const Function *function, guint32 site)
{
    const Function *callee = function->callees[site];
    const Op *op = function_site(function, site);
    if (!callee || (function_has(callee, SYMBOL_DESTRUCTOR) && (op->flags & OP_IMPLICIT) &&
                    !function_is_project(callee)))
        return false;
    return walk_is_relevant(walk, callee) || g_hash_table_contains(walk->census->starters, callee) ||
           model_action(callee->model, ACTION_JOIN) || model_action(callee->model, ACTION_DETACH) ||
           (walk->keeper && op->written && op_is_given(function, op, walk->keeper));
}

/* The low half of a set has the uses before the next turn of a loop, and the high half all. */
static void spread_uses(Plan *plan, const Body *body)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (guint i = plan->layout.count; i-- > 0;) {
            guint32 id = plan->layout.order[i];
            guint64 before = plan->uses[id];
            for (guint k = 0; k < block_successor_count(&body->blocks[id]); k++) {
                guint32 next = body->blocks[id].next[k];
                bool is_back = plan->layout.blocks[next].ordinal <= i;
                plan->uses[id] |= is_back ? plan->uses[next] >> USE_BITS << USE_BITS : plan->uses[next];
            }
            has_grown |= plan->uses[id] != before;
        }
    }
}

const Plan *walk_plan(Walk *walk, Function *function)
{
    Plan *plan = g_hash_table_lookup(walk->plans, function);
    if (plan)
        return plan;
    const Body *body = &function->body;
    plan = g_new(Plan, 1);
    *plan = (Plan){layout_new(body), g_new0(guint64, body->block_count), false};
    for (guint32 scope = 0; scope < body->scope_count; scope++)
        plan->has_clauses |= plan->layout.catcher[scope] != 0;
    guint count = 0;
    for (guint32 id = 0; id < body->block_count; id++)
        for (guint i = 0; i < body->blocks[id].op_count; i++)
            if (uses_handle(walk, function, body->blocks[id].first_op + i))
                plan->uses[id] |= (1ULL << USE_BITS | 1) << count++ % USE_BITS;
    spread_uses(plan, body);
    g_hash_table_insert(walk->plans, function, plan);
    return plan;
}

void walk_note_tested(Walk *walk, const Term *operand)
{
    if (walk->tested && operand && term_is_content(operand) &&
        !g_ptr_array_find(walk->tested, operand->left, NULL))
        g_ptr_array_add(walk->tested, (void *)operand->left);
}

static guint64 uses_by(const Visit *visit, guint32 block)
{
    bool is_back =
        visit->plan->layout.blocks[block].ordinal <= visit->plan->layout.blocks[visit->block].ordinal;
    return is_back ? visit->plan->uses[block] >> USE_BITS << USE_BITS : visit->plan->uses[block];
}

/* What a small helper tests may decide its caller's turn. */
static void note_turn(const Visit *visit, Way *way, const Term *condition, guint edge, bool is_open)
{
    Walk *walk = visit->walk;
    const Block *block = &visit->function->body.blocks[visit->block];
    const Term *operand = term_operand(condition);
    guint64 own = uses_by(visit, block->next[edge]);
    guint64 other = uses_by(visit, block->next[!edge]);
    if (is_open && (own != other || (visit->parent && !visit->plan->uses[0])))
        walk_note_tested(walk, operand);
    if (own == other || block->is_loop_test || block->is_assertion ||
        (!is_open && !walk->is_of_life && !visit->is_in_destructor))
        return;
    Turn turn = {.function = visit->function,
                 .block = block,
                 .edge = edge,
                 .tested = operand && term_is_content(operand) ? term_sym(operand->left) : NULL,
                 .answerer = g_hash_table_lookup(walk->answerers, operand),
                 .skips = other & ~own,
                 .is_optional = own && other,
                 .is_in_destructor = visit->is_in_destructor,
                 .count = way->turns ? way->turns->count + 1 : 1,
                 .earlier = way->turns};
    *(is_open ? &way->turns : &way->decided) = arena_copy(walk->engine->codebase->arena, &turn, sizeof turn);
}

/* What ends a thread's loop decides whether it can come to an end unasked. */
static void note_loop_exit(const Visit *visit, Way *way, const Term *condition, guint edge)
{
    const BlockLayout *blocks = visit->plan->layout.blocks;
    const guint32 *next = visit->function->body.blocks[visit->block].next;
    if (!blocks[visit->block].in_loop || blocks[next[edge]].in_loop || !blocks[next[!edge]].in_loop ||
        !condition)
        return;
    walk_note_tested(visit->walk, term_operand(condition));
    way->change.has_left_loop = true;
    way->change.was_told = !g_hash_table_contains(visit->walk->answerers, term_operand(condition));
}

/* The loop that joins the threads has a turn if the one that started them had. */
static bool skips_loop(const Visit *visit, const Way *way, guint edge)
{
    const Block *block = &visit->function->body.blocks[visit->block];
    const BlockLayout *blocks = visit->plan->layout.blocks;
    return block->is_loop_test && way->loop_end && blocks[block->next[edge]].position > way->loop_end &&
           blocks[block->next[!edge]].position <= way->loop_end && way_has_joinable(way);
}

static void keep_possible(Visit *visit, Way *sides[2], const Term *condition)
{
    Walk *walk = visit->walk;
    const Range *truths[] = {walk->terms->nonzero, walk->terms->zero};
    for (guint i = 0; condition && i < 2; i++)
        if (!state_assume(&walk->memory, &sides[i]->state, condition, truths[i]))
            ways_drop(walk, g_steal_pointer(&sides[i]));
    for (guint i = 0; i < 2; i++)
        if (sides[0] && sides[1] && skips_loop(visit, sides[i], i))
            ways_drop(walk, g_steal_pointer(&sides[i]));
}

void way_branch(Visit *visit, Way *way, Way *sides[2])
{
    Walk *walk = visit->walk;
    const Block *block = &visit->function->body.blocks[visit->block];
    if (visit->is_rerun)
        state_forget_site(walk->terms, &way->state, visit_name(visit, block));
    const Term *condition = block->condition ? visit_evaluate(visit, way, block->condition, block) : NULL;
    sides[0] = way_copy(walk, way);
    sides[1] = way;
    keep_possible(visit, sides, condition);
    for (guint i = 0; i < 2; i++) {
        if (sides[i])
            note_turn(visit, sides[i], condition, i, sides[!i]);
        if (sides[0] && sides[1] && walk->is_of_thread)
            note_loop_exit(visit, sides[i], condition, i);
        if (sides[i] && !visit->function->body.blocks[block->next[i]].is_loop_test)
            sides[i]->loop_end = 0;
    }
}
