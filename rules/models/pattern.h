/* A PCRE2 pattern from a YAML file, matched on bytes and under a limit. Not for use from two threads. */
#pragma once

#include "rules/models/document.h"

/* docs/limits.md states this. */
#define PATTERN_MAX_STEPS 1000000

typedef enum {
    PATTERN_WHOLE = 1 << 0, /* must match the whole text, not only a part */
    PATTERN_HOT = 1 << 1,   /* will see enough text to be worth compiling to machine code */
} PatternFlag;

typedef struct Pattern Pattern;

/* Compiles a text node, which must outlive the pattern. NULL with `error` set if it is not a valid one. */
Pattern *pattern_new(const Node *node, guint flags, GError **error);
void pattern_free(Pattern *pattern);

/* A pattern that has once passed its limit matches nothing from then on, and fails pattern_check. */
bool pattern_matches(Pattern *pattern, const char *text);
bool pattern_check(const Pattern *pattern, GError **error);

/* The same for an array of Pattern *: whether any matches, and whether all pass. */
bool patterns_match(const GPtrArray *patterns, const char *text);
bool patterns_check(const GPtrArray *patterns, GError **error);

const Node *pattern_node(const Pattern *pattern);
