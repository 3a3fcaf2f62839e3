/* Finds what the code hands to the runtime: exit handlers, threads, signal handlers and other callbacks.
 */
#include "rules/engine/graph/flow.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/prefetch.h"
#include "rules/engine/query/engine.h"

#include <string.h>

typedef struct {
    Engine *engine;
    Function *from;
    guint site;
} Scan;

const char *exit_phase_name(ExitPhase phase)
{
    static const char *const names[] = {"thread_local", "static", "atexit", "destructor attribute",
                                        "quick_exit"};
    return names[phase];
}

Ending handler_ending(const ExitHandler *handler)
{
    return handler->phase == PHASE_QUICK_EXIT ? ENDING_QUICK_EXIT : ENDING_EXIT;
}

bool handler_is_registered_at_load(const ExitHandler *handler)
{
    return handler->registrar && function_runs_at_load(handler->registrar);
}

static void add_handler(const Scan *scan, ExitPhase phase, Function *code, const Term *object)
{
    Codebase *codebase = scan->engine->codebase;
    ExitHandler *handler = ARENA_NEW(codebase->arena, ExitHandler, 1);
    *handler = (ExitHandler){phase, code, code, object ? term_sym(object) : NULL, scan->from, scan->site};
    if (object) {
        handler->bound = codebase_add_function(codebase, FUNCTION_BOUND, NULL);
        handler->bound->targets = &handler->code;
        handler->bound->target_count = 1;
        handler->bound->object = object;
        handler->bound->programs = scan->from->programs;
        g_hash_table_insert(scan->engine->destroyers, handler->object, handler);
    }
    g_ptr_array_add(scan->engine->handlers, handler);
}

static void add_handlers(const Scan *scan, ExitPhase phase, Function *code)
{
    for (guint i = 0; code && i < code->target_count; i++)
        add_handlers(scan, phase, code->targets[i]);
    if (code && code->kind != FUNCTION_CHOICE)
        add_handler(scan, phase, code, NULL);
}

static void add_role(const Scan *scan, Role role, Function *code)
{
    for (guint i = 0; code && i < code->target_count; i++)
        add_role(scan, role, code->targets[i]);
    if (!code || code->kind == FUNCTION_CHOICE)
        return;
    Registration registration = {code, scan->from, scan->site};
    g_ptr_array_add(scan->engine->roles[role],
                    arena_copy(scan->engine->codebase->arena, &registration, sizeof registration));
    code->roles |= 1U << role;
}

static Function *argument_code(const Scan *scan, guint index)
{
    guint32 value = op_argument(scan->from, function_site(scan->from, scan->site), index);
    return value ? flow_targets(scan->engine->codebase, scan->from, value) : NULL;
}

/* A routine that comes inside a system class, such as a packaged task, may have its exceptions kept by it. */
static Role thread_role(const Function *callee, const Action *start)
{
    bool is_wrapped = start->b.kind == OPERAND_THIS && *callee->sym->symbol.signature != '_';
    return start->b.kind == OPERAND_RESULT || is_wrapped ? ROLE_TASK : ROLE_THREAD;
}

static void scan_action(const Scan *scan, const Function *callee, const Action *action)
{
    static const struct {
        ActionKind action;
        Role role;
    } roles[] = {{ACTION_JOIN, ROLE_JOINED},
                 {ACTION_DETACH, ROLE_DETACHED},
                 {ACTION_CANCEL, ROLE_CANCELLED},
                 {ACTION_SIGNAL, ROLE_SIGNAL},
                 {ACTION_DELETER, ROLE_DELETER}};
    guint index = operand_index(callee, action->a);
    if (action->kind == ACTION_REGISTER)
        add_handlers(scan, action->ending == ENDING_QUICK_EXIT ? PHASE_QUICK_EXIT : PHASE_ATEXIT,
                     argument_code(scan, index));
    if (action->kind == ACTION_THREAD)
        add_role(scan, thread_role(callee, action), argument_code(scan, index));
    if (action->kind == ACTION_NEW_KEY)
        add_role(scan, ROLE_KEY_DESTRUCTOR, argument_code(scan, operand_index(callee, action->b)));
    for (guint i = 0;
         action->kind == ACTION_FORK_HOOK && i < function_site(scan->from, scan->site)->argument_count; i++)
        add_role(scan, ROLE_FORK_HOOK, argument_code(scan, i));
    for (gsize i = 0; i < G_N_ELEMENTS(roles); i++)
        if (action->kind == roles[i].action)
            add_role(scan, roles[i].role, argument_code(scan, index));
}

