#include "analyzer/cli/session/judge.h"

#include "analyzer/cli/config/levels.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/gate/sides.h"
#include "analyzer/triage/baseline_file.h"
#include "analyzer/triage/suppress_scan.h"
#include "db/base/paths.h"
#include "db/store/store_index.h"

#include <string.h>
#include <sys/stat.h>

/* The changed side then has only what differs left to do. */
#define BASE_SHARE_OF_TIME 0.7

void base_free(Base *base)
{
    if (!base)
        return;
    workspace_free(base->workspace);
    results_free(base->results);
    g_free(base);
}

/* A base that is broken in this way accepts nothing. The change may well be the repair. */
static void apply_own_baseline(const Base *base)
{
    const Workspace *workspace = base->workspace;
    const char *path = workspace_baseline(workspace);
    g_autoptr(Baseline) baseline = path ? baseline_read(path, workspace->checkout, NULL) : NULL;
    if (baseline)
        baseline_apply(baseline, base->results, workspace->checkout);
}

static void analyse_base_within(Workspace *workspace, Base *base, double share)
{
    Workspace *side = base->workspace;
    g_autoptr(GError) failure = NULL;
    side->store = g_steal_pointer(&workspace->store);
    side->budget = budget_part(&workspace->budget, share);
    g_clear_pointer(&base->results, results_free);
    base->results = analyse_side(side, &failure);
    workspace->store = g_steal_pointer(&side->store);
    timings_add_base(&workspace->timings, &side->timings, &side->index);
    base->is_unknown = !base->results;
    if (!base->results) {
        g_ptr_array_add(workspace->review->change->gaps,
                        g_strdup_printf("the base could not be analysed: %s", failure->message));
        base->results = results_new();
    }
}

Base *judge_base(Workspace *workspace, GError **error)
{
    timings_lap(&workspace->timings, TIMED_SETUP);
    g_autoptr(Base) base = g_new0(Base, 1);
    base->workspace = workspace_open_base(workspace, error);
    if (!base->workspace)
        return NULL;
    Change *change = workspace->review->change;
    base->is_unknown = !workspace->project && change->base_commit;
    if (base->is_unknown)
        g_ptr_array_add(change->gaps,
                        g_strdup("the base could not be analysed, for want of a compile database"));
    if (workspace->project && change->base_commit)
        analyse_base_within(workspace, base, BASE_SHARE_OF_TIME);
    else
        base->results = results_new();
    return g_steal_pointer(&base);
}

static void note_untracked_input(const Workspace *workspace)
{
    Review *review = workspace->review;
    g_autofree char *build = project_build_folder(workspace->project);
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(review->change->untracked), (GCompareFunc)g_strcmp0);
    for (const GList *link = paths; link; link = link->next) {
        const char *path = link->data;
        const StoredFile *file = store_find_file(workspace->store, path);
        if (file && file->hash && review_leaves_out(review, path) && !(build && path_below(build, path))) {
            review_note(review,
                        "The sources read %s, which is untracked. Add it, or have git ignore it if the build "
                        "makes it.",
                        path);
            return;
        }
    }
}

Results *judge_changed_side(Workspace *workspace, GError **error)
{
    Results *results = analyse_side(workspace, error);
    if (results && workspace->store)
        note_untracked_input(workspace);
    g_clear_pointer(&workspace->store, store_close);
    return results;
}

static bool is_newer(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_mtime > second.st_mtime;
}

/* Git has neither the compile database nor what the build generates. */
static void note_build(const Workspace *workspace, const Base *base, const char *changed)
{
    const char *database = workspace->project ? project_database(workspace->project) : NULL;
    if (!database || !g_str_has_suffix(database, ".json") || !workspace->review->change->base_commit)
        return;
    g_autofree char *path = path_absolute(workspace->checkout->root, changed);
    if (is_newer(path, database))
        review_note(workspace->review,
                    "%s is newer than the compile database, so a flag that it changes was not checked. "
                    "Configure the build again.",
                    changed);
    else if (!base->workspace->is_as_built)
        review_note(workspace->review,
                    "%s changed, but the base was analysed with today's compile commands, so a flag that it "
                    "changes was not checked.",
                    changed);
}

