/* A set of numbers, for when there are very many sets and most are tiny. It lives in an arena. */
#pragma once

#include "db/base/arena.h"

#include <stdbool.h>

/* All zeros is the empty set. */
typedef struct {
    guint32 *cells; /* 0 in a free one */
    guint32 size, count;
} Numbers;

/* `number` is not 0. False if it was there. */
bool numbers_add(Numbers *set, guint32 number, Arena *arena);
