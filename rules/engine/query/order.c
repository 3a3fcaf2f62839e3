#include "rules/engine/query/order.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/graph/reachers.h"
#include "rules/engine/program/control_flow.h"

/* What is known about one event. */
typedef struct {
    Engine *engine;
    Moment event;
    const FunctionSet *reachers;
    GHashTable *surely;   /* Function * to whether each call of it that returns passes the event, plus 1 */
    GHashTable *on_entry; /* Function * to its Order, plus 1 */
} Known;

struct Orders {
    Reachers *reachers;
    GHashTable *known; /* an event's op, or else its function, to Known */
};

static void known_free(gpointer data)
{
    Known *known = data;
    g_hash_table_unref(known->surely);
    g_hash_table_unref(known->on_entry);
    g_free(known);
}

static Orders *orders_of(Engine *engine)
{
    if (!engine->orders) {
        engine->orders = g_new(Orders, 1);
        engine->orders->reachers = reachers_new(engine->codebase);
        engine->orders->known = g_hash_table_new_full(NULL, NULL, NULL, known_free);
    }
    return engine->orders;
}

void orders_free(Orders *orders)
{
    if (!orders)
        return;
    g_hash_table_unref(orders->known);
    reachers_free(orders->reachers);
    g_free(orders);
}

bool function_can_reach(Engine *engine, const Function *function, Function *target)
{
    return function_set_has(reachers_of(orders_of(engine)->reachers, target), function);
}

static Known *known_of(Engine *engine, Moment event)
{
    gpointer key = event.op ? (gpointer)event.op : event.function;
    Known *known = g_hash_table_lookup(orders_of(engine)->known, key);
    if (!known) {
        known = g_new(Known, 1);
        *known = (Known){engine, event, reachers_of(engine->orders->reachers, event.function),
                         g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(engine->orders->known, key, known);
    }
    return known;
}

/* A call that does not return comes before nothing. */
static bool site_may_pass(const Known *known, Function *function, guint site)
{
    const Function *callee = function->callees[site];
    if (function_site(function, site) == known->event.op)
        return true;
    bool leads =
        callee &&
        (function_set_has(known->reachers, callee) ||
         (callee->model &&
          function_set_has(known->reachers, graph_indirect_callee(known->engine->codebase, function, site))));
    return leads && !function_has(callee, SYMBOL_NORETURN) &&
           (!callee->instance || callee->instance->summary.outcome_count);
}

static bool surely_passes(const Known *known, Function *function);

static bool site_surely_passes(const Known *known, Function *function, guint site)
{
    Function *callee = function->callees[site];
    return function_site(function, site) == known->event.op || (callee && surely_passes(known, callee));
}

static bool builds_statics(const Block *block, guint edge, const void *data)
{
    (void)data;
    return !block_guards_static(block) || edge == 0;
}

typedef bool SiteTest(const Known *known, Function *function, guint site);

/* Whether every way from the entry to the op, or else to a return, has a site that passes the test. */
static bool is_behind(const Known *known, Function *function, const Op *op, SiteTest *test)
{
    const Body *body = &function->body;
    g_autofree bool *barriers = g_new0(bool, body->op_count + 1);
    bool has_any = false;
    for (guint site = 0; site < body->op_count; site++)
        has_any |= barriers[site] = test(known, function, site);
    Obstacles obstacles = {.barriers = barriers, .may_branch = builds_statics};
    /* No way leads to a catch clause or a clean-up, so nothing is known to come before one. */
    return has_any && (!op || op_can_follow(function, NULL, op)) &&
           !op_is_reached(body, NULL, op, &obstacles);
}

static bool all_surely_pass(const Known *known, const Function *choice)
{
    for (guint i = 0; i < choice->target_count; i++)
        if (!surely_passes(known, choice->targets[i]))
            return false;
    return choice->target_count && choice->choice != CHOICE_POINTER;
}

static bool surely_passes(const Known *known, Function *function)
{
    if (!function_set_has(known->reachers, function))
        return false;
    gpointer answer = g_hash_table_lookup(known->surely, function);
    if (answer)
        return GPOINTER_TO_UINT(answer) - 1;
    g_hash_table_insert(known->surely, function, GUINT_TO_POINTER(1));
    bool is_so = function->kind != FUNCTION_BODY ? all_surely_pass(known, function)
                 : function == known->event.function && !known->event.op
                     ? true
                     : is_behind(known, function, NULL, site_surely_passes);
    g_hash_table_insert(known->surely, function, GUINT_TO_POINTER(is_so + 1));
    return is_so;
}

static Order order_within(const Known *known, Function *function, const Op *op)
{
    if (!op || !function_set_has(known->reachers, function))
        return ORDER_NEVER;
    if (is_behind(known, function, op, site_may_pass))
        return is_behind(known, function, op, site_surely_passes) ? ORDER_ALWAYS : ORDER_LIKELY;
    bool is_on_way = op_can_follow(function, NULL, op);
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *earlier = function_site(function, site);
        if (site_may_pass(known, function, site) &&
            (is_on_way ? site >= function->body.op_count || op_can_follow(function, earlier, op)
                       : earlier != op))
            return ORDER_UNKNOWN;
    }
    return ORDER_NEVER;
}

