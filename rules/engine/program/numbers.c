#include "rules/engine/program/numbers.h"

static guint32 *cell_for(const Numbers *set, guint32 number)
{
    for (guint32 i = (guint32)(number * 0x9e3779b97f4a7c15U >> 32);; i++) {
        guint32 *cell = &set->cells[i & (set->size - 1)];
        if (!*cell || *cell == number)
            return cell;
    }
}

static void grow(Numbers *set, Arena *arena)
{
    guint32 size = MAX(set->size * 4, 4);
    Numbers larger = {ARENA_NEW(arena, guint32, size), size, set->count};
    for (guint32 i = 0; i < set->size; i++)
        if (set->cells[i])
            *cell_for(&larger, set->cells[i]) = set->cells[i];
    *set = larger;
}

bool numbers_add(Numbers *set, guint32 number, Arena *arena)
{
    if (set->count >= set->size - set->size / 4)
        grow(set, arena);
    guint32 *cell = cell_for(set, number);
    if (*cell)
        return false;
    *cell = number;
    set->count++;
    return true;
}
