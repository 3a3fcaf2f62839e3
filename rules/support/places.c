#include "rules/support/places.h"

#include "rules/support/story.h"

typedef struct {
    Site site;
    GPtrArray *exceptions[VERDICT_UNPROVEN + 1]; /* char *: those with that verdict or a better one */
} Known;

struct Places {
    GHashTable *known; /* a hash of a place to its Known */
};

static void known_free(gpointer data)
{
    Known *known = data;
    for (gsize i = 0; i < G_N_ELEMENTS(known->exceptions); i++)
        g_ptr_array_unref(known->exceptions[i]);
    g_free(known);
}

Places *places_new(void)
{
    Places *places = g_new(Places, 1);
    places->known = g_hash_table_new_full(NULL, NULL, NULL, known_free);
    return places;
}

void places_free(Places *places)
{
    g_hash_table_unref(places->known);
    g_free(places);
}

static gpointer key_of_site(Site site)
{
    Place place = site.op ? site.op->place : site.function->body.place;
    return GSIZE_TO_POINTER(
        hash_mix(site.function->body.keys[place.file], (guint64)place.line << 32 | place.column));
}

void places_add(Places *places, Site site, const char *exception)
{
    Known *known = g_hash_table_lookup(places->known, key_of_site(site));
    if (!known) {
        known = g_new(Known, 1);
        known->site = site;
        for (gsize i = 0; i < G_N_ELEMENTS(known->exceptions); i++)
            known->exceptions[i] = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(places->known, key_of_site(site), known);
    }
    if (site.verdict < known->site.verdict)
        known->site = site;
    for (gsize i = site.verdict; exception && i < G_N_ELEMENTS(known->exceptions); i++)
        names_add(known->exceptions[i], exception);
}

bool places_have(const Places *places, Site site, const char *exception)
{
    const Known *known = g_hash_table_lookup(places->known, key_of_site(site));
    return known && (exception ? names_have(known->exceptions[site.verdict], exception)
                               : known->site.verdict <= site.verdict);
}

static void add_place(Finding *finding, const Site *site)
{
    story_add_step(finding->other_places, site->function, site->op, NULL);
    guint last = finding->other_places->len - 1;
    if (location_compare(&((Step *)finding->other_places->pdata[last])->at, &finding->at) == 0)
        g_ptr_array_remove_index(finding->other_places, last);
}

void places_describe(const Places *places, Finding *finding)
{
    Verdict worst = MAX(finding->verdict, VERDICT_PLAUSIBLE);
    GHashTableIter all;
    gpointer value;
    for (g_hash_table_iter_init(&all, places->known); g_hash_table_iter_next(&all, NULL, &value);) {
        const Known *known = value;
        if (known->site.verdict <= worst || known->site.is_silenced)
            add_place(finding, &known->site);
        for (guint i = 0; !known->site.is_silenced && i < known->exceptions[worst]->len; i++)
            names_add(finding->exceptions, known->exceptions[worst]->pdata[i]);
    }
    steps_sort(finding->other_places);
    finding->count = MAX(finding->count, finding->other_places->len + 1);
}
