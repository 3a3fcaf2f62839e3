/* A YAML file as a tree whose nodes know their place, so that every complaint can name a line. */
#pragma once

#include "db/base/arena.h"

#include <stdbool.h>

/* docs/limits.md states these. */
#define DOCUMENT_MAX_BYTES (1 << 20)
#define DOCUMENT_MAX_EXPANDED_BYTES (4 << 20)
#define DOCUMENT_MAX_DEPTH 16

typedef enum { NODE_EMPTY, NODE_TEXT, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    const char *file;
    guint line, column;
    const char *text;         /* "" unless NODE_TEXT */
    const Node *const *items; /* a list's items, or a map's values */
    const Node *const *keys;  /* a map's keys: text, and all different */
    guint count;
    gsize weight; /* its size with every alias written out */
};

/* Parses UTF-8, UTF-16 with a byte order mark, or Latin-1. The tree lives in `arena`. */
const Node *document_parse(const char *file, const char *data, gsize size, Arena *arena, GError **error);

/* The functions below return false with `error` set to "FILE:LINE:COLUMN: ...". */
bool node_fail(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Complains that `node` is not one of the NULL-terminated `choices`, and offers the nearest. */
bool node_fail_unknown(const Node *node, const char *what, const char *const *choices, GError **error);

/* An empty node passes for an empty list or map. `expected` ends the message "expected ...". */
bool node_expect(const Node *node, NodeKind kind, const char *expected, GError **error);
bool node_boolean(const Node *node, bool *value, GError **error);
bool node_integer(const Node *node, gint64 *value, GError **error);
bool node_choice(const Node *node, const char *what, const char *const *choices, guint *index,
                 GError **error);

/* The value of `key` in a map, or NULL. */
const Node *node_get(const Node *map, const char *key);

/* View a node as a list, in which anything but a list or an empty node is the only item. */
guint node_length(const Node *node);
const Node *node_item(const Node *node, guint index);
