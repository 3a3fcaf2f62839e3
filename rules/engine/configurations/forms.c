#include "rules/engine/configurations/forms.h"

#include <string.h>

gpointer unit_target(const FactUnit *unit)
{
    return GSIZE_TO_POINTER(input_digest(unit->target ? unit->target : "", 0));
}

gpointer unit_setting(const FactUnit *unit)
{
    return GSIZE_TO_POINTER(input_digest(unit->target ? unit->target : "", ~unit->flags));
}

bool unit_has_main(const Facts *facts, const FactUnit *unit)
{
    Key main = key_of(0, "main");
    for (guint i = 0; i < unit->own.count; i++) {
        const Record *record = &facts->records[unit->own.items[i]];
        if (record->key == main && record->kind == RECORD_BODY)
            return true;
    }
    return false;
}

/* Without the folder of its build. */
static const char *target_name(const FactUnit *unit)
{
    const char *slash = unit->target ? strrchr(unit->target, '/') : NULL;
    return slash ? slash + 1 : unit->target;
}

/* The units of each source that targets of one name have more than once. */
static GPtrArray *find_repeats(const Facts *facts)
{
    GPtrArray *repeats = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < facts->unit_count; i++) {
        g_autofree char *name = g_strjoin("//", facts->units[i].path, target_name(&facts->units[i]), NULL);
        GArray *units = g_hash_table_lookup(by_name, name);
        if (!units)
            g_hash_table_insert(by_name, g_steal_pointer(&name), units = g_array_new(FALSE, FALSE, sizeof i));
        if (g_array_append_val(units, i)->len == 2)
            g_ptr_array_add(repeats, g_array_ref(units));
    }
    return repeats;
}

/* A hash key for the start of a target's name. */
static gpointer folder_key(const char *target, const char *end)
{
    g_autofree char *folder = g_strndup(target, (gsize)(end - target));
    return GSIZE_TO_POINTER(input_digest(folder, 0));
}

/* The settings and the build folders that have a main which is built only once. */
static GHashTable *find_programs(const Facts *facts, const GPtrArray *repeats)
{
    g_autofree bool *is_repeated = g_new0(bool, facts->unit_count + 1);
    for (guint i = 0; i < repeats->len; i++) {
        const GArray *units = repeats->pdata[i];
        for (guint k = 0; k < units->len; k++)
            is_repeated[g_array_index(units, guint, k)] = true;
    }
    GHashTable *programs = g_hash_table_new(NULL, NULL);
    for (guint i = 0; repeats->len && i < facts->unit_count; i++)
        if (!is_repeated[i] && unit_has_main(facts, &facts->units[i])) {
            const FactUnit *unit = &facts->units[i];
            g_hash_table_add(programs, unit_setting(unit));
            if (unit->target)
                g_hash_table_add(programs, folder_key(unit->target, target_name(unit)));
        }
    return programs;
}

/* The keys of the functions that a unit defines and no other in its program may. Loading reports damage. */
static GHashTable *find_exports(const Facts *facts, const FactUnit *unit)
{
    g_autoptr(GHashTable) bodies = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < unit->own.count; i++)
        if (facts->records[unit->own.items[i]].kind == RECORD_BODY)
            g_hash_table_add(bodies, GSIZE_TO_POINTER(facts->records[unit->own.items[i]].key));
    GHashTable *exports = g_hash_table_new(NULL, NULL);
    Arena *scratch = arena_new();
    for (guint i = 0; i < unit->own.count; i++) {
        const Record *record = &facts->records[unit->own.items[i]];
        Symbol symbol;
        if (record->kind == RECORD_SYMBOL && g_hash_table_contains(bodies, GSIZE_TO_POINTER(record->key)) &&
            symbol_decode(record, &symbol, scratch) &&
            (symbol.flags & (SYMBOL_EXTERNAL | SYMBOL_INLINE | SYMBOL_SYSTEM)) == SYMBOL_EXTERNAL)
            g_hash_table_add(exports, GSIZE_TO_POINTER(record->key));
    }
    arena_free(scratch);
    return exports;
}

static gboolean is_in_set(gpointer key, gpointer value G_GNUC_UNUSED, gpointer set)
{
    return g_hash_table_contains(set, key);
}

/* As a source does that is built once for each number type, with other names each time. */
static bool can_be_linked_together(GHashTable *a, GHashTable *b)
{
    return g_hash_table_size(a) && g_hash_table_size(b) && !g_hash_table_find(a, is_in_set, b);
}

/* The innermost such folder round the unit's target, or NULL. */
static gpointer program_folder(GHashTable *programs, const FactUnit *unit)
{
    gpointer found = NULL;
    for (const char *slash = strchr(unit->target, '/'); slash; slash = strchr(slash + 1, '/'))
        if (g_hash_table_contains(programs, folder_key(unit->target, slash + 1)))
            found = folder_key(unit->target, slash + 1);
    return found;
}

/* link.c keeps programs apart within one codebase. */
static bool are_for_two_programs(GHashTable *programs, const FactUnit *a, const FactUnit *b)
{
    if (unit_target(a) == unit_target(b))
        return g_hash_table_contains(programs, unit_setting(a)) &&
               g_hash_table_contains(programs, unit_setting(b));
    gpointer first = program_folder(programs, a);
    gpointer second = program_folder(programs, b);
    return first && second && first != second;
}

/* Takes the first of `units` out of it, with those that are other forms of the same. `exports` is in step. */
static GArray *take_forms(const Facts *facts, GHashTable *programs, GArray *units, GPtrArray *exports)
{
    GArray *forms = g_array_new(FALSE, FALSE, sizeof(guint));
    const FactUnit *first = &facts->units[g_array_index(units, guint, 0)];
    for (guint i = units->len; i-- > 0;) {
        guint unit = g_array_index(units, guint, i);
        if (i && (are_for_two_programs(programs, first, &facts->units[unit]) ||
                  can_be_linked_together(exports->pdata[0], exports->pdata[i])))
            continue;
        g_array_prepend_val(forms, unit);
        g_array_remove_index(units, i);
        g_ptr_array_remove_index(exports, i);
    }
    return forms;
}

static int compare_sizes(gconstpointer left, gconstpointer right)
{
    return (int)(*(GArray *const *)right)->len - (int)(*(GArray *const *)left)->len;
}

GPtrArray *forms_find(const Facts *facts)
{
    GPtrArray *sources = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) repeats = find_repeats(facts);
    g_autoptr(GHashTable) programs = find_programs(facts, repeats);
    for (guint i = 0; i < repeats->len; i++) {
        GArray *units = repeats->pdata[i];
        g_autoptr(GPtrArray) exports = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
        for (guint k = 0; k < units->len; k++)
            g_ptr_array_add(exports, find_exports(facts, &facts->units[g_array_index(units, guint, k)]));
        while (units->len) {
            g_autoptr(GArray) forms = take_forms(facts, programs, units, exports);
            if (forms->len > 1)
                g_ptr_array_add(sources, g_steal_pointer(&forms));
        }
    }
    g_ptr_array_sort(sources, compare_sizes);
    return sources;
}
