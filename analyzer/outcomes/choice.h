/* Which findings `exitlint confirm` tries. `findings` are Finding * with fingerprints, and the array frees
 * those that are removed from it. */
#pragma once

#include "db/results/results.h"

/* Keeps those whose fingerprints start with one of the `prefixes` (char *), and counts the rest. False with
 * `error` set if a prefix names none, several, or one that cannot be tried. */
bool choice_keep_named(GPtrArray *findings, const GPtrArray *prefixes, guint *removed, GError **error);

/* Keeps those that can be tried. Returns how many cannot, and adds their rules to the names in `rules`. */
guint choice_keep_possible(GPtrArray *findings, GPtrArray *rules);

/* "3fa9c2d1... (exit-deadlock at pool.c:14)". The caller frees it. */
char *choice_describe(const Finding *finding);
