#include "analyzer/cli/session/workspace.h"

#include "analyzer/cli/console/output.h"
#include "analyzer/cli/console/progress.h"
#include "db/base/error.h"
#include "db/results/results_json.h"

#include <stdlib.h>

#define COMPILE_DATABASE "compile_commands.json"

static Workspace *workspace_new(const Options *options)
{
    Workspace *workspace = g_new0(Workspace, 1);
    workspace->options = options;
    workspace->named = g_ptr_array_new_with_free_func(g_free);
    workspace->timings.lap_start = workspace->budget.started = g_get_monotonic_time();
    return workspace;
}

void workspace_free(Workspace *workspace)
{
    if (!workspace)
        return;
    g_clear_pointer(&workspace->store, store_close);
    timings_lap(&workspace->timings, TIMED_REPORT);
    if (workspace->options->timings && workspace->config)
        timings_print(&workspace->timings, &workspace->index);
    g_clear_pointer(&workspace->project, project_free);
    g_clear_pointer(&workspace->config, config_free);
    checkout_free(workspace->checkout);
    change_free(workspace->change);
    g_ptr_array_unref(workspace->named);
    g_free(workspace->store_path);
    g_free(workspace);
}

/* Adds each char * of `strings`, which may be NULL. */
static void add_all(GStrvBuilder *builder, const GPtrArray *strings)
{
    for (guint i = 0; strings && i < strings->len; i++)
        g_strv_builder_add(builder, strings->pdata[i]);
}

/* A list that ends in NULL, of `strings` and then `more`, which may be NULL. */
static char **list_of(const GPtrArray *strings, char **more)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_all(builder, strings);
    for (; more && *more; more++)
        g_strv_builder_add(builder, *more);
    return g_strv_builder_end(builder);
}

/* Leaves the project NULL when the libraries are all that there is to analyse. */
static bool find_project(Workspace *workspace, const GPtrArray *files, GError **error)
{
    const Options *options = workspace->options;
    bool has_files = files && files->len;
    bool libraries_suffice = options->libraries->len && !has_files && !options->build_dir;
    if (options->flags && !has_files)
        return libraries_suffice || FAIL(error, "name the source files before --");
    if (options->flags) {
        g_auto(GStrv) paths = list_of(files, NULL);
        workspace->project =
            project_from_files((const char *const *)paths, (const char *const *)options->flags, error);
        return workspace->project != NULL;
    }
    if (libraries_suffice && !project_exists()) {
        output_message("no compile database was found, so only the libraries are analysed");
        return true;
    }
    workspace->project = project_open(options->build_dir, error);
    const Move *move = workspace->project ? project_move(workspace->project) : NULL;
    if (move)
        output_message("the compile database was written for %s; its copy in %s is analysed", move->from,
                       move->to);
    return workspace->project != NULL;
}

static bool find_change(Workspace *workspace, GError **error)
{
    const Options *options = workspace->options;
    const char *root = workspace->checkout->root;
    if (!options->staged && !options->changed_since)
        return true;
    workspace->change =
        options->staged ? change_staged(root, error) : change_since(root, options->changed_since, error);
    return workspace->change && (!options->staged || checkout_use_staged(workspace->checkout, error));
}

/* Narrowing to a build folder, or to another project, would hide every finding and look like a pass. */
static bool check_named(const Workspace *workspace, const char *typed, const char *stored, GError **error)
{
    g_autofree char *inside = g_build_filename(typed, COMPILE_DATABASE, NULL);
    bool is_build =
        g_str_has_suffix(typed, COMPILE_DATABASE) || (*stored && g_file_test(inside, G_FILE_TEST_EXISTS));
    if (is_build && !workspace->options->build_dir)
        return FAIL(error, "FILE... only narrows the report; for a compile database, say `-p %s`", typed);
    if (g_path_is_absolute(stored) && g_file_test(typed, G_FILE_TEST_IS_DIR))
        return FAIL(error, "%s is outside the project in %s; -p names another project", typed,
                    workspace->checkout->root);
    return true;
}

/* With no project to go by, a configuration in a subfolder is the one that the stored results were made with.
 */
