/* Calls whose target is known, while there is a sign that more can run. Each callee or pointer is one cause.
 */
#include "rules/blind/survey.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"

/* Returns what a spot at the site is about, or NULL. */
typedef const char *Subject(Codebase *codebase, Function *function, guint site);

typedef struct {
    Subject *subject;
    SpotKind kind;
    const char *cause; /* it follows the subject */
    const char *remedy;
    char *(*action)(Codebase *codebase, const SpotPlace *place); /* of the model to paste, if there is one */
} Sign;

static const Function *bodiless_callee(const Function *function, guint site)
{
    const Function *callee = function->callees[site];
    bool is_bodiless = callee && callee->kind == FUNCTION_OUTSIDE && !callee->model &&
                       !function_has(callee, SYMBOL_SYSTEM | SYMBOL_UNDECLARED);
    const Op *op = function_site(function, site);
    bool is_named = function->body.values[op->value].kind == VALUE_FUNCTION && !(op->flags & OP_VIRTUAL);
    return is_bodiless && is_named ? callee : NULL;
}

static const char *never_returns(Codebase *codebase G_GNUC_UNUSED, Function *function, guint site)
{
    const Function *callee = bodiless_callee(function, site);
    return callee && function_has(callee, SYMBOL_NORETURN) ? callee->sym->symbol.name : NULL;
}

static char *exit_action(Codebase *codebase G_GNUC_UNUSED, const SpotPlace *place G_GNUC_UNUSED)
{
    return g_strdup("exits: exit\n    always: true");
}

/* The first argument that names a function which can exit, or G_MAXUINT. */
static guint exiting_argument(Codebase *codebase, Function *function, const Op *op)
{
    for (guint i = 0; i < op->argument_count; i++) {
        guint32 value = op_argument(function, op, i);
        const Function *code = function->body.values[value].kind == VALUE_FUNCTION
                                   ? flow_targets(codebase, function, value)
                                   : NULL;
        if (code && (code->traits & TRAIT_SURE_EXITS))
            return i;
    }
    return G_MAXUINT;
}

static const char *is_given_an_exit(Codebase *codebase, Function *function, guint site)
{
    const Function *callee = bodiless_callee(function, site);
    return callee && exiting_argument(codebase, function, function_site(function, site)) != G_MAXUINT
               ? callee->sym->symbol.name
               : NULL;
}

static char *call_action(Codebase *codebase, const SpotPlace *place)
{
    const Function *caller = place->function;
    const Sym *callee = caller->syms[caller->body.values[place->op->value].symbol];
    bool is_method = callee->symbol.flags & SYMBOL_METHOD;
    return g_strdup_printf("calls: %u", exiting_argument(codebase, place->function, place->op) + !is_method);
}

/* Outside code cannot name a static, so something unknown is really stored in it. */
static const char *replaced_default(Codebase *codebase, Function *function, guint site)
{
    guint32 value = function_site(function, site)->value;
    const Value *called = &function->body.values[value];
    const Function *callee = function->callees[site];
    if (!callee || called->kind != VALUE_LOAD || function->body.values[called->left].kind != VALUE_GLOBAL)
        return NULL;
    const Sym *pointer = value_sym(function, value);
    bool has_default = function_is_project(callee->target_count ? callee->targets[0] : callee);
    return has_default && !(pointer->symbol.flags & SYMBOL_EXTERNAL) &&
                   !flow_is_complete(codebase, function, value) && !flow_is_cut(codebase, function, value)
               ? pointer->symbol.name
               : NULL;
}

static const char *crowded_pointer(Codebase *codebase, Function *function, guint site)
{
    const guint32 values[] = {function_site(function, site)->value, graph_callback_value(function, site),
                              registered_value(function, site)};
    for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
        if (values[i] && function->body.values[values[i]].kind != VALUE_FUNCTION &&
            flow_is_cut(codebase, function, values[i]))
            return function->sym->symbol.name;
    return NULL;
}

static const Sign signs[] = {
    {never_returns, SPOT_UNKNOWN_CALL, "never returns, and has no body and no model",
     "If it exits, add this to .exitlint.yml. If it aborts, write `exits: abrupt` there.", exit_action},
    {is_given_an_exit, SPOT_UNKNOWN_CALL, "is given a function that can exit, and has no body and no model",
     "If it calls that before it returns, add this to .exitlint.yml. A row with no action says that it does "
     "not.",
     call_action},
    {replaced_default, SPOT_UNKNOWN_CALL, "can also hold a function that is not seen",
     "Add the code that supplies it to the compile database, or call the pointer in a function of its own "
     "and "
     "give that a model.",
     NULL},
    {crowded_pointer, SPOT_BOUND, "uses a pointer that too many functions flow into, and some are left out",
     "Check the targets by hand; `exitlint dump FUNCTION` lists those that were kept.", NULL},
};

static void visit(const Survey *survey, Groups *groups, const Sign *sign, Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        const char *subject =
            op->kind == OP_CALL ? sign->subject(survey->engine->codebase, function, site) : NULL;
        if (!subject)
            continue;
        SpotPlace place = {function, op, subject, exposure_of_site(survey->exposures, function, site)};
        if (place.exposure.stake == STAKE_NONE && registered_value(function, site))
            place.exposure = (Exposure){.stake = STAKE_EXIT};
        if (place.exposure.stake != STAKE_NONE)
            groups_add(survey, groups, sign->kind == SPOT_BOUND ? NULL : g_intern_string(subject), place);
    }
}

static void add_spot(Survey *survey, const Sign *sign, GArray *places)
{
    places_sort(places);
    const SpotPlace *first = (const SpotPlace *)places->data;
    g_autoptr(GString) row = g_string_new(NULL);
    if (sign->action) {
        g_autofree char *action = sign->action(survey->engine->codebase, first);
        append_match(row, first->subject);
        g_string_append_printf(row, "\n    %s", action);
    }
    spots_add(survey->spots, sign->kind, places, g_strdup_printf("'%s' %s", first->subject, sign->cause),
              sign->action ? remedy_with_models(sign->remedy, row) : g_strdup(sign->remedy));
}

void find_partial_calls(Survey *survey)
{
    const Codebase *codebase = survey->engine->codebase;
    for (gsize k = 0; k < G_N_ELEMENTS(signs); k++) {
        g_auto(Groups) groups = groups_new();
        for (guint i = 0; i < codebase->body_count; i++) {
            Function *function = codebase->functions->pdata[i];
            if (function->has_special_calls && function_is_surveyed(function))
                visit(survey, &groups, &signs[k], function);
        }
        for (guint i = 0; i < groups.lists->len; i++)
            add_spot(survey, &signs[k], groups.lists->pdata[i]);
    }
}
