#include "analyzer/cli/commands/hook_options.h"

#include "analyzer/binary/elf.h"
#include "analyzer/cli/config/config.h"
#include "analyzer/cli/config/rule_table.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/locate.h"
#include "analyzer/git/git.h"
#include "analyzer/triage/baseline_file.h"
#include "db/base/error.h"
#include "db/base/paths.h"

#include <errno.h>
#include <unistd.h>

static void warn(const GError *problem)
{
    output_message("warning: the hook cannot run yet: %s", problem->message);
}

/* NULL if there is none, which gets a warning unless libraries are all that a run would analyse. */
static Project *open_project(const Options *options)
{
    Options run = *options;
    run.staged = run.is_hook = true;
    Project *project = NULL;
    g_autoptr(GError) problem = NULL;
    if (!locate_project(&run, NULL, &project, &problem))
        warn(problem);
    return project;
}

static bool is_in_missing_build(const Options *options, const char *path)
{
    if (!options->build_dir || g_file_test(options->build_dir, G_FILE_TEST_EXISTS))
        return false;
    g_autofree char *build = path_real(NULL, options->build_dir);
    g_autofree char *real = path_real(NULL, path);
    return path_below(build, real) != NULL;
}

static bool check_libraries(const Options *options, const GPtrArray *paths, const char *root, GError **error)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++)
        if (!is_in_missing_build(options, paths->pdata[i]))
            g_ptr_array_add(due, paths->pdata[i]);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) libraries = libraries_read(due, root, warnings, error);
    return libraries != NULL;
}

static bool check_baseline(const char *path, const Checkout *checkout, GError **error)
{
    g_autoptr(Baseline) baseline = path ? baseline_read(path, checkout, error) : NULL;
    return !path || baseline;
}

static bool check_configuration(const Options *options, const Checkout *checkout, const Project *project,
                                GError **error)
{
    g_autoptr(Config) config = config_load(options->config, checkout, project, error);
    if (!config)
        return false;
    bool uses_its_baseline = !options->baseline && !options->no_baseline;
    return check_baseline(uses_its_baseline ? config->baseline : NULL, checkout, error) &&
           check_libraries(options, config->libraries, checkout->root, error);
}

static bool check_here(const Options *options, GError **error)
{
    g_autofree RuleChoice *choices = rule_table_choices(options->rules, error);
    if (!choices)
        return false;
    if (options->database && g_file_test(options->database, G_FILE_TEST_IS_DIR))
        return FAIL(error, "--db names a file, and %s is a folder", options->database);
    g_autoptr(Project) project = open_project(options);
    g_autofree char *root = path_real(NULL, project ? project_root(project) : ".");
    g_autoptr(Checkout) checkout = checkout_new(root);
    if (!check_baseline(options->baseline, checkout, error) ||
        !check_libraries(options, options->libraries, root, error))
        return false;
    if (options->config)
        return check_configuration(options, checkout, project, error);
    g_autoptr(GError) problem = NULL;
    if (!check_configuration(options, checkout, project, &problem))
        warn(problem);
    return true;
}

static bool enter(const char *folder, GError **error)
{
    return chdir(folder) == 0 || FAIL(error, "cannot enter %s: %s", folder, g_strerror(errno));
}

bool hook_options_check(const Options *options, GError **error)
{
    g_autofree char *way_up = git_line(git_output(NULL, error, "rev-parse", "--show-cdup", NULL));
    g_prefix_error(error, "a hook needs a git repository; ");
    if (!way_up)
        return false;
    if (!*way_up)
        return check_here(options, error);
    g_autofree char *start = g_get_current_dir();
    if (!enter(way_up, error))
        return false;
    bool is_sound = check_here(options, error);
    g_prefix_error(error, "at the top of the repository, where the hook runs: ");
    return enter(start, is_sound ? error : NULL) && is_sound;
}