static Config *load_config(const Workspace *workspace, GError **error)
{
    const Checkout *checkout = workspace->checkout;
    const char *file = workspace->options->config;
    g_autofree char *noted = file || !workspace->store ? NULL : store_configuration(workspace->store);
    bool is_in_subfolder =
        noted && !g_path_is_absolute(noted) && strchr(noted, '/') && checkout_has(checkout, noted);
    g_autofree char *path = is_in_subfolder ? g_build_filename(checkout->root, noted, NULL) : NULL;
    return config_load(path ? path : file, checkout, workspace->project, error);
}

static bool settle_in(Workspace *workspace, const char *root, const GPtrArray *named, GError **error)
{
    workspace->checkout = checkout_new(root);
    for (guint i = 0; named && i < named->len; i++) {
        char *path = checkout_stored_path(workspace->checkout, named->pdata[i], error);
        if (!path)
            return false;
        g_ptr_array_add(workspace->named, path);
        if (!check_named(workspace, named->pdata[i], path, error))
            return false;
    }
    workspace->config = load_config(workspace, error);
    if (workspace->config)
        output_warnings(workspace->config->warnings);
    return workspace->config && find_change(workspace, error);
}

Workspace *workspace_open(const Options *options, const GPtrArray *files, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_new(options);
    if (!find_project(workspace, files, error))
        return NULL;
    const Project *project = workspace->project;
    g_autofree char *here = g_get_current_dir();
    if (!settle_in(workspace, project ? project_root(project) : here, options->flags ? NULL : files, error))
        return NULL;
    if (project)
        workspace->store_path =
            options->database ? g_strdup(options->database) : project_default_store(project);
    timings_lap(&workspace->timings, TIMED_SETUP);
    return g_steal_pointer(&workspace);
}

Workspace *workspace_open_for_function(const Options *options, const char *command, GError **error)
{
    const GPtrArray *arguments = options->arguments;
    if (!arguments->len || (arguments->len > 1 && !options->flags)) {
        (void)FAIL(error, "name one function, as in `exitlint %s Pool::grow`", command);
        return NULL;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 1; i < arguments->len; i++)
        g_ptr_array_add(files, arguments->pdata[i]);
    return workspace_open(options, files, error);
}

/* The nearest folder at or above the working one that has a database in the default place, or NULL. */
static char *find_indexed_folder(void)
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

/* The root of the project whose default database is meant, which the caller frees. */
static char *find_stored_root(const Options *options, GError **error)
{
    char *folder = options->build_dir ? NULL : find_indexed_folder();
    if (folder)
        return folder;
    g_autoptr(Project) project = project_open(options->build_dir, options->build_dir ? error : NULL);
    if (!project && !options->build_dir)
        (void)FAIL(error,
                   "there is no " DEFAULT_STORE " here or above; run `exitlint check` first, or pass --db");
    return project ? g_strdup(project_root(project)) : NULL;
}

Workspace *workspace_open_stored(const Options *options, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_new(options);
    /* A database that is named with --db remembers its root. One that was found may have been moved. */
    bool needs_root = options->build_dir || !options->database;
    g_autofree char *root = needs_root ? find_stored_root(options, error) : NULL;
    if (needs_root && !root)
        return NULL;
    workspace->store_path =
        options->database ? g_strdup(options->database) : g_build_filename(root, DEFAULT_STORE, NULL);
    workspace->store = store_open(workspace->store_path, STORE_READ, error);
    if (!workspace->store)
        return NULL;
    const char *remembered = store_root(workspace->store);
    if (!root)
        root = remembered && g_file_test(remembered, G_FILE_TEST_IS_DIR) ? g_strdup(remembered)
                                                                         : g_get_current_dir();
    return settle_in(workspace, root, options->arguments, error) ? g_steal_pointer(&workspace) : NULL;
}

static bool is_excluded(const char *path, void *data)
{
    return config_excludes(((const Workspace *)data)->config, path);
}

static char **added_flags(const char *path, void *data)
{
    return config_added_flags(((const Workspace *)data)->config, path);
}

static bool removes_flag(const char *path, const char *flag, void *data)
{
    return config_removes_flag(((const Workspace *)data)->config, path, flag);
}

static void show_progress(guint done, guint total, const char *path, G_GNUC_UNUSED void *data)
{
    progress_show(done, total, path);
}

static double time_budget(const Workspace *workspace)
{
    if (workspace->options->time_budget >= 0)
        return workspace->options->time_budget;
    return workspace->options->staged ? workspace->config->hook_seconds : 0;
}