static void scan_call(const Scan *scan, const Op *op, const Function *callee)
{
    const Model *model = callee->model;
    for (guint i = 0; model && i < model->action_count; i++)
        scan_action(scan, callee, &model->actions[i]);
    if (callee->kind != FUNCTION_OUTSIDE || !function_has(callee, SYMBOL_C_LINKAGE) ||
        (model_describes_call(model) && !model_action(model, ACTION_CALL) &&
         !model_action(model, ACTION_ONCE) && !model_action(model, ACTION_ADD_HOOK)))
        return;
    for (guint i = 0; i < op->argument_count; i++) {
        ValueKind kind = scan->from->body.values[op_argument(scan->from, op, i)].kind;
        if (kind == VALUE_FUNCTION || kind == VALUE_TYPED)
            add_role(scan, ROLE_C_CALLBACK, argument_code(scan, i));
    }
}

static void scan_static(const Scan *scan, const Op *op)
{
    Function *from = scan->from;
    Terms *terms = scan->engine->solver->terms;
    Sym *variable = value_sym(from, op->target);
    if (!variable)
        return;
    const Term *object = term_global(terms, variable);
    if (from->body.values[op->target].kind == VALUE_ELEMENT)
        object = term_element(terms, object, term_fresh(terms, NO_SITE, 0, 0));
    Function *destructor =
        link_function(scan->engine->codebase, from, from->syms[from->body.values[op->value].symbol]);
    add_handler(scan, variable->symbol.flags & SYMBOL_THREAD_LOCAL ? PHASE_THREAD_LOCAL : PHASE_STATIC,
                destructor, object);
}

/* A signal handler can be installed by way of a field, as in struct sigaction. */
static void scan_store(const Scan *scan, const Op *op)
{
    Codebase *codebase = scan->engine->codebase;
    Sym *field = scan->from->body.values[op->value].is_code ? value_sym(scan->from, op->target) : NULL;
    if (field && model_action(sym_model(codebase, field), ACTION_SIGNAL_FIELD))
        add_role(scan, ROLE_SIGNAL, flow_targets(codebase, scan->from, op->value));
}

static void scan_site(const Scan *scan)
{
    const Op *op = function_site(scan->from, scan->site);
    const Function *callee = site_special_callee(scan->from, scan->site);
    if (op->kind == OP_AT_EXIT)
        scan_static(scan, op);
    else if (op->kind == OP_STORE)
        scan_store(scan, op);
    else if (callee)
        scan_call(scan, op, callee);
}

static bool is_initialiser(const Function *function)
{
    if (!function_runs_at_load(function) || (function->body.flags & BODY_CONSTANT))
        return false;
    const Sym *variable = function->sym->owner;
    return !variable || !(variable->symbol.flags & SYMBOL_THREAD_LOCAL);
}

static void scan_function(Engine *engine, Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++)
        scan_site(&(Scan){engine, function, site});
    Scan itself = {engine, NULL, 0};
    if (function->body.flags & BODY_AT_UNLOAD)
        add_handler(&itself, PHASE_UNLOAD, function, NULL);
    else if (model_action(function->model, ACTION_HANDLER))
        add_handler(&itself, PHASE_ATEXIT, function, NULL);
    if (is_initialiser(function))
        g_ptr_array_add(engine->initialisers, function);
    if (function_is_main(function))
        g_ptr_array_add(engine->mains, function);
}

/* Nothing here uses this inline function, but whoever includes its header may. */
static void scan_deleters(Engine *engine, Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Action *action = site_action(function, site, ACTION_DELETER);
        if (action)
            scan_action(&(Scan){engine, function, site}, function->callees[site], action);
    }
}

/* What is registered at run time comes after what is built at load time, and so runs before it. */
static guint run_group(const ExitHandler *handler)
{
    if (handler->phase != PHASE_STATIC && handler->phase != PHASE_ATEXIT)
        return handler->phase * 2;
    return PHASE_STATIC * 2 + handler_is_registered_at_load(handler);
}

