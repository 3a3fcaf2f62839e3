/* What a compiler's name and place say about its target and its headers. The compiler is never run. */
#pragma once

#include "analyzer/project/gcc.h"
#include "analyzer/project/language.h"

#include <glib.h>

typedef struct {
    bool is_cxx, is_nvcc, is_hipcc;
    char *target; /* "aarch64-linux-gnu" for aarch64-linux-gnu-gcc, or NULL */
    char *prefix; /* the folder above its bin/, or NULL if it is not installed here */
    Gcc *gcc;     /* NULL for another compiler */
} Toolchain;

/* `compiler` is an absolute path, or a name to look up in PATH. */
Toolchain *toolchain_new(const char *compiler);
void toolchain_free(void *data);

/* Adds what the compiler would have assumed and `arguments` (char *) does not already say. */
void toolchain_add_flags(const Toolchain *toolchain, Language language, bool has_sysroot,
                         GPtrArray *arguments);
