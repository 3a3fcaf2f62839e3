/* What the code does to keep a thread from its own join, as far as a replay of that thread cannot see it. */
#include "rules/engine/graph/stored.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/threads/self_join.h"

enum { NO_EDGE = 2, MAX_FLAG_VALUE = 8 };

/* The only way from a branch that leads to the scene's site without coming by it again, or NO_EDGE. */
static guint deciding_edge(const Scene *scene, guint32 id)
{
    const Body *body = &scene->function->body;
    const Block *branch = &body->blocks[id];
    const Block *goal = op_block(body, function_site(scene->function, scene->site));
    if (!goal || branch->end != END_BRANCH || branch->is_loop_test || branch == goal)
        return NO_EDGE;
    g_autofree bool *around = blocks_reached(body, 0, id);
    if (around[goal - body->blocks])
        return NO_EDGE;
    g_autofree bool *first = blocks_reached(body, branch->next[0], id);
    g_autofree bool *second = blocks_reached(body, branch->next[1], id);
    return first[goal - body->blocks] == second[goal - body->blocks] ? NO_EDGE : second[goal - body->blocks];
}

/* A number, a count that an object keeps, or an iterator's end. What the thread has in a local or reads
 * through a bare pointer may be its own place. */
static bool is_common_bound(const Scene *scene, const Term *bound)
{
    bound = term_operand(bound);
    if (term_is_content(bound) && term_sym(bound->left))
        return !g_hash_table_contains(scene->sketch->exchanged, bound->left);
    return bound->kind == TERM_CONSTANT || bound->kind == TERM_ELEMENT;
}

/* The comparison of two unknowns that a test comes to, or NULL. */
static const Term *comparison_in(const Term *test)
{
    while (test->kind == TERM_BINARY && test->right->kind == TERM_CONSTANT)
        test = test->left;
    return test->kind == TERM_BINARY ? test : NULL;
}

/* An index that no value of the body names comes from a range or an iterator. */
static bool loop_sweeps(const Scene *scene, const Term *index)
{
    const Body *body = &scene->function->body;
    const Op *op = function_site(scene->function, scene->site);
    g_autofree bool *later = blocks_reached(body, (guint32)(op_block(body, op) - body->blocks), G_MAXUINT32);
    bool is_counted =
        index->kind == TERM_FRESH && index->site == scene->id && !(index->flags & TERM_IS_STATUS);
    for (guint32 id = 0; id < body->block_count; id++) {
        const Block *block = &body->blocks[id];
        if (!later[id] || block->end != END_BRANCH ||
            (!block->is_loop_test && deciding_edge(scene, id) == NO_EDGE))
            continue;
        const Term *test = sketch_value(scene, block->condition);
        const Term *pair = comparison_in(test);
        if (pair && !(block->is_loop_test &&
                      (is_common_bound(scene, pair->left) || is_common_bound(scene, pair->right))))
            return false;
        is_counted |= block->is_loop_test && term_contains(test, index);
    }
    return is_counted;
}

bool scene_sweeps(const Scene *scene, const Term *handle)
{
    while (handle && handle->kind != TERM_ELEMENT)
        handle = handle->left;
    while (scene && !(function_is_project(scene->function) &&
                      op_is_in_loop(scene->function, function_site(scene->function, scene->site))))
        scene = scene->caller;
    return handle && scene && loop_sweeps(scene, handle->right);
}

static bool is_later(const Scene *scene, const Op *op)
{
    return op_can_follow(scene->function, function_site(scene->function, scene->site), op);
}

static bool is_own_object(const Scene *scene, const Term *object)
{
    const Term *handle = scene->sketch->followed->handle;
    return handle && handle != object && term_object(handle) == object;
}

