/* Which callees a walk enters, and what it makes of the others. */
#include "rules/engine/handles/walk.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/handles/entries.h"
#include "rules/engine/program/writes.h"

enum { SMALL_OPS = 12, SMALL_BLOCKS = 8, MAX_HELPER_DEPTH = 2 };

static bool is_given_handle(const Way *way, const Callsite *call)
{
    for (guint i = 0; i < call->count; i++)
        if (way_exposes(way, call->arguments[i], true))
            return true;
    return false;
}

static bool is_under_way(const Visit *visit, const Function *function)
{
    for (; visit; visit = visit->parent)
        if (visit->function == function)
            return true;
    return false;
}

/* An accessor says which flag is tested, and a guard's constructor which handle it is for. */
static bool is_helper(const Visit *visit, const Callsite *call)
{
    guint depth = 0;
    for (; visit->parent && !walk_is_relevant(visit->walk, visit->function); visit = visit->parent)
        depth++;
    const Body *body = &call->callee->body;
    const Sym *keeper = visit->walk->keeper;
    bool is_own = keeper && is_of_family(visit->walk->engine->codebase, keeper, call->callee);
    if (is_own && function_has(call->callee, SYMBOL_CONSTRUCTOR) && call->callee->sym->owner == keeper->owner)
        return true;
    bool is_accessor = is_own && (call->target || !visit->walk->is_of_life);
    bool builds_local = function_has(call->callee, SYMBOL_CONSTRUCTOR) && call->count > 1 &&
                        term_object(call->arguments[0])->kind == TERM_LOCAL;
    return depth < MAX_HELPER_DEPTH && body->op_count <= SMALL_OPS && body->block_count <= SMALL_BLOCKS &&
           (is_accessor || builds_local);
}

static bool is_worth_entering(const Visit *visit, const Way *way, const Callsite *call)
{
    const Walk *walk = visit->walk;
    if (!function_is_project(call->callee) || call->callee->model || is_under_way(visit, call->callee))
        return false;
    return walk_is_relevant(walk, call->callee) || is_given_handle(way, call) || is_helper(visit, call) ||
           (walk->flag_setters && g_hash_table_contains(walk->flag_setters, call->callee));
}

/* The one target of a virtual call that has to do with the handle; else the callee itself. */
static Function *sole_target(const Walk *walk, Function *callee)
{
    if (!callee || callee->kind != FUNCTION_CHOICE || callee->choice > CHOICE_VIRTUAL ||
        function_is_wide(callee))
        return callee;
    Function *found = callee;
    for (guint i = 0; i < callee->target_count; i++) {
        if (walk_is_relevant(walk, callee->targets[i]) && found != callee)
            return callee;
        found = walk_is_relevant(walk, callee->targets[i]) ? callee->targets[i] : found;
    }
    return found;
}

/* The end of a sole owner is that of its object. */
static void look_through_owner(const Visit *visit, const Way *way, Callsite *call)
{
    Codebase *codebase = visit->walk->engine->codebase;
    if (!model_action(call->callee->model, ACTION_OWNER) || !function_has(call->callee, SYMBOL_DESTRUCTOR) ||
        !walk_is_relevant(visit->walk, call->callee) || !call->count)
        return;
    Sym *class = sym_link(codebase, call->callee->sym->owner, LINK_ARGUMENT);
    Function *destructor = class ? sole_target(visit->walk, class_destructor(codebase, class)) : NULL;
    const Term *object = visit_load(visit, way, call->arguments[0]);
    if (!destructor || !function_is_project(destructor) ||
        state_range(&visit->walk->memory, &way->state, object) == visit->walk->terms->zero)
        return;
    call->callee = destructor;
    call->arguments[0] = object;
}

/* The project's constructor that a library's factory calls, or NULL. */
static Function *constructor_behind(const Walk *walk, const Function *factory, GHashTable *seen)
{
    for (guint site = 0; site < function_site_count(factory); site++) {
        Function *callee = factory->callees[site];
        if (!walk_is_relevant(walk, callee) || callee->kind != FUNCTION_BODY ||
            !g_hash_table_add(seen, callee))
            continue;
        Function *found = function_is_project(callee) ? callee : constructor_behind(walk, callee, seen);
        if (found && function_has(found, SYMBOL_CONSTRUCTOR))
            return found;
    }
    return NULL;
}

