/* Calls with no known target: through a pointer in which no function is seen, or of a virtual method that
 * nothing defines. The pointers of one structure are one cause, since one piece of code fills them in. */
#include "rules/blind/survey.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"
#include "rules/support/story.h"

#include <string.h>

enum { NAMES_IN_A_SENTENCE = 3 };

/* No function flows from one member of a union to another. */
static bool is_unknown_pointer(Codebase *codebase, Function *function, guint32 value)
{
    const Sym *sym = value_sym(function, value);
    bool is_in_union = sym && sym->owner && (sym->owner->symbol.flags & SYMBOL_UNION);
    return value && !flow_targets(codebase, function, value) &&
           (is_in_union || !flow_is_complete(codebase, function, value));
}

static bool is_undefined_virtual(const Op *op, const Function *callee)
{
    return (op->flags & OP_VIRTUAL) && callee->kind == FUNCTION_OUTSIDE && !callee->model &&
           !function_has(callee, SYMBOL_SYSTEM | SYMBOL_DESTRUCTOR);
}

/* The value that a site calls or registers, if no target is known for it; or 0. */
static guint32 unknown_value(Codebase *codebase, Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    if (callee && is_undefined_virtual(op, callee))
        return op->value;
    guint32 value = callee ? graph_callback_value(function, site) : op->value;
    value = value ? value : registered_value(function, site);
    return is_unknown_pointer(codebase, function, value) ? value : 0;
}

/* The method, variable or field that a model can name, or NULL. */
static Sym *called_sym(const Function *function, guint32 value)
{
    const Value *called = &function->body.values[value];
    if (called->kind == VALUE_FUNCTION)
        return function->syms[called->symbol];
    return called->is_code ? value_sym(function, value) : NULL;
}

static void visit(const Survey *survey, Groups *named, Groups *nameless, Function *function, guint site)
{
    Codebase *codebase = survey->engine->codebase;
    const Op *op = function_site(function, site);
    guint32 value = op->kind == OP_CALL ? unknown_value(codebase, function, site) : 0;
    if (op->kind != OP_CALL || (!value && (op->value || function->callees[site])))
        return;
    SpotPlace place = {function, op, "a pointer", exposure_of_site(survey->exposures, function, site)};
    if (place.exposure.stake == STAKE_NONE && value && value == registered_value(function, site))
        place.exposure = (Exposure){.stake = STAKE_EXIT};
    if (place.exposure.stake == STAKE_NONE)
        return;
    const Sym *sym = called_sym(function, value);
    if (!sym) {
        groups_add(survey, nameless, g_intern_string(function->sym->symbol.name), place);
        return;
    }
    if (g_hash_table_contains(survey->lock_pointers, sym))
        return;
    place.subject = sym->symbol.name;
    bool is_member = sym->owner && sym->owner->symbol.kind == SYMBOL_TYPE;
    groups_add(survey, named, g_intern_string(is_member ? sym->owner->symbol.name : place.subject), place);
}

static GPtrArray *subjects_of(const GArray *places)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < places->len; i++) {
        const char *name = g_array_index(places, SpotPlace, i).subject;
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)name);
    }
    return names;
}

static void add_named(Survey *survey, GArray *places)
{
    places_sort(places);
    g_autoptr(GPtrArray) names = subjects_of(places);
    g_autoptr(GString) rows = g_string_new(NULL);
    GString *cause = g_string_new("no target is known for a call of ");
    for (guint i = 0; i < names->len; i++) {
        append_match(rows, names->pdata[i]);
        g_string_append(rows, "\n    exits: exit");
        if (i < NAMES_IN_A_SENTENCE)
            g_string_append_printf(cause, "%s'%s'", i ? ", " : "", (const char *)names->pdata[i]);
    }
    if (names->len > NAMES_IN_A_SENTENCE)
        g_string_append_printf(cause, " and %u more", names->len - NAMES_IN_A_SENTENCE);
    spots_add(
        survey->spots, SPOT_UNKNOWN_CALL, places, g_string_free(cause, FALSE),
        remedy_with_models("Add the code that supplies the target to the compile database, or say in "
                           ".exitlint.yml what it can do. A row with no action says that it is harmless.",
                           rows));
}

static void add_nameless(Survey *survey, GArray *places)
{
    places_sort(places);
    g_autofree char *name = story_name(g_array_index(places, SpotPlace, 0).function);
    spots_add(survey->spots, SPOT_UNKNOWN_CALL, places,
              g_strdup_printf("no target is known for a call through a pointer in %s", name),
              g_strdup("Add the code that supplies the target, such as a caller, to the compile database."));
}

void find_unknown_calls(Survey *survey)
{
    const Codebase *codebase = survey->engine->codebase;
    g_auto(Groups) named = groups_new();
    g_auto(Groups) nameless = groups_new();
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        bool may_have = function->has_special_calls && function_is_surveyed(function);
        for (guint site = 0; may_have && site < function_site_count(function); site++)
            visit(survey, &named, &nameless, function, site);
    }
    for (guint i = 0; i < named.lists->len; i++)
        add_named(survey, named.lists->pdata[i]);
    for (guint i = 0; i < nameless.lists->len; i++)
        add_nameless(survey, nameless.lists->pdata[i]);
}