Order ran_within(Engine *engine, Moment event, Moment point)
{
    return order_within(known_of(engine, event), point.function, point.op);
}

static bool has_unseen_callers(Engine *engine, const Function *function)
{
    return function->kind == FUNCTION_BODY &&
           (function->roles || function_is_exported(function) || function_runs_at_load(function) ||
            is_exit_handler(engine, function));
}

static Order meet(Order a, Order b)
{
    return a == b || MIN(a, b) >= ORDER_UNKNOWN ? MIN(a, b) : ORDER_UNKNOWN;
}

static Order order_on_entry(const Known *known, Function *function);

static Order order_at(const Known *known, Function *function, const Op *op)
{
    Order within = order_within(known, function, op);
    return within == ORDER_ALWAYS ? within : MAX(within, order_on_entry(known, function));
}

enum { NO_ORDER = ORDER_ALWAYS + 1 };

static Order meet_calls(const Known *known, Order order, Function *caller, const Function *callee)
{
    if (caller->kind != FUNCTION_BODY)
        return order == (Order)NO_ORDER ? order_on_entry(known, caller)
                                        : meet(order, order_on_entry(known, caller));
    for (guint site = 0; site < function_site_count(caller) && order != ORDER_UNKNOWN; site++) {
        if (caller->callees[site] != callee &&
            graph_indirect_callee(known->engine->codebase, caller, site) != callee)
            continue;
        Order one = order_at(known, caller, function_site(caller, site));
        order = order == (Order)NO_ORDER ? one : meet(order, one);
    }
    return order;
}

/* Before main, only what runs at load time can have happened. */
static Order order_at_start(const Known *known, const Function *function)
{
    const GPtrArray *initialisers = known->engine->initialisers;
    Order order = ORDER_NEVER;
    for (guint i = 0; i < initialisers->len; i++) {
        Function *earlier = initialisers->pdata[i];
        if (earlier == function || !function_set_has(known->reachers, earlier) ||
            !engine_same_program(known->engine, earlier->programs, function->programs))
            continue;
        bool is_before = function_is_main(function) ||
                         (earlier->unit == function->unit && earlier->index < function->index);
        order = MAX(order, !is_before                      ? ORDER_UNKNOWN
                           : surely_passes(known, earlier) ? ORDER_ALWAYS
                                                           : ORDER_LIKELY);
    }
    return order;
}

/* A copy is made from an object that some other constructor has built. */
static Order order_after_constructors(const Known *known, const Sym *class)
{
    Order order = (Order)NO_ORDER;
    const Codebase *codebase = known->engine->codebase;
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        if (!function_has(function, SYMBOL_CONSTRUCTOR) || function->sym->owner != class ||
            (function_has(function, SYMBOL_IMPLICIT) && function->body.parameter_count > 1))
            continue;
        bool may = function_set_has(known->reachers, function);
        order = MIN(order, surely_passes(known, function) ? ORDER_ALWAYS : may ? ORDER_LIKELY : ORDER_NEVER);
    }
    return order == (Order)NO_ORDER ? ORDER_NEVER : order;
}

static Order find_order_on_entry(const Known *known, Function *function)
{
    if (function_is_main(function) || function_runs_at_load(function))
        return order_at_start(known, function);
    Order built = function_has(function, SYMBOL_DESTRUCTOR) && function_is_project(function)
                      ? order_after_constructors(known, function->sym->owner)
                      : ORDER_NEVER;
    Order order = has_unseen_callers(known->engine, function) ? ORDER_UNKNOWN : (Order)NO_ORDER;
    FOR_EACH (Function, caller, function->callers)
        if (order != ORDER_UNKNOWN && caller != function)
            order = meet_calls(known, order, caller, function);
    return MAX(built, order == (Order)NO_ORDER ? ORDER_UNKNOWN : order);
}

