/* Traits and writes, by Tarjan's algorithm: the members of a cycle share their writes. */
#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/graph/home_made.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/named.h"
#include "rules/engine/program/prefetch.h"
#include "rules/engine/program/writes.h"

enum {
    EXITS = TRAIT_EXITS | TRAIT_SURE_EXITS,
    INHERITED = TRAIT_LOCKS | EXITS | TRAIT_THROWS | TRAIT_THREADS | TRAIT_MARKS | TRAIT_DISPATCHES,
    LARGE_CYCLE = 20,
    FINISHED = G_MAXUINT
};

typedef struct {
    Codebase *codebase;
    GPtrArray *stack;
    guint counter;
} Search;

static guint32 action_traits(const Action *action)
{
    switch (action->kind) {
    case ACTION_LOCK:
    case ACTION_UNLOCK:
    case ACTION_LOCK_ALL:
    case ACTION_UNGUARD_ALL:
    case ACTION_RELEASE_KEPT:
    case ACTION_RELOCK_KEPT:
    case ACTION_ONCE:
    case ACTION_TAKE_ONE:
    case ACTION_GIVE_ONE:
        return TRAIT_LOCKS | TRAIT_ROOT;
    case ACTION_LOADER:
        return action->first_call ? TRAIT_THREADS : TRAIT_LOCKS | TRAIT_ROOT;
    case ACTION_UPDATE:
        return action->update == UPDATE_SWAP || action->update == UPDATE_OR ? TRAIT_THREADS | TRAIT_ROOT : 0;
    case ACTION_SPIN:
    case ACTION_FORK:
        return TRAIT_THREADS | TRAIT_ROOT;
    case ACTION_THREAD:
    case ACTION_JOIN:
    case ACTION_WAIT:
    case ACTION_END_THREAD:
        return TRAIT_THREADS;
    case ACTION_START_COUNT:
    case ACTION_RECURSIVE:
    case ACTION_RECURSIVE_TAG:
    case ACTION_NEW_LOCK:
    case ACTION_LOCK_OF:
        return TRAIT_MARKS | TRAIT_ROOT;
    case ACTION_EXIT:
        return action->ending == ENDING_ABRUPT ? TRAIT_ENDS : EXITS;
    case ACTION_THROW:
    case ACTION_RETHROW:
        return TRAIT_THROWS;
    case ACTION_LOOKUP:
        return TRAIT_ROOT;
    default:
        return 0;
    }
}

static guint32 model_traits(const Model *model)
{
    guint32 traits = 0;
    for (guint i = 0; model && i < model->action_count; i++)
        traits |= action_traits(&model->actions[i]);
    return traits;
}

/* A constructor's stores are to an object that nobody knew anything about. */
static void add_write(Codebase *codebase, Function *function, guint32 address)
{
    Sym *sym = value_sym(function, address);
    if (!sym || (sym->symbol.flags & SYMBOL_SYSTEM) ||
        (function_has(function, SYMBOL_CONSTRUCTOR) && sym->owner == function->sym->owner &&
         sym->symbol.kind == SYMBOL_FIELD))
        return;
    function->writes = writes_add(codebase, function->writes, sym);
}

static bool is_bare_pointer(const Function *function, guint32 address)
{
    const Value *at = &function->body.values[address];
    while (at->kind == VALUE_ELEMENT || at->kind == VALUE_TYPED)
        at = &function->body.values[at->left];
    return at->kind == VALUE_LOAD;
}

/* A callee with a body says by its own writes what it does through a pointer, and a model by its actions. */
static bool writes_by_pointer(const Function *function, const Op *op, const Function *callee)
{
    bool is_opaque = callee && callee->kind == FUNCTION_OUTSIDE &&
                     (!callee->model || model_action(callee->model, ACTION_UPDATE));
    for (guint i = 0; is_opaque && i < op->argument_count; i++)
        if (op_writes_argument(op, i) && is_bare_pointer(function, op_argument(function, op, i)))
            return true;
    return is_bare_pointer(function, op->target);
}

static bool runs_unseen_code(const Function *function, const Op *op, const Function *callee)
{
    if (!callee || graph_is_given_code(function, op->value, callee))
        return true;
    return callee->kind == FUNCTION_OUTSIDE && !callee->model &&
           !function_has(callee, SYMBOL_SYSTEM | SYMBOL_INERT);
}

