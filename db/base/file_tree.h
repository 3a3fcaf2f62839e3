/* The files on disk with an overlay laid over them: what a checkout of the overlay's tree would have.
 *
 * A file or link of the overlay takes the place of all that the disk has at and below its path, and brings
 * its folders with it. An absent entry removes a file or a link. A folder goes when all that is in it is
 * removed.
 *
 * A path is absolute or is taken from the root, in any spelling. */
#pragma once

#include "db/base/overlay.h"

#include <sys/stat.h>

typedef struct FileTree FileTree;

/* `root` is real. `overlay` may be NULL; it must outlive the tree, and not change. The tree remembers the
 * folders on the way of a path, found or not. */
FileTree *file_tree_new(const char *root, const Overlay *overlay);
void file_tree_free(FileTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileTree, file_tree_free)

const char *file_tree_root(const FileTree *tree);

/* Where a path leads, through any links. */
typedef struct {
    char *real; /* as path_real gives it, so also if nothing is there */
    struct stat
        status;      /* st_mode is 0 if nothing is there; what the overlay has gets an inode, and no times */
    int error;       /* why nothing is there, as in errno */
    bool is_on_disk; /* the disk has this very thing at `real` */
    GBytes *content; /* of a file of the overlay, which owns it; otherwise NULL */
} Resolved;

Resolved file_tree_find(FileTree *tree, const char *path);
void resolved_clear(Resolved *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resolved, resolved_clear)

/* The real path of that place, which the caller frees. */
char *file_tree_real(FileTree *tree, const char *path);

/* Whether nothing is at a stored path because the overlay says so. */
bool file_tree_removes(FileTree *tree, const char *path);

/* A new reference to the content of a regular file, or NULL if it cannot be read. */
GBytes *file_tree_read(FileTree *tree, const char *path);

/* The names (char *) in a folder, in no order, or NULL if it cannot be listed. The caller frees the array. */
GPtrArray *file_tree_list(FileTree *tree, const char *path);
