#include "analyzer/git/change.h"

#include "analyzer/git/git.h"
#include "db/base/error.h"
#include "db/base/text.h"

#include <string.h>

static Change *change_new(const char *root, const char *option, GError **error)
{
    g_autoptr(GString) folder = git_output(root, error, "rev-parse", "--git-dir", NULL);
    g_prefix_error(error, "%s needs the sources in %s to be in a git repository; ", option, root);
    if (!folder)
        return NULL;
    Change *change = g_new0(Change, 1);
    change->paths = g_ptr_array_new_with_free_func(g_free);
    change->gaps = g_ptr_array_new_with_free_func(g_free);
    return change;
}

void change_free(Change *change)
{
    if (!change)
        return;
    tree_free(change->next == change->disk ? NULL : change->next);
    tree_free(change->base);
    tree_free(change->disk);
    g_free(change->base_commit);
    g_free(change->next_commit);
    diff_free(change->diff);
    g_ptr_array_unref(change->paths);
    g_clear_pointer(&change->untracked, g_hash_table_unref);
    g_ptr_array_unref(change->gaps);
    g_free(change);
}

static void list_paths(Change *change)
{
    GHashTableIter files;
    void *path = NULL;
    void *file = NULL;
    for (g_hash_table_iter_init(&files, change->next->files); g_hash_table_iter_next(&files, &path, &file);)
        if (!tree_files_equal(file, g_hash_table_lookup(change->base->files, path)) &&
            !tree_cannot_tell(change->base, path))
            g_ptr_array_add(change->paths, g_strdup(path));
    for (g_hash_table_iter_init(&files, change->base->files); g_hash_table_iter_next(&files, &path, NULL);)
        if (!g_hash_table_contains(change->next->files, path))
            g_ptr_array_add(change->paths, g_strdup(path));
    strings_sort(change->paths);
}

static bool moves_module(const Change *change, const char *module)
{
    return g_strcmp0(g_hash_table_lookup(change->base->modules, module),
                     g_hash_table_lookup(change->next->modules, module)) != 0;
}

/* To pass on a folder's content in place of the commit that is asked about would be to judge something else.
 */
static bool check_next_modules(Change *change, const char *root, GError **error)
{
    g_autoptr(GList) modules =
        g_list_sort(g_hash_table_get_keys(change->next->unknown), (GCompareFunc)g_strcmp0);
    for (const GList *link = modules; link; link = link->next) {
        const char *module = link->data;
        if (!moves_module(change, module))
            continue;
        if (tree_has_module_on_disk(root, module))
            return FAIL(error, "the submodule %s lacks the commit %s; run `git submodule update`", module,
                        (const char *)g_hash_table_lookup(change->next->modules, module));
        g_ptr_array_add(
            change->gaps,
            g_strdup_printf("the submodule %s is not checked out, so its change was not checked", module));
    }
    return true;
}

/* One that the change moves has taken its repository along. */
static void find_moved_modules(const Change *change, const char *root)
{
    g_autoptr(GList) modules = g_hash_table_get_keys(change->base->modules);
    g_autoptr(GList) homes = g_hash_table_get_keys(change->next->modules);
    for (const GList *module = modules; module; module = module->next)
        for (const GList *home = homes; home && g_hash_table_contains(change->base->unknown, module->data);
             home = home->next)
            if (!g_hash_table_contains(change->base->modules, home->data))
                tree_fill_module(change->base, root, module->data, home->data);
}

static void check_base_modules(Change *change)
{
    g_autoptr(GList) modules =
        g_list_sort(g_hash_table_get_keys(change->base->unknown), (GCompareFunc)g_strcmp0);
    for (const GList *link = modules; link; link = link->next) {
        const char *module = link->data;
        bool is_used = g_hash_table_contains(change->next->modules, module) &&
                       !g_hash_table_contains(change->next->unknown, module);
        if (!is_used || (change->next != change->disk && !moves_module(change, module)))
            continue;
        change->lacks_base_files = true;
        g_ptr_array_add(change->gaps,
                        g_strdup_printf("the submodule %s lacks the base's commit %s, so its change was not "
                                        "checked; fetch that commit",
                                        module,
                                        (const char *)g_hash_table_lookup(change->base->modules, module)));
    }
}

/* `to` may be NULL. The options undo each setting by which a user's git could shape a patch differently. */
static bool read_diff(Change *change, const char *root, const char *from, const char *to, GError **error)
{
    const char *modules =
        change->next == change->disk ? "--ignore-submodules=untracked" : "--ignore-submodules=dirty";
    const char *depth = change->gaps->len ? "--submodule=short" : "--submodule=diff";
    g_autoptr(GString) patch =
        git_output(root, error, "diff", "--unified=0", "--inter-hunk-context=0", "--no-color",
                   "--no-ext-diff", "--no-textconv", "--relative", "--find-renames", modules, depth,
                   "--src-prefix=a/", "--dst-prefix=b/", from, to ? to : "--", to ? "--" : NULL, NULL);
    change->diff = patch ? diff_parse(patch->str, patch->len) : NULL;
    return change->diff != NULL;
}