/* An outside function with no result that is given the whole object and nothing else, as free is. */
static bool releases_later(const Scene *scene)
{
    const Function *function = scene->function;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = function_site(function, site);
        const Function *callee = function->callees[site];
        if (callee && callee->kind == FUNCTION_OUTSIDE && op->argument_count == 1 && !op->target &&
            is_own_object(scene, sketch_value(scene, op_argument(function, op, 0))) && is_later(scene, op))
            return true;
    }
    return function_has(function, SYMBOL_DESTRUCTOR);
}

static bool reads_own_object(const Scene *scene, guint32 id)
{
    const Value *value = &scene->function->body.values[id];
    if (value->kind == VALUE_FIELD && is_own_object(scene, term_object(sketch_value(scene, id))))
        return true;
    return (value->left && reads_own_object(scene, value->left)) ||
           (value->right && reads_own_object(scene, value->right));
}

static bool block_uses_object(const Scene *scene, const Block *block, guint first)
{
    for (guint site = first; site < block->first_op + block->op_count; site++) {
        const Op *op = function_site(scene->function, site);
        if (op->kind == OP_STORE &&
            (reads_own_object(scene, op->target) || reads_own_object(scene, op->value)))
            return true;
        for (guint i = 0; i < op->argument_count; i++)
            if (reads_own_object(scene, op_argument(scene->function, op, i)))
                return true;
    }
    return block->end == END_BRANCH && reads_own_object(scene, block->condition);
}

static bool uses_later(const Scene *scene)
{
    const Body *body = &scene->function->body;
    const Block *own = op_block(body, function_site(scene->function, scene->site));
    for (guint edge = 0; own && edge < block_successor_count(own); edge++) {
        g_autofree bool *later = blocks_reached(body, own->next[edge], G_MAXUINT32);
        for (guint32 id = 0; id < body->block_count; id++)
            if (later[id] && block_uses_object(scene, &body->blocks[id], body->blocks[id].first_op))
                return true;
    }
    return own && block_uses_object(scene, own, scene->site + 1);
}

bool scene_frees_in_use(const Scene *scene)
{
    for (bool is_released = false; scene; scene = scene->caller) {
        if (is_released && uses_later(scene))
            return true;
        is_released |= releases_later(scene);
    }
    return false;
}

/* As a thread's number from a system call, which no model knows. */
static bool compares_outside_answer(const Term *test)
{
    test = comparison_in(test);
    if (!test || test->number > OPERATOR_NE)
        return false;
    const Term *left = term_operand(test->left);
    const Term *right = term_operand(test->right);
    return (term_is_content(left) && (right->flags & TERM_IS_STATUS)) ||
           (term_is_content(right) && (left->flags & TERM_IS_STATUS));
}

/* As `other != this`, where the sketch has both for one object. */
static bool leaves_itself_out(const Term *test, bool wanted)
{
    if (test->kind == TERM_CONSTANT)
        return (test->number != 0) != wanted;
    const Term *comparison = comparison_in(test);
    return comparison && comparison->left == comparison->right;
}

static bool is_flag(const Stored *stored)
{
    const Range *range = stored->range;
    return range && range->count && range->at[0].low >= 0 &&
           range->at[range->count - 1].high <= MAX_FLAG_VALUE;
}

/* A test on the way to the join, of what some address holds. */
typedef struct {
    const Scene *scene;
    const Term *term;
    const Term *address;
    Sym *sym; /* NULL for a local */
    bool wanted;
} Guard;

static bool site_writes(const Function *function, guint site, const Sym *flag)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    if (op->kind == OP_STORE)
        return value_sym(function, op->target) == flag;
    if (callee && function_is_project(callee))
        return !(callee->traits & TRAIT_THREADS) && writes_include(callee->writes, flag);
    return op->kind == OP_CALL && op_writes_argument(op, 0) && op_is_given(function, op, flag);
}

/* What the scene's callers last write to the flag on their way to it, perhaps VALUE_UNKNOWN; or NULL. Says
 * whether a call on that way has a target that is not named. */
