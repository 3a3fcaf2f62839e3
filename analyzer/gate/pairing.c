#include "analyzer/gate/pairing.h"

#include "analyzer/triage/fingerprint.h"

#include <string.h>

/* What two findings, or two places, can have in common. */
typedef enum {
    SAME_FILE = 1 << 0,
    SAME_FUNCTION = 1 << 1,
    SAME_OVERLOAD = 1 << 2,
    SAME_SUBJECT = 1 << 3,
    SAME_LINE = 1 << 4, /* it is unchanged, or the one replaces the other */
    SAME_TEXT = 1 << 5, /* of the line, blanks aside */
} Likeness;

enum { SAME_CODE = SAME_FUNCTION | SAME_OVERLOAD };

/* The surest come first, so that a guess only chooses among what is left. */
static const guint finding_passes[] = {
    SAME_FILE | SAME_CODE | SAME_SUBJECT | SAME_LINE | SAME_TEXT,
    SAME_FILE | SAME_CODE | SAME_SUBJECT | SAME_LINE,
    SAME_FILE | SAME_CODE | SAME_SUBJECT | SAME_TEXT,
    SAME_FILE | SAME_CODE | SAME_SUBJECT,
    SAME_FILE | SAME_SUBJECT | SAME_LINE,  /* the function has another name, or other parameters */
    SAME_FILE | SAME_FUNCTION | SAME_LINE, /* the subject has another name */
    SAME_FILE | SAME_LINE | SAME_TEXT,     /* both have, as when their class is renamed */
    SAME_CODE | SAME_SUBJECT | SAME_TEXT,  /* the function is in another file */
};

static const guint place_passes[] = {SAME_FILE | SAME_LINE | SAME_TEXT, SAME_FUNCTION | SAME_TEXT,
                                     SAME_FILE | SAME_LINE};

/* A finding or a place, in the terms of the base. */
typedef struct Item {
    const void *origin; /* the Finding or the Location */
    const char *rule, *file, *signature;
    char *function, *subject, *text;
    Lines lines;
    struct Item *partner;
} Item;

static void item_free(void *data)
{
    Item *item = data;
    g_free(item->function);
    g_free(item->subject);
    g_free(item->text);
    g_free(item);
}

static char *without_blanks(const char *line)
{
    GString *dense = g_string_new(NULL);
    for (; line && *line; line++)
        if (!g_ascii_isspace(*line))
            g_string_append_c(dense, *line);
    return g_string_free(dense, FALSE);
}

/* `diff` is NULL for the base. */
static Item *add_item(GPtrArray *items, const Location *at, const char *function, Checkout *text,
                      const Diff *diff)
{
    Item *item = g_new0(Item, 1);
    item->origin = at;
    item->file = diff ? diff_old_name(diff, at->file) : at->file;
    item->lines = diff ? diff_old_lines(diff, at->file, at->line) : (Lines){at->line, at->line};
    item->function = fingerprint_stable_name(function);
    item->text = without_blanks(checkout_line(text, at->file, at->line));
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
        item->signature = finding->signature;
        item->subject = fingerprint_stable_name(finding->subject);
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
    const char *parts[] = {item->file, item->function, item->signature, item->subject, NULL, item->text};
    GString *key = g_string_new(item->rule);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_printf(key, "\n%s", (likeness >> i & 1) && parts[i] ? parts[i] : "");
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

static void pair_from(const GPtrArray *group, Item *item, guint likeness)
{
    for (guint i = 0; group && i < group->len && !item->partner; i++) {
        Item *old = group->pdata[i];
        bool is_in_place = old->lines.first >= item->lines.first && old->lines.first <= item->lines.last;
        if (!old->partner && (is_in_place || !(likeness & SAME_LINE))) {
            item->partner = old;
            old->partner = item;
        }
    }
}

static void pair_items(const GPtrArray *before, const GPtrArray *after, guint likeness)
{
    g_autoptr(GHashTable) groups = group_unpaired(before, likeness);
    for (guint i = 0; i < after->len; i++) {
        Item *item = after->pdata[i];
        g_autofree char *key = item->partner ? NULL : key_of(item, likeness);
        pair_from(key ? g_hash_table_lookup(groups, key) : NULL, item, likeness);
    }
}

const Finding **pair_findings(const Sides *sides)
{
    g_autoptr(GPtrArray) before = items_of_findings(sides->before, sides->before_text, NULL);
    g_autoptr(GPtrArray) after = items_of_findings(sides->after, sides->after_text, sides->diff);
    for (gsize i = 0; i < G_N_ELEMENTS(finding_passes); i++)
        pair_items(before, after, finding_passes[i]);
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
        pair_items(old, new, place_passes[i]);
    for (guint i = 0; i < new->len; i++) {
        const Item *place = new->pdata[i];
        if (!place->partner)
            return place->origin;
    }
    return NULL;
}
