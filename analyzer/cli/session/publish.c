#include "analyzer/cli/session/publish.h"

#include "analyzer/cli/config/rule_table.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/quoting/quotes.h"
#include "analyzer/cli/session/indexing.h"
#include "analyzer/cli/session/sight.h"
#include "analyzer/confirm/confirm.h"
#include "db/results/left_out.h"
#include "reports/escape/defuse.h"
#include "reports/escape/printable.h"
#include "reports/hang/hang_report.h"
#include "reports/outcome.h"

#include <stdlib.h>
#include <string.h>

Publication *publication_new(const Workspace *workspace, GError **error)
{
    const Options *options = workspace->options;
    g_autoptr(Publication) publication = g_new0(Publication, 1);
    publication->fixed = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    publication->unjudged = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    publication->withheld = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    if (!report_format_parse(options->format ? options->format : "text", &publication->format, error) ||
        !output_probe(options->output, error))
        return NULL;
    const char *baseline = workspace_baseline(workspace);
    if (baseline) {
        publication->baseline = baseline_read(baseline, workspace->checkout, error);
        if (!publication->baseline)
            return NULL;
    }
    return g_steal_pointer(&publication);
}

void publication_free(Publication *publication)
{
    if (!publication)
        return;
    baseline_free(publication->baseline);
    g_ptr_array_unref(publication->fixed);
    g_ptr_array_unref(publication->unjudged);
    g_ptr_array_unref(publication->withheld);
    g_free(publication);
}

static bool is_named(const GPtrArray *named, const char *file)
{
    for (guint i = 0; file && i < named->len; i++) {
        const char *name = named->pdata[i];
        gsize length = strlen(name);
        if (!length || (!strncmp(file, name, length) && (!file[length] || file[length] == '/')))
            return true;
    }
    return false;
}

static bool passes_through(const Finding *finding, const GPtrArray *named)
{
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint j = 0; j < steps->len; j++)
            if (is_named(named, ((const Step *)steps->pdata[j])->at.file))
                return true;
    }
    return is_named(named, finding->at.file) || is_named(named, finding->subject_at.file);
}

static bool is_elsewhere(const Workspace *workspace, const Finding *finding)
{
    return workspace->named->len && !passes_through(finding, workspace->named);
}

/* A finding that fails the run is always shown. */
static Level lowest_shown(const Options *options)
{
    return options->fail_level == LEVEL_OFF ? options->min_level
                                            : MIN(options->min_level, options->fail_level);
}

static bool is_worth_showing(const Options *options, const Finding *finding)
{
    return finding->verdict == VERDICT_UNPROVEN ? options->unproven || finding_is_confirmed(finding)
                                                : finding->level >= lowest_shown(options);
}

/* The count that a finding is left out under, or NULL if it is shown. It also counts an outcome that is only
 * too weak to show. */
static guint *omission_of(const Workspace *workspace, const Comparison *comparison, const Finding *finding,
                          Report *report)
{
    if (is_elsewhere(workspace, finding))
        return &report->elsewhere_count;
    bool is_old = comparison && g_hash_table_contains(comparison->old, finding);
    if (is_old || (comparison && g_hash_table_contains(comparison->uncompared, finding))) {
        if (!is_worth_showing(workspace->options, finding))
            return &report->change.minor_count;
        return is_old ? &report->change.old_count : &report->change.uncompared_count;
    }
    if (is_worth_showing(workspace->options, finding))
        return NULL;
    if (finding->confirmation && !report->trial)
        report->unshown_outcomes[finding->confirmation->outcome]++;
    if (finding->verdict != VERDICT_UNPROVEN)
        return &report->below_level_count;
    return finding->in_baseline ? &report->known_unproven_count : &report->unproven_count;
}

/* `count` is from omission_of, here and below. */
static bool counts_unproven(const Report *report, const guint *count)
{
    return count == &report->unproven_count || count == &report->known_unproven_count;
}

static const char *omission_reason(const Report *report, const guint *count)
{
    if (count == &report->elsewhere_count)
        return "its story does not pass through the files that were named";
    if (count == &report->below_level_count)
        return "it is below the level that --min-level sets";
    if (counts_unproven(report, count))
        return "it is unproven";
    return count == &report->change.old_count ? "the change did not bring it in"
                                              : "the change is not known to have brought it in";
}

void publication_narrow(const Workspace *workspace, const Comparison *comparison, Results *results,
                        Report *report, GPtrArray *withheld)
{
    gsize count = 0;
    g_autofree Finding **findings = (Finding **)g_ptr_array_steal(results->findings, &count);
    for (gsize i = 0; i < count; i++) {
        guint *omitted = omission_of(workspace, comparison, findings[i], report);
        if (!omitted) {
            g_ptr_array_add(results->findings, findings[i]);
            continue;
        }
        ++*omitted;
        if (withheld && counts_unproven(report, omitted)) {
            g_ptr_array_add(withheld, findings[i]);
            continue;
        }
        results_leave_out(results, findings[i], omission_reason(report, omitted));
        finding_free(findings[i]);
    }
}

