/* The blind spots that an answer rests on. */
#include "rules/answers/inquiry.h"
#include "rules/blind/survey.h"
#include "rules/engine/graph/graph.h"

#include <string.h>

/* docs/limits.md states this. */
enum { MAX_SPOTS = 5 };

static GPtrArray *find_starts(const Inquiry *inquiry)
{
    Engine *engine = inquiry->desk->engine;
    const Walk *above = &inquiry->above;
    GPtrArray *starts = g_ptr_array_new();
    for (guint i = 0; i < above->functions->len && walk_starts_at(above, above->functions->pdata[i]); i++)
        g_ptr_array_add(starts, above->functions->pdata[i]);
    for (guint i = 0; i < inquiry->relied_on->len; i++) {
        const HeldSite *held = inquiry->relied_on->pdata[i];
        g_ptr_array_add(starts, held->function->callees[held->site]);
        g_ptr_array_add(starts, graph_indirect_callee(engine->codebase, held->function, held->site));
    }
    for (guint i = 0; inquiry->needs_handlers && i < engine->handlers->len; i++)
        g_ptr_array_add(starts, ((const ExitHandler *)engine->handlers->pdata[i])->code);
    return starts;
}

static bool is_relied_on(const Inquiry *inquiry, const Function *function, const Op *op)
{
    for (guint i = 0; i < inquiry->relied_on->len; i++) {
        const HeldSite *held = inquiry->relied_on->pdata[i];
        if (held->function == function && (!op || op == function_site(function, held->site)))
            return true;
    }
    return false;
}

/* A caller's lock that is not understood may be held, and a handler that is not known may take any. */
static bool matters(const Inquiry *inquiry, const Walk *below, const Spot *spot, const SpotPlace *place)
{
    if (walk_has(below, place->function) || is_relied_on(inquiry, place->function, place->op))
        return true;
    if (place->exposure.stake == STAKE_EXIT && !place->exposure.origin)
        return inquiry->needs_handlers;
    return spot->kind <= SPOT_UNRECOGNISED_LOCK && walk_has(&inquiry->above, place->function) &&
           (walk_origin(&inquiry->above, place->function)->traits & (TRAIT_EXITS | TRAIT_LOCKS));
}

static guint distance_of(const Walk *below, const Function *function)
{
    guint distance = !walk_has(below, function);
    while ((function = g_hash_table_lookup(below->links, function)))
        distance++;
    return distance;
}

typedef struct {
    const Spot *spot;
    const SpotPlace *place;
    guint distance;
} Nearest;

static int compare_nearest(gconstpointer left, gconstpointer right)
{
    return (int)((const Nearest *)left)->distance - (int)((const Nearest *)right)->distance;
}

static GArray *nearest_places(const Inquiry *inquiry, const Walk *below)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Nearest));
    for (guint i = 0; i < inquiry->desk->spots->len; i++) {
        Nearest nearest = {inquiry->desk->spots->pdata[i], NULL, G_MAXUINT};
        for (guint k = 0; k < nearest.spot->places->len; k++) {
            const SpotPlace *place = &g_array_index(nearest.spot->places, SpotPlace, k);
            if (matters(inquiry, below, nearest.spot, place) &&
                distance_of(below, place->function) < nearest.distance)
                nearest = (Nearest){nearest.spot, place, distance_of(below, place->function)};
        }
        if (nearest.place)
            g_array_append_val(all, nearest);
    }
    g_array_sort(all, compare_nearest);
    return all;
}

static void add_spot(Inquiry *inquiry, const Spot *spot, const SpotPlace *place)
{
    g_autofree char *name = story_name(place->function);
    char *text =
        spot->kind == SPOT_BOUND ? g_strjoin(" ", name, place->subject, NULL) : g_strdup(spot->cause);
    explanation_add_reason(inquiry->out,
                           (Reason){REASON_BLIND_SPOT, NULL, text, story_location(place->function, place->op),
                                    .remedy = g_strdup(spot->remedy)});
}

/* The system's headers declare too much that is harmless. */
static bool is_unknown(const Function *callee)
{
    return callee && callee->kind == FUNCTION_OUTSIDE && !callee->model && !callee->throw_model &&
           !function_has(callee, SYMBOL_SYSTEM | SYMBOL_INERT | SYMBOL_IMPLICIT) &&
           !g_str_has_prefix(callee->sym->symbol.name, "__builtin_") && !(callee->traits & TRAIT_EXITS);
}

/* A blind spot may be at that call, or have a model for the function, as for the release of a lock. */
static bool is_told(const Explanation *explanation, const Location *at, const char *name)
{
    g_autoptr(GString) row = g_string_new(NULL);
    append_match(row, name);
    for (guint i = 0; i < explanation->reasons->len; i++) {
        const Reason *reason = explanation->reasons->pdata[i];
        if (reason->kind == REASON_BLIND_SPOT &&
            (location_compare(&reason->at, at) == 0 || strstr(reason->remedy, row->str)))
            return true;
    }
    return false;
}

/* `first` is set to the place of the first that is added to `names`. */
static void find_unknown(const Inquiry *inquiry, const Function *function, guint site, GPtrArray *names,
                         Location *first)
{
    const Function *callee = function->callees[site];
    if (!is_unknown(callee) ||
        g_ptr_array_find_with_equal_func(names, callee->sym->symbol.name, g_str_equal, NULL))
        return;
    Location at = story_location(function, function_site(function, site));
    if (!is_told(inquiry->out, &at, callee->sym->symbol.name))
        g_ptr_array_add(names, (char *)callee->sym->symbol.name);
    if (names->len && !first->file)
        *first = at;
    else
        g_free(at.file);
}

/* A check does not count these as blind spots, as there are very many. */
static void add_unknown_functions(Inquiry *inquiry, const Walk *below)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    Location first = {0};
    for (guint i = 0; i < inquiry->relied_on->len; i++) {
        const HeldSite *held = inquiry->relied_on->pdata[i];
        find_unknown(inquiry, held->function, held->site, names, &first);
    }
    for (guint i = 0; i < below->functions->len; i++) {
        const Function *function = below->functions->pdata[i];
        for (guint site = 0; function_is_surveyed(function) && site < function_site_count(function); site++)
            find_unknown(inquiry, function, site, names, &first);
    }
    if (!names->len)
        return;
    g_autofree char *list = quoted_names(names);
    g_autoptr(GString) rows = g_string_new(NULL);
    append_match(rows, names->pdata[0]);
    g_string_append(rows, "\n    exits: exit");
    char *text =
        g_strdup_printf("there is no body and no model for %s, so such a call is taken to return", list);
    char *remedy =
        remedy_with_models("Add the source or the shared object, or say in .exitlint.yml what it can do. A "
                           "row with no action says that it is harmless.",
                           rows);
    explanation_add_reason(inquiry->out, (Reason){REASON_BLIND_SPOT, NULL, text, first, .remedy = remedy});
}

void explain_unseen(Inquiry *inquiry)
{
    g_autoptr(GPtrArray) starts = find_starts(inquiry);
    g_auto(Walk) below = walk_down(inquiry->desk->engine->codebase, starts);
    g_autoptr(GArray) nearest = nearest_places(inquiry, &below);
    for (guint i = 0; i < MIN(nearest->len, MAX_SPOTS); i++)
        add_spot(inquiry, g_array_index(nearest, Nearest, i).spot, g_array_index(nearest, Nearest, i).place);
    inquiry->out->untold += nearest->len - MIN(nearest->len, MAX_SPOTS);
    add_unknown_functions(inquiry, &below);
}