static const Value *written_above(const Scene *scene, const Sym *flag, bool *is_called_back)
{
    for (; scene->caller; scene = scene->caller) {
        const Function *function = scene->caller->function;
        const Op *call = function_site(function, scene->caller->site);
        *is_called_back |= scene->through || (call->flags & OP_VIRTUAL) ||
                           function->body.values[call->value].kind != VALUE_FUNCTION;
        for (guint site = MIN(scene->caller->site, function->body.op_count); site-- > 0;) {
            const Op *op = function_site(function, site);
            if (!site_writes(function, site, flag) || !op_can_follow(function, op, call))
                continue;
            bool is_setter = site_action(function, site, ACTION_SET);
            return &function->body.values[op->kind == OP_STORE ? op->value
                                          : is_setter          ? op_argument(function, op, 1)
                                                               : 0];
        }
    }
    return NULL;
}

static gint64 value_with(const Term *test, gint64 operand)
{
    return test->kind == TERM_BINARY
               ? operator_apply((Operator)test->number, value_with(test->left, operand), test->right->number)
               : operand;
}

/* What the thread itself has written, its replay knows, but not past a callback or an exchange. A count that
 * it has raised does not fall to zero by its own hand. */
static Evidence weigh_own_flag(const Guard *guard, const Stored *stored, bool destroys)
{
    bool is_unknown = g_hash_table_contains(guard->scene->sketch->exchanged, guard->address);
    const Value *written = written_above(guard->scene, guard->sym, &is_unknown);
    if (!written)
        return 0;
    if (written->kind == VALUE_CONSTANT)
        return is_unknown && (value_with(guard->term, written->number) != 0) != guard->wanted
                   ? EVIDENCE_ALLOWED_FOR
                   : 0;
    if (destroys && !is_flag(stored))
        return EVIDENCE_OTHER_OWNER;
    return is_unknown ? EVIDENCE_ALLOWED_FOR : 0;
}

static bool can_change_later(const Sketch *sketch, const Sym *flag)
{
    FOR_EACH (Function, user, flag->mentions)
        if (!g_hash_table_contains(sketch->set_up_by, user) &&
            !function_has(user, SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR) && writes_include(user->writes, flag))
            return true;
    return false;
}

/* A flag that the thread leaves alone says how the object is meant to be used. */
static Evidence weigh_setting(const Guard *guard, const Stored *stored, const Function *root)
{
    const Sketch *sketch = guard->scene->sketch;
    gint64 number;
    if (!sketch_number(sketch, guard->term, &number))
        return is_flag(stored) && !stored->is_exposed && !(guard->sym->symbol.flags & SYMBOL_POINTER)
                   ? EVIDENCE_GUARDED
                   : 0;
    if ((number != 0) == guard->wanted)
        return 0;
    return function_is_main(root) || !can_change_later(sketch, guard->sym) ? EVIDENCE_ALLOWED_FOR
                                                                           : EVIDENCE_GUARDED;
}

/* A constant that the thread is passed, or that it reads from its starter's frame. */
static Evidence weigh_given(const Guard *guard)
{
    const Scene *scene = guard->scene;
    const Term *local = term_object(guard->address);
    bool is_given = local->site < scene->sketch->first_on_thread ||
                    (local->site == scene->id && local->number < scene->function->body.parameter_count);
    gint64 number;
    return is_given && sketch_number(scene->sketch, guard->term, &number) && (number != 0) != guard->wanted
               ? EVIDENCE_ALLOWED_FOR
               : 0;
}

/* `destroys` if the way on from the scene runs a destructor. */
static Evidence weigh_test(const Scene *scene, const Term *test, bool wanted, const Function *routine,
                           const Function *root, bool destroys)
{
    if (compares_outside_answer(test) || leaves_itself_out(test, wanted))
        return EVIDENCE_ALLOWED_FOR;
    const Term *operand = term_operand(test);
    if (!term_is_content(operand) || comparison_in(test))
        return 0;
    Guard guard = {scene, test, operand->left, term_sym(operand->left), wanted};
    if (!guard.sym)
        return weigh_given(&guard);
    const Stored *stored = stored_in(scene->sketch->engine->codebase, scene->sketch->terms, guard.sym);
    return writes_include(routine->writes, guard.sym) ? weigh_own_flag(&guard, stored, destroys)
                                                      : weigh_setting(&guard, stored, root);
}

