#include "analyzer/cli/session/locate.h"

#include "analyzer/cli/console/output.h"
#include "analyzer/git/work_trees.h"
#include "db/base/error.h"

#include <stdlib.h>

static Project *open_named_files(const GPtrArray *files, char **flags, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_extend(paths, (GPtrArray *)files, NULL, NULL);
    g_ptr_array_add(paths, NULL);
    return project_from_files((const char *const *)paths->pdata, (const char *const *)flags, error);
}

/* A linked work tree often has no build of its own. */
static Project *open_main_work_trees(const Options *options, const char *here)
{
    g_autofree char *main_top = here ? work_tree_main(here) : NULL;
    if (!main_top || g_str_equal(main_top, here) ||
        (options->build_dir && g_path_is_absolute(options->build_dir)) || project_exists(options->build_dir))
        return NULL;
    g_autofree char *where = g_build_filename(main_top, options->build_dir, NULL);
    return project_open(where, NULL);
}

static Project *open_for_change(const Options *options, GError **error)
{
    g_autofree char *here = work_tree_here();
    g_autoptr(Project) project = open_main_work_trees(options, here);
    project = project ? project : project_open(options->build_dir, error);
    if (!project || !here || g_str_equal(here, project_root(project)))
        return g_steal_pointer(&project);
    if (work_trees_share_repository(here, project_root(project)))
        return project_for_work_tree(project, here, error);
    if (!options->is_hook)
        return g_steal_pointer(&project);
    (void)FAIL(error,
               "the sources of %s are in %s, and not in this repository; -p names another compile database",
               project_database(project), project_root(project));
    return NULL;
}

bool locate_project(const Options *options, const GPtrArray *files, Project **project, GError **error)
{
    bool has_files = files && files->len;
    bool libraries_suffice = options->libraries->len && !has_files && !options->build_dir;
    if (options->flags && !has_files)
        return libraries_suffice || FAIL(error, "name the source files before --");
    if (options->flags)
        return (*project = open_named_files(files, options->flags, error)) != NULL;
    if (libraries_suffice && !project_exists(NULL)) {
        output_message("no compile database was found, so only the libraries are analysed");
        return true;
    }
    *project = options->staged || options->changed_since ? open_for_change(options, error)
                                                         : project_open(options->build_dir, error);
    const Move *move = *project ? project_move(*project) : NULL;
    if (move)
        output_message("the compile database was written for %s; its copy in %s is analysed", move->from,
                       move->to);
    return *project != NULL;
}

Project *locate_project_of(const Options *options, const char *root)
{
    g_autoptr(Project) project = open_for_change(options, NULL);
    return project && g_str_equal(project_root(project), root) ? g_steal_pointer(&project) : NULL;
}

bool locate_has_database(const Options *options)
{
    g_autofree char *here = project_exists(options->build_dir) ? NULL : work_tree_here();
    g_autoptr(Project) project = open_main_work_trees(options, here);
    return project || project_exists(options->build_dir);
}

char *locate_indexed_folder(void)
{
    for (g_autofree char *folder = realpath(".", NULL); folder;) {
        g_autofree char *path = g_build_filename(folder, DEFAULT_STORE, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
        char *parent = g_str_equal(folder, "/") ? NULL : g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
    return NULL;
}

char *locate_stored_root(const Options *options, GError **error)
{
    char *folder = options->build_dir ? NULL : locate_indexed_folder();
    if (folder)
        return folder;
    g_autoptr(Project) project = project_open(options->build_dir, options->build_dir ? error : NULL);
    if (!project && !options->build_dir)
        (void)FAIL(error,
                   "there is no " DEFAULT_STORE " here or above; run `exitlint check` first, or pass --db");
    return project ? g_strdup(project_root(project)) : NULL;
}
