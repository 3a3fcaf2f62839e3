#include "rules/engine/query/order.h"

#include "rules/engine/graph/graph.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/reachers.h"

/* Few functions surely pass an event, as a rule. So many are tried from the event upwards. If that does not
 * find them all, each other is tried when it is asked about. */
enum { MAX_TRIED_UPWARDS = 256 };

typedef struct {
    GHashTable *answers; /* Function * to whether each call of it that returns passes the event, plus 1 */
    bool has_begun, is_complete;
} Surely;

/* What is known about one event. */
typedef struct {
    Engine *engine;
    Moment event;
    const FunctionSet *reachers;
    Surely *surely;
    GHashTable *on_entry;   /* Function * to its Order, plus 1 */
    GHashTable *first_runs; /* a unit's number to FirstRun; NULL until it is needed */
    const Function
        *foremost; /* of the initialisers with a priority that surely pass it; set with `first_runs` */
} Known;

struct Orders {
    Reachers *reachers;
    FunctionSet *initialisers, *with_roles;
    GHashTable *known;        /* an event's op, or else its function, to Known */
    GHashTable *calls;        /* Function * to a table from each callee to a List of the Ops that call it */
    GHashTable *constructors; /* a class's Sym to a List of Function; NULL until it is needed */
};

static void known_free(gpointer data)
{
    Known *known = data;
    g_hash_table_unref(known->surely->answers);
    g_hash_table_unref(known->on_entry);
    g_clear_pointer(&known->first_runs, g_hash_table_unref);
    g_free(known);
}

static Orders *orders_of(Engine *engine)
{
    if (engine->orders)
        return engine->orders;
    guint count = engine->codebase->functions->len;
    Orders *orders = engine->orders = g_new(Orders, 1);
    *orders = (Orders){reachers_new(engine->codebase),
                       function_set_new(count),
                       function_set_new(count),
                       g_hash_table_new_full(NULL, NULL, NULL, known_free),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
                       NULL};
    for (guint i = 0; i < engine->initialisers->len; i++)
        function_set_add(orders->initialisers, ((const Function *)engine->initialisers->pdata[i])->index);
    for (Role role = 0; role < ROLE_COUNT; role++)
        for (guint i = 0; i < engine->roles[role]->len; i++)
            function_set_add(orders->with_roles,
                             ((const Registration *)engine->roles[role]->pdata[i])->code->index);
    return orders;
}

void orders_free(Orders *orders)
{
    if (!orders)
        return;
    reachers_free(orders->reachers);
    g_free(orders->initialisers);
    g_free(orders->with_roles);
    g_hash_table_unref(orders->known);
    g_hash_table_unref(orders->calls);
    g_clear_pointer(&orders->constructors, g_hash_table_unref);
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
        *known = (Known){engine,
                         event,
                         reachers_of(engine->orders->reachers, event.function),
                         ARENA_NEW(engine->codebase->arena, Surely, 1),
                         g_hash_table_new(NULL, NULL),
                         NULL,
                         NULL};
        known->surely->answers = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(engine->orders->known, key, known);
    }
    return known;
}

/* The first of the event's reachers in `set` from this index on, or NULL. */
static Function *next_reacher(const Known *known, const FunctionSet *set, guint first)
{
    guint index = function_sets_next(known->reachers, set, first);
    return index == G_MAXUINT ? NULL : known->engine->codebase->functions->pdata[index];
}

static void add_call(Codebase *codebase, GHashTable *calls, Function *callee, const Op *op)
{
    List *ops = g_hash_table_lookup(calls, callee);
    if (!callee || (ops && ops->item == op))
        return;
    list_push(codebase, &ops, (void *)op);
    g_hash_table_insert(calls, callee, ops);
}

static GHashTable *calls_of(Engine *engine, Function *function)
{
    GHashTable *calls = g_hash_table_lookup(engine->orders->calls, function);
    if (calls)
        return calls;
    calls = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(engine->orders->calls, function, calls);
    for (guint site = function_site_count(function); site-- > 0;) {
        const Op *op = function_site(function, site);
        add_call(engine->codebase, calls, function->callees[site], op);
        add_call(engine->codebase, calls, graph_indirect_callee(engine->codebase, function, site), op);
    }
    return calls;
}

static int compare_sites(gconstpointer left, gconstpointer right)
{
    return (*(const guint *)left > *(const guint *)right) - (*(const guint *)left < *(const guint *)right);
}

static void add_sites(GArray *sites, const Function *function, const List *ops)
{
    FOR_EACH (const Op, op, ops) {
        guint site = function_op_number(function, op) - 1;
        g_array_append_val(sites, site);
    }
}

