/* A run of a source's lines that can be found again by its text, after the lines round it have changed. */
#pragma once

#include "analyzer/git/checkout.h"

typedef struct {
    char *file; /* stored path; owned */
    guint first, count;
    guint32 head; /* a hash of the first line, which makes the search quick */
    guint64 hash;
} Passage;

/* An empty array of Passage, which frees their files. */
GArray *passages_new(void);

/* One that has the line, or NULL. */
const Passage *passages_at(const GArray *passages, const char *file, guint line);

/* Adds the lines from `first` to `last`, and as many round them as tell them from a copy in the file. Adds
 * nothing if a passage has them already, or if the file cannot be read. */
void passages_add(GArray *passages, Checkout *checkout, const char *file, guint first, guint last);

/* The line where its text starts now, the nearest if there are several, or 0 if the text is gone. */
guint passage_find(const Passage *passage, Checkout *checkout);
