/* Results as JSON and back, without loss. docs/formats.md describes the fields. */
#pragma once

#include "db/results/results.h"

#include <jansson.h>

#define RESULTS_JSON_VERSION 1

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Compact JSON for storage; the caller frees it with g_free(). Strings that are not UTF-8 survive. */
char *results_to_json(const Results *results);

/* The same with no stories, handlers or blind spots. */
char *results_to_brief_json(const Results *results);

/* Reads what either wrote. NULL with `error` set when it is damaged or of another version. */
Results *results_from_json(const char *text, gsize length, GError **error);

/* The same for one confirmation. Reading gives NULL for damaged text. */
char *confirmation_to_json(const Confirmation *confirmation);
Confirmation *confirmation_from_json(const char *text);

enum { JSON_LACKS_FINDINGS = 1 << 0, JSON_LACKS_HANDLERS = 1 << 1, JSON_LACKS_SPOTS = 1 << 2 };

typedef struct {
    bool is_indented;
    guint (*character)(const Location *at, void *data); /* a further field of each location; may be NULL */
    void *data;
    guint lacks; /* the lists that are not written */
} JsonStyle;

/* Appends an object with the fields of `head`, which has some, and then those that the json format shares
 * with the stored form. */
void results_append_json(GString *out, const json_t *head, const Results *results, const JsonStyle *style);

/* The same with only "findings" (Finding *) after the head. */
void findings_append_json(GString *out, const json_t *head, const GPtrArray *findings,
                          const JsonStyle *style);

/* "incomplete", "failed", "unchecked" or "skipped". */
const char *problem_kind_name(ProblemKind kind);

/* Appends `value` as text, with Jansson's encoding `flags`. */
void append_json(GString *out, const json_t *value, size_t flags);