/* The sites that are the event or call one of its reachers, in order. The caller frees them. */
static GArray *sites_towards(const Known *known, Function *function)
{
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(guint));
    if (function == known->event.function)
        add_sites(sites, function, &(List){(void *)known->event.op, NULL});
    GHashTable *calls = calls_of(known->engine, function);
    if (known->reachers->size + known->reachers->limit / 64 < g_hash_table_size(calls)) {
        for (Function *at = next_reacher(known, known->reachers, 0); at;
             at = next_reacher(known, known->reachers, at->index + 1))
            add_sites(sites, function, g_hash_table_lookup(calls, at));
    } else {
        GHashTableIter each;
        gpointer callee;
        gpointer ops;
        for (g_hash_table_iter_init(&each, calls); g_hash_table_iter_next(&each, &callee, &ops);)
            add_sites(sites, function, function_set_has(known->reachers, callee) ? ops : NULL);
    }
    g_array_sort(sites, compare_sites);
    return sites;
}

/* For one of sites_towards. A call that does not return comes before nothing. */
static bool site_may_pass(const Known *known, Function *function, guint site)
{
    const Function *callee = function->callees[site];
    if (function_site(function, site) == known->event.op)
        return true;
    return !callee || !(function_has(callee, SYMBOL_NORETURN) ||
                        (callee->instance && !callee->instance->summary.outcome_count));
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
    g_autoptr(GArray) sites = sites_towards(known, function);
    for (guint i = 0; i < sites->len; i++) {
        guint site = g_array_index(sites, guint, i);
        if (site < body->op_count)
            has_any |= barriers[site] = test(known, function, site);
    }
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

static bool try_surely(const Known *known, Function *function)
{
    if (function->kind != FUNCTION_BODY)
        return all_surely_pass(known, function);
    return (function == known->event.function && !known->event.op) ||
           is_behind(known, function, NULL, site_surely_passes);
}

static void try_upwards(const Known *known)
{
    Surely *surely = known->surely;
    surely->has_begun = surely->is_complete = true;
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, known->event.function);
    for (guint i = 0; i < queue->len && queue->len <= MAX_TRIED_UPWARDS; i++) {
        Function *function = queue->pdata[i];
        if (g_hash_table_contains(surely->answers, function) || !try_surely(known, function))
            continue;
        g_hash_table_insert(surely->answers, function, GUINT_TO_POINTER(true + 1));
        for (const List *at = function->callers; at && queue->len <= MAX_TRIED_UPWARDS; at = at->next)
            g_ptr_array_add(queue, at->item);
    }
    surely->is_complete = queue->len <= MAX_TRIED_UPWARDS;
}

static bool surely_passes(const Known *known, Function *function)
{
    Surely *surely = known->surely;
    if (!function_set_has(known->reachers, function))
        return false;
    if (!surely->has_begun)
        try_upwards(known);
    gpointer answer = g_hash_table_lookup(surely->answers, function);
    if (answer || surely->is_complete)
        return answer == GUINT_TO_POINTER(true + 1);
    g_hash_table_insert(surely->answers, function, GUINT_TO_POINTER(false + 1));
    bool is_so = try_surely(known, function);
    g_hash_table_insert(surely->answers, function, GUINT_TO_POINTER(is_so + 1));
    return is_so;
}

