/* A change under review: its two sides, and what differs between them. */
#pragma once

#include "analyzer/git/diff.h"
#include "analyzer/git/tree.h"

/* Paths are relative to the root that was given, which is the top of a repository. It owns all of this. */
typedef struct {
    Tree *base, *disk;
    Tree *next;        /* the changed side, which may be `disk` itself */
    char *base_commit; /* NULL before the first commit, when `base` is empty */
    char *next_commit; /* where the history of the changed side ends, or NULL */
    Diff *diff;
    GPtrArray *paths;      /* char *, sorted: the tracked files that it adds, edits or deletes */
    GHashTable *untracked; /* the set of the files that git neither tracks nor ignores */
    GPtrArray *gaps;       /* char *: each thing about the change that this clone cannot tell */
    bool lacks_base_files; /* one of those is a part of the base */
} Change;

/* From HEAD to git's index. */
Change *change_staged(const char *root, GError **error);

/* To the commit `until`, or to the work tree if that is NULL, from where its history left `ref`. Where a
 * shallow clone hides that point, from `ref` itself. An empty `ref` is the time before the first commit. */
Change *change_since(const char *root, const char *ref, const char *until, GError **error);

void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

/* The set of the files that the changed side's commits have added since a time, in seconds from 1970. A
 * first commit adds none. */
GHashTable *change_added_since(const Change *change, const char *root, gint64 time, GError **error);
