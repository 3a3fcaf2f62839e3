#include "rules/engine/program/key_map.h"

KeyMap key_map_new(gsize expected)
{
    gsize size = (gsize)1 << g_bit_storage(MAX(expected + expected / 2, 8));
    return (KeyMap){g_new0(KeyMapCell, size), size - 1, 0};
}

void key_map_clear(KeyMap *map)
{
    g_clear_pointer(&map->cells, g_free);
}

static void grow(KeyMap *map)
{
    KeyMap larger = key_map_new(map->mask);
    for (gsize i = 0; i <= map->mask; i++)
        if (map->cells[i].value)
            *key_map_cell(&larger, map->cells[i].key) = map->cells[i];
    larger.count = map->count;
    key_map_clear(map);
    *map = larger;
}

void **key_map_slot(KeyMap *map, guint64 key)
{
    if (map->count * 3 > map->mask * 2)
        grow(map);
    KeyMapCell *cell = key_map_cell(map, key);
    if (!cell->value) {
        cell->key = key;
        map->count++;
    }
    return &cell->value;
}
