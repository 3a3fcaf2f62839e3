#include "analyzer/git/tree.h"

#include "analyzer/git/git.h"
#include "db/base/error.h"
#include "db/base/paths.h"

#include <string.h>

#define LINK_MODE "120000"
#define MODULE_MODE "160000"

/* One repository's part of a tree. */
typedef struct {
    Tree *tree;
    const char *root;
    const char *module; /* its folder below the root, or "" */
    const char *home;   /* where its repository is now, which is the same unless it was moved */
} Part;

/* A line of `git ls-tree` or `git ls-files`: three or four words, a tab and the path. */
typedef struct {
    char **words;
    char *path; /* from the root */
} Row;

static void row_clear(Row *row)
{
    g_clear_pointer(&row->words, g_strfreev);
    g_clear_pointer(&row->path, g_free);
}

static char *path_in(const Part *part, const char *path)
{
    return g_build_filename(part->module, path, NULL);
}

/* Frees the row before, and leaves it empty at the end. */
static bool next_row(const Part *part, const GString *list, gsize *offset, Row *row)
{
    row_clear(row);
    const char *line = git_next_field(list, offset);
    const char *tab = line ? strchr(line, '\t') : NULL;
    if (!tab)
        return false;
    g_autofree char *head = g_strndup(line, (gsize)(tab - line));
    *row = (Row){g_strsplit(head, " ", -1), path_in(part, tab + 1)};
    if (g_strv_length(row->words) < 3)
        row_clear(row);
    return row->words != NULL;
}

static void file_free(void *data)
{
    TreeFile *file = data;
    g_free(file->object);
    g_free(file->module);
    g_free(file);
}

