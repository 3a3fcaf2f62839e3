/* From rows and record ids to the dense view that the engine reads. */
#include "db/store/store_private.h"

typedef struct {
    Store *store;
    Record *records;
    guint count;
    guint32 *numbers;   /* by record id: its index in `records` plus 1, or 0 */
    GHashTable *shared; /* StoredHeader * to RecordList * */
} Loader;

static RecordList load_list(Loader *loader, const GArray *ids)
{
    guint32 *items = ARENA_NEW(loader->store->facts_memory, guint32, ids->len);
    for (guint i = 0; i < ids->len; i++) {
        guint32 id = g_array_index(ids, guint32, i);
        if (loader->numbers[id] == 0) {
            loader->records[loader->count++] = *records_at(loader->store->records, id);
            loader->numbers[id] = loader->count;
        }
        items[i] = loader->numbers[id] - 1;
    }
    return (RecordList){items, ids->len};
}

static RecordList load_shared(Loader *loader, const StoredHeader *header)
{
    RecordList *list = g_hash_table_lookup(loader->shared, header);
    if (list)
        return *list;
    g_autoptr(GArray) ids = store_header_records(loader->store, header);
    list = ARENA_NEW(loader->store->facts_memory, RecordList, 1);
    *list = load_list(loader, ids);
    g_hash_table_insert(loader->shared, (void *)header, list);
    return *list;
}

const Facts *store_load_facts(Store *store, GError **error)
{
    if (!store_read_rows(store, error))
        return NULL;
    g_clear_pointer(&store->facts_memory, arena_free);
    Arena *memory = store->facts_memory = arena_new();
    guint32 end = records_end(store_records(store));
    g_autofree guint32 *numbers = g_new0(guint32, end);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    Loader loader = {store, ARENA_NEW(memory, Record, end), 0, numbers, shared};

    g_autoptr(GPtrArray) sorted = store_sorted_units(store);
    FactUnit *units = ARENA_NEW(memory, FactUnit, sorted->len);
    guint count = 0;
    for (guint i = 0; i < sorted->len; i++) {
        const StoredUnit *unit = sorted->pdata[i];
        if (!unit_is_usable(unit))
            continue;
        g_autoptr(GArray) own = store_unit_records(store, unit);
        FactUnit *loaded = &units[count++];
        loaded->path = arena_string(memory, unit->path);
        loaded->target = unit->target ? arena_string(memory, unit->target) : NULL;
        loaded->flags = unit->flags_digest;
        loaded->shared = unit->header ? load_shared(&loader, unit->header) : (RecordList){0};
        loaded->own = load_list(&loader, own);
    }
    store->facts = (Facts){loader.records, loader.count, units, count};
    return store_succeeded(store, error) ? &store->facts : NULL;
}