static void add_site_writes(Codebase *codebase, Function *function, guint site)
{
    const Op *op = function_site(function, site);
    if (op->kind != OP_STORE && op->kind != OP_CALL)
        return;
    add_write(codebase, function, op->target);
    for (guint i = 0; i < op->argument_count; i++) {
        guint32 argument = op_argument(function, op, i);
        if (op_writes_argument(op, i) && function->body.values[argument].kind != VALUE_LOAD)
            add_write(codebase, function, argument);
    }
    if (writes_by_pointer(function, op, function->callees[site]))
        function->writes = writes_add_unnamed(codebase->arena, function->writes, WRITES_BY_POINTER);
    if (op->kind == OP_CALL && runs_unseen_code(function, op, function->callees[site]))
        function->writes = writes_add_unnamed(codebase->arena, function->writes, WRITES_UNKNOWN);
}

static guint32 throw_traits(const Function *function, const Op *op)
{
    if (op->flags & OP_ANY)
        return TRAIT_ENDS;
    return function_is_standard(function) ? 0 : TRAIT_THROWS;
}

/* A system field can have a model, as the kind of a mutex has. */
static guint32 store_traits(Codebase *codebase, const Function *function, const Op *op)
{
    Sym *stored = function_is_project(function) ? value_sym(function, op->target) : NULL;
    return stored && (stored->symbol.flags & SYMBOL_SYSTEM) ? model_traits(sym_model(codebase, stored)) : 0;
}

static guint32 call_traits(const Function *callee)
{
    guint32 ends = function_has(callee, SYMBOL_NORETURN) ? TRAIT_ENDS : 0;
    return ends | (model_traits(callee->model) & (TRAIT_ROOT | TRAIT_ENDS));
}

/* What a site does by itself, whatever its callee's body does. */
static void add_own(Codebase *codebase, Function *function, guint site)
{
    const Op *op = function_site(function, site);
    add_site_writes(codebase, function, site);
    if (op->kind == OP_THROW)
        function->traits |= throw_traits(function, op);
    if (op->kind == OP_STORE)
        function->traits |= store_traits(codebase, function, op) |
                            (monitor_step(function, op) ? TRAIT_LOCKS | TRAIT_ROOT : 0);
    if (op->kind != OP_CALL)
        return;
    bool is_named = function->body.values[op->value].kind == VALUE_FUNCTION;
    function->calls_pointer |= !is_named || graph_indirect_callee(codebase, function, site);
    if (function->callees[site])
        function->traits |= call_traits(function->callees[site]);
    if (changes_spin_word(function, site))
        function->traits |= TRAIT_LOCKS | TRAIT_ROOT;
    if (draws_ticket(function, site))
        function->traits |= TRAIT_THREADS | TRAIT_ROOT;
}

static void visit(Search *search, Function *function);

static guint32 passed_traits(const Function *callee, const Function *caller)
{
    bool stops = (function_has(callee, SYMBOL_NOEXCEPT) && function_is_project(callee)) ||
                 function_never_throws(callee);
    return function_passes(caller, callee->traits & INHERITED & ~(guint32)(stops ? TRAIT_THROWS : 0));
}

static void inherit(Search *search, Function *function, Function *callee)
{
    if (!callee)
        return;
    if (!callee->order)
        visit(search, callee);
    function->low = MIN(function->low, callee->low);
    if (callee->low != FINISHED)
        list_push(search->codebase, &callee->heirs, function);
    function->calls_pointer |= callee->calls_pointer && function->body.parameter_count;
    function->traits |= passed_traits(callee, function) | (callee->is_inferred ? TRAIT_ROOT : 0);
    function->writes = writes_join(search->codebase->arena, function->writes, callee->writes);
}

/* A function that is passed as an argument may be called for this caller alone, which the callee cannot show.
 */
static void inherit_from_arguments(Search *search, Function *function, const Op *op)
{
    for (guint i = 0; op->kind == OP_CALL && i < op->argument_count; i++) {
        const Value *argument = &function->body.values[op_argument(function, op, i)];
        Sym *sym = function->syms[argument->symbol];
        if (argument->kind == VALUE_FUNCTION)
            inherit(search, function, link_function(search->codebase, function, sym));
        else if (argument->kind == VALUE_TYPED && (sym->symbol.flags & SYMBOL_LAMBDA))
            inherit(search, function, class_functor(search->codebase, sym));
    }
}

static void add_body(Search *search, Function *function)
{
    Codebase *codebase = search->codebase;
    prefetch_function(function);
    for (guint site = 0; site < function_site_count(function); site++)
        add_own(codebase, function, site);
    for (guint site = 0; site < function_site_count(function); site++) {
        if (!graph_is_given_code(function, function_site(function, site)->value, function->callees[site]))
            inherit(search, function, function->callees[site]);
        inherit(search, function, graph_indirect_callee(codebase, function, site));
        inherit_from_arguments(search, function, function_site(function, site));
    }
    for (guint i = 0; i < function->target_count; i++)
        inherit(search, function, function->targets[i]);
}

