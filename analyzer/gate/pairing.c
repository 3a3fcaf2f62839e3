#include "analyzer/gate/pairing.h"

#include "analyzer/gate/renamed.h"
#include "analyzer/gate/wording.h"
#include "analyzer/triage/fingerprint.h"

/* What two findings, or two places, can have in common. Those up to SAME_TWIN are words that must be equal.
 */
enum { FILE_NAME, FUNCTION, OVERLOAD, SUBJECT, TEXT, CALLEE, SHAPE, PASSAGE, TWIN, WORD_COUNT };
enum {
    SAME_FILE = 1 << FILE_NAME,
    SAME_FUNCTION = 1 << FUNCTION,
    SAME_CODE = SAME_FUNCTION | 1 << OVERLOAD,
    SAME_SUBJECT = 1 << SUBJECT,
    SAME_TEXT = 1 << TEXT,
    SAME_CALLEE = 1 << CALLEE,
    SAME_SHAPE = 1 << SHAPE,
    SAME_PASSAGE = 1 << PASSAGE,
    SAME_TWIN = 1 << TWIN,         /* the line is unchanged, or replaced line for line */
    SAME_HUNK = 1 << WORD_COUNT,   /* it is unchanged, or among those that the new one replaces */
    NAME_IS_GONE = SAME_HUNK << 1, /* the old function's file no longer names it */
};

/* The surest come first, so that a guess only chooses among what is left. */
static const guint finding_passes[] = {
    SAME_FILE | SAME_CODE | SAME_SUBJECT | SAME_HUNK | SAME_TEXT,
    SAME_FILE | SAME_CODE | SAME_SUBJECT | SAME_HUNK,
    SAME_FILE | SAME_CODE | SAME_SUBJECT | SAME_TEXT,
    SAME_FILE | SAME_CODE | SAME_SUBJECT,
    SAME_FILE | SAME_FUNCTION | SAME_HUNK, /* it has other parameters, or the subject another name */
    SAME_FILE | SAME_SUBJECT | SAME_HUNK | SAME_CALLEE, /* the function has another name */
    SAME_FILE | SAME_HUNK | SAME_TEXT,                  /* both have, as when their class is renamed */
    SAME_FILE | SAME_TWIN | SAME_SHAPE | NAME_IS_GONE,  /* the callee has too */
    SAME_CODE | SAME_SUBJECT | SAME_CALLEE,             /* the function is in another file */
    SAME_SUBJECT | SAME_PASSAGE | NAME_IS_GONE,         /* it was both moved and renamed */
};

static const guint place_passes[] = {
    SAME_FILE | SAME_HUNK | SAME_TEXT, SAME_FUNCTION | SAME_TEXT, SAME_FILE | SAME_HUNK | SAME_CALLEE,
    SAME_FUNCTION | SAME_CALLEE,       SAME_FILE | SAME_HUNK,     SAME_PASSAGE,
};

/* A finding or a place, in the terms of the base. */
typedef struct Item {
    const void *origin; /* the Finding or the Location */
    const char *rule;   /* NULL for a place */
    char *words[WORD_COUNT];
    Lines lines;
    struct Item *partner;
} Item;

static void item_free(void *data)
{
    for (guint i = 0; i < WORD_COUNT; i++)
        g_free(((Item *)data)->words[i]);
    g_free(data);
}

/* `diff` is NULL for the base. */
static Item *add_item(GPtrArray *items, const Location *at, const char *function, Checkout *text,
                      const Diff *diff)
{
    Item *item = g_new0(Item, 1);
    item->origin = at;
    item->lines = diff ? diff_old_lines(diff, at->file, at->line) : (Lines){at->line, at->line};
    item->words[FILE_NAME] = g_strdup(diff ? diff_old_name(diff, at->file) : at->file);
    item->words[FUNCTION] = fingerprint_stable_name(function);
    item->words[TEXT] = wording_of_line(text, at);
    item->words[CALLEE] = wording_of_callee(text, at);
    item->words[SHAPE] = wording_of_shape(text, at);
    item->words[PASSAGE] = wording_of_passage(text, at);
    item->words[TWIN] = g_strdup_printf("%u", diff ? diff_old_twin(diff, at->file, at->line) : at->line);
    g_ptr_array_add(items, item);
    return item;
}

