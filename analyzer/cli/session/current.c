#include "analyzer/cli/session/current.h"

#include "analyzer/cli/config/request.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/quoting/provenance.h"
#include "analyzer/cli/session/age.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/locate.h"
#include "analyzer/outcomes/outcomes.h"
#include "db/base/error.h"
#include "db/base/paths.h"

#include <sys/stat.h>

/* Where the analysis is, or would go. It owns all of this. */
typedef struct {
    Project *project;
    bool is_meant;      /* the user or the last check named that project, and no search found it */
    GError *no_project; /* why the search failed */
    char *root, *store_path;
    Store *store; /* NULL if there is none that can be read */
} Site;

static void site_clear(Site *site)
{
    g_clear_pointer(&site->project, project_free);
    g_clear_error(&site->no_project);
    g_free(site->root);
    g_free(site->store_path);
    store_close(site->store);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, site_clear)

static bool find_project(Site *site, const Options *options, const GPtrArray *files, GError **error)
{
    site->is_meant = options->build_dir || options->flags;
    if (site->is_meant)
        return locate_project(options, files, &site->project, error) &&
               (site->project || FAIL(error, "name the source files before --"));
    site->project = project_open(NULL, &site->no_project);
    return true;
}

/* When the default database of `root` was last written, or 0. */
static gint64 time_of_store(const char *root)
{
    g_autofree char *path = g_build_filename(root, DEFAULT_STORE, NULL);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000
                                    : 0;
}

/* A check of named files can leave a database beside that of the project which is built here, and then the
 * later one is meant. One that lies further out is another project's. */
static char *default_root(const Site *site)
{
    g_autofree char *nearest = site->is_meant ? NULL : locate_indexed_folder();
    g_autofree char *here = path_real(NULL, ".");
    if (!site->project)
        return g_strdup(nearest ? nearest : here);
    const char *root = project_root(site->project);
    bool is_rival = nearest && (path_below(root, nearest) || g_str_equal(nearest, here));
    return g_strdup(is_rival && time_of_store(nearest) > time_of_store(root) ? nearest : root);
}

/* A database that is named with --db remembers its root. One that was found may have been moved. */
static bool find_store(Site *site, const Options *options, GError **error)
{
    site->root = default_root(site);
    site->store_path =
        options->database ? g_strdup(options->database) : g_build_filename(site->root, DEFAULT_STORE, NULL);
    if (!site->project && !g_file_test(site->store_path, G_FILE_TEST_EXISTS))
        return FAIL(error, "there is no analysis in %s, and none can be made: %s",
                    options->database ? options->database : DEFAULT_STORE " here or above",
                    site->no_project->message);
    /* An analysis repairs the database, or says what is wrong with it. */
    site->store = store_open(site->store_path, STORE_READ, site->project ? NULL : error);
    if (!site->store && !site->project)
        return false;
    const char *remembered =
        site->store && options->database && !site->is_meant ? store_root(site->store) : NULL;
    const char *root = site->project && options->database ? project_root(site->project) : site->root;
    char *chosen = g_strdup(remembered && g_file_test(remembered, G_FILE_TEST_IS_DIR) ? remembered : root);
    g_free(site->root);
    site->root = chosen;
    return true;
}

/* The last check's compile database comes before one that a search finds, and another project's is no use. */
static void settle_project(Site *site, const char *database)
{
    if (site->is_meant)
        return;
    bool is_found = database && site->project && g_strcmp0(project_database(site->project), database) == 0;
    g_autoptr(Project) last = is_found ? project_share(site->project) : NULL;
    last = last || !database ? last : project_open(database, NULL);
    site->is_meant = last && g_str_equal(project_root(last), site->root);
    if (site->is_meant || (site->project && !g_str_equal(project_root(site->project), site->root)))
        g_clear_pointer(&site->project, project_free);
    if (site->is_meant)
        site->project = g_steal_pointer(&last);
}

