/* A checkout that was copied or moved along with its compile database, whose paths still name the old place.
 */
#pragma once

#include <glib.h>

typedef struct {
    char *from, *to; /* real paths */
} Move;

/* The move that leads from the sources of `commands` (CompileCommand *) to their copies round `folder`, which
 * is where the database was found. NULL if it speaks of the tree that it lies in, or that has no copies. */
Move *move_find(const GPtrArray *commands, const char *folder);
Move *move_new(const char *from, const char *to);
void move_free(Move *move);

/* Where a real path is now. What was not copied, such as the build folder, stays where it was. `move` may be
 * NULL. Free the result with g_free. */
char *move_path(const Move *move, const char *path);
