/* The language of a file, from its name or from a -x flag. */
#pragma once

#include <stdbool.h>

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_CUDA,
    LANGUAGE_HIP,
    LANGUAGE_HEADER,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_FORTRAN,
    LANGUAGE_OTHER,
    LANGUAGE_NONE, /* the command compiles no code of its own, as one that precompiles a header */
} Language;

Language language_of_file(const char *path);
Language language_of_flag(const char *value);

static inline bool language_is_analysed(Language language)
{
    return language <= LANGUAGE_HIP;
}

/* For a language that is analysed, clang's name for it; for another, why it is skipped. */
const char *language_text(Language language);

/* The value of -std that libclang knows and that is nearest to `value`, or NULL if there is none or it is
 * another language's. Free it with g_free. */
char *language_standard(Language language, const char *value);
