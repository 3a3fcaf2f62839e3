#include "analyzer/cli/session/workspace.h"

#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/locate.h"
#include "analyzer/gate/sides.h"
#include "analyzer/gate/unlisted.h"
#include "db/base/error.h"

#define COMPILE_DATABASE "compile_commands.json"

static Workspace *workspace_new(const Options *options)
{
    Workspace *workspace = g_new0(Workspace, 1);
    workspace->options = options;
    workspace->named = g_ptr_array_new_with_free_func(g_free);
    workspace->borrowers = g_ptr_array_new_with_free_func(g_free);
    workspace->timings.lap_start = workspace->budget.started = g_get_monotonic_time();
    return workspace;
}

void workspace_free(Workspace *workspace)
{
    if (!workspace)
        return;
    g_clear_pointer(&workspace->store, store_close);
    timings_lap(&workspace->timings, TIMED_REPORT);
    if (workspace->options->timings && workspace->config && !workspace->is_base)
        timings_print(&workspace->timings, &workspace->index);
    g_clear_pointer(&workspace->project, project_free);
    g_clear_pointer(&workspace->config, config_free);
    checkout_free(workspace->checkout);
    review_free(workspace->is_base ? NULL : workspace->review);
    g_clear_pointer(&workspace->manifests, g_ptr_array_unref);
    g_ptr_array_unref(workspace->named);
    g_ptr_array_unref(workspace->borrowers);
    g_free(workspace->store_path);
    g_free(workspace);
}

static void add_borrower(Workspace *workspace, Borrower borrower)
{
    g_ptr_array_add(workspace->borrowers, g_memdup2(&borrower, sizeof borrower));
}

/* Makes the workspace that of one side of its review. */
static bool take_side(Workspace *workspace, const Tree *side, GError **error)
{
    const Review *review = workspace->review;
    Checkout *checkout = workspace->checkout;
    workspace->side = side;
    checkout->overlay = sides_overlay(review->change, side, checkout->root, review->drafts, error);
    if (!checkout->overlay)
        return false;
    g_autoptr(GPtrArray) unlisted = unlisted_in(review->unlisted, side);
    for (guint i = 0; i < unlisted->len; i++)
        add_borrower(workspace, *(const Borrower *)unlisted->pdata[i]);
    if (!review->project)
        return true;
    project_free(workspace->project);
    workspace->project = project_as_in(review->project, checkout->overlay, workspace->is_base ? NULL : error);
    if (!workspace->project && workspace->is_base)
        workspace->project = project_share(review->project);
    return workspace->project != NULL;
}

static bool begin_review(Workspace *workspace, GError **error)
{
    const Options *options = workspace->options;
    const char *root = workspace->checkout->root;
    if (!options->staged && !options->changed_since)
        return true;
    Change *change = options->staged
                         ? change_staged(root, error)
                         : change_since(root, options->changed_since, options->changed_until, error);
    workspace->review = change ? review_new(change, workspace->project, options->config, error) : NULL;
    return workspace->review && take_side(workspace, change->next, error);
}

/* Whether the commit lacks a file that is named from the working folder. */
static bool is_draft(const Workspace *workspace, const char *path)
{
    g_autofree char *stored = path && workspace->review ? checkout_name(workspace->checkout, path) : NULL;
    return stored && review_leaves_out(workspace->review, stored);
}

/* A committed configuration that names an untracked baseline is broken in every other clone. */
static void leave_out_draft_baseline(Workspace *workspace)
{
    const char *named = workspace->options->baseline;
    if (is_draft(workspace, named))
        review_note(workspace->review, "The baseline %s is untracked, so no other clone has it.", named);
    if (named || !is_draft(workspace, workspace->config->baseline))
        return;
    g_autofree char *config = checkout_name(workspace->checkout, workspace->config->path);
    g_autofree char *baseline = checkout_name(workspace->checkout, workspace->config->baseline);
    if (g_hash_table_contains(workspace->side->files, config))
        overlay_put(workspace->checkout->overlay, baseline, (OverlayEntry){OVERLAY_ABSENT, NULL});
}

const char *workspace_baseline(const Workspace *workspace)
{
    const Options *options = workspace->options;
    if (options->no_baseline)
        return NULL;
    return options->baseline ? options->baseline : workspace->config->baseline;
}

/* How long a commit may wait is the committer's own affair, so an unstaged setting counts. */
static double time_budget(const Workspace *workspace)
{
    const Options *options = workspace->options;
    if (options->time_budget >= 0 || !options->staged)
        return MAX(options->time_budget, 0);
    g_autoptr(Checkout) disk = checkout_new(workspace->checkout->root);
    g_autoptr(Config) config = config_load(options->config, disk, workspace->project, NULL);
    return (config ? config : workspace->config)->hook_seconds;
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
        add_borrower(workspace, (Borrower){path, NULL});
        if (!check_named(workspace, named->pdata[i], path, error))
            return false;
    }
    if (!begin_review(workspace, error))
        return false;
    workspace->config = load_config(workspace, error);
    if (!workspace->config)
        return false;
    output_warnings(workspace->config->warnings);
    if (workspace->review)
        leave_out_draft_baseline(workspace);
    return true;
}

Workspace *workspace_open(const Options *options, const GPtrArray *files, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_new(options);
    if (!locate_project(options, files, &workspace->project, error))
        return NULL;
    g_autofree char *root =
        workspace->project ? g_strdup(project_root(workspace->project)) : g_get_current_dir();
    if (!settle_in(workspace, root, options->flags ? NULL : files, error))
        return NULL;
    if (workspace->project) {
        workspace->store_path =
            options->database ? g_strdup(options->database) : project_default_store(workspace->project);
        workspace->budget.seconds = time_budget(workspace);
    }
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
    g_autoptr(GPtrArray) files = options_files(options, 1);
    return workspace_open(options, files, error);
}

Workspace *workspace_open_stored(const Options *options, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_new(options);
    /* A database that is named with --db remembers its root. One that was found may have been moved. */
    bool needs_root = options->build_dir || !options->database;
    g_autofree char *root = needs_root ? locate_stored_root(options, error) : NULL;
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
    workspace->project = options->changed_since ? locate_project_of(options, root) : NULL;
    return settle_in(workspace, root, options->arguments, error) ? g_steal_pointer(&workspace) : NULL;
}

Workspace *workspace_open_at(const Options *options, const GPtrArray *named, Project *project,
                             const char *root, const char *store_path, Store *store, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_new(options);
    workspace->project = project;
    workspace->store_path = g_strdup(store_path);
    workspace->store = store;
    return settle_in(workspace, root, named, error) ? g_steal_pointer(&workspace) : NULL;
}

Workspace *workspace_open_base(const Workspace *workspace, GError **error)
{
    g_autoptr(Workspace) base = workspace_new(workspace->options);
    base->is_base = true;
    base->review = workspace->review;
    base->checkout = checkout_new(workspace->checkout->root);
    base->store_path = g_strdup(workspace->store_path);
    if (!take_side(base, base->review->change->base, error))
        return NULL;
    /* The change may be the repair of a broken configuration. */
    base->config = load_config(base, NULL);
    base->config = base->config ? base->config : load_config(workspace, error);
    return base->config ? g_steal_pointer(&base) : NULL;
}