/* Returns whether the database has the last check's options. */
static bool recall_options(Current *current, const Options *given, const Site *site)
{
    g_autofree char *line = site->store ? store_request(site->store) : NULL;
    Options *stored = request_read(line, site->root);
    current->recalled = stored ? stored : options_parse((const char *const[]){NULL}, 0, NULL);
    current->options = *given;
    if (!given->config)
        current->options.config = current->recalled->config;
    if (!given->rules->len)
        current->options.rules = current->recalled->rules;
    if (!given->libraries->len)
        current->options.libraries = current->recalled->libraries;
    return stored != NULL;
}

static bool analyse_again(Current *current, GError **error)
{
    Workspace *workspace = current->workspace;
    current_close_store(current);
    g_clear_pointer(&current->results, results_free);
    current->results = analyse_project(workspace, true, error);
    workspace->store = current->results ? store_open(workspace->store_path, STORE_READ, error) : NULL;
    return workspace->store != NULL;
}

static bool bring_up_to_date(Current *current, bool is_project_meant, GError **error)
{
    Workspace *workspace = current->workspace;
    if (current->results && !outcomes_attach(workspace->store, workspace->checkout, current->results,
                                             workspace->project ? NULL : error))
        return workspace->project && analyse_again(current, error);
    g_autofree char *flaw = current->results ? age_flaw(workspace, is_project_meant) : NULL;
    workspace->timings.reused_results = current->results && !flaw;
    if (workspace->timings.reused_results)
        return true;
    if (workspace->project)
        return analyse_again(current, error);
    output_message("warning: the analysis in %s is out of date, since %s; it is used as it is, for want of a "
                   "compile database (run `exitlint check` again, or give -p)",
                   workspace->store_path, flaw);
    current->is_stale = true;
    return true;
}

static Results *load_units(Store *store, GError **error)
{
    g_autoptr(Results) results = results_new();
    return store_describe_units(store, results, error) ? g_steal_pointer(&results) : NULL;
}

static void infer_rules(Current *current)
{
    const Workspace *workspace = current->workspace;
    g_autoptr(Results) results = workspace->store ? store_load_results(workspace->store, NULL) : NULL;
    if (results)
        request_infer_rules(workspace->config, results, current->recalled->rules);
}

static Current *open_with(Results *(*load)(Store *store, GError **error), const Options *options,
                          const GPtrArray *files, GError **error)
{
    g_auto(Site) site = {0};
    if (!find_project(&site, options, files, error) || !find_store(&site, options, error))
        return NULL;
    g_autoptr(Current) current = g_new0(Current, 1);
    bool is_recalled = recall_options(current, options, &site);
    settle_project(&site, current->recalled->build_dir);
    if (site.store)
        current->results = load(site.store, site.project ? NULL : error);
    if (!current->results && !site.project)
        return NULL;
    current->workspace =
        workspace_open_at(&current->options, options->program ? files : NULL, g_steal_pointer(&site.project),
                          site.root, site.store_path, g_steal_pointer(&site.store), error);
    if (!current->workspace)
        return NULL;
    if (!is_recalled)
        infer_rules(current);
    return bring_up_to_date(current, site.is_meant, error) ? g_steal_pointer(&current) : NULL;
}

Current *current_open(const Options *options, const GPtrArray *files, GError **error)
{
    Current *current = open_with(store_load_results, options, files, error);
    Workspace *workspace = current ? current->workspace : NULL;
    if (workspace && !workspace->manifests)
        workspace->manifests = provenance_manifests(workspace->store, workspace->checkout->root);
    return current;
}

Current *current_open_graph(const Options *options, const GPtrArray *files, GError **error)
{
    return open_with(load_units, options, files, error);
}

Current *current_in_place_of_project(const Options *options)
{
    bool has_project = options->build_dir || options->flags || project_exists(NULL);
    return has_project ? NULL : current_open_graph(options, NULL, NULL);
}

void current_close_store(Current *current)
{
    g_clear_pointer(&current->workspace->store, store_close);
}

void current_free(Current *current)
{
    if (!current)
        return;
    workspace_free(current->workspace);
    results_free(current->results);
    options_free(current->recalled);
    g_free(current);
}
