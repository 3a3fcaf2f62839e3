/* The cap on this process's memory, as batch systems set one. Workers inherit it. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 bytes;       /* G_MAXUINT64 if there is none */
    const char *command; /* that sets it in a shell; NULL if there is none */
} MemoryCap;

/* The lower of the caps on address space and on data. A thread's stack counts against both. */
MemoryCap memory_cap(void);

/* The end of a message about a failure that the cap may explain, or "" if there is none. The caller frees it.
 */
char *memory_cap_note(void);

/* For a thread that recurses as deep as its input nests: 1 GiB, or less under a cap. A higher cap never
 * leaves less for the heap. */
gsize large_stack_size(void);