/* As make_unique does. The arguments come by reference, so they are not known. */
static Way *build_owned(Visit *visit, Way *way, const Callsite *call, Function *constructor)
{
    const Term *object = visit_fresh(visit, call->op, 0, TERM_IS_NEW);
    Callsite inner = {.op = call->op, .callee = constructor, .arguments = {object}, .count = 1};
    for (guint i = 0; i < call->count; i++)
        way_lose_exposed(way, call->arguments[i]);
    Way *ways = walk_enter(visit, way, &inner);
    for (way = ways; way; way = way->next)
        way->state.returned = object;
    return ways;
}

/* Whether code that the walk does not enter, and that uses the keeper, may run in the call. */
static bool may_use_keeper(const Visit *visit, const Callsite *call)
{
    Codebase *codebase = visit->walk->engine->codebase;
    guint site = function_op_number(visit->function, call->op) - 1;
    if (walk_is_relevant(visit->walk, graph_indirect_callee(codebase, visit->function, site)))
        return true;
    return walk_is_relevant(visit->walk, call->callee) && !function_has(call->callee, SYMBOL_CONSTRUCTOR) &&
           !model_action(call->callee->model, ACTION_CONSUME);
}

/* A system method gives a part of its object, such as an element or an iterator. */
static bool gives_part(const Callsite *call)
{
    return call->callee && call->target && call->count && function_is_standard(call->callee) &&
           function_has(call->callee, SYMBOL_METHOD) && !model_action(call->callee->model, ACTION_MOVE);
}

/* A question with no side effects gets the same answer until something is stored. */
static bool is_question(const Callsite *call)
{
    const Function *callee = call->callee;
    if (!callee || !callee->sym || call->op->written || (call->op->flags & OP_OBJECT))
        return false;
    return function_has(callee, SYMBOL_CONST) ||
           (function_is_project(callee) && !writes_name_any(callee->writes) &&
            !writes_have(callee->writes, WRITES_UNKNOWN));
}

static const Term *result_of(const Visit *visit, const Way *way, const Callsite *call)
{
    Walk *walk = visit->walk;
    const Function *callee = call->callee;
    const Term *fresh = visit_fresh(visit, call->op, 0, 0);
    if (gives_part(call) && (!is_question(call) || way_exposes(way, call->arguments[0], true))) {
        const Cell *iterator = state_cell(&way->state, call->arguments[0]);
        const Term *object =
            iterator && way_handle(way, iterator->value) ? iterator->value : call->arguments[0];
        return term_content(walk->terms, TERM_INITIAL, term_element(walk->terms, object, fresh));
    }
    if (callee && model_action(callee->model, ACTION_CONSUME) && (call->op->flags & OP_OBJECT))
        return visit_fresh(visit, call->op, 0, TERM_IS_NEW);
    if (is_question(call) && !visit->function->body.blocks[visit->block].is_loop_test) {
        guint64 question = callee->id;
        for (guint i = 0; i < call->count; i++)
            question = hash_mix(question, call->arguments[i]->hash);
        return term_fresh(walk->terms, ANSWER_SITE, question, 0);
    }
    if (callee && callee->kind == FUNCTION_OUTSIDE && !function_is_standard(callee))
        g_hash_table_insert(walk->answerers, (void *)fresh, (void *)callee);
    return fresh;
}

static Way *skip(Visit *visit, Way *way, const Callsite *call)
{
    if (way_hides_from(way, call))
        function_note_loss_at(visit->walk->engine->codebase, visit->function, call->op, LOSS_HANDLE_POINTERS);
    if (visit->walk->keeper && may_use_keeper(visit, call))
        way_lose_keepers(way);
    bool is_seen = call->callee && function_is_project(call->callee) && !is_given_handle(way, call);
    for (guint i = gives_part(call); !is_seen && i < call->count; i++)
        way_lose_exposed(way, call->arguments[i]);
    if (!visit_events(visit, way, call)) {
        ways_drop(visit->walk, way);
        return NULL;
    }
    way->state.returned = result_of(visit, way, call);
    if (!gives_part(call) || !way_exposes(way, call->arguments[0], true))
        visit_forget_changed(visit, way, call);
    return way;
}