static const Function *source_of(const ExitHandler *handler)
{
    return handler->registrar ? handler->registrar : handler->code;
}

/* By file, and there the last one first. A `constructor` function runs before its file's initialisers. */
static int compare_places(const ExitHandler *a, const ExitHandler *b)
{
    const Function *x = source_of(a);
    const Function *y = source_of(b);
    if (x == y)
        return (a->site < b->site) - (a->site > b->site);
    int order = strcmp(function_file(x, x->body.place.file), function_file(y, y->body.place.file));
    if (order)
        return order;
    if ((x->body.flags ^ y->body.flags) & BODY_AT_LOAD)
        return x->body.flags & BODY_AT_LOAD ? 1 : -1;
    return x->index > y->index ? -1 : 1;
}

static guint32 build_order(const ExitHandler *handler)
{
    bool is_ordered = handler->phase == PHASE_UNLOAD || run_group(handler) == PHASE_STATIC * 2 + 1;
    return is_ordered ? function_build_order(source_of(handler)) : 0;
}

static int compare_handlers(gconstpointer left, gconstpointer right)
{
    const ExitHandler *a = *(ExitHandler *const *)left;
    const ExitHandler *b = *(ExitHandler *const *)right;
    if (run_group(a) != run_group(b))
        return run_group(a) < run_group(b) ? -1 : 1;
    if (build_order(a) != build_order(b))
        return build_order(a) > build_order(b) ? -1 : 1;
    return compare_places(a, b);
}

static void index_handler(Engine *engine, ExitHandler *handler)
{
    List *same = g_hash_table_lookup(engine->handlers_of, handler->code);
    if (handler->phase > PHASE_STATIC)
        list_push(engine->codebase, &same, handler);
    g_hash_table_insert(engine->handlers_of, handler->code, same);
}

static void index_role(Engine *engine, Role role)
{
    for (guint i = engine->roles[role]->len; i-- > 0;) {
        Registration *registration = engine->roles[role]->pdata[i];
        List *same = g_hash_table_lookup(engine->registrations[role], registration->code);
        list_push(engine->codebase, &same, registration);
        g_hash_table_insert(engine->registrations[role], registration->code, same);
        if (role <= ROLE_TASK)
            engine->threaded =
                programs_join(engine->codebase, engine->threaded, registration->from->programs);
    }
}

void registry_build(Engine *engine)
{
    for (guint i = 0; i < engine->codebase->body_count; i++) {
        Function *function = body_in_pass(engine->codebase, i);
        if (function->is_live && !model_action(function->model, ACTION_THREAD))
            scan_function(engine, function);
        else if (function_is_project(function))
            scan_deleters(engine, function);
    }
    g_ptr_array_sort(engine->handlers, compare_handlers);
    for (guint i = 0; i < engine->handlers->len; i++)
        index_handler(engine, engine->handlers->pdata[i]);
    engine->threaded = PROGRAMS_NONE;
    for (Role role = 0; role < ROLE_COUNT; role++)
        index_role(engine, role);
}

const List *registrations_of(const Engine *engine, Role role, const Function *code)
{
    return g_hash_table_lookup(engine->registrations[role], code);
}

Sym *site_operand(const Function *function, guint site, ActionKind kind)
{
    const Action *action = site_action(function, site, kind);
    if (!action)
        return NULL;
    guint index = operand_index(function->callees[site], action->a);
    return value_sym(function, op_argument(function, function_site(function, site), index));
}

bool is_exit_handler(const Engine *engine, const Function *function)
{
    return g_hash_table_contains(engine->handlers_of, function);
}

bool is_release_code(const Engine *engine, const Function *function)
{
    return is_exit_handler(engine, function) || function_has_role(function, ROLE_DELETER);
}

bool function_is_deallocator(const Function *function)
{
    const char *name = sym_short_name(function->sym);
    return g_str_has_prefix(name, "operator delete") ||
           (function_has(function, SYMBOL_METHOD) && function->body.parameter_count > 1 &&
            (g_str_equal(name, "deallocate") || g_str_equal(name, "do_deallocate")));
}
