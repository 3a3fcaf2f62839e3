/* What a changed file is likely to be, by its name alone. */
#pragma once

#include <stdbool.h>

typedef enum {
    FILE_DOCUMENT, /* prose or an image */
    FILE_FOREIGN,  /* data, or another language's code, which a source might still include */
    FILE_BUILD,    /* says how the project is built */
    FILE_SETTINGS, /* exitlint reads it: a configuration, a baseline or a compile database */
    FILE_SOURCE,   /* C or C++, a header too */
    FILE_UNKNOWN,
} FileKind;

FileKind file_kind(const char *path);

bool file_is_configuration(const char *path);
