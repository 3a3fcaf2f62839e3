/* The ledger's losses, where they could hide a finding. Each kind of loss is one cause. */
#include "rules/blind/survey.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/query/reach.h"
#include "rules/support/story.h"

static const char *remedy_for(Loss loss)
{
    switch (loss) {
    case LOSS_CONTEXTS:
    case LOSS_TAKES:
    case LOSS_EFFECTS:
        return "Give a model to the callees that reach the most, such as logging, or analyse a part of the "
               "project by itself.";
    case LOSS_STEPS:
    case LOSS_LOOP:
    case LOSS_VALUES:
    case LOSS_PLACES:
    case LOSS_FURTHER:
        return "Split the function, or fix what is reported in it and run again.";
    case LOSS_HOLDS:
    case LOSS_STATES:
    case LOSS_COMBINATIONS:
    case LOSS_MERGED_HOLDS:
    case LOSS_RELEASE_SETS:
    case LOSS_MERGED_RELEASES:
        return "Move the code that takes or releases some of these locks into a function of its own.";
    case LOSS_LOOP_HOLDS:
    case LOSS_FAR_LOCK:
    case LOSS_GUARD:
    case LOSS_WRAPPERS:
        return "Give the functions that take and release this lock a model with `locks` and `unlocks`.";
    case LOSS_LOCK_NAME:
        return "Pass the object that has the lock, and not one that leads to it.";
    case LOSS_ARGUMENTS:
        return "Pass the lock or the callback among the first arguments.";
    case LOSS_CYCLE:
    case LOSS_CYCLE_TAKES:
        return "Break the cycle with a model for one of its functions.";
    case LOSS_WIDE:
    case LOSS_REACH:
    case LOSS_ROUTINES:
    case LOSS_GUESSED_ORDER:
        return "Check the targets by hand; `exitlint dump FUNCTION` lists them.";
    case LOSS_SELF_JOIN:
        return "Check by hand that nothing which the thread calls or destroys can join it.";
    case LOSS_CALLBACK_OBJECT:
        return "Check whether the callback can be given this object, or unlock before the callbacks run.";
    case LOSS_HANDLES:
        return "Check the joins by hand, or use std::jthread.";
    case LOSS_RELEASES:
        return "Release some of these locks in the function that took them, or by a second call from there.";
    case LOSS_DEFINITIONS:
        return "Analyse one program at a time, with only the definition that it is linked with.";
    case LOSS_BASES:
        return "Check by hand what it inherits from those bases and which clauses catch it, or derive it "
               "more directly.";
    case LOSS_PAUSE:
        return "Give the function that the loop calls a model with `pauses: true`.";
    case LOSS_AWAITED:
        return "Name the object in the call itself, or with fewer copies and accessors between.";
    case LOSS_HANDLE_ARGUMENTS:
        return "Pass the thread among the first 16 arguments.";
    case LOSS_HANDLE_POINTERS:
        return "Pass the thread itself, or check its join by hand.";
    case LOSS_PASSING:
        return "Call an inner wrapper directly, or check by hand that a finaliser takes back all that is "
               "given here.";
    case LOSS_WITNESSES:
    case LOSS_LOCK_CYCLES:
    case LOSS_COUNT:
        break;
    }
    return "Check the order of these locks by hand, or run the tests under ThreadSanitizer.";
}

static bool calls_wide_choice(const Function *function, guint site)
{
    return function->callees[site] && function_is_wide(function->callees[site]);
}

static bool calls_few_targets(const Function *function, guint site)
{
    const Function *callee = function->callees[site];
    return callee && callee->kind == FUNCTION_CHOICE && callee->choice == CHOICE_POINTER &&
           !reach_follows(callee) && !function_is_wide(callee);
}

/* A number that is lost only adds paths. */
static bool passes_late_code_or_lock(const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    for (guint i = MAX_ARGUMENTS; callee && i < op->argument_count; i++) {
        const Value *value = &function->body.values[op_argument(function, op, i)];
        bool is_address = value->kind == VALUE_GLOBAL || value->kind == VALUE_FIELD;
        if (value->is_code || value->kind == VALUE_FUNCTION || (is_address && (callee->traits & TRAIT_LOCKS)))
            return function_is_project(callee);
    }
    return false;
}