static Evidence weigh_tests(const Scene *scene, const Function *routine, const Function *root, bool destroys)
{
    const Body *body = &scene->function->body;
    Evidence evidence = 0;
    for (guint32 id = 0; id < body->block_count; id++) {
        guint edge = deciding_edge(scene, id);
        if (edge != NO_EDGE)
            evidence |= weigh_test(scene, sketch_value(scene, body->blocks[id].condition), edge == 0, routine,
                                   root, destroys);
    }
    return evidence;
}

/* It takes any exception, or one of a library's, and does not only throw it on or abort. */
static bool swallows(const Function *function, const Op *clause, const Op *call)
{
    const Body *body = &function->body;
    if (clause->kind != OP_CATCH ||
        !((clause->flags & OP_ANY) || (function->syms[clause->symbol]->symbol.flags & SYMBOL_SYSTEM)))
        return false;
    g_autofree bool *later = blocks_reached(body, clause->target, G_MAXUINT32);
    for (guint32 id = 0; id < body->block_count; id++)
        if (later[id] && (body->blocks[id].end == END_RETURN || block_has_op(body, &body->blocks[id], call)))
            return true;
    return false;
}

/* Whether such a clause comes before the edge of noexcept code. */
static bool is_caught(const Scene *scene)
{
    if (function_has(scene->function->callees[scene->site], SYMBOL_C_LINKAGE | SYMBOL_NOEXCEPT))
        return false;
    for (; scene; scene = scene->caller) {
        const Function *function = scene->function;
        const Scope *scopes = function->body.scopes;
        for (guint32 at = function_site(function, scene->site)->scope; at && function_is_project(function);
             at = scopes[at].parent)
            if (swallows(function, &scopes[at].op, function_site(function, scene->site)))
                return true;
        if (function_has(function, SYMBOL_NOEXCEPT))
            return false;
    }
    return false;
}

static bool lets_go(const Scene *scene)
{
    return scene->through && model_action(scene->through->model, ACTION_SHARED_OWNER);
}

/* Whoever joins the thread before letting go of the object is sure to be its last owner. */
static bool is_joined_by_an_owner(const Engine *engine, const Function *routine)
{
    FOR_EACH (const Registration, join, registrations_of(engine, ROLE_JOINED, routine)) {
        if (!function_is_project(join->from) || function_has(join->from, SYMBOL_DESTRUCTOR) ||
            (function_site(join->from, join->site)->flags & OP_IMPLICIT) ||
            function_has(join->from->callees[join->site], SYMBOL_DESTRUCTOR))
            continue;
        if (function_is_main(join->from))
            return true;
        FOR_EACH (const Function, caller, join->from->callers)
            if (!function_has(caller, SYMBOL_DESTRUCTOR))
                return true;
    }
    return false;
}

Evidence self_join_guards(const Scene *scene, const Function *routine, const Function *root)
{
    const Sketch *sketch = scene->sketch;
    Evidence evidence = scene->has_asked || sketch->followed->is_detached ? EVIDENCE_ALLOWED_FOR : 0;
    bool is_last_owner = sketch->is_ending;
    evidence |= is_caught(scene) ? EVIDENCE_ALLOWED_FOR : 0;
    for (bool destroys = false; scene; scene = scene->caller) {
        is_last_owner |= lets_go(scene);
        if (function_is_project(scene->function) && !(evidence & EVIDENCE_ALLOWED_FOR))
            evidence |= weigh_tests(scene, routine, root, destroys);
        destroys |= function_has(scene->function, SYMBOL_DESTRUCTOR);
    }
    return evidence |
           (is_last_owner && is_joined_by_an_owner(sketch->engine, routine) ? EVIDENCE_OTHER_OWNER : 0);
}
