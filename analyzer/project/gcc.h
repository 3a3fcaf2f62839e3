/* Makes libclang pass for the GCC of a command: its version, its default standard and its own headers. They
 * are read from the disk. The compiler is never run. */
#pragma once

#include "analyzer/project/language.h"

#include <glib.h>

typedef struct {
    guint major, minor, patch;
    bool is_guess; /* it is not installed and its name has no version, so this machine's GCC stands in */
    char *headers; /* the folder of omp.h and its like, or NULL */
} Gcc;

/* NULL unless the compiler is a GCC whose version can be told. `name` is as the command spells it, without a
 * folder. The others may be NULL: the real path of its program, the folder above its bin/, and its target. */
Gcc *gcc_find(const char *name, const char *program, const char *prefix, const char *target);
void gcc_free(Gcc *gcc);

/* Adds to `arguments` (char *) what they do not already say. */
void gcc_add_flags(const Gcc *gcc, Language language, GPtrArray *arguments);
