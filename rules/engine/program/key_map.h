/* A map from 64-bit keys to pointers, for a program's hundreds of thousands of symbols. A GHashTable
 * keeps hashes, keys and values apart, which makes three cache misses for each lookup; here there is one. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 key;
    void *value; /* NULL in a free cell */
} TableCell;

typedef struct {
    TableCell *cells;
    gsize mask, count;
} Table;

/* It grows past `expected` as needed. */
Table table_new(gsize expected);
void table_clear(Table *table);

static inline TableCell *table_home(const Table *table, guint64 key)
{
    return &table->cells[key * 0x9e3779b97f4a7c15U >> 32 & table->mask];
}

/* Where the key's value is. If that is NULL, the caller must set it before the next call. */
void **table_slot(Table *table, guint64 key);
