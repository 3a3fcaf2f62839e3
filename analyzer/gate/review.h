/* A change to a project, with all that is known about it before either side is analysed. */
#pragma once

#include "analyzer/gate/kinds.h"
#include "analyzer/git/change.h"

#include "analyzer/project/project.h"

/* It owns all of this. */
typedef struct {
    Change *change;
    Project *project;    /* as the disk has it; NULL if there is none */
    GPtrArray *drafts;   /* of sides_drafts */
    GPtrArray *unlisted; /* of unlisted_sources */
    GPtrArray *notes;    /* char *: sentences on how the change was judged */
} Review;

/* Takes `change`. `project` may be NULL. A configuration that the user has named counts, tracked or not. */
Review *review_new(Change *change, Project *project, bool has_named_configuration, GError **error);
void review_free(Review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_free)

void review_note(Review *review, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether the changed side is a commit, or one that is about to be made, and not the work tree. */
bool review_is_of_commit(const Review *review);

/* Whether the changed side lacks this file, though the disk has it and git does not ignore it. */
bool review_leaves_out(const Review *review, const char *path);

/* The first changed file of this kind, or NULL. */
const char *review_find_changed(const Review *review, FileKind kind);