static Tree *tree_new(void)
{
    Tree *tree = g_new(Tree, 1);
    *tree = (Tree){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return tree;
}

void tree_free(Tree *tree)
{
    if (!tree)
        return;
    g_hash_table_unref(tree->files);
    g_hash_table_unref(tree->modules);
    g_hash_table_unref(tree->unknown);
    g_free(tree);
}

static TreeFile *add_file(const Part *part, const char *path, const char *mode, const char *object)
{
    TreeFile *file = g_new(TreeFile, 1);
    *file = (TreeFile){g_strdup(object), g_strdup(part->home), g_str_equal(mode, LINK_MODE), false};
    g_hash_table_insert(part->tree->files, g_strdup(path), file);
    return file;
}

bool tree_has_module_on_disk(const char *root, const char *module)
{
    g_autofree char *entry = g_build_filename(root, module, ".git", NULL);
    return g_file_test(entry, G_FILE_TEST_EXISTS);
}

static bool add_commit(const Part *part, const char *commit, GError **error);

static void add_committed(const Part *part, const char *path, const char *mode, const char *object)
{
    if (!g_str_equal(mode, MODULE_MODE)) {
        add_file(part, path, mode, object);
        return;
    }
    g_hash_table_insert(part->tree->modules, g_strdup(path), g_strdup(object));
    if (!tree_has_module_on_disk(part->root, path) ||
        !add_commit(&(Part){part->tree, part->root, path, path}, object, NULL))
        g_hash_table_add(part->tree->unknown, g_strdup(path));
}

static bool add_commit(const Part *part, const char *commit, GError **error)
{
    g_autofree char *folder = g_build_filename(part->root, part->home, NULL);
    GitCall call = {folder, .is_other_repository = *part->home};
    g_autoptr(GString) list = git_call(call, error, "ls-tree", "-r", "-z", commit, NULL);
    Row row = {0};
    for (gsize offset = 0; list && next_row(part, list, &offset, &row);)
        add_committed(part, row.path, row.words[0], row.words[2]);
    return list != NULL;
}

Tree *tree_of_commit(const char *root, const char *commit, GError **error)
{
    g_autoptr(Tree) tree = tree_new();
    return !commit || add_commit(&(Part){tree, root, "", ""}, commit, error) ? g_steal_pointer(&tree) : NULL;
}

bool tree_fill_module(Tree *tree, const char *root, const char *module, const char *home)
{
    const char *commit = g_hash_table_lookup(tree->modules, module);
    return tree_has_module_on_disk(root, home) &&
           add_commit(&(Part){tree, root, module, home}, commit, NULL) &&
           g_hash_table_remove(tree->unknown, module);
}

Tree *tree_of_index(const char *root, GError **error)
{
    g_autoptr(Tree) tree = tree_new();
    const Part part = {tree, root, "", ""};
    g_autoptr(GString) list = git_output(root, error, "ls-files", "--stage", "-z", NULL);
    /* What `git add --intent-to-add` has named is in the index, and will not be in the commit. */
    g_autoptr(GHashTable) intended =
        list ? git_field_set(git_output(root, error, "diff-files", "--name-only", "-z", "--ignore-submodules",
                                        "--diff-filter=A", NULL))
             : NULL;
    if (!intended)
        return NULL;
    Row row = {0};
    for (gsize offset = 0; next_row(&part, list, &offset, &row);) {
        if (!g_str_equal(row.words[2], "0")) {
            (void)FAIL(error, "%s has a merge conflict, and so no staged content; resolve it first",
                       row.path);
            row_clear(&row);
            return NULL;
        }
        if (!g_hash_table_contains(intended, row.path))
            add_committed(&part, row.path, row.words[0], row.words[1]);
    }
    return g_steal_pointer(&tree);
}

/* Git does not look at a file that is assumed unchanged, or skipped, and so cannot vouch for it. */
static void add_from_disk(const Part *part, const Row *row, bool is_edited)
{
    char tag = row->words[0][0];
    bool is_vouched_for = tag == 'H' && !is_edited;
    g_autofree char *absolute = path_absolute(part->root, row->path);
    if (is_vouched_for || g_file_test(absolute, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_SYMLINK))
        add_file(part, row->path, row->words[1], is_vouched_for ? row->words[2] : NULL);
    else if (g_ascii_toupper(tag) == 'S')
        add_file(part, row->path, row->words[1], row->words[2])->is_sparse = true;
}

static bool add_disk(const Part *part, GError **error)
{
    g_autofree char *folder = g_build_filename(part->root, part->module, NULL);
    GitCall call = {folder, .is_other_repository = *part->module};
    g_autoptr(GString) list = git_call(call, error, "ls-files", "--stage", "-v", "-z", NULL);
    g_autoptr(GHashTable) edited = list ? git_field_set(git_call(call, error, "diff", "--name-only", "-z",
                                                                 "--no-renames", "--ignore-submodules", NULL))
                                        : NULL;
    Row row = {0};
    for (gsize offset = 0; edited && next_row(part, list, &offset, &row);) {
        const char *own_path = *part->module ? path_below(part->module, row.path) : row.path;
        if (!g_str_equal(row.words[1], MODULE_MODE))
            add_from_disk(part, &row, g_hash_table_contains(edited, own_path));
        else if (!tree_has_module_on_disk(part->root, row.path) ||
                 !add_disk(&(Part){part->tree, part->root, row.path, row.path}, NULL))
            g_hash_table_add(part->tree->unknown, g_strdup(row.path));
        if (g_str_equal(row.words[1], MODULE_MODE))
            g_hash_table_insert(part->tree->modules, g_strdup(row.path), g_strdup(row.words[2]));
    }
    return edited != NULL;
}

Tree *tree_of_disk(const char *root, GError **error)
{
    g_autoptr(Tree) tree = tree_new();
    return add_disk(&(Part){tree, root, "", ""}, error) ? g_steal_pointer(&tree) : NULL;
}

bool tree_files_equal(const TreeFile *a, const TreeFile *b)
{
    return a && b && a->object && g_strcmp0(a->object, b->object) == 0 && a->is_link == b->is_link;
}

bool tree_cannot_tell(const Tree *tree, const char *path)
{
    GHashTableIter modules;
    g_hash_table_iter_init(&modules, tree->unknown);
    for (void *folder = NULL; g_hash_table_iter_next(&modules, &folder, NULL);)
        if (path_below(folder, path))
            return true;
    return false;
}
