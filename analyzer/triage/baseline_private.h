/* What the files that read, match and rewrite a baseline share. */
#pragma once

#include "analyzer/triage/baseline_entry.h"
#include "analyzer/triage/baseline_file.h"

#define BASELINE_HEADER "# exitlint baseline, version "
#define BASELINE_VERSION "2"

/* A finding of the run, in the form of an entry. */
typedef struct Found Found;

/* An entry of the file. Lines that a merge has repeated are one. */
typedef struct {
    Entry *entry;
    const Found *found; /* what the last baseline_match paired it with, or NULL */
} Accepted;

struct Found {
    Entry *entry;
    const Accepted *accepted; /* likewise */
};

typedef enum { LINE_NOTE, LINE_HEADER, LINE_ENTRY, LINE_DAMAGED, LINE_CONFLICT } LineKind;

typedef struct {
    LineKind kind;      /* a note is a comment or a blank line */
    char *text;         /* as it was saved, with its line end */
    Accepted *accepted; /* of an entry */
} Line;

struct Baseline {
    GPtrArray *lines;    /* Line * */
    GPtrArray *accepted; /* Accepted * */
    GPtrArray *found;    /* Found *: one for each finding of the last baseline_match, in their order */
    bool has_mark;       /* of UTF-8's byte order */
};

/* Pairs findings with entries, also with those that they have outgrown. With `is_rewriting`, entries of
 * version 1 follow renamed files too. */
void baseline_match(Baseline *baseline, const Results *results, Checkout *checkout, bool is_rewriting);

/* Whether the run would have found all that the entry accepts, if it were still there. */
bool baseline_can_judge(const Entry *entry, const Results *results, const BaselineScope *scope);
