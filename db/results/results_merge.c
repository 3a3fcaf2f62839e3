#include "db/results/results_merge.h"

#include "db/base/text.h"
#include "db/results/explanation.h"

#include <string.h>

static gboolean is_step_at(gconstpointer step, gconstpointer at)
{
    return location_compare(&((const Step *)step)->at, at) == 0;
}

static bool has_place(GPtrArray *steps, const Location *at)
{
    return g_ptr_array_find_with_equal_func(steps, at, is_step_at, NULL);
}

/* Moves each item of `more` to `items`, unless that has the same. Then `join`, if any, gets the two. */
static void merge_items(GPtrArray *items, GPtrArray *more, GEqualFunc is_same, void (*join)(void *, void *))
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_ptr_array_extend(known, items, NULL, NULL);
    for (guint i = 0; i < more->len;) {
        guint index;
        if (!g_ptr_array_find_with_equal_func(known, more->pdata[i], is_same, &index)) {
            g_ptr_array_add(items, g_ptr_array_steal_index(more, i));
            continue;
        }
        if (join)
            join(known->pdata[index], more->pdata[i]);
        i++;
    }
}

static gboolean same_step(gconstpointer a, gconstpointer b)
{
    return is_step_at(a, &((const Step *)b)->at);
}

static gboolean same_lock(gconstpointer a, gconstpointer b)
{
    return g_str_equal(((const HandlerLock *)a)->lock, ((const HandlerLock *)b)->lock);
}

static void join_locks(void *lock, void *other)
{
    merge_items(((HandlerLock *)lock)->exits, ((HandlerLock *)other)->exits, same_step, NULL);
}

static gboolean same_handler(gconstpointer left, gconstpointer right)
{
    const Handler *a = left;
    const Handler *b = right;
    return location_compare(&a->at, &b->at) == 0 && g_str_equal(a->name, b->name);
}

static void join_handlers(void *known, void *more)
{
    Handler *handler = known;
    Handler *other = more;
    merge_items(handler->locks, other->locks, same_lock, join_locks);
    if (!handler->waits)
        return;
    merge_items(handler->waits, other->waits, same_step, NULL);
    merge_items(handler->programs, other->programs, g_str_equal, NULL);
    strings_sort(handler->programs);
}

/* The text says how its worst place can run, which may differ for one cause. */
static gboolean same_spot(gconstpointer left, gconstpointer right)
{
    const BlindSpot *a = left;
    const BlindSpot *b = right;
    return g_str_equal(a->kind, b->kind) &&
           (g_str_equal(a->text, b->text) ||
            (g_str_equal(a->remedy, b->remedy) && has_place(a->places, &((Step *)b->places->pdata[0])->at)));
}

static void join_spots(void *spot, void *other)
{
    merge_items(((BlindSpot *)spot)->places, ((BlindSpot *)other)->places, same_step, NULL);
}

/* How sure it is that two findings are one. */
typedef enum { LIKE_NOT, LIKE_IN_OTHER_PLACE, LIKE_IN_PLACE, LIKE_IN_WORDS } Likeness;

/* Of a finding with no verdict, its words are all that it says. */
static Likeness likeness(const Finding *a, const Finding *b)
{
    if (!g_str_equal(a->rule, b->rule) || g_strcmp0(a->subject, b->subject) != 0)
        return LIKE_NOT;
    bool is_same_place = location_compare(&a->at, &b->at) == 0;
    if (is_same_place && g_strcmp0(a->message, b->message) == 0)
        return LIKE_IN_WORDS;
    if (!a->at.file || !finding_verdict_name(a))
        return LIKE_NOT;
    if (is_same_place)
        return LIKE_IN_PLACE;
    return has_place(a->other_places, &b->at) || has_place(b->other_places, &a->at) ? LIKE_IN_OTHER_PLACE
                                                                                    : LIKE_NOT;
}

static void take_names(GPtrArray *names, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        names_add(names, more->pdata[i]);
}

/* A finding that is shown does not stand for places or exceptions that would not be. */
static void take_places(Finding *finding, Finding *other)
{
    if (other->verdict == VERDICT_UNPROVEN && finding->verdict != VERDICT_UNPROVEN)
        return;
    take_names(finding->exceptions, other->exceptions);
    Step *first = steps_add(other->other_places);
    first->at = other->at;
    other->at.file = NULL;
    first->function = g_steal_pointer(&other->function);
    guint own;
    if (g_ptr_array_find_with_equal_func(other->other_places, &finding->at, is_step_at, &own))
        g_ptr_array_remove_index(other->other_places, own);
    merge_items(finding->other_places, other->other_places, same_step, NULL);
    steps_sort(finding->other_places);
    finding->count = MAX(MAX(finding->count, other->count), finding->other_places->len + 1);
}

/* Returns the better, and frees the other. */
static Finding *join_findings(Finding *a, Finding *b)
{
    bool is_first = a->is_silenced != b->is_silenced ? b->is_silenced : finding_compare(a, b) <= 0;
    Finding *better = is_first ? a : b;
    Finding *other = is_first ? b : a;
    if (location_compare(&a->at, &b->at) == 0 && g_strcmp0(a->signature, b->signature) == 0)
        take_names(better->overloads, other->overloads);
    take_places(better, other);
    finding_free(other);
    return better;
}

/* Each finding pairs with at most one of the other side, since one side's own are all distinct. */
static void merge_findings(GPtrArray *findings, GPtrArray *more)
{
    guint count = findings->len;
    g_autofree bool *is_paired = g_new0(bool, count + 1);
    for (Likeness wanted = LIKE_IN_WORDS; wanted > LIKE_NOT; wanted--)
        for (guint i = 0; i < more->len; i++)
            for (guint k = 0; k < count && more->pdata[i]; k++)
                if (!is_paired[k] && likeness(findings->pdata[k], more->pdata[i]) == wanted) {
                    findings->pdata[k] = join_findings(findings->pdata[k], g_steal_pointer(&more->pdata[i]));
                    is_paired[k] = true;
                }
    for (guint i = 0; i < more->len; i++)
        if (more->pdata[i])
            g_ptr_array_add(findings, g_steal_pointer(&more->pdata[i]));
}

void results_merge(Results *results, Results *more)
{
    merge_findings(results->findings, more->findings);
    results_sort(results);
    merge_items(results->handlers, more->handlers, same_handler, join_handlers);
    merge_items(results->blind_spots, more->blind_spots, same_spot, join_spots);
    merge_items(results->limitations, more->limitations, g_str_equal, NULL);
    strings_sort(results->limitations);
    results->lock_count = MAX(results->lock_count, more->lock_count);
    explanations_merge(results->explanations, more->explanations);
    results_free(more);
}
