#include "rules/engine/configurations/configurations.h"

#include "rules/engine/configurations/forms.h"

/* A bit for each configuration. */
typedef guint Mask;
enum { IS_SINGLE = 1 << MAX_CONFIGURATIONS }; /* on the mask of a unit that is no form */

/* What is known of the units that have one target, or one target and one set of flags. */
typedef struct {
    Mask home; /* where the first of them that is a form was put */
    Mask mask; /* where any that is a form is */
    guint form_count, single_count;
} Tally;

typedef struct {
    const Facts *facts;
    GHashTable *tallies; /* unit_setting or unit_target to Tally */
    Mask *masks;         /* by unit */
    Mask all;
} Plan;

static Tally *tally_of(const Plan *plan, gpointer key)
{
    if (!g_hash_table_contains(plan->tallies, key))
        g_hash_table_insert(plan->tallies, key, g_new0(Tally, 1));
    return g_hash_table_lookup(plan->tallies, key);
}

/* A form goes where others with its flags went, and the rest fill the gaps in order. That lines up targets
 * whose flags differ, since the same difference in flags gives the same order. */
static void place_forms(const Plan *plan, const GArray *forms)
{
    const guint *units = (const guint *)(void *)forms->data;
    Mask taken = 0;
    for (guint i = 0; i < forms->len; i++) {
        plan->masks[units[i]] = tally_of(plan, unit_setting(&plan->facts->units[units[i]]))->home & ~taken;
        taken |= plan->masks[units[i]];
    }
    for (guint i = 0; i < forms->len; i++) {
        Mask *mask = &plan->masks[units[i]];
        Mask lowest_free = ~taken & (taken + 1) & plan->all;
        if (!*mask)
            *mask = lowest_free ? lowest_free : 1U << i % MAX_CONFIGURATIONS;
        taken |= *mask;
        Tally *tally = tally_of(plan, unit_setting(&plan->facts->units[units[i]]));
        tally->home = tally->home ? tally->home : *mask;
    }
    plan->masks[units[0]] |= plan->all & ~taken;
}

static void count_unit(const Plan *plan, guint unit, gpointer key)
{
    Tally *tally = tally_of(plan, key);
    tally->mask |= plan->masks[unit];
    tally->form_count += plan->masks[unit] != 0;
    tally->single_count += plan->masks[unit] == 0;
}

/* A source with one form is in every configuration, unless most that are built like it have several. Then it
 * is one that the other configurations leave out. */
static Mask place_single(const Plan *plan, const FactUnit *unit)
{
    const Tally *tally = tally_of(plan, unit_setting(unit));
    if (!tally->form_count)
        tally = tally_of(plan, unit_target(unit));
    return tally->form_count > tally->single_count && !unit_has_main(plan->facts, unit) ? tally->mask
                                                                                        : plan->all;
}

static void place_units(const Plan *plan, const GPtrArray *sources)
{
    const Facts *facts = plan->facts;
    for (guint i = 0; i < sources->len; i++)
        place_forms(plan, sources->pdata[i]);
    for (guint i = 0; i < facts->unit_count; i++) {
        count_unit(plan, i, unit_setting(&facts->units[i]));
        count_unit(plan, i, unit_target(&facts->units[i]));
    }
    for (guint i = 0; i < facts->unit_count; i++)
        if (!plan->masks[i])
            plan->masks[i] = place_single(plan, &facts->units[i]) | IS_SINGLE;
}

typedef struct {
    GHashTable *named, *defined; /* sets of Key */
} Names;

static void note_names(const Facts *facts, RecordList list, const Names *names)
{
    for (guint i = 0; i < list.count; i++) {
        const Record *record = &facts->records[list.items[i]];
        g_hash_table_add(record->kind == RECORD_BODY ? names->defined : names->named,
                         GSIZE_TO_POINTER(record->key));
    }
}

static bool supplies_name(const Facts *facts, const FactUnit *unit, const Names *names)
{
    for (guint i = 0; i < unit->own.count; i++) {
        const Record *record = &facts->records[unit->own.items[i]];
        gpointer key = GSIZE_TO_POINTER(record->key);
        if (record->kind == RECORD_BODY && g_hash_table_contains(names->named, key) &&
            !g_hash_table_contains(names->defined, key))
            return true;
    }
    return false;
}

