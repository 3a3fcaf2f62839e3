#include "analyzer/cli/session/snapshots.h"

#include "analyzer/gate/sides.h"
#include "analyzer/index/manifest.h"
#include "db/base/paths.h"
#include "db/store/store_snapshots.h"

#include <sys/stat.h>

/* The `build` of a base that was analysed with the compile commands of a later build. */
enum { LATER_BUILD = 1 };

static guint64 borrowers_digest(const Workspace *workspace)
{
    guint64 digest = 0;
    for (guint i = 0; i < workspace->borrowers->len; i++) {
        const Borrower *borrower = workspace->borrowers->pdata[i];
        digest += input_digest(borrower->path, input_digest(borrower->like ? borrower->like : "", 0));
    }
    return digest;
}

/* The compile database, and the headers that a build generates, are not in git. */
static bool may_alter_build(const Review *review)
{
    return review_find_changed(review, FILE_BUILD) || review_find_changed(review, FILE_FOREIGN) ||
           review_find_changed(review, FILE_UNKNOWN);
}

static guint64 build_of(const Workspace *workspace)
{
    if (!workspace->side)
        return 0;
    return workspace->is_base && may_alter_build(workspace->review) ? LATER_BUILD
                                                                    : sides_build_digest(workspace->side);
}

/* The files besides the units' own on which results depend. */
static char **list_settings(const Workspace *workspace)
{
    const Checkout *checkout = workspace->checkout;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *config = workspace->config->path ? checkout_name(checkout, workspace->config->path)
                                                      : g_strdup(CONFIG_FILE_NAME);
    g_strv_builder_add(builder, config);
    const char *database = project_database(workspace->project);
    g_autofree char *stored = database ? path_stored(checkout->root, database) : NULL;
    if (stored)
        g_strv_builder_add(builder, stored);
    for (guint i = 0; workspace->review && i < workspace->review->drafts->len; i++)
        g_strv_builder_add(builder, workspace->review->drafts->pdata[i]);
    manifest_name_command_files(builder, workspace->project, checkout->overlay);
    return g_strv_builder_end(builder);
}

void snapshots_note_text(Workspace *workspace)
{
    const Checkout *checkout = workspace->checkout;
    /* With no project, the facts are those of an earlier run. */
    g_auto(GStrv) more = workspace->project ? list_settings(workspace) : NULL;
    gint64 started = workspace->project ? budget_start_time(&workspace->budget) : 0;
    g_clear_pointer(&workspace->manifests, g_ptr_array_unref);
    workspace->manifests = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(workspace->manifests, manifest_new(workspace->store, checkout->root, checkout->overlay,
                                                       (const char *const *)more, started));
}

bool snapshots_keep(const Workspace *workspace, guint64 settings, const Results *results, guint64 digest,
                    GError **error)
{
    if (budget_left_units(results))
        return true;
    StoredSnapshot snapshot = {.settings = settings,
                               .commands = project_digest(workspace->project),
                               .borrowers = borrowers_digest(workspace),
                               .build = build_of(workspace),
                               .results = digest,
                               .taken = budget_start_time(&workspace->budget),
                               .manifest = workspace->manifests->pdata[0]};
    return store_keep_snapshot(workspace->store, &snapshot, results, error);
}

static bool holds(const Workspace *workspace, const StoredSnapshot *snapshot,
                  bool (*counts)(const char *path, void *data))
{
    const Checkout *checkout = workspace->checkout;
    g_autofree char *changed = manifest_first_change(snapshot->manifest, workspace->store, checkout->root,
                                                     checkout->overlay, counts, (void *)workspace);
    return !changed;
}

static bool is_tracked(const char *path, void *data)
{
    const Change *change = ((const Workspace *)data)->review->change;
    return g_hash_table_contains(change->base->files, path) ||
           g_hash_table_contains(change->next->files, path);
}

/* When the first of the changed files that are no sources was edited, in microseconds; 0 if that is unknown.
 */
static gint64 time_of_edit(const Workspace *base)
{
    const GPtrArray *paths = base->review->change->paths;
    gint64 first = 0;
    for (guint i = 0; i < paths->len; i++) {
        FileKind kind = file_kind(paths->pdata[i]);
        g_autofree char *path = path_absolute(base->checkout->root, paths->pdata[i]);
        struct stat status;
        if (kind == FILE_SOURCE || kind == FILE_DOCUMENT || stat(path, &status) != 0)
            continue;
        gint64 time = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        first = first ? MIN(first, time) : time;
    }
    return first;
}

static bool borrows_on_both_sides(const Workspace *base)
{
    for (guint i = 0; i < base->borrowers->len; i++)
        if (g_hash_table_contains(base->review->change->next->files,
                                  ((const Borrower *)base->borrowers->pdata[i])->path))
            return true;
    return false;
}

/* Other compile commands are put down to the change only if it edits a build file. */
static bool is_comparable(const Workspace *base, const StoredSnapshot *snapshot, const StoredSnapshot *wanted)
{
    return snapshot->settings == wanted->settings &&
           (snapshot->borrowers == wanted->borrowers || !borrows_on_both_sides(base)) &&
           (snapshot->commands == wanted->commands || review_find_changed(base->review, FILE_BUILD));
}

/* One with the base's build files, where the change edits those, or else the last from before it was begun.
 */
static const StoredSnapshot *find_as_built(const Workspace *base, const GPtrArray *snapshots,
                                           const StoredSnapshot *wanted)
{
    guint64 build = sides_build_digest(base->side);
    bool is_telling =
        review_find_changed(base->review, FILE_BUILD) || review_find_changed(base->review, FILE_UNKNOWN);
    gint64 edited = time_of_edit(base);
    const StoredSnapshot *last = NULL;
    for (guint i = 0; i < snapshots->len; i++) {
        const StoredSnapshot *snapshot = snapshots->pdata[i];
        bool is_of_base = is_telling && snapshot->build == build;
        bool is_earlier = (!snapshot->build || snapshot->build == build) && snapshot->taken < edited &&
                          (!last || snapshot->taken > last->taken);
        if (!(is_of_base || is_earlier) || !is_comparable(base, snapshot, wanted) ||
            !holds(base, snapshot, is_tracked))
            continue;
        if (is_of_base)
            return snapshot;
        last = snapshot;
    }
    return last;
}

static const StoredSnapshot *find_same(const Workspace *base, const GPtrArray *snapshots,
                                       const StoredSnapshot *wanted)
{
    for (guint i = 0; i < snapshots->len; i++) {
        const StoredSnapshot *snapshot = snapshots->pdata[i];
        if (snapshot->settings == wanted->settings && snapshot->commands == wanted->commands &&
            snapshot->borrowers == wanted->borrowers && holds(base, snapshot, NULL))
            return snapshot;
    }
    return NULL;
}

Results *snapshots_find(Workspace *base, guint64 settings)
{
    g_autoptr(GPtrArray) snapshots = store_snapshots(base->store);
    const StoredSnapshot wanted = {
        .settings = settings, .commands = project_digest(base->project), .borrowers = borrowers_digest(base)};
    const StoredSnapshot *as_built =
        may_alter_build(base->review) ? find_as_built(base, snapshots, &wanted) : NULL;
    const StoredSnapshot *found = as_built ? as_built : find_same(base, snapshots, &wanted);
    Results *results = found ? store_snapshot_results(base->store, found) : NULL;
    if (results)
        store_use_snapshot(base->store, found, NULL);
    base->is_as_built = results && as_built;
    return results;
}