static bool update_store(Workspace *workspace, bool rules_follow, GError **error)
{
    const Options *options = workspace->options;
    const Change *change = workspace->change;
    g_auto(GStrv) in_diff = change ? diff_files(change->diff) : NULL;
    g_auto(GStrv) changed_files = list_of(workspace->named, in_diff);
    g_auto(GStrv) new_files = list_of(workspace->named, change ? change->new_files : NULL);
    g_autoptr(GPtrArray) borrowers = g_ptr_array_new_with_free_func(g_free);
    for (char **path = new_files; path && *path; path++)
        g_ptr_array_add(borrowers, g_memdup2(&(Borrower){*path, NULL}, sizeof(Borrower)));
    IndexOptions request = {
        .jobs = options->jobs,
        .no_pch = options->no_pch,
        .shard = options->shard,
        .shard_count = options->shard_count,
        .added_flags = added_flags,
        .removes_flag = removes_flag,
        .is_excluded = is_excluded,
        .budget_seconds = budget_for_parsing(&workspace->budget, rules_follow),
        .changed_files = (const char *const *)changed_files,
        .borrowers = borrowers,
        .overlay = workspace->checkout->overlay,
        .progress = show_progress,
        .data = workspace,
    };
    bool is_updated = index_update(workspace->store, workspace->project, &request, &workspace->index, error);
    progress_clear();
    return is_updated && config_check(workspace->config, error);
}

/* The number of units with a problem of this kind, and the first of them. */
static guint count_problems(const Results *results, ProblemKind kind, const UnitProblem **first)
{
    guint count = 0;
    for (guint i = 0; i < results->problems->len; i++) {
        const UnitProblem *problem = results->problems->pdata[i];
        if (problem->kind == kind && count++ == 0)
            *first = problem;
    }
    return count;
}

static bool require_facts(const Workspace *workspace, GError **error)
{
    if (workspace->index.usable || (workspace->options->shard_count && !workspace->index.units))
        return true;
    g_autoptr(Results) units = results_new();
    if (!store_describe_units(workspace->store, units, error))
        return false;
    const UnitProblem *first = NULL;
    if (count_problems(units, UNIT_UNCHECKED, &first))
        return true;
    if (count_problems(units, UNIT_FAILED, &first))
        return FAIL(
            error,
            "no unit could be parsed; %s: %s\n"
            "Configure or build the project again, or correct its flags with `flags` in " CONFIG_FILE_NAME
            ".",
            first->file, first->cause);
    return workspace->options->shard_count ||
           FAIL(error,
                "the project has no C or C++ unit to analyse; check -p, and `exclude` in " CONFIG_FILE_NAME);
}

bool workspace_index(Workspace *workspace, bool rules_follow, GError **error)
{
    if (!workspace->project)
        return true;
    workspace->budget.seconds = time_budget(workspace);
    if (!workspace->store)
        workspace->store = store_open(workspace->store_path, STORE_UPDATE, error);
    if (!workspace->store)
        return false;
    bool is_updated = update_store(workspace, rules_follow, error);
    if (!is_updated && store_recover(workspace->store)) {
        g_clear_error(error);
        is_updated = update_store(workspace, rules_follow, error);
    }
    timings_lap(&workspace->timings, TIMED_INDEX);
    return is_updated && require_facts(workspace, error);
}

static const ProblemKind gaps[] = {UNIT_FAILED, UNIT_INCOMPLETE, UNIT_UNCHECKED};

void workspace_warn_of_gaps(const Results *results)
{
    output_warnings(results->warnings);
    for (gsize i = 0; i < G_N_ELEMENTS(gaps); i++) {
        const UnitProblem *first = NULL;
        guint count = count_problems(results, gaps[i], &first);
        if (count && gaps[i] != UNIT_UNCHECKED)
            output_message("warning: %u of %u units %s; the first is %s: %s", count, results->unit_count,
                           problem_kind_name(gaps[i]), first->file, first->cause);
    }
    budget_warn(results);
}

bool workspace_check_strict(const Workspace *workspace, const Results *results, GError **error)
{
    guint count = 0;
    const UnitProblem *first = NULL;
    for (gsize i = G_N_ELEMENTS(gaps); i-- > 0;)
        count += count_problems(results, gaps[i], &first);
    if (!workspace->options->strict || !first)
        return true;
    return FAIL(error, "--strict: %u of %u units not fully analysed; %s: %s", count, results->unit_count,
                first->file, first->cause);
}
