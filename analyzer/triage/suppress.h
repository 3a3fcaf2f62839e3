/* Comments that silence a finding. docs/suppressions.md has the format:
 *
 *     // exitlint-ignore exit-deadlock, lock-order: the reason
 *
 * A comment covers its own line and, if it stands alone, the next. One that silences nothing, or that is
 * malformed, is a finding of the rule `unused-suppression`, which has a row in the table of rules. */
#pragma once

#include "db/results/results.h"

/* The content of the file at a stored path, which the caller unrefs, or NULL if it cannot be read. */
typedef GBytes *(*SourceReader)(const char *path, void *data);

typedef struct {
    const char *root;       /* what stored paths are relative to */
    const GPtrArray *files; /* char *, or NULL: stored paths of the project's files that mention "exitlint" */
    const char *const *ids; /* of all rules, NULL-terminated */
    const Level *levels;    /* one for each id; a comment for a rule that is off is not unused */
    SourceReader read;      /* for staged content; NULL reads from the disk */
    void *read_data;
    bool (*is_off_in)(const char *rule, const char *file, void *data); /* nor is one there; may be NULL */
    void *off_data;
} SuppressInput;

/* The places that the comments in `files` cover. */
typedef struct Silences Silences;
Silences *silences_read(const SuppressInput *input);
bool silences_cover(const Silences *silences, const char *rule, const Location *at);
void silences_free(Silences *silences);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Silences, silences_free)

/* For results whose rules knew those places. Takes them from the findings, removes the findings that have no
 * other, and returns how many had one. It adds those of `unused-suppression`. Call it on the whole project's
 * results with `problems` filled in, before any narrowing and before fingerprints: while a unit is failed or
 * unchecked, no comment counts as unused. The findings stay sorted. */
guint suppress_apply(Results *results, const SuppressInput *input);
