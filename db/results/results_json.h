/* Results as JSON and back, without loss. docs/formats.md describes the fields. */
#pragma once

#include "db/results/results.h"

#include <jansson.h>

#define RESULTS_JSON_VERSION 1

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Compact JSON for storage; the caller frees it with g_free(). Strings that are not UTF-8 survive. */
char *results_to_json(const Results *results);

/* Reads what results_to_json() wrote. NULL with `error` set when it is damaged or of another version. */
Results *results_from_json(const char *text, gsize length, GError **error);

/* The same document as a new tree, for the json format to add to. */
json_t *results_to_json_tree(const Results *results);

/* "incomplete", "failed", "unchecked" or "skipped". */
const char *problem_kind_name(ProblemKind kind);

/* Appends `value` as text, with Jansson's encoding `flags`. */
void append_json(GString *out, const json_t *value, size_t flags);
