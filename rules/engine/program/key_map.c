#include "rules/engine/program/key_map.h"

Table table_new(gsize expected)
{
    gsize size = (gsize)1 << g_bit_storage(MAX(expected + expected / 2, 8));
    return (Table){g_new0(TableCell, size), size - 1, 0};
}

void table_clear(Table *table)
{
    g_clear_pointer(&table->cells, g_free);
}

static TableCell *cell_for(const Table *table, guint64 key)
{
    TableCell *cell = table_home(table, key);
    while (cell->value && cell->key != key)
        cell = cell == table->cells + table->mask ? table->cells : cell + 1;
    return cell;
}

static void grow(Table *table)
{
    Table larger = table_new(table->mask);
    for (gsize i = 0; i <= table->mask; i++)
        if (table->cells[i].value)
            *cell_for(&larger, table->cells[i].key) = table->cells[i];
    larger.count = table->count;
    table_clear(table);
    *table = larger;
}

void **table_slot(Table *table, guint64 key)
{
    if (table->count * 3 > table->mask * 2)
        grow(table);
    TableCell *cell = cell_for(table, key);
    if (!cell->value) {
        cell->key = key;
        table->count++;
    }
    return &cell->value;
}
