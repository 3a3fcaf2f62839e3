/* Memory that is released all at once. Like GLib, it aborts when memory runs out. */
#pragma once

#include <glib.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Invalidates everything allocated so far, and keeps a chunk for reuse. */
void arena_clear(Arena *arena);

/* Zeroed memory, aligned to 8 bytes. */
void *arena_alloc(Arena *arena, gsize size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc((arena), sizeof(Type) * (gsize)(count)))

/* Zeroed memory. `alignment` is a power of two, and at least 8. */
void *arena_alloc_aligned(Arena *arena, gsize size, gsize alignment);

void *arena_copy(Arena *arena, const void *data, gsize size);
char *arena_string(Arena *arena, const char *text);