typedef bool SiteTest(const Function *function, guint site);

/* NULL for a loss that belongs to no one call. */
static SiteTest *site_test_for(Loss loss)
{
    if (loss == LOSS_ARGUMENTS)
        return passes_late_code_or_lock;
    if (loss == LOSS_REACH)
        return calls_few_targets;
    return loss == LOSS_WIDE ? calls_wide_choice : NULL;
}

/* The others are about a lock, a hazard or a join, wherever they happen. */
static bool needs_exposure(const Function *function, Loss loss)
{
    bool is_general = loss == LOSS_LOOP || loss == LOSS_CYCLE || loss == LOSS_CONTEXTS || loss == LOSS_STEPS;
    return loss == LOSS_WIDE || loss == LOSS_RELEASES || (is_general && !(function->traits & TRAIT_LOCKS));
}

static void add_place(const Survey *survey, Groups *groups, Loss loss, SpotPlace place)
{
    if (place.exposure.stake != STAKE_NONE || !needs_exposure(place.function, loss))
        groups_add(survey, groups, place.subject, place);
}

/* False if the ledger has no place for this loss. */
static bool add_noted_places(const Survey *survey, Groups *groups, Function *function, Loss loss)
{
    bool has_any = false;
    FOR_EACH (const PlacedLoss, placed, function->placed_losses) {
        if (placed->loss != loss)
            continue;
        Exposure exposure = placed->op ? exposure_of_site(survey->exposures, function,
                                                          function_op_number(function, placed->op) - 1)
                                       : exposure_of_function(survey->exposures, function);
        add_place(survey, groups, loss, (SpotPlace){function, placed->op, loss_text(loss), exposure});
        has_any = true;
    }
    return has_any;
}

static void add_places(const Survey *survey, Groups *groups, Function *function, Loss loss)
{
    if (add_noted_places(survey, groups, function, loss))
        return;
    SiteTest *is_at = site_test_for(loss);
    if (!is_at)
        add_place(
            survey, groups, loss,
            (SpotPlace){function, NULL, loss_text(loss), exposure_of_function(survey->exposures, function)});
    for (guint site = 0; is_at && site < function_site_count(function); site++)
        if (is_at(function, site))
            add_place(survey, groups, loss,
                      (SpotPlace){function, function_site(function, site), loss_text(loss),
                                  exposure_of_site(survey->exposures, function, site)});
}

static void add_spot(Survey *survey, GArray *places)
{
    places_sort(places);
    const SpotPlace *first = (const SpotPlace *)places->data;
    Loss loss = 0;
    while (loss_text(loss) != first->subject)
        loss++;
    g_autofree char *name = story_name(first->function);
    spots_add(survey->spots, SPOT_BOUND, places, g_strdup_printf("%s %s", name, first->subject),
              g_strdup(remedy_for(loss)));
}

/* The ledger lacks a call of what very many callers supply, which is not followed even for its exits. */
static guint64 losses_of(const Function *function)
{
    for (guint site = 0; function->has_special_calls && site < function_site_count(function); site++) {
        const Function *callee = function->callees[site];
        if (graph_is_given_code(function, function_site(function, site)->value, callee) &&
            (callee->traits & TRAIT_EXITS))
            return function->losses | loss_bit(LOSS_WIDE);
    }
    return function->losses;
}

void find_bounds(Survey *survey)
{
    const Codebase *codebase = survey->engine->codebase;
    g_auto(Groups) groups = groups_new();
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        guint64 losses = function_is_surveyed(function) ? losses_of(function) : 0;
        for (Loss loss = 0; losses >> loss; loss++)
            if (losses >> loss & 1)
                add_places(survey, &groups, function, loss);
    }
    for (guint i = 0; i < groups.lists->len; i++)
        add_spot(survey, groups.lists->pdata[i]);
}