static void spread_from(const Function *callee)
{
    FOR_EACH (Function, heir, callee->heirs) {
        guint32 more = passed_traits(callee, heir) & ~heir->traits;
        heir->traits |= more;
        if (more)
            spread_from(heir);
    }
}

static void finish_cycle(Search *search, const Function *root)
{
    GPtrArray *stack = search->stack;
    guint first = stack->len - 1;
    while (stack->pdata[first] != root)
        first--;
    for (guint i = first; i < stack->len; i++) {
        Function *member = stack->pdata[i];
        member->low = FINISHED;
        member->is_in_large_cycle = stack->len - first >= LARGE_CYCLE;
        spread_from(member);
        member->writes = root->writes;
    }
    g_ptr_array_set_size(stack, (gint)first);
}

/* Waiting takes a loop or a call. A lock() with neither only counts, or does nothing. */
static bool can_wait(const Function *lock)
{
    const Body *body = &lock->body;
    for (guint i = 0; i < body->block_count; i++)
        if (body->blocks[i].is_loop_test)
            return true;
    for (guint i = 0; i < body->op_count; i++)
        if (body->ops[i].kind == OP_CALL || op_is_in_loop(lock, &body->ops[i]))
            return true;
    return false;
}

/* Whether its body takes a lock that is known. A loop round its class's try_lock() is known no better than
 * that. */
static bool shows_lock(const Function *function)
{
    if (function->is_inferred || !(function->traits & TRAIT_LOCKS))
        return false;
    for (guint site = 0; site < function_site_count(function); site++) {
        const Function *callee = function->callees[site];
        if (callee && callee->is_inferred && !callee->has_attributes &&
            callee->sym->owner == function->sym->owner)
            return false;
    }
    return true;
}

/* An unlock() that only clears a flag belongs to a real lock if its lock() takes one. */
static bool needs_inferred_model(Search *search, const Function *function)
{
    if (!function->sym || function->model)
        return false;
    if (function->has_attributes)
        return !(function->traits & TRAIT_LOCKS);
    const Sym *class = function->sym->owner;
    Sym *lock = class && class->is_guarded && !shows_lock(function)
                    ? sym_link(search->codebase, class, LINK_LOCK)
                    : NULL;
    if (!lock || !lock->definitions)
        return lock;
    if (!lock->definitions->order)
        visit(search, lock->definitions);
    return can_wait(lock->definitions) && !shows_lock(lock->definitions);
}

static void add_slot_write(Codebase *codebase, Function *function)
{
    Sym *slot = named_made_up(codebase, THREAD_SLOT);
    function->writes = writes_add(codebase, function->writes, slot);
}

static void add_body_or_model(Search *search, Function *function)
{
    const Model *model = function->model;
    if (!model || model->follow_body || model->rest)
        add_body(search, function);
    else if (model_action(model, ACTION_SET_SLOT))
        add_slot_write(search->codebase, function);
    if (model && model->rest == REST_ENDINGS)
        function->traits &= EXITS | TRAIT_THROWS;
}

static void visit(Search *search, Function *function)
{
    Codebase *codebase = search->codebase;
    function->order = function->low = ++search->counter;
    g_ptr_array_add(search->stack, function);
    add_body_or_model(search, function);
    const Model *model = function->model;
    if (needs_inferred_model(search, function)) {
        model = function->model = infer_lock_model(codebase, function);
        function->is_inferred = model != NULL;
    }
    function->traits |= (model_traits(model) | model_traits(function->throw_model)) & INHERITED;
    if (function->kind == FUNCTION_OUTSIDE && !model && function_has(function, SYMBOL_MAY_THROW))
        function->traits |= TRAIT_THROWS;
    if (function->kind == FUNCTION_OUTSIDE && !model &&
        imports_find(codebase->imports, function->sym->symbol.key))
        function->traits |= EXITS;
    if (function->low == function->order)
        finish_cycle(search, function);
}

void traits_compute(Codebase *codebase, Function *function)
{
    if (function->order)
        return;
    Search search = {codebase, g_ptr_array_new(), 0};
    visit(&search, function);
    g_ptr_array_unref(search.stack);
}

bool function_has_effects(Codebase *codebase, Function *function)
{
    traits_compute(codebase, function);
    return function->traits & ~(guint32)TRAIT_ROOT;
}