static void describe_change(const Workspace *workspace, Comparison *comparison, ReportedChange *change)
{
    for (guint i = comparison->gone->len; i-- > 0;)
        if (!is_worth_showing(workspace->options, comparison->gone->pdata[i]))
            g_ptr_array_remove_index(comparison->gone, i);
    *change = (ReportedChange){.fixed = comparison->gone,
                               .notes = workspace->review->notes,
                               .base = workspace->review->change->base_commit};
}

static guint count_new(const Results *results, Level lowest)
{
    guint count = 0;
    for (guint i = 0; i < results->findings->len; i++) {
        const Finding *finding = results->findings->pdata[i];
        count += finding->level >= lowest && !finding->in_baseline;
    }
    return count;
}

static bool fails_the_run(const Results *results, Level fail_level)
{
    for (guint i = 0; fail_level != LEVEL_OFF && i < results->findings->len; i++) {
        const Finding *finding = results->findings->pdata[i];
        if (finding->level >= fail_level && !finding->in_baseline && finding->verdict != VERDICT_UNPROVEN)
            return true;
    }
    return false;
}

/* What a report's callbacks are given. */
typedef struct {
    Quotes *quotes;
    const Review *review;
} Material;

static GBytes *read_source(const char *file, void *data)
{
    return quotes_read(((const Material *)data)->quotes, file);
}

static bool is_outdated(const char *file, void *data)
{
    return quotes_is_outdated(((const Material *)data)->quotes, file);
}

static bool is_changed(const char *file, guint line, void *data)
{
    return diff_shows(((const Material *)data)->review->change->diff, file, line);
}

static void append_step_summary(const Report *report)
{
    const char *path = g_getenv("GITHUB_STEP_SUMMARY");
    if (!path || !*path)
        return;
    g_autoptr(GString) summary = report_step_summary(report);
    g_autoptr(GError) error = NULL;
    if (!output_append(path, summary, &error))
        output_message("warning: no step summary: %s", error->message);
}

/* The root's name, or its parent's where the root is called something that says nothing. */
static char *project_name(const char *root)
{
    bool is_generic = g_str_has_suffix(root, "/src") || g_str_has_suffix(root, "/source");
    g_autofree char *parent = g_path_get_dirname(root);
    return g_path_get_basename(is_generic && !g_str_equal(parent, "/") ? parent : root);
}

/* Fills in what every report has in common, and writes it. `render` is NULL for the findings in `format`. */
static bool write_report(Workspace *workspace, Report report, GString *(*render)(const Report *report),
                         ReportFormat format, GError **error)
{
    g_autoptr(GPtrArray) rules = rule_table_list();
    g_autofree char *project = project_name(workspace->checkout->root);
    g_autofree char *cwd = realpath(".", NULL);
    g_autoptr(Quotes) quotes = quotes_new(workspace->checkout, workspace->manifests);
    Material material = {quotes, workspace->review};
    report.rules = rules;
    report.project = project;
    report.root = workspace->checkout->root;
    report.cwd = cwd;
    report.read_source = read_source;
    report.is_outdated = is_outdated;
    report.is_changed = workspace->review ? is_changed : NULL;
    report.data = &material;
    report.colour = output_has_color(workspace->options);
    g_autoptr(GString) text = render ? render(&report) : report_render(&report, format);
    if (render)
        (format == FORMAT_JSON ? defuse_json : defuse_text)(text);
    if (format == FORMAT_GITHUB)
        append_step_summary(&report);
    quotes_warn(quotes);
    return output_write(workspace->options->output, text, error);
}

static void say_what_was_written(const Options *options, const Report *report, ReportFormat format)
{
    guint count = count_new(report->results, LEVEL_NOTE);
    g_autofree char *unproven = g_strdup_printf("; %u unproven %s", report->unproven_count,
                                                format == FORMAT_HTML ? "behind the report's switch"
                                                                      : "left out (--unproven lists them)");
    output_message("wrote %s: %u %sfinding%s, %u at level error%s", options->output, count,
                   report->has_baseline ? "new " : "", count == 1 ? "" : "s",
                   count_new(report->results, LEVEL_ERROR), report->unproven_count ? unproven : "");
}

/* `is_logged` says that the report, with its summary, goes to the same log. */
static void warn_beside_report(const Workspace *workspace, const Results *results, bool is_logged)
{
    workspace_warn_of_gaps(results);
    const Review *review = workspace->review;
    if (!review || is_logged)
        return;
    output_warnings(review->change->gaps);
    for (guint i = 0; i < review->notes->len; i++)
        output_message("%s", (const char *)review->notes->pdata[i]);
}

