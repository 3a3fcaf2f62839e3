#include "db/base/arena.h"

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK_SIZE = 1 << 18, ALIGNMENT = 8 };

struct Arena {
    GPtrArray *retired; /* full chunks and large allocations */
    guint8 *chunk;
    gsize used;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);
    arena->retired = g_ptr_array_new_with_free_func(g_free);
    arena->chunk = g_malloc(CHUNK_SIZE);
    return arena;
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    g_ptr_array_unref(arena->retired);
    g_free(arena->chunk);
    g_free(arena);
}

void arena_clear(Arena *arena)
{
    g_ptr_array_set_size(arena->retired, 0);
    arena->used = 0;
}

/* An arena that has filled one chunk will fill the next, and one call costs less than a fault for each page.
 * Where it fails, the faults happen. */
static void populate(guint8 *chunk)
{
#ifdef MADV_POPULATE_WRITE
    madvise(chunk - GPOINTER_TO_SIZE(chunk) % (gsize)getpagesize(), CHUNK_SIZE, MADV_POPULATE_WRITE);
#else
    (void)chunk;
#endif
}

static void *reserve(Arena *arena, gsize size)
{
    size = (size + ALIGNMENT - 1) & ~(gsize)(ALIGNMENT - 1);
    if (size > CHUNK_SIZE / 4) {
        void *large = g_malloc(size);
        g_ptr_array_add(arena->retired, large);
        return large;
    }
    if (arena->used + size > CHUNK_SIZE) {
        g_ptr_array_add(arena->retired, arena->chunk);
        arena->chunk = g_malloc(CHUNK_SIZE);
        arena->used = 0;
        populate(arena->chunk);
    }
    arena->used += size;
    return arena->chunk + arena->used - size;
}

void *arena_alloc(Arena *arena, gsize size)
{
    return memset(reserve(arena, size), 0, size);
}

void *arena_alloc_aligned(Arena *arena, gsize size, gsize alignment)
{
    gsize gap = -GPOINTER_TO_SIZE(arena->chunk + arena->used) & (alignment - 1);
    bool fits = size <= CHUNK_SIZE / 8 && arena->used + gap + size <= CHUNK_SIZE;
    guint8 *start = arena_alloc(arena, size + (fits ? gap : alignment));
    return start + (-GPOINTER_TO_SIZE(start) & (alignment - 1));
}

void *arena_copy(Arena *arena, const void *data, gsize size)
{
    void *copy = reserve(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text) + 1);
}
