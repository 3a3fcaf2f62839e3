#include "rules/blind/spots.h"

#include "rules/support/story.h"

#include <string.h>

/* docs/blind-spots.md states these. */
enum { UNKNOWN_CALL_ENTRIES = 10, OTHER_ENTRIES = 25 };

static const char *const kind_names[SPOT_KIND_COUNT] = {[SPOT_UNMODELLED_LOCK] = "unmodelled-lock",
                                                        [SPOT_UNRECOGNISED_LOCK] = "unrecognised-lock",
                                                        [SPOT_HIDDEN_CODE] = "hidden-code",
                                                        [SPOT_UNKNOWN_CALL] = "unknown-call",
                                                        [SPOT_BOUND] = "bound"};

static void spot_free(gpointer data)
{
    Spot *spot = data;
    g_array_unref(spot->places);
    g_free(spot->cause);
    g_free(spot->remedy);
    g_free(spot);
}

GPtrArray *spots_new(void)
{
    return g_ptr_array_new_with_free_func(spot_free);
}

static int compare_numbers(guint a, guint b)
{
    return (a > b) - (a < b);
}

static int first_difference(const int *orders, gsize count)
{
    for (gsize i = 0; i < count; i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int compare_in_source(const SpotPlace *a, const SpotPlace *b)
{
    Place left = a->op ? a->op->place : a->function->body.place;
    Place right = b->op ? b->op->place : b->function->body.place;
    const int orders[] = {
        strcmp(function_file(a->function, left.file), function_file(b->function, right.file)),
        compare_numbers(left.line, right.line), compare_numbers(left.column, right.column),
        strcmp(a->subject, b->subject)};
    return first_difference(orders, G_N_ELEMENTS(orders));
}

static int compare_exposures(gconstpointer left, gconstpointer right)
{
    Exposure a = ((const SpotPlace *)left)->exposure;
    Exposure b = ((const SpotPlace *)right)->exposure;
    return a.stake != b.stake ? compare_numbers(a.stake, b.stake) : compare_numbers(a.distance, b.distance);
}

static int compare_copies(gconstpointer left, gconstpointer right)
{
    int order = compare_in_source(left, right);
    return order ? order : compare_exposures(left, right);
}

void places_sort(GArray *places)
{
    g_array_sort(places, compare_copies);
    SpotPlace *all = (SpotPlace *)places->data;
    guint count = 0;
    for (guint i = 0; i < places->len; i++)
        if (!count || compare_in_source(&all[count - 1], &all[i]))
            all[count++] = all[i];
    g_array_sort(g_array_set_size(places, count), compare_exposures);
}

void spots_add(GPtrArray *spots, SpotKind kind, GArray *places, char *cause, char *remedy)
{
    Spot *spot = g_new(Spot, 1);
    *spot = (Spot){kind, g_array_ref(places), cause, remedy};
    g_ptr_array_add(spots, spot);
}

/* A lock that is not seen hides all that happens under it. Then the nearer to a lock or a handler comes
 * first.
 */
static int compare_spots(gconstpointer left, gconstpointer right)
{
    const Spot *a = *(Spot *const *)left;
    const Spot *b = *(Spot *const *)right;
    const SpotPlace *first = (const SpotPlace *)a->places->data;
    const SpotPlace *second = (const SpotPlace *)b->places->data;
    const int orders[] = {
        compare_numbers(a->kind > SPOT_UNRECOGNISED_LOCK, b->kind > SPOT_UNRECOGNISED_LOCK),
        compare_numbers(first->exposure.stake >= STAKE_RELEASE, second->exposure.stake >= STAKE_RELEASE),
        compare_numbers(first->exposure.distance, second->exposure.distance),
        compare_numbers(first->exposure.stake, second->exposure.stake),
        compare_numbers(b->places->len, a->places->len),
        compare_numbers(a->kind, b->kind),
        compare_in_source(first, second),
        strcmp(a->cause, b->cause),
    };
    return first_difference(orders, G_N_ELEMENTS(orders));
}

static void add_places(BlindSpot *entry, const Spot *spot)
{
    for (guint i = 0; i < spot->places->len; i++) {
        const SpotPlace *place = &g_array_index(spot->places, SpotPlace, i);
        g_autofree char *when = exposure_text(place->exposure);
        story_add_step(entry->places, place->function, place->op,
                       g_strjoin(", ", place->subject, when, NULL));
    }
}

static BlindSpot *add_entry(Results *results, const Spot *spot)
{
    g_autofree char *when = exposure_text(g_array_index(spot->places, SpotPlace, 0).exposure);
    g_autofree char *text = g_strjoin("; it can run ", spot->cause, when, NULL);
    return results_add_blind_spot(results, kind_names[spot->kind], text, spot->remedy);
}

static BlindSpot *add_entry_for_rest(Results *results, SpotKind kind, guint count)
{
    g_autofree char *text = g_strdup_printf("%u more causes of this kind, which matter less", count);
    return results_add_blind_spot(results, kind_names[kind], text,
                                  "Remedy those above, and the next will be listed one by one.");
}

void spots_publish(GPtrArray *spots, Results *results)
{
    g_ptr_array_sort(spots, compare_spots);
    guint left[SPOT_KIND_COUNT] = {0};
    guint listed[SPOT_KIND_COUNT] = {0};
    BlindSpot *last[SPOT_KIND_COUNT] = {0};
    for (guint i = 0; i < spots->len; i++)
        left[((const Spot *)spots->pdata[i])->kind]++;
    for (guint i = 0; i < spots->len; i++) {
        const Spot *spot = spots->pdata[i];
        SpotKind kind = spot->kind;
        guint room = kind == SPOT_UNKNOWN_CALL ? UNKNOWN_CALL_ENTRIES : OTHER_ENTRIES;
        if (++listed[kind] <= room)
            last[kind] = listed[kind] == room && left[kind] > 1
                             ? add_entry_for_rest(results, kind, left[kind])
                             : add_entry(results, spot);
        left[kind]--;
        add_places(last[kind], spot);
    }
}
