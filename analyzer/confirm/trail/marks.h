/* Breakpoints, and the code that they have found so far in the command's programs and libraries. */
#pragma once

#include "analyzer/confirm/trail/stacks.h"

typedef struct {
    guint number;
    const char *file; /* stored, or NULL for a function's mark */
    guint first_line, last_line;
    bool is_on;
    bool is_reached;       /* for its user to set */
    GHashTable *addresses; /* where it is now */
    bool has_code;         /* it has had an address */
    bool knows_file;       /* gdb has had debug information for its file or function */
} Mark;

typedef struct Marks Marks;

/* The arguments must outlive it. It owns its marks. */
Marks *marks_new(Gdb *gdb, Stacks *stacks);
void marks_free(Marks *marks);

/* gdb moves a breakpoint to the next line that has code. Beyond `last_line` that does not count. The file's
 * name must outlive the mark. */
Mark *mark_lines(Marks *marks, const char *file, guint first_line, guint last_line);
Mark *mark_function(Marks *marks, const char *name);

Mark *mark_in_any_scope(Marks *marks, const char *name);

/* Every function with the same last name, since a symbol has template arguments and inline namespaces too. */
Mark *mark_namesakes(Marks *marks, const char *name);

/* A new mark is on. These take NULL. */
void mark_switch(Marks *marks, Mark *mark, bool is_on);
bool mark_is_at(const Mark *mark, guint64 address);

/* Takes the news in an event, if it has any. */
void marks_update(Marks *marks, const json_t *event);
