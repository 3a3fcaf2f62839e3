/* Records, each stored once. They are written in packs, and all read together: the analysis needs them all,
 * and so does finding out which of a unit's records are new. */
#include "db/base/bytes.h"
#include "db/facts/facts.h"
#include "db/store/store_private.h"

#include <xxhash.h>

typedef struct {
    guint32 first_id, end_id;
} Pack;

struct Records {
    Arena *memory;
    GArray *by_id; /* Record; `data` is NULL in the gaps */
    GArray *packs; /* Pack */
    /* Ids by hash, with open addressing; 0 is free. A GHashTable of a million keys takes several times as
     * long to fill, and every run that parses anything fills this. */
    guint32 *slots;
    guint32 slot_count;
};

void records_free(Records *records)
{
    arena_free(records->memory);
    g_array_unref(records->by_id);
    g_array_unref(records->packs);
    g_free(records->slots);
    g_free(records);
}

guint32 records_end(const Records *records)
{
    return records->by_id->len;
}

const Record *records_at(const Records *records, guint32 id)
{
    if (id >= records->by_id->len)
        return NULL;
    const Record *record = &g_array_index(records->by_id, Record, id);
    return record->data ? record : NULL;
}

static bool read_pack(Records *records, guint32 first_id, const guint8 *data, gsize size)
{
    data = arena_copy(records->memory, data, size);
    Reader reader = {data, data + size, false};
    guint32 id = first_id;
    while (reader.at < reader.end && !reader.failed) {
        id += (guint32)reader_number(&reader);
        Record record = {.kind = reader_index(&reader, RECORD_BODY + 1)};
        record.key = reader_key(&reader);
        record.size = (guint32)reader_number(&reader);
        if (record.size > (gsize)(reader.end - reader.at) || id < records->by_id->len)
            return false;
        record.data = reader.at;
        record.hash = record_hash(record.kind, record.key, record.data, record.size);
        reader.at += record.size;
        if (id > records->by_id->len)
            g_array_set_size(records->by_id, id);
        g_array_append_val(records->by_id, record);
    }
    g_array_append_val(records->packs, ((Pack){first_id, id + 1}));
    return !reader.failed;
}

Records *store_records(Store *store)
{
    if (store->records)
        return store->records;
    Records *records = store->records = g_new0(Records, 1);
    records->memory = arena_new();
    records->by_id = g_array_set_size(g_array_new(false, true, sizeof(Record)), 1);
    records->packs = g_array_new(false, false, sizeof(Pack));
    sqlite3_stmt *query =
        sql_query(store, "SELECT first_id, checksum, data FROM packs ORDER BY first_id", "");
    while (sql_row(store, query)) {
        guint64 first_id = sql_number(query, 0);
        const guint8 *data = sqlite3_column_blob(query, 2);
        gsize size = (gsize)sqlite3_column_bytes(query, 2);
        if (!data || XXH3_64bits_withSeed(data, size, first_id) != sql_number(query, 1) ||
            !read_pack(records, (guint32)first_id, data, size))
            store_fail_damaged(store, "a pack of records has a wrong checksum");
    }
    return records;
}

static void write_pack(Store *store, Pack pack)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    guint32 previous = pack.first_id;
    for (guint32 id = pack.first_id; id < pack.end_id; id++) {
        const Record *record = records_at(store->records, id);
        if (!record)
            continue;
        bytes_put_number(bytes, id - previous);
        bytes_put_number(bytes, record->kind);
        bytes_put_key(bytes, record->key);
        bytes_put_number(bytes, record->size);
        g_byte_array_append(bytes, record->data, record->size);
        previous = id;
    }
    if (bytes->len == 0)
        sql_change(store, "DELETE FROM packs WHERE first_id = ?", "u", pack.first_id);
    else
        sql_change(store, "REPLACE INTO packs VALUES (?, ?, ?)", "uib", pack.first_id,
                   XXH3_64bits_withSeed(bytes->data, bytes->len, pack.first_id), bytes->data,
                   (gsize)bytes->len);
}

static guint32 *find_slot(const Records *records, guint64 hash)
{
    for (guint32 i = (guint32)hash;; i++) {
        guint32 *slot = &records->slots[i & (records->slot_count - 1)];
        if (*slot == 0 || g_array_index(records->by_id, Record, *slot).hash == hash)
            return slot;
    }
}

static void reserve_slots(Records *records, guint more)
{
    guint32 needed = 2 * (records_end(records) + more);
    if (records->slots && records->slot_count >= needed)
        return;
    g_free(records->slots);
    records->slot_count = 1U << g_bit_storage(needed);
    records->slots = g_new0(guint32, records->slot_count);
    for (guint32 id = 1; id < records_end(records); id++)
        if (records_at(records, id))
            *find_slot(records, records_at(records, id)->hash) = id;
}

GArray *records_add(Store *store, const GArray *added)
{
    Records *records = store_records(store);
    reserve_slots(records, added->len);
    GArray *ids = g_array_sized_new(false, false, sizeof(guint32), added->len);
    Pack pack = {.first_id = records_end(records)};
    for (guint i = 0; i < added->len; i++) {
        Record record = g_array_index(added, Record, i);
        guint32 *slot = find_slot(records, record.hash);
        if (*slot == 0) {
            *slot = records_end(records);
            record.data = arena_copy(records->memory, record.data, record.size);
            g_array_append_val(records->by_id, record);
        }
        g_array_append_val(ids, *slot);
    }
    pack.end_id = records_end(records);
    if (pack.end_id > pack.first_id) {
        g_array_append_val(records->packs, pack);
        write_pack(store, pack);
    }
    ids_sort(ids);
    return ids;
}

/* Returns whether the pack had a dead record. */
static bool drop_dead(Store *store, Pack pack, const guint8 *is_live)
{
    bool has_dead = false;
    for (guint32 id = pack.first_id; id < pack.end_id; id++) {
        Record *record = &g_array_index(store->records->by_id, Record, id);
        if (is_live[id] || !record->data)
            continue;
        if (record->kind == RECORD_BODY)
            catalogue_remove(store, id);
        *record = (Record){0};
        has_dead = true;
    }
    return has_dead;
}

void records_keep(Store *store, const guint8 *is_live)
{
    Records *records = store_records(store);
    for (guint i = 0; i < records->packs->len && !store->failure; i++)
        if (drop_dead(store, g_array_index(records->packs, Pack, i), is_live))
            write_pack(store, g_array_index(records->packs, Pack, i));
    g_clear_pointer(&records->slots, g_free);

    /* Ids above the highest live one are given out again, now as after the next start. */
    guint32 end = records_end(records);
    while (end > 1 && !records_at(records, end - 1))
        end--;
    g_array_set_size(records->by_id, end);
    for (guint i = 0; i < records->packs->len; i++) {
        Pack *pack = &g_array_index(records->packs, Pack, i);
        pack->end_id = MIN(pack->end_id, end);
    }
}
