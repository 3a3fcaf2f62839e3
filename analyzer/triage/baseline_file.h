/* The file of accepted findings. docs/baseline.md has the format, and says what an entry excuses. */
#pragma once

#include "analyzer/git/checkout.h"

typedef struct Baseline Baseline;

/* One with no entries. */
Baseline *baseline_new(void);

/* NULL with `error` set, as "NAME:LINE: ...", if the text is not a baseline of a known version. */
Baseline *baseline_parse(const char *name, const char *text, gsize length, GError **error);
Baseline *baseline_read(const char *path, const Checkout *checkout, GError **error);

/* For a file that is about to be rewritten. It takes both sides of a merge conflict, and a line that cannot
 * be read becomes a comment; `warnings` (char *, which the array frees) gains a line for each of those. A
 * text with no comment and no entry gives an empty baseline. */
Baseline *baseline_salvage(const char *name, const char *text, gsize length, GPtrArray *warnings,
                           GError **error);

void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* Sets `in_baseline`, `baseline_reason` and `beyond_baseline` on the findings of a whole project, using each
 * entry once. One with a place that was not accepted gets that as its headline, where it can be told. It
 * reads no story, message or help. */
void baseline_apply(Baseline *baseline, Results *results, Checkout *checkout);

typedef enum {
    SIGHT_ANALYSED,
    SIGHT_UNREAD, /* the file is there, but is no part of this build */
    SIGHT_OFF,    /* the configuration excludes it, or turns the rule off there */
} Sight;

/* What a run looked at, beyond what its results say. */
typedef struct {
    Sight (*sight)(const char *rule, const char *file, void *data); /* NULL for everything */
    void *data;
    bool ignores_gaps; /* a unit with a problem can hide only what is in its own file, and none is unread */
} BaselineScope;

/* The entries that have no finding. */
typedef struct {
    guint fixed;
    guint unjudged; /* the run could not have found it */
} BaselineTally;

/* Of the last time that these results were matched with it, or written to it. */
BaselineTally baseline_tally(const Baseline *baseline, const Results *results, const BaselineScope *scope);

/* Appends the same entries to the two arrays, which must free them, each as a Finding with only a rule, file,
 * function, subject, fingerprint and baseline_reason. One of version 1 has its names in the subject. */
void baseline_list_unfound(const Baseline *baseline, const Results *results, const BaselineScope *scope,
                           GPtrArray *fixed, GPtrArray *unjudged);