static Order order_within(const Known *known, Function *function, const Op *op)
{
    if (!op || !function_set_has(known->reachers, function))
        return ORDER_NEVER;
    if (is_behind(known, function, op, site_may_pass))
        return is_behind(known, function, op, site_surely_passes) ? ORDER_ALWAYS : ORDER_LIKELY;
    bool is_on_way = op_can_follow(function, NULL, op);
    g_autoptr(GArray) sites = sites_towards(known, function);
    for (guint i = 0; i < sites->len; i++) {
        guint site = g_array_index(sites, guint, i);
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
    FOR_EACH (const Op, op, g_hash_table_lookup(calls_of(known->engine, caller), callee)) {
        if (order == ORDER_UNKNOWN)
            return order;
        Order one = order_at(known, caller, op);
        order = order == (Order)NO_ORDER ? one : meet(order, one);
    }
    return order;
}

/* The first reachers that one unit runs at load time. */
typedef struct {
    const Function *any, *sure;
} FirstRun;

/* For two of one unit. Its `constructor` functions run before its initialisers. */
static bool starts_before(const Function *a, const Function *b)
{
    if (function_build_order(a) != function_build_order(b))
        return function_build_order(a) < function_build_order(b);
    if ((a->body.flags ^ b->body.flags) & BODY_AT_LOAD)
        return a->body.flags & BODY_AT_LOAD;
    return a->index < b->index;
}

static GHashTable *find_first_runs(Known *known)
{
    GHashTable *firsts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const FunctionSet *initialisers = known->engine->orders->initialisers;
    for (Function *at = next_reacher(known, initialisers, 0); at;
         at = next_reacher(known, initialisers, at->index + 1)) {
        FirstRun *first = g_hash_table_lookup(firsts, GUINT_TO_POINTER(at->unit));
        if (!first) {
            first = g_memdup2(&(FirstRun){at, NULL}, sizeof *first);
            g_hash_table_insert(firsts, GUINT_TO_POINTER(at->unit), first);
        }
        if (starts_before(at, first->any))
            first->any = at;
        if ((!first->sure || starts_before(at, first->sure)) && surely_passes(known, at))
            first->sure = at;
        if (at->body.priority && (!known->foremost || starts_before(at, known->foremost)) &&
            surely_passes(known, at))
            known->foremost = at;
    }
    return firsts;
}

static bool runs_earlier(const Known *known, const Function *earlier, const Function *function)
{
    return earlier && starts_before(earlier, function) &&
           engine_same_program(known->engine, earlier->programs, function->programs);
}

/* Priorities order the units of one target. */
static bool has_priority_over(const Known *known, const Function *earlier, const Function *function)
{
    const FactUnit *units = known->engine->codebase->facts->units;
    return earlier && function_build_order(earlier) < function_build_order(function) &&
           g_strcmp0(units[earlier->unit].target, units[function->unit].target) == 0 &&
           runs_earlier(known, earlier, function);
}

/* What the initialisers before this one in its own unit have done, and those with a lower priority. */
static Order order_in_unit(const Known *known, const Function *function)
{
    if (!known->first_runs)
        ((Known *)known)->first_runs = find_first_runs((Known *)known);
    if (has_priority_over(known, known->foremost, function))
        return ORDER_ALWAYS;
    const FirstRun *first = g_hash_table_lookup(known->first_runs, GUINT_TO_POINTER(function->unit));
    if (!first || !runs_earlier(known, first->any, function))
        return ORDER_NEVER;
    return runs_earlier(known, first->sure, function) ? ORDER_ALWAYS : ORDER_LIKELY;
}

/* Before main, only what runs at load time can have happened. */
static Order order_at_start(const Known *known, const Function *function)
{
    bool is_main = function_is_main(function);
    Order order = is_main ? ORDER_NEVER : order_in_unit(known, function);
    const FunctionSet *initialisers = known->engine->orders->initialisers;
    for (Function *earlier = next_reacher(known, initialisers, 0); earlier;
         earlier = next_reacher(known, initialisers, earlier->index + 1)) {
        if (earlier == function || !engine_same_program(known->engine, earlier->programs, function->programs))
            continue;
        if (!is_main)
            return MAX(order, ORDER_UNKNOWN);
        if (surely_passes(known, earlier))
            return ORDER_ALWAYS;
        order = ORDER_LIKELY;
    }
    return order;
}

/* A copy is made from an object that some other constructor has built. */
static GHashTable *index_constructors(Codebase *codebase)
{
    GHashTable *constructors = g_hash_table_new(NULL, NULL);
    for (guint i = codebase->body_count; i-- > 0;) {
        Function *function = codebase->functions->pdata[i];
        if (!function_has(function, SYMBOL_CONSTRUCTOR) ||
            (function_has(function, SYMBOL_IMPLICIT) && function->body.parameter_count > 1))
            continue;
        List *same = g_hash_table_lookup(constructors, function->sym->owner);
        list_push(codebase, &same, function);
        g_hash_table_insert(constructors, function->sym->owner, same);
    }
    return constructors;
}

static Order order_after_constructors(const Known *known, const Sym *class)
{
    Orders *orders = known->engine->orders;
    if (!orders->constructors)
        orders->constructors = index_constructors(known->engine->codebase);
    Order order = (Order)NO_ORDER;
    FOR_EACH (Function, function, g_hash_table_lookup(orders->constructors, class)) {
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

Order already_ran(Engine *engine, Moment event, Moment point)
{
    const Known *known = known_of(engine, event);
    Order order = order_at(known, point.function, point.op);
    return order == ORDER_NEVER && next_reacher(known, engine->orders->with_roles, 0) ? ORDER_UNKNOWN : order;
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
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (Function, caller, function->callers) {
        if (caller->kind != FUNCTION_BODY)
            return false;
        if (caller != function && g_hash_table_add(seen, caller))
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