/* The changed side may have left time over, or have shown that the base's headers are not where today's flags
 * look. */
static void retry_base(Workspace *workspace, Base *base, const Results *results)
{
    const Checkout *checkout = base->workspace->checkout;
    if (budget_left_units(results) || !results_see_less(base->results, results))
        return;
    if (budget_left_units(base->results))
        analyse_base_within(workspace, base, 1);
    if (!budget_left_units(base->results) && results_see_less(base->results, results) &&
        !base->workspace->is_as_built &&
        sides_link_moved(checkout->overlay, workspace->review->change, checkout->root))
        analyse_base_within(workspace, base, 1);
    g_clear_pointer(&workspace->store, store_close);
}

static Basis find_basis(const Workspace *workspace, const Base *base, const Results *results)
{
    Change *change = workspace->review->change;
    if (budget_stopped_rules(base->results)) {
        g_ptr_array_add(change->gaps, g_strdup("the time budget ran out before the base was analysed, so no "
                                               "finding could be compared with it"));
        return BASIS_NONE;
    }
    guint unchecked = budget_left_units(base->results);
    if (unchecked)
        g_ptr_array_add(change->gaps,
                        g_strdup_printf("the time budget ran out with %u of the base's %u units unchecked",
                                        unchecked, base->results->unit_count));
    const UnitProblem *broken = unchecked ? NULL : results_see_less(base->results, results);
    bool has_other_build =
        broken && review_find_changed(workspace->review, FILE_BUILD) && !base->workspace->is_as_built;
    if (has_other_build)
        g_ptr_array_add(change->gaps,
                        g_strdup_printf("the base's %s does not parse with today's compile commands: %s",
                                        broken->file, broken->cause));
    else if (broken)
        review_note(workspace->review,
                    "The base's %s does not parse in full, so what that hid counts as new: %s.", broken->file,
                    broken->cause);
    bool is_partial = unchecked || has_other_build || base->is_unknown || change->lacks_base_files ||
                      budget_left_units(results);
    return is_partial ? BASIS_PARTIAL : BASIS_WHOLE;
}

static guint count_markers(const Checkout *checkout, const char *file)
{
    g_autoptr(GBytes) text = checkout_read(checkout, file);
    g_autoptr(GPtrArray) comments =
        text ? suppressions_scan(g_bytes_get_data(text, NULL), g_bytes_get_size(text)) : NULL;
    return comments ? comments->len : 0;
}

static bool is_silenced(const Workspace *workspace, const Base *base, const Results *results,
                        const Finding *finding)
{
    const char *file = finding->at.file;
    if (!file)
        return false;
    g_autoptr(Levels) levels = levels_new(workspace->config, workspace->options->rules, NULL);
    return levels_at(levels, finding->rule, file) == LEVEL_OFF ||
           (results->suppressed_count > base->results->suppressed_count &&
            count_markers(workspace->checkout, file) > count_markers(base->workspace->checkout, file));
}

Comparison *judge_findings(Workspace *workspace, Base *base, Results *results)
{
    const Change *change = workspace->review->change;
    const char *build_file = review_find_changed(workspace->review, FILE_BUILD);
    if (build_file)
        note_build(workspace, base, build_file);
    retry_base(workspace, base, results);
    apply_own_baseline(base);
    Basis basis = find_basis(workspace, base, results);
    workspace->is_uncompared = basis != BASIS_WHOLE;
    for (guint i = 0; i < change->gaps->len; i++)
        g_ptr_array_add(results->limitations, g_strdup(change->gaps->pdata[i]));
    Sides sides = {base->results,       results,      base->workspace->checkout,
                   workspace->checkout, change->diff, change->paths};
    Comparison *comparison = compare_sides(&sides, basis);
    for (guint i = comparison->gone->len; i-- > 0;)
        if (is_silenced(workspace, base, results, comparison->gone->pdata[i]))
            g_ptr_array_remove_index(comparison->gone, i);
    return comparison;
}