static bool read_sides(Change *change, const char *root, GError **error)
{
    change->base = tree_of_commit(root, change->base_commit, error);
    change->disk = change->base ? tree_of_disk(root, error) : NULL;
    if (!change->disk)
        return false;
    change->next = change->next ? change->next : change->disk;
    change->untracked =
        git_field_set(git_output(root, error, "ls-files", "--others", "--exclude-standard", "-z", NULL));
    if (!change->untracked || !check_next_modules(change, root, error))
        return false;
    find_moved_modules(change, root);
    check_base_modules(change);
    list_paths(change);
    return true;
}

static char *find_commit(const char *root, const char *ref)
{
    g_autofree char *name = g_strconcat(ref, "^{commit}", NULL);
    return git_line(git_output(root, NULL, "rev-parse", "--verify", "--end-of-options", name, NULL));
}

Change *change_staged(const char *root, GError **error)
{
    g_autoptr(Change) change = change_new(root, "--staged", error);
    if (!change)
        return NULL;
    change->base_commit = find_commit(root, "HEAD");
    change->next_commit = g_strdup(change->base_commit);
    change->next = tree_of_index(root, error);
    bool is_read =
        change->next && read_sides(change, root, error) && read_diff(change, root, "--cached", NULL, error);
    return is_read ? g_steal_pointer(&change) : NULL;
}

static char *require_commit(const char *root, const char *ref, GError **error)
{
    char *commit = find_commit(root, ref);
    if (!commit)
        (void)FAIL(error, "--changed-since: git knows no commit '%s'; a shallow clone has to fetch it first",
                   ref);
    return commit;
}

/* A shallow clone cuts a commit off from its parents, but its text still names them. */
static bool is_parent(const char *root, const char *parent, const char *child)
{
    g_autoptr(GString) text = git_output(root, NULL, "cat-file", "commit", child, NULL);
    g_autofree char *line = g_strconcat("\nparent ", parent, "\n", NULL);
    return text && strstr(text->str, line);
}

static bool find_base(Change *change, const char *root, const char *ref, GError **error)
{
    if (!*ref)
        return true;
    g_autofree char *commit = require_commit(root, ref, error);
    if (!commit)
        return false;
    const char *next = change->next_commit;
    change->base_commit = next ? git_line(git_output(root, NULL, "merge-base", commit, next, NULL)) : NULL;
    if (!change->base_commit && !(next && is_parent(root, commit, next)))
        g_ptr_array_add(change->gaps,
                        g_strdup_printf("this clone lacks the commit where the change left %s, so it is "
                                        "compared with %s itself; `git fetch --unshallow` gets the history",
                                        ref, ref));
    change->base_commit = change->base_commit ? change->base_commit : g_steal_pointer(&commit);
    return true;
}

/* What a diff starts from: the base's commit, or else the empty tree. */
static char *name_base(const Change *change, const char *root, GError **error)
{
    return change->base_commit
               ? g_strdup(change->base_commit)
               : git_line(git_output(root, error, "hash-object", "-t", "tree", "/dev/null", NULL));
}

Change *change_since(const char *root, const char *ref, const char *until, GError **error)
{
    g_autoptr(Change) change = change_new(root, "--changed-since", error);
    if (!change)
        return NULL;
    change->next_commit = until ? require_commit(root, until, error) : find_commit(root, "HEAD");
    change->next = until && change->next_commit ? tree_of_commit(root, change->next_commit, error) : NULL;
    if ((until && !change->next) || !find_base(change, root, ref, error) || !read_sides(change, root, error))
        return NULL;
    g_autofree char *base = name_base(change, root, error);
    if (!base || !read_diff(change, root, base, until ? change->next_commit : NULL, error))
        return NULL;
    GHashTableIter untracked;
    g_hash_table_iter_init(&untracked, change->untracked);
    for (void *path = NULL; !until && g_hash_table_iter_next(&untracked, &path, NULL);)
        diff_add_file(change->diff, path);
    return g_steal_pointer(&change);
}

GHashTable *change_added_since(const Change *change, const char *root, gint64 time, GError **error)
{
    if (!change->next_commit)
        return git_field_set(g_string_new(NULL));
    g_autofree char *since = g_strdup_printf("--max-age=%" G_GINT64_FORMAT, time);
    g_autoptr(GString) commits = git_output(root, error, "rev-list", since, change->next_commit, "--", NULL);
    if (!commits)
        return NULL;
    return git_field_set(git_call((GitCall){root, .input = commits}, error, "diff-tree", "--stdin", "-r",
                                  "-z", "--name-only", "--no-commit-id", "--no-renames", "--diff-filter=A",
                                  NULL));
}
