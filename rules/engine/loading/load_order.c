#include "rules/engine/loading/load_order.h"

#include <string.h>

struct LoadOrder {
    Engine *engine;
    Codebase *codebase;
    GHashTable *builders; /* a unit's number to the set of its initialisers */
    /* These are NULL until they are needed. */
    GHashTable *dependants; /* a target's name to the set of those that call it */
    GHashTable *starts;     /* a registrar to a List of those that reach it at load time */
    Sieve *registrations;
};

LoadOrder *load_order_new(Engine *engine)
{
    LoadOrder *order = g_new(LoadOrder, 1);
    *order =
        (LoadOrder){.engine = engine,
                    .codebase = engine->codebase,
                    .builders = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
    return order;
}

void load_order_free(LoadOrder *order)
{
    g_hash_table_unref(order->builders);
    g_clear_pointer(&order->dependants, g_hash_table_unref);
    g_clear_pointer(&order->starts, g_hash_table_unref);
    g_clear_pointer(&order->registrations, sieve_free);
    g_free(order);
}

static const FactUnit *unit_of(const LoadOrder *order, const Function *function)
{
    return &order->codebase->facts->units[function->unit];
}

static void add_builders(const Codebase *codebase, RecordList records, GHashTable *builders)
{
    for (guint i = 0; i < records.count; i++) {
        Function *function = codebase->by_record[records.items[i]];
        if (function && (function->body.flags & BODY_INITIALISER))
            g_hash_table_add(builders, function);
    }
}

static bool unit_has(LoadOrder *order, guint unit, const Function *builder)
{
    if (builder->unit == unit)
        return true;
    GHashTable *builders = g_hash_table_lookup(order->builders, GUINT_TO_POINTER(unit));
    if (!builders) {
        builders = g_hash_table_new(NULL, NULL);
        add_builders(order->codebase, order->codebase->facts->units[unit].own, builders);
        add_builders(order->codebase, order->codebase->facts->units[unit].shared, builders);
        g_hash_table_insert(order->builders, GUINT_TO_POINTER(unit), builders);
    }
    return g_hash_table_contains(builders, builder);
}

static bool is_in_header(const LoadOrder *order, const Function *function)
{
    return strcmp(function_file(function, function->body.place.file), unit_of(order, function)->path) != 0;
}

/* Whether each unit that includes it has a copy. */
static bool goes_with_caller(const LoadOrder *order, const Function *function)
{
    return !function_is_project(function) ||
           (is_in_header(order, function) &&
            (function->flags & (SYMBOL_EXTERNAL | SYMBOL_INLINE)) != SYMBOL_EXTERNAL);
}

/* A function of the unit that builds the static which the path uses. */
static const Function *home_of(LoadOrder *order, const Function *start, const Function *builder,
                               const Trace *path)
{
    const Function *home = start;
    for (; path; path = path->next)
        home = goes_with_caller(order, path->function) ? home : path->function;
    bool is_one = builder->sym->owner->symbol.flags & SYMBOL_EXTERNAL;
    if (is_one && unit_has(order, start->unit, builder))
        return start;
    return unit_has(order, home->unit, builder) ? home : builder;
}

static void note_calls(LoadOrder *order, const Function *caller)
{
    const char *from = unit_of(order, caller)->target;
    for (guint site = 0; from && site < caller->body.op_count; site++) {
        const Function *callee = caller->callees[site];
        const Op *op = &caller->body.ops[site];
        if (!callee || goes_with_caller(order, callee) || (op->flags & OP_VIRTUAL) ||
            caller->body.values[op->value].kind != VALUE_FUNCTION || callee->units)
            continue;
        const char *to = unit_of(order, callee)->target;
        if (!to || g_str_equal(from, to))
            continue;
        if (!g_hash_table_contains(order->dependants, to))
            g_hash_table_insert(order->dependants, (char *)to, g_hash_table_new(g_str_hash, g_str_equal));
        g_hash_table_add(g_hash_table_lookup(order->dependants, to), (char *)from);
    }
}

/* NULL if it has none. */
static GHashTable *dependants_of(LoadOrder *order, const char *target)
{
    if (!order->dependants) {
        order->dependants =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
        for (guint i = 0; i < order->codebase->body_count; i++) {
            const Function *caller = order->codebase->functions->pdata[i];
            if (caller->callees && !goes_with_caller(order, caller))
                note_calls(order, caller);
        }
    }
    return g_hash_table_lookup(order->dependants, target);
}

static bool calls_into(LoadOrder *order, const Function *from, const Function *to)
{
    GHashTable *dependants = dependants_of(order, unit_of(order, to)->target);
    return dependants && g_hash_table_contains(dependants, unit_of(order, from)->target);
}

/* CMake says so by a macro, and Meson by the name. */
static bool is_shared_object(const FactUnit *unit)
{
    return (unit->flags & FLAGS_OF_SHARED_TARGET) || g_str_has_suffix(unit->target, ".so") ||
           strstr(unit->target, ".so.");
}

static bool may_be_shared_object(const LoadOrder *order, const Function *function)
{
    const FactUnit *unit = unit_of(order, function);
    return function_is_library(function) && unit->target && (unit->flags & FLAGS_FOR_SHARED_OBJECT) &&
           !g_str_has_suffix(unit->target, ".a");
}

static bool may_be_apart(const LoadOrder *order, const Function *a, const Function *b)
{
    const char *first = unit_of(order, a)->target;
    const char *second = unit_of(order, b)->target;
    return first && second && !g_str_equal(first, second) &&
           (may_be_shared_object(order, a) || may_be_shared_object(order, b));
}

/* A library is built before what links it, and a plugin after what opens it. */
static Lateness across_objects(LoadOrder *order, const Function *start, const Function *home)
{
    bool needs_home = function_is_library(home) && calls_into(order, start, home);
    if (!needs_home && may_be_shared_object(order, start) && calls_into(order, home, start))
        return LATE_IN_DEPENDANT;
    return is_shared_object(unit_of(order, home)) ? LATE_NEVER : LATE_IF_ARCHIVE;
}

static bool is_defined_before(const Function *a, const Function *b)
{
    const Place *first = &a->body.place;
    const Place *second = &b->body.place;
    return first->line != second->line ? first->line < second->line : first->column < second->column;
}

/* A header is taken to be included before the code that uses it. */
static Lateness within_unit(const LoadOrder *order, const Function *start, const Function *builder)
{
    if (start->body.flags & BODY_AT_LOAD)
        return LATE_AFTER_CONSTRUCTORS;
    bool is_inline = is_in_header(order, builder) && (builder->sym->owner->symbol.flags & SYMBOL_EXTERNAL);
    if ((builder->body.flags & BODY_UNORDERED) || ((start->body.flags & BODY_UNORDERED) && !is_inline))
        return LATE_IN_TEMPLATE;
    const Sym *file = start->syms[start->body.place.file];
    if (file == builder->syms[builder->body.place.file])
        return is_defined_before(start, builder) ? LATE_IN_FILE : LATE_NEVER;
    return !is_in_header(order, builder) && strstr(strrchr(file->symbol.name, '.') ?: "", ".h") ? LATE_IN_FILE
                                                                                                : LATE_NEVER;
}

static Lateness within_object(LoadOrder *order, const Function *start, const Function *builder,
                              const Function *home)
{
    if (function_build_order(start) != function_build_order(builder))
        return function_build_order(start) < function_build_order(builder) ? LATE_BY_PRIORITY : LATE_NEVER;
    if (home->unit == start->unit || (!is_in_header(order, builder) && unit_has(order, start->unit, builder)))
        return within_unit(order, start, builder);
    return builder->body.flags & BODY_UNORDERED ? LATE_IN_TEMPLATE : LATE_IN_OTHER_UNIT;
}

Lateness static_lateness(LoadOrder *order, const Function *start, const Function *builder, const Trace *path)
{
    if (start->sym == builder->sym)
        return LATE_NEVER;
    const Function *home = home_of(order, start, builder, path);
    Lateness together = within_object(order, start, builder, home);
    if (unit_has(order, start->unit, builder) && !is_in_header(order, builder))
        return together;
    Lateness apart = may_be_apart(order, start, home) ? across_objects(order, start, home) : together;
    return apart == LATE_IF_ARCHIVE && together == LATE_NEVER ? LATE_NEVER : apart;
}

/* One with a priority runs after its own object's statics are destroyed. */
bool finaliser_comes_first(LoadOrder *order, const Function *finaliser, const Function *builder,
                           const Trace *path)
{
    const Function *home = home_of(order, finaliser, builder, path);
    if (!may_be_shared_object(order, home) || !dependants_of(order, unit_of(order, home)->target))
        return false;
    return may_be_apart(order, finaliser, home) ? across_objects(order, finaliser, home) != LATE_IN_DEPENDANT
                                                : !finaliser->body.priority;
}

static bool site_registers(Engine *engine, const Function *function, guint site)
{
    (void)engine;
    return !function_runs_at_load(function) && (function_site(function, site)->kind == OP_AT_EXIT ||
                                                site_action(function, site, ACTION_REGISTER));
}

static void find_starts(LoadOrder *order)
{
    order->starts = g_hash_table_new(NULL, NULL);
    order->registrations = sieve_new(order->engine, site_registers);
    for (guint i = order->engine->initialisers->len; i-- > 0;) {
        Function *start = order->engine->initialisers->pdata[i];
        const GPtrArray *reached = sieve_reach(order->registrations, start)->functions;
        for (guint k = 1; k < reached->len; k++) {
            List *starts = g_hash_table_lookup(order->starts, reached->pdata[k]);
            list_push(order->codebase, &starts, start);
            g_hash_table_insert(order->starts, reached->pdata[k], starts);
        }
    }
}

const List *starts_that_register(LoadOrder *order, const ExitHandler *handler)
{
    if (!order->starts)
        find_starts(order);
    return g_hash_table_lookup(order->starts, handler->registrar);
}

const Trace *path_to_registration(LoadOrder *order, Function *start, const ExitHandler *handler)
{
    return reach_path(order->engine, sieve_reach(order->registrations, start), handler->registrar,
                      handler->site);
}

Evidence lateness_evidence(Lateness lateness)
{
    if (lateness == LATE_IF_ARCHIVE)
        return EVIDENCE_LINKAGE;
    return lateness == LATE_IN_OTHER_UNIT || lateness == LATE_IN_TEMPLATE ? EVIDENCE_LOAD_ORDER : 0;
}

char *linkage_cause(const LoadOrder *order, const Function *builder)
{
    return g_strconcat("the linking of ", unit_of(order, builder)->target, NULL);
}
