#include "analyzer/outcomes/seal.h"

#include "analyzer/triage/fingerprint.h"
#include "db/store/store_outcomes.h"

#include <string.h>
#include <xxhash.h>

#define SEAL_TYPE "(ta(ayuuut))"
#define PASSAGE_FORMAT "(^ayuuut)"

struct Seal {
    guint64 story;
    GArray *passages;
};

/* Step *, borrowed. */
static GPtrArray *story_steps(const Finding *finding)
{
    GPtrArray *steps = g_ptr_array_new();
    for (guint i = 0; i < finding->parts->len; i++)
        g_ptr_array_extend(steps, ((const StoryPart *)finding->parts->pdata[i])->steps, NULL, NULL);
    return steps;
}

/* A name can hold a line, as that of a lambda does. */
static guint64 hash_words(const char *words, guint64 hash)
{
    g_autofree char *stable = fingerprint_stable_name(words);
    return XXH3_64bits_withSeed(stable, strlen(stable) + 1, hash);
}

static guint64 story_digest(const Finding *finding)
{
    g_autoptr(GPtrArray) steps = story_steps(finding);
    guint64 hash = hash_words(finding->trigger.text, 0);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        guint32 offset = step->first_line ? step->at.line - step->first_line : 0;
        hash = hash_words(step->text, hash_words(step->function, hash_words(step->at.file, hash)));
        hash = XXH3_64bits_withSeed(&offset, sizeof offset, hash);
    }
    return hash;
}

/* The function that holds the place. A line of the project that is in none, such as a static's, stands alone.
 */
static void add_place(Seal *seal, Store *store, Checkout *checkout, const Location *at)
{
    guint first = at->line;
    guint last = at->line;
    if (at->file && (store_function_at(store, at, &first, &last) || !g_path_is_absolute(at->file)))
        passages_add(seal->passages, checkout, at->file, first, last);
}

static bool has_extent(const Step *step)
{
    return step->at.file && step->first_line && !step->in_system_header;
}

Seal *seal_new(const Finding *finding, Store *store, Checkout *checkout, const Defines *defines)
{
    const Confirmation *confirmation = finding->confirmation;
    Seal *seal = g_new(Seal, 1);
    *seal = (Seal){story_digest(finding), passages_new()};
    g_autoptr(GPtrArray) steps = story_steps(finding);
    g_ptr_array_extend(steps, confirmation->stack, NULL, NULL);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        if (has_extent(step))
            passages_add(seal->passages, checkout, step->at.file, step->first_line, step->last_line);
        else
            add_place(seal, store, checkout, &step->at);
    }
    add_place(seal, store, checkout, &finding->trigger.at);
    add_place(seal, store, checkout, &confirmation->injected_at);
    defines_add_named(defines, seal->passages);
    return seal;
}

void seal_free(Seal *seal)
{
    if (!seal)
        return;
    g_array_unref(seal->passages);
    g_free(seal);
}

GBytes *seal_to_bytes(const Seal *seal)
{
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a(ayuuut)"));
    for (guint i = 0; i < seal->passages->len; i++) {
        const Passage *passage = &g_array_index(seal->passages, Passage, i);
        g_variant_builder_add(&list, PASSAGE_FORMAT, passage->file, passage->first, passage->count,
                              passage->head, passage->hash);
    }
    g_autoptr(GVariant) value = g_variant_ref_sink(g_variant_new(SEAL_TYPE, seal->story, &list));
    return g_variant_get_data_as_bytes(value);
}

Seal *seal_from_bytes(GBytes *bytes)
{
    g_autoptr(GVariant) value =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SEAL_TYPE), bytes, FALSE));
    g_autoptr(GVariantIter) list = NULL;
    Seal *seal = g_new(Seal, 1);
    seal->passages = passages_new();
    g_variant_get(value, SEAL_TYPE, &seal->story, &list);
    Passage passage;
    while (g_variant_iter_next(list, PASSAGE_FORMAT, &passage.file, &passage.first, &passage.count,
                               &passage.head, &passage.hash))
        g_array_append_val(seal->passages, passage);
    return seal;
}

/* `starts` has the new first line of each passage. */
static void move_place(const GArray *passages, const guint *starts, Location *at)
{
    const Passage *passage = passages_at(passages, at->file, at->line);
    if (passage)
        at->line = starts[passage - (const Passage *)passages->data] + (at->line - passage->first);
}

bool seal_follow(Seal *seal, Checkout *checkout, Confirmation *confirmation)
{
    GArray *passages = seal->passages;
    g_autofree guint *starts = g_new0(guint, passages->len + 1);
    for (guint i = 0; i < passages->len; i++) {
        starts[i] = passage_find(&g_array_index(passages, Passage, i), checkout);
        if (!starts[i])
            return false;
    }
    move_place(passages, starts, &confirmation->injected_at);
    for (guint i = 0; i < confirmation->stack->len; i++)
        move_place(passages, starts, &((Step *)confirmation->stack->pdata[i])->at);
    for (guint i = 0; i < passages->len; i++)
        g_array_index(passages, Passage, i).first = starts[i];
    return true;
}

bool seal_has_story(const Seal *seal, const Finding *finding)
{
    return seal->story == story_digest(finding);
}

bool seal_covers(const Seal *seal, Checkout *checkout, const Finding *finding)
{
    g_autoptr(GPtrArray) steps = story_steps(finding);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        if (has_extent(step) && checkout_line(checkout, step->at.file, step->first_line) &&
            !passages_at(seal->passages, step->at.file, step->first_line))
            return false;
    }
    return true;
}