static GPtrArray *items_of_findings(const Results *results, Checkout *text, const Diff *diff)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(item_free);
    for (guint i = 0; i < results->findings->len; i++) {
        const Finding *finding = results->findings->pdata[i];
        Item *item = add_item(items, &finding->at, finding->function, text, diff);
        item->origin = finding;
        item->rule = finding->rule;
        item->words[OVERLOAD] = g_strdup(finding->signature);
        item->words[SUBJECT] = fingerprint_stable_name(finding->subject);
    }
    return items;
}

static GPtrArray *items_of_places(const Finding *finding, Checkout *text, const Diff *diff)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(item_free);
    add_item(items, &finding->at, finding->function, text, diff);
    for (guint i = 0; i < finding->other_places->len; i++) {
        const Step *place = finding->other_places->pdata[i];
        add_item(items, &place->at, place->function, text, diff);
    }
    return items;
}

static char *key_of(const Item *item, guint likeness)
{
    GString *key = g_string_new(item->rule);
    for (guint i = 0; i < WORD_COUNT; i++)
        g_string_append(g_string_append_c(key, '\n'),
                        (likeness >> i & 1) && item->words[i] ? item->words[i] : "");
    return g_string_free(key, FALSE);
}

static GHashTable *group_unpaired(const GPtrArray *items, guint likeness)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < items->len; i++) {
        Item *item = items->pdata[i];
        if (item->partner)
            continue;
        g_autofree char *key = key_of(item, likeness);
        GPtrArray *group = g_hash_table_lookup(groups, key);
        if (!group)
            g_hash_table_insert(groups, g_steal_pointer(&key), group = g_ptr_array_new());
        g_ptr_array_add(group, item);
    }
    return groups;
}

/* A finding's exceptions are compared once it is paired. */
static bool has_other_subject(const Sides *sides, const Item *old, const Item *item)
{
    const Finding *before = old->origin;
    return old->rule && !before->exceptions->len && !g_str_equal(old->words[SUBJECT], item->words[SUBJECT]) &&
           !subject_is_renamed(sides, before, item->origin);
}

static bool fits(const Sides *sides, const Item *old, const Item *item, guint likeness)
{
    bool is_in_hunk = old->lines.first >= item->lines.first && old->lines.first <= item->lines.last;
    if (old->partner || ((likeness & SAME_HUNK) && !is_in_hunk) || has_other_subject(sides, old, item))
        return false;
    return !(likeness & NAME_IS_GONE) ||
           checkout_lacks_name(sides->after_text, old->words[FILE_NAME], old->words[FUNCTION]);
}

static void pair_from(const Sides *sides, const GPtrArray *group, Item *item, guint likeness)
{
    for (guint i = 0; group && i < group->len && !item->partner; i++) {
        Item *old = group->pdata[i];
        if (fits(sides, old, item, likeness)) {
            item->partner = old;
            old->partner = item;
        }
    }
}

static void pair_items(const Sides *sides, const GPtrArray *before, const GPtrArray *after, guint likeness)
{
    g_autoptr(GHashTable) groups = group_unpaired(before, likeness);
    for (guint i = 0; i < after->len; i++) {
        Item *item = after->pdata[i];
        g_autofree char *key = item->partner ? NULL : key_of(item, likeness);
        pair_from(sides, key ? g_hash_table_lookup(groups, key) : NULL, item, likeness);
    }
}

const Finding **pair_findings(const Sides *sides)
{
    g_autoptr(GPtrArray) before = items_of_findings(sides->before, sides->before_text, NULL);
    g_autoptr(GPtrArray) after = items_of_findings(sides->after, sides->after_text, sides->diff);
    for (gsize i = 0; i < G_N_ELEMENTS(finding_passes); i++)
        pair_items(sides, before, after, finding_passes[i]);
    const Finding **pairs = g_new0(const Finding *, after->len + 1);
    for (guint i = 0; i < after->len; i++) {
        const Item *partner = ((const Item *)after->pdata[i])->partner;
        pairs[i] = partner ? partner->origin : NULL;
    }
    return pairs;
}

const Location *find_new_place(const Sides *sides, const Finding *before, const Finding *after)
{
    g_autoptr(GPtrArray) old = items_of_places(before, sides->before_text, NULL);
    g_autoptr(GPtrArray) new = items_of_places(after, sides->after_text, sides->diff);
    for (gsize i = 0; i < G_N_ELEMENTS(place_passes); i++)
        pair_items(sides, old, new, place_passes[i]);
    for (guint i = 0; i < new->len; i++) {
        const Item *place = new->pdata[i];
        if (!place->partner)
            return place->origin;
    }
    return NULL;
}
