/* What the bounds of linking left out. That runs before anything is known of what the functions do. */
#include "rules/blind/survey.h"
#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/program/link.h"

/* At exit, even a function that only uses a static can be at fault. */
static bool lacks_definition(Codebase *codebase, const Function *from, const Function *choice,
                             Exposure exposure)
{
    g_autoptr(GPtrArray) others = link_left_out(codebase, from, choice);
    for (guint i = 0; i < others->len; i++) {
        Function *other = others->pdata[i];
        traits_compute(codebase, other);
        if (other->traits || exposure.stake == STAKE_EXIT)
            return true;
    }
    return false;
}

static bool is_full_choice(const Function *function)
{
    return function && function->kind == FUNCTION_CHOICE && function->choice == CHOICE_LINKER &&
           function->target_count >= MAX_AMBIGUOUS;
}

static void note_definitions(const Survey *survey, const Function *function)
{
    Codebase *codebase = survey->engine->codebase;
    for (guint site = 0; site < function_site_count(function); site++) {
        const Function *callee = function->callees[site];
        const Op *op = function_site(function, site);
        if (is_full_choice(callee) && function->body.values[op->value].kind == VALUE_FUNCTION &&
            !(op->flags & OP_VIRTUAL) &&
            lacks_definition(codebase, function, callee, exposure_of_site(survey->exposures, function, site)))
            function_note_loss_at(codebase, function, op, LOSS_DEFINITIONS);
    }
    FOR_EACH (const Function, named, function->named)
        if (is_full_choice(named) &&
            lacks_definition(codebase, function, named,
                             exposure_of_function(survey->exposures, named->targets[0])))
            function_note_loss_at(codebase, function, NULL, LOSS_DEFINITIONS);
}

/* A clause for a base that is too far up does not catch an exception. */
static bool needs_far_base(Codebase *codebase, GHashTable *deep, const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    if (op->kind == OP_THROW)
        return g_hash_table_contains(deep, function->syms[op->symbol]);
    const Value *called = &function->body.values[op->value];
    if (op->kind != OP_CALL || called->kind != VALUE_FUNCTION || (op->flags & OP_PART))
        return false;
    const Sym *callee = function->syms[called->symbol];
    return (callee->symbol.flags & SYMBOL_CONSTRUCTOR) && g_hash_table_contains(deep, callee->owner) &&
           class_misses_method(codebase, callee->owner);
}

void note_linking_losses(const Survey *survey)
{
    Codebase *codebase = survey->engine->codebase;
    g_autoptr(GHashTable) deep = classes_too_deep(codebase);
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = codebase->functions->pdata[i];
        if (!function_is_surveyed(function))
            continue;
        note_definitions(survey, function);
        for (guint site = 0; g_hash_table_size(deep) && site < function_site_count(function); site++)
            if (needs_far_base(codebase, deep, function, site))
                function_note_loss_at(codebase, function, function_site(function, site), LOSS_BASES);
    }
}
