/* A map from 64-bit keys to pointers, for a codebase's hundreds of thousands of symbols. A GHashTable
 * keeps hashes, keys and values apart, which makes three cache misses for each lookup; here there is one. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 key;
    void *value; /* NULL in a free cell */
} KeyMapCell;

typedef struct {
    KeyMapCell *cells;
    gsize mask, count;
} KeyMap;

/* It grows past `expected` as needed. */
KeyMap key_map_new(gsize expected);
void key_map_clear(KeyMap *map);

static inline KeyMapCell *key_map_home(const KeyMap *map, guint64 key)
{
    return &map->cells[key * 0x9e3779b97f4a7c15U >> 32 & map->mask];
}

/* The key's cell, or the free one that it would get. */
static inline KeyMapCell *key_map_cell(const KeyMap *map, guint64 key)
{
    KeyMapCell *cell = key_map_home(map, key);
    while (cell->value && cell->key != key)
        cell = cell == map->cells + map->mask ? map->cells : cell + 1;
    return cell;
}

/* NULL if it has none. */
static inline void *key_map_find(const KeyMap *map, guint64 key)
{
    return key_map_cell(map, key)->value;
}

/* Where the key's value is. If that is NULL, the caller must set it before the next call. */
void **key_map_slot(KeyMap *map, guint64 key);
