/* A list of ids is stored as a checksum, then the differences between neighbours. */
#include "db/base/bytes.h"
#include "db/store/store_private.h"

#include <string.h>
#include <xxhash.h>

static int compare_ids(const void *a, const void *b)
{
    guint32 left = *(const guint32 *)a;
    guint32 right = *(const guint32 *)b;
    return (left > right) - (left < right);
}

static void drop_repeats(GArray *ids)
{
    guint kept = 0;
    for (guint i = 0; i < ids->len; i++)
        if (kept == 0 || g_array_index(ids, guint32, i) != g_array_index(ids, guint32, kept - 1))
            g_array_index(ids, guint32, kept++) = g_array_index(ids, guint32, i);
    g_array_set_size(ids, kept);
}

void ids_sort(GArray *ids)
{
    g_array_sort(ids, compare_ids);
    drop_repeats(ids);
}

GByteArray *ids_encode(const GArray *ids)
{
    GByteArray *bytes = g_byte_array_sized_new(ids->len + 64);
    bytes_put_key(bytes, 0);
    guint32 previous = 0;
    for (guint i = 0; i < ids->len; i++) {
        bytes_put_number(bytes, g_array_index(ids, guint32, i) - previous);
        previous = g_array_index(ids, guint32, i);
    }
    guint64 checksum =
        GUINT64_TO_LE(XXH3_64bits(bytes->data + sizeof checksum, bytes->len - sizeof checksum));
    memcpy(bytes->data, &checksum, sizeof checksum);
    return bytes;
}

GArray *ids_read(Store *store, sqlite3_stmt *query, int column)
{
    const guint8 *data = sqlite3_column_blob(query, column);
    guint size = (guint)sqlite3_column_bytes(query, column);
    GArray *ids = g_array_sized_new(false, false, sizeof(guint32), size);
    if (!data)
        return ids;
    Reader reader = {data, data + size, false};
    guint64 checksum = reader_key(&reader);
    if (checksum != XXH3_64bits(reader.at, (gsize)(reader.end - reader.at))) {
        store_fail_damaged(store, "a list has a wrong checksum");
        return ids;
    }
    guint count = 0;
    g_array_set_size(ids, size);
    for (guint32 id = 0; reader.at < reader.end && !reader.failed; count++) {
        id += (guint32)reader_number(&reader);
        g_array_index(ids, guint32, count) = id;
    }
    return g_array_set_size(ids, count);
}