Report publication_begin(Workspace *workspace, const Publication *publication, Results *results)
{
    Report report = {
        .results = results, .suppressed_count = results->suppressed_count, .can_confirm = confirm_can_try};
    if (publication->baseline) {
        report.has_baseline = true;
        baseline_apply(publication->baseline, results, workspace->checkout);
        g_auto(BaselineScope) scope = sight_open(workspace);
        baseline_list_unfound(publication->baseline, results, &scope, publication->fixed,
                              publication->unjudged);
        report.fixed = publication->fixed;
        report.unjudged = publication->unjudged;
    }
    return report;
}

Status publish_findings(Workspace *workspace, const Publication *publication, Results *results, Base *base,
                        GError **error)
{
    const Options *options = workspace->options;
    Report report = publication_begin(workspace, publication, results);
    g_autoptr(Comparison) comparison = base ? judge_findings(workspace, base, results) : NULL;
    if (comparison)
        describe_change(workspace, comparison, &report.change);
    publication_narrow(workspace, comparison, results, &report, publication->withheld);
    report.withheld = publication->withheld;
    report.lists_unproven = options->unproven;
    report.lists_blind_spots = options->blind_spots;
    report.is_refused = !workspace_check_strict(workspace, results, NULL);
    if (!write_report(workspace, report, NULL, publication->format, error))
        return STATUS_ERROR;
    bool is_in_file = !output_is_stdout(options->output);
    if (is_in_file)
        say_what_was_written(options, &report, publication->format);
    /* The text format has its own summary. */
    if (is_in_file || publication->format != FORMAT_TEXT) {
        warn_beside_report(workspace, results, !is_in_file && publication->format == FORMAT_GITHUB);
    } else {
        output_warnings(results->warnings);
        budget_warn(results);
    }
    if (!workspace_check_strict(workspace, results, error))
        return STATUS_ERROR;
    return fails_the_run(results, options->fail_level) ? STATUS_FINDINGS : STATUS_OK;
}

Status publish_gaps(const Workspace *workspace, const Results *results, GError **error)
{
    workspace_warn_of_gaps(results);
    return workspace_check_strict(workspace, results, error) ? STATUS_OK : STATUS_ERROR;
}

static void say_what_was_tried(const Report *report)
{
    g_autofree char *headline = outcome_headline(report);
    g_autofree char *omissions = outcome_omissions(report);
    output_message("%s%s%s", headline, omissions ? " " : "", omissions ? omissions : "");
}

Status publish_trial(Workspace *workspace, const Publication *publication, Report *report, GError **error)
{
    const Results *results = report->results;
    report->is_refused = !workspace_check_strict(workspace, results, NULL);
    if (!write_report(workspace, *report, NULL, publication->format, error))
        return STATUS_ERROR;
    if (!output_is_stdout(workspace->options->output) || publication->format != FORMAT_TEXT)
        say_what_was_tried(report);
    if (publish_gaps(workspace, results, error) != STATUS_OK)
        return STATUS_ERROR;
    for (guint i = 0; i < results->findings->len; i++)
        if (finding_is_confirmed(results->findings->pdata[i]))
            return STATUS_FINDINGS;
    return STATUS_OK;
}

Status publish_answer(Workspace *workspace, const Results *results, GString *(*render)(const Report *report),
                      GError **error)
{
    ReportFormat format = g_strcmp0(workspace->options->format, "json") == 0 ? FORMAT_JSON : FORMAT_TEXT;
    if (!write_report(workspace, (Report){.results = results}, render, format, error))
        return STATUS_ERROR;
    return publish_gaps(workspace, results, error);
}

Status publish_hang(Workspace *workspace, Results *results, const Hang *hang, GError **error)
{
    g_autoptr(Publication) publication = publication_new(workspace, error);
    if (!publication)
        return STATUS_ERROR;
    if (publication->baseline)
        baseline_apply(publication->baseline, results, workspace->checkout);
    if (!write_report(workspace, (Report){.results = results, .hang = hang},
                      publication->format == FORMAT_JSON ? report_hang_json : report_hang_text, FORMAT_TEXT,
                      error))
        return STATUS_ERROR;
    return publish_gaps(workspace, results, error);
}

Status publish_lines(const Workspace *workspace, const Results *results, const GPtrArray *lines,
                     GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        append_printable(text, lines->pdata[i]);
        g_string_append_c(text, '\n');
    }
    defuse_text(text);
    if (!output_write(workspace->options->output, text, error))
        return STATUS_ERROR;
    return publish_gaps(workspace, results, error);
}
