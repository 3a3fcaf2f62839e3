/* The files of a commit, of git's index or of the work tree, with those of their submodules. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *object;   /* the name of its content; NULL in a work tree if that may have been edited */
    char *module;   /* the folder of the submodule that has the object, or "" */
    bool is_link;   /* a symbolic link */
    bool is_sparse; /* a sparse checkout keeps it off the disk */
} TreeFile;

/* Paths are relative to the top of the repository, which is the `root` of each call. */
typedef struct {
    GHashTable *files;   /* TreeFile *, by path */
    GHashTable *modules; /* the commit of each submodule, by its folder */
    GHashTable *unknown; /* the folders of those whose files are left out: this clone lacks their commit */
} Tree;

/* A NULL `commit` gives the empty tree. */
Tree *tree_of_commit(const char *root, const char *commit, GError **error);

/* Adds the files of an unknown submodule from the repository in the folder `home`, if that has its commit. */
bool tree_fill_module(Tree *tree, const char *root, const char *module, const char *home);

/* What the next commit would hold. It is an error if a merge conflict is unresolved. */
Tree *tree_of_index(const char *root, GError **error);

/* The tracked files that are on disk. */
Tree *tree_of_disk(const char *root, GError **error);

void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

/* Whether the two are surely the same. Either may be NULL. */
bool tree_files_equal(const TreeFile *a, const TreeFile *b);

/* Whether `path` lies in a submodule whose files are left out. */
bool tree_cannot_tell(const Tree *tree, const char *path);

bool tree_has_module_on_disk(const char *root, const char *module);
