/* The engine's summaries: bytes that are only ever added to, or dropped whole. */
#include "db/store/store_private.h"

#include <string.h>
#include <xxhash.h>

/* docs/limits.md states the last three. */
enum { PIECE_SIZE = 1 << 18, MAX_GROWTH = 3, GROWTH_ALLOWANCE = 1 << 23, MAX_SIZE = 1 << 29 };

/* A piece's id is where it starts. */
static bool read_piece(sqlite3_stmt *query, guint8 *bytes, gsize size, gsize *filled)
{
    const guint8 *data = sqlite3_column_blob(query, 2);
    gsize length = (gsize)sqlite3_column_bytes(query, 2);
    if (!data || sql_number(query, 0) != *filled || length > size - *filled ||
        XXH3_64bits_withSeed(data, length, *filled) != sql_number(query, 1))
        return false;
    memcpy(bytes + *filled, data, length);
    *filled += length;
    return true;
}

static GBytes *read_pieces(Store *store, gsize size)
{
    guint8 *bytes = g_malloc(size);
    gsize filled = 0;
    bool is_sound = true;
    sqlite3_stmt *query = sql_query(store, "SELECT id, checksum, data FROM summaries ORDER BY id", "");
    while (sql_row(store, query))
        is_sound = is_sound && read_piece(query, bytes, size, &filled);
    return g_bytes_new_take(bytes, is_sound && filled == size ? size : 0);
}

/* Damaged summaries are simply computed again. */
GBytes *store_load_summaries(Store *store, guint64 digest, GError **error)
{
    guint64 size = meta_get(store, "summaries_size");
    bool is_usable = meta_get(store, "summaries_digest") == digest && size <= MAX_SIZE &&
                     size <= MAX_GROWTH * meta_get(store, "summaries_first_size") + GROWTH_ALLOWANCE;
    g_autoptr(GBytes) bytes = is_usable ? read_pieces(store, size) : g_bytes_new(NULL, 0);
    return store_succeeded(store, error) ? g_steal_pointer(&bytes) : NULL;
}

void store_add_summaries(Store *store, guint64 digest, GBytes *earlier, GBytes *added, bool is_whole)
{
    gsize start = g_bytes_get_size(earlier);
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(added, &size);
    if (!start) {
        sql_change(store, "DELETE FROM summaries", "");
        meta_set(store, "summaries_digest", digest);
    }
    if (!start || meta_get(store, "summaries_are_partial")) {
        meta_set(store, "summaries_first_size", start + size);
        meta_set(store, "summaries_are_partial", !is_whole);
    }
    meta_set(store, "summaries_size", start + size);
    for (gsize at = 0; at < size && start + size <= MAX_SIZE; at += PIECE_SIZE) {
        gsize length = MIN(size - at, PIECE_SIZE);
        sql_change(store, "INSERT INTO summaries VALUES (?, ?, ?)", "iib", (guint64)(start + at),
                   XXH3_64bits_withSeed(data + at, length, start + at), data + at, length);
    }
}

bool store_save_summaries(Store *store, GError **error)
{
    return store_commit(store, error);
}