/* A configuration cannot have left out the only definition of a function that it calls. */
static void add_needed(const Plan *plan, Mask configuration)
{
    const Facts *facts = plan->facts;
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    Names names = {named, defined};
    for (guint i = 0; i < facts->unit_count; i++)
        if (plan->masks[i] & configuration)
            note_names(facts, facts->units[i].own, &names);
    for (bool grows = true; grows;) {
        grows = false;
        for (guint i = 0; i < facts->unit_count; i++)
            if ((plan->masks[i] & (configuration | IS_SINGLE)) == IS_SINGLE &&
                supplies_name(facts, &facts->units[i], &names)) {
                plan->masks[i] |= configuration;
                note_names(facts, facts->units[i].own, &names);
                grows = true;
            }
    }
}

static guint64 digest_of_list(const Facts *facts, RecordList list)
{
    guint64 digest = 0;
    for (guint i = 0; i < list.count; i++)
        digest += facts->records[list.items[i]].hash;
    return digest;
}

/* Of the code alone, whatever flags gave it. */
static gpointer digest_of_units(const Facts *facts, const GArray *units)
{
    guint64 digest = 0;
    for (guint i = 0; i < units->len; i++) {
        const FactUnit *unit = &facts->units[g_array_index(units, guint, i)];
        digest +=
            input_digest(unit->path, digest_of_list(facts, unit->own) + digest_of_list(facts, unit->shared));
    }
    return GSIZE_TO_POINTER(digest);
}

static GArray *units_in(const Plan *plan, Mask configuration)
{
    GArray *units = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < plan->facts->unit_count; i++)
        if (plan->masks[i] & configuration)
            g_array_append_val(units, i);
    return units;
}

GPtrArray *configurations_find(const Facts *facts)
{
    g_autoptr(GPtrArray) sources = forms_find(facts);
    guint count = sources->len ? MIN(((const GArray *)sources->pdata[0])->len, MAX_CONFIGURATIONS) : 1;
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree Mask *masks = g_new0(Mask, facts->unit_count + 1);
    Plan plan = {facts, tallies, masks, (1U << count) - 1};
    place_units(&plan, sources);

    GPtrArray *configurations = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        if (count > 1)
            add_needed(&plan, 1U << i);
        g_autoptr(GArray) units = units_in(&plan, 1U << i);
        if (count == 1 || g_hash_table_add(seen, digest_of_units(facts, units)))
            g_ptr_array_add(configurations, g_steal_pointer(&units));
    }
    return configurations;
}

typedef struct {
    const Facts *whole;
    Arena *arena;
    Record *records;
    guint count;
    guint32 *numbers;   /* by record of the whole: its index in `records` plus 1, or 0 */
    GHashTable *copies; /* the items of a list to those of its copy, so that what is shared stays so */
} Subset;

static RecordList copy_list(Subset *subset, RecordList list)
{
    guint32 *items = list.count ? g_hash_table_lookup(subset->copies, list.items) : NULL;
    if (items || !list.count)
        return (RecordList){items, list.count};
    items = ARENA_NEW(subset->arena, guint32, list.count);
    g_hash_table_insert(subset->copies, (void *)list.items, items);
    for (guint i = 0; i < list.count; i++) {
        guint32 *number = &subset->numbers[list.items[i]];
        if (!*number) {
            subset->records[subset->count++] = subset->whole->records[list.items[i]];
            *number = subset->count;
        }
        items[i] = *number - 1;
    }
    return (RecordList){items, list.count};
}

Facts facts_of_units(const Facts *facts, const GArray *units, Arena *arena)
{
    if (units->len == facts->unit_count)
        return *facts;
    g_autofree guint32 *numbers = g_new0(guint32, facts->record_count + 1);
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    Subset subset = {facts, arena, ARENA_NEW(arena, Record, facts->record_count), 0, numbers, copies};
    FactUnit *kept = ARENA_NEW(arena, FactUnit, units->len);
    for (guint i = 0; i < units->len; i++) {
        kept[i] = facts->units[g_array_index(units, guint, i)];
        kept[i].shared = copy_list(&subset, kept[i].shared);
        kept[i].own = copy_list(&subset, kept[i].own);
    }
    return (Facts){subset.records, subset.count, kept, units->len};
}
