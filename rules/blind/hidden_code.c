/* Constructs that the facts do not have. */
#include "rules/blind/survey.h"
#include "rules/engine/program/control_flow.h"

static const char *remedy_for(const Op *op)
{
    if (op->kind == OP_CALL)
        return "Correct the unit's flags until a header declares it, or give it a model.";
    switch (op->unseen) {
    case UNSEEN_INVALID:
        return "Correct the unit's flags, or generate its headers, until it parses with no error.";
    case UNSEEN_ASM_CALL:
    case UNSEEN_ASM_ATOMIC:
        return "If it locks, waits or exits, put it in a function of its own and give that a model.";
    default:
        return "If it locks, exits or throws, write its call as a plain statement.";
    }
}

static bool calls_in_loop(const Function *caller, const Function *callee)
{
    for (guint site = 0; site < caller->body.op_count; site++)
        if (caller->callees[site] == callee && op_is_in_loop(caller, function_site(caller, site)))
            return true;
    return false;
}

/* An atomic that is tried again and again may be a lock. Any other can hide nothing. */
static bool is_retried(const Function *function, const Op *op)
{
    FOR_EACH (const Function, caller, function->callers)
        if (function_is_surveyed(caller) && calls_in_loop(caller, function))
            return true;
    return op_is_in_loop(function, op);
}

/* What stays hidden in a template is mostly the init statement of a switch or a range-for that declares a
 * variable which nothing uses. That is a guard. Elsewhere it can be the take of a lock that is released. */
static bool could_hide_finding(const SpotPlace *place)
{
    if (place->op->unseen == UNSEEN_ASM_ATOMIC)
        return is_retried(place->function, place->op);
    bool may_lock =
        function_has(place->function, SYMBOL_INSTANTIATED) || (place->function->traits & TRAIT_LOCKS);
    return place->exposure.stake != STAKE_NONE || (place->op->unseen == UNSEEN_HIDDEN_CALL && may_lock);
}

static void visit(const Survey *survey, Groups *groups, Function *function, guint site)
{
    const Op *op = function_site(function, site);
    SpotPlace place = {function, op, unseen_text(op->unseen),
                       exposure_of_site(survey->exposures, function, site)};
    if (could_hide_finding(&place))
        groups_add(survey, groups, place.subject, place);
}

/* It may be a macro whose header was not read. */
static void visit_call(const Survey *survey, Groups *groups, Function *function, guint site)
{
    const Function *callee = site_special_callee(function, site);
    if (!callee || callee->kind != FUNCTION_OUTSIDE || callee->model ||
        !function_has(callee, SYMBOL_UNDECLARED))
        return;
    SpotPlace place = {function, function_site(function, site), "a call of a function that is never declared",
                       exposure_of_site(survey->exposures, function, site)};
    if (place.exposure.stake != STAKE_NONE)
        groups_add(survey, groups, place.subject, place);
}

void find_hidden_code(Survey *survey)
{
    const Codebase *codebase = survey->engine->codebase;
    g_auto(Groups) groups = groups_new();
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        for (guint site = 0; function_is_surveyed(function) && site < function->body.op_count; site++)
            if (function->body.ops[site].kind == OP_UNSEEN)
                visit(survey, &groups, function, site);
            else
                visit_call(survey, &groups, function, site);
    }
    for (guint i = 0; i < groups.lists->len; i++) {
        GArray *places = groups.lists->pdata[i];
        places_sort(places);
        const SpotPlace *first = (const SpotPlace *)places->data;
        spots_add(survey->spots, SPOT_HIDDEN_CODE, places, g_strconcat("this is ", first->subject, NULL),
                  g_strdup(remedy_for(first->op)));
    }
}
