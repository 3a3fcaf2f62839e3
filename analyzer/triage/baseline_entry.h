/* What one line of a baseline accepts. A finding is put in the same form, to be compared or written. */
#pragma once

#include "analyzer/git/checkout.h"

/* Owns everything. Names are as fingerprint_stable_name gives them, so they are empty, not NULL. */
typedef struct {
    guint version;
    char *rule, *file;
    char *fingerprint;
    char *reason; /* or NULL */

    /* Version 1 */
    char *words;       /* the file, function and subject, which cannot be told apart */
    guint32 line_hint; /* a hash of the source line */

    /* Version 2 */
    char *function, *signature, *subject;
    guint32 overloads;     /* a hash of the signatures of the function's namesakes, or 0 if it has none */
    GPtrArray *exceptions; /* names */
    bool has_verdict;
    Verdict verdict;
    guint place_count;
    GArray
        *hints; /* guint32: a hash of each place's function and line, the headline's first; may lack some */
} Entry;

enum { ENTRY_HINT_DIGITS = 6 };

Entry *entry_new(guint version);
void entry_free(Entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, entry_free)

/* Of version 2, with a `line_hint` too. The finding has its fingerprint. */
Entry *entry_of_finding(const Finding *finding, Checkout *checkout);

/* Whether `found` is no more than was accepted, in its exceptions, places and verdict. */
bool entry_covers(const Entry *accepted, const Entry *found);

/* What is new about one that is not covered. The caller frees it. */
char *entry_excess(const Entry *accepted, const Entry *found);

/* The index among its hints of a place that `found` has gained, or -1 if there is none or it cannot be told.
 */
int entry_new_place(const Entry *accepted, const Entry *found);

/* Makes `entry` accept all that `other` does too. */
void entry_widen(Entry *entry, const Entry *other);