static Order order_on_entry(const Known *known, Function *function)
{
    gpointer answer = g_hash_table_lookup(known->on_entry, function);
    if (answer)
        return GPOINTER_TO_UINT(answer) - 1;
    g_hash_table_insert(known->on_entry, function, GUINT_TO_POINTER(ORDER_UNKNOWN + 1));
    Order order = find_order_on_entry(known, function);
    g_hash_table_insert(known->on_entry, function, GUINT_TO_POINTER(order + 1));
    return order;
}

static bool another_thread_may_pass(const Known *known)
{
    for (Role role = 0; role < ROLE_COUNT; role++)
        for (guint i = 0; i < known->engine->roles[role]->len; i++)
            if (function_set_has(known->reachers,
                                 ((const Registration *)known->engine->roles[role]->pdata[i])->code))
                return true;
    return false;
}

Order already_ran(Engine *engine, Moment event, Moment point)
{
    const Known *known = known_of(engine, event);
    Order order = order_at(known, point.function, point.op);
    return order == ORDER_NEVER && another_thread_may_pass(known) ? ORDER_UNKNOWN : order;
}

static Order order_along(const Known *known, const Trace *path)
{
    Order order = ORDER_NEVER;
    for (; path; path = path->next)
        if (path->function->kind == FUNCTION_BODY)
            order = MAX(order, path->op ? order_within(known, path->function, path->op) : ORDER_UNKNOWN);
    return order;
}

Order ran_before_end(Engine *engine, Moment event, const Trace *path)
{
    Order at_start = already_ran(engine, event, (Moment){path->function, NULL});
    Order on_path = order_along(known_of(engine, event), path);
    return MAX(at_start, on_path);
}

bool ends_before_threads(Engine *engine, const Trace *path)
{
    bool has_any = false;
    for (Role role = ROLE_THREAD; role <= ROLE_TASK; role++)
        for (guint i = 0; i < engine->roles[role]->len; i++) {
            const Registration *start = engine->roles[role]->pdata[i];
            const Known *known =
                known_of(engine, (Moment){start->from, function_site(start->from, start->site)});
            if (order_on_entry(known, path->function) != ORDER_NEVER ||
                order_along(known, path) != ORDER_NEVER)
                return false;
            has_any = true;
        }
    return has_any;
}

static bool add_callers(Engine *engine, const Function *function, GPtrArray *callers)
{
    if (has_unseen_callers(engine, function) || !function->callers)
        return false;
    FOR_EACH (Function, caller, function->callers) {
        if (caller->kind != FUNCTION_BODY)
            return false;
        if (caller != function && !g_ptr_array_find(callers, caller, NULL))
            g_ptr_array_add(callers, caller);
    }
    return callers->len;
}

GPtrArray *all_callers(Engine *engine, const Function *function)
{
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    return add_callers(engine, function, callers) ? g_steal_pointer(&callers) : NULL;
}

GPtrArray *mains_above(Engine *engine, Function *function, GHashTable *between, guint limit)
{
    g_autoptr(GPtrArray) mains = g_ptr_array_new();
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, function);
    g_hash_table_add(between, function);
    for (guint i = 0, ops = 0; i < queue->len; i++) {
        Function *at = queue->pdata[i];
        ops += at->body.op_count;
        bool is_handler = is_exit_handler(engine, at) && !function_is_library(at);
        if (ops > limit || (!is_handler && has_unseen_callers(engine, at)))
            return NULL;
        if (function_is_main(at) || is_handler)
            g_ptr_array_add(mains, at);
        FOR_EACH (Function, caller, at->callers)
            if (g_hash_table_add(between, caller))
                g_ptr_array_add(queue, caller);
    }
    return mains->len ? g_steal_pointer(&mains) : NULL;
}

GPtrArray *mains_with(Engine *engine, const Function *function)
{
    g_autoptr(GPtrArray) mains = g_ptr_array_new();
    for (guint i = 0; i < engine->mains->len && function->programs != PROGRAMS_ALL; i++)
        if (engine_same_program(engine, ((const Function *)engine->mains->pdata[i])->programs,
                                function->programs))
            g_ptr_array_add(mains, engine->mains->pdata[i]);
    return mains->len ? g_steal_pointer(&mains) : NULL;
}
