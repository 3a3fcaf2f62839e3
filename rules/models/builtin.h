/* The YAML files of rules/models/builtin/, embedded at build time. */
#pragma once

typedef struct {
    const char *name;
    const char *text;
} BuiltinFile;

/* In the order in which rows are tried. The last has a NULL name. */
extern const BuiltinFile builtin_files[];
