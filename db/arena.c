#include "db/arena.h"

#include <string.h>
#include <sys/mman.h>

enum { CHUNK_SIZE = 1 << 18, HUGE_PAGE = 1 << 21, SMALL_CHUNKS = 16, ALIGNMENT = 8 };

struct Arena {
    GPtrArray *retired; /* full chunks and large allocations */
    guint8 *chunk;
    gsize used, size;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);
    arena->retired = g_ptr_array_new_with_free_func(g_free);
    arena->chunk = g_malloc(CHUNK_SIZE);
    arena->size = CHUNK_SIZE;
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

/* A large arena is walked at random, which is much faster on huge pages. */
static void add_chunk(Arena *arena)
{
    g_ptr_array_add(arena->retired, arena->chunk);
    arena->used = 0;
    arena->size = arena->retired->len < SMALL_CHUNKS ? CHUNK_SIZE : 8 * HUGE_PAGE;
    arena->chunk = g_malloc(arena->size);
    gsize skipped = -(guintptr)arena->chunk % HUGE_PAGE;
    if (arena->size > HUGE_PAGE)
        (void)madvise(arena->chunk + skipped, arena->size - HUGE_PAGE, MADV_HUGEPAGE);
}

static void *reserve(Arena *arena, gsize size)
{
    size = (size + ALIGNMENT - 1) & ~(gsize)(ALIGNMENT - 1);
    if (size > CHUNK_SIZE / 4) {
        void *large = g_malloc(size);
        g_ptr_array_add(arena->retired, large);
        return large;
    }
    if (arena->used + size > arena->size)
        add_chunk(arena);
    arena->used += size;
    return arena->chunk + arena->used - size;
}

void *arena_alloc(Arena *arena, gsize size)
{
    return memset(reserve(arena, size), 0, size);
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
