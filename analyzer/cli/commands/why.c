#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/session/analyse.h"
#include "analyzer/cli/session/current.h"
#include "analyzer/cli/session/publish.h"
#include "db/base/paths.h"
#include "db/results/explanation.h"

/* A path that leads to a file, from the working folder or else from the root, means that file and no other.
 */
static void resolve_file(Pasted *pasted, const char *root)
{
    const char *const folders[] = {NULL, root};
    for (gsize i = 0; i < G_N_ELEMENTS(folders) && pasted->file && !pasted->is_stored; i++) {
        g_autofree char *real = path_real(folders[i], pasted->file);
        pasted->is_stored = g_file_test(real, G_FILE_TEST_IS_REGULAR) &&
                            (path_below(root, real) || g_path_is_absolute(pasted->file));
        if (pasted->is_stored) {
            g_free(pasted->file);
            pasted->file = path_stored(root, real);
        }
    }
}

/* A baseline that cannot be read is for `check` to complain of. */
static void apply_baseline(const Workspace *workspace, Results *results)
{
    const char *path = workspace_baseline(workspace);
    g_autoptr(Baseline) baseline = path ? baseline_read(path, workspace->checkout, NULL) : NULL;
    if (baseline)
        baseline_apply(baseline, results, workspace->checkout);
}

static Status run_why(const Options *options, GError **error)
{
    if (options->backtrace)
        return why_backtrace(options, error);
    g_autoptr(Current) stored = options->arguments->len == 1 ? current_in_place_of_project(options) : NULL;
    g_autoptr(Workspace) opened = stored ? NULL : workspace_open_for_function(options, "why", error);
    Workspace *workspace = stored ? stored->workspace : opened;
    if (!workspace)
        return STATUS_ERROR;
    g_auto(Pasted) pasted = pasted_read(options->arguments->pdata[0]);
    resolve_file(&pasted, workspace->checkout->root);
    g_autoptr(Results) results = analyse_pasted(workspace, &pasted, error);
    if (!results)
        return STATUS_ERROR;
    apply_baseline(workspace, results);
    explanations_settle(results);
    bool is_json = g_str_equal(options->format, "json");
    return publish_answer(workspace, results, is_json ? report_why_json : report_why, error);
}

const Command why_command = {
    .name = "why",
    .arguments = "FUNCTION|FILE:LINE|LOCK|--backtrace FILE [FILE... -- FLAGS...]",
    .summary = "show what a function or a lock leads to, its findings, and why it has none",
    .details =
        "FUNCTION is a qualified name or the end of one, or a frame as a debugger prints it. LOCK is a name\n"
        "as in a finding, Class::field, object.field or the field alone. All that fits is shown.\n"
        "With --backtrace it says who waits for whom in a hung process, and which finding that is.\n",
    .examples = "  exitlint why pool_grow\n"
                "  exitlint why -p build 'Device::~Device'\n"
                "  exitlint why src/pool.c:14\n"
                "  eu-stack -s -i -p 1234 | exitlint why --backtrace -\n"
                "  exitlint why --format json 'pool->mutex'\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_RULES | OPTIONS_OUTPUT |
                     OPTIONS_COLOR | OPTIONS_FORMAT | OPTIONS_BACKTRACE,
    .formats = (const char *const[]){"text", "json", NULL},
    .run = run_why,
};
