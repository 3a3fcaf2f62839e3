/* Small programs whose journals have, between them, each kind of entry and nearly each kind of question and
 * read. Also the means to edit a journal. */
#pragma once

#include "db/results/results.h"
#include "tests/support/solved.h"

guint journal_sample_count(void);
Solved *journal_sample_new(guint index);

/* Runs every rule, draws the graph, and sets what an analysis sets in `summaries`. The engine's invariants
 * are not asserted, as in a user's run. */
Results *journal_sample_analyse(const Solved *sample, Summaries *summaries);

/* Where an entry's head starts, where its content does, and where that ends. */
typedef struct {
    gsize head, start, end;
    guint kind;
} EntrySpan;

/* The entry that has the byte at `position`. It is empty if the heads up to there are damaged. */
EntrySpan journal_entry_at(const GByteArray *journal, gsize position);

/* Replaces up to `length` bytes. Within an entry's content, it stops at the end and corrects the head, so
 * that the entries after it stay in place. */
void journal_splice(GByteArray *journal, gsize position, gsize length, const guint8 *bytes, gsize size);
