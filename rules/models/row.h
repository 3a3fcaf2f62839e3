/* One row of a model file, read from YAML. */
#pragma once

#include "rules/models/models.h"
#include "rules/models/pattern.h"

typedef struct {
    Model model;
    const Node *match;
    Pattern *name;
    Pattern *signature, *unless_signature; /* may be NULL */
} Row;

/* The row lives in `arena` and points into `node`. NULL with `error` set if it is wrong. */
Row *row_read(const Node *node, bool is_builtin, Arena *arena, GError **error);

/* A NULL signature is one that is not known, and fits. */
bool row_fits_signature(const Row *row, const char *signature);

/* Frees the row's patterns. */
void row_clear(Row *row);