static bool owns_nothing(const Visit *visit, const Way *way, const Callsite *call)
{
    const Model *model = call->callee->model;
    return call->count && (model_action(model, ACTION_OWNER) || model_action(model, ACTION_SHARED_OWNER)) &&
           state_range(&visit->walk->memory, &way->state, visit_load(visit, way, call->arguments[0])) ==
               visit->walk->terms->zero;
}

static Way *call_outside(Visit *visit, Way *way, const Callsite *call)
{
    if (function_has(call->callee, SYMBOL_DESTRUCTOR) && owns_nothing(visit, way, call))
        return way;
    bool is_factory = walk_is_relevant(visit->walk, call->callee) &&
                      model_action(call->callee->model, ACTION_CONSUME) &&
                      !function_has(call->callee, SYMBOL_METHOD);
    g_autoptr(GHashTable) seen = is_factory ? g_hash_table_new(NULL, NULL) : NULL;
    Function *constructor = seen ? constructor_behind(visit->walk, call->callee, seen) : NULL;
    if (constructor && !is_under_way(visit, constructor))
        return build_owned(visit, way, call, constructor);
    CallResult result = visit_handle_call(visit, way, call);
    if (result == CALL_TERMINATES)
        ways_drop(visit->walk, g_steal_pointer(&way));
    if (result != CALL_IS_OTHER)
        return way;
    if (walk_is_relevant(visit->walk, call->callee) || model_action(call->callee->model, ACTION_COPY))
        for (guint i = 0; i < call->count; i++)
            way_lose_exposed(way, call->arguments[i]);
    Way *ways = visit_value_model(visit, way, call);
    return ways ? ways : skip(visit, way, call);
}

static Way *run_callee(Visit *visit, Way *way, Callsite *call)
{
    if (!call->callee)
        return skip(visit, way, call);
    /* The facts lack the default of reset(). */
    if (call->count == 2 && model_action(call->callee->model, ACTION_OWNER) &&
        !op_argument(visit->function, call->op, 1))
        call->arguments[1] = term_constant(visit->walk->terms, 0);
    look_through_owner(visit, way, call);
    if (is_worth_entering(visit, way, call)) {
        Way *ways = walk_enter(visit, way, call);
        call->target = call->op->flags & OP_OBJECT ? NULL : call->target; /* it is built */
        return ways;
    }
    bool is_outside = call->callee->sym && (call->callee->model || !function_is_project(call->callee));
    return is_outside ? call_outside(visit, way, call) : skip(visit, way, call);
}

static void note_late_handles(const Visit *visit, const Way *way, const Op *op)
{
    for (guint i = MAX_OPERANDS; i < op->argument_count; i++)
        if (way_exposes(way, visit_evaluate(visit, way, op_argument(visit->function, op, i), op), false))
            function_note_loss_at(visit->walk->engine->codebase, visit->function, op, LOSS_HANDLE_ARGUMENTS);
}

Way *visit_call(Visit *visit, Way *way, const Op *op, Function *callee)
{
    Callsite call = {
        .op = op, .callee = sole_target(visit->walk, callee), .count = MIN(op->argument_count, MAX_OPERANDS)};
    for (guint i = 0; i < call.count; i++)
        call.arguments[i] = visit_evaluate(visit, way, op_argument(visit->function, op, i), op);
    note_late_handles(visit, way, op);
    if ((op->flags & OP_IMPLICIT) && call.count && term_is_zero(call.arguments[0]))
        return way; /* deleting a null pointer */
    call.target = op->target ? visit_evaluate(visit, way, op->target, op) : NULL;
    way->state.returned = NULL;
    Way *ways = run_callee(visit, way, &call);
    for (way = ways; way && call.target; way = way->next)
        if (!way_handle(way, call.target) || !(op->flags & OP_OBJECT))
            visit_store(visit, way, op, call.target,
                        way->state.returned ? way->state.returned : visit_fresh(visit, op, 0, 0));
    return ways;
}
