/* A change under review, for --staged and --changed-since, and the findings that it touches. */
#pragma once

#include "analyzer/git/checkout.h"
#include "analyzer/git/diff.h"

/* Paths are relative to the root that was given. */
typedef struct {
    Diff *diff;
    char **new_files; /* what a staged change adds or renames; NULL for any other change */
} Change;

/* From HEAD to git's index. */
Change *change_staged(const char *root, GError **error);

/* From where HEAD left `ref` to the work tree, untracked files included. Where a shallow clone hides that
 * point, from `ref` itself. */
Change *change_since(const char *root, const char *ref, GError **error);

void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

/* Whether a hunk, deletions included, lies in a function on the finding's path or in its subject's
 * declaration. */
bool change_touches(const Change *change, const Finding *finding, Checkout *checkout);
