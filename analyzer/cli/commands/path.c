#include "analyzer/cli/chains/ends.h"
#include "analyzer/cli/chains/shortest.h"
#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "analyzer/cli/session/current.h"
#include "analyzer/cli/session/publish.h"
#include "db/base/error.h"
#include "db/base/paths.h"
#include "reports/answers/chains.h"
#include "rules/support/by_name.h"

/* That nothing calls `exit` is an answer, and no mistake in the question. */
static bool add_modelled(const Workspace *workspace, CallGraph *graph, const Pasted *pasted)
{
    g_autoptr(GPtrArray) names = pasted_names(pasted);
    for (guint i = 0; i < names->len; i++) {
        if (models_find(workspace->config->models, names->pdata[i], NULL)) {
            call_graph_add_uncalled(graph, names->pdata[i]);
            return true;
        }
    }
    return false;
}

/* A file that is there is named from the working folder. */
static GPtrArray *find_end(const Workspace *workspace, CallGraph *graph, const char *text, bool is_goal,
                           GError **error)
{
    g_auto(Pasted) pasted = pasted_read(text);
    g_autofree char *real = pasted.file ? path_real(NULL, pasted.file) : NULL;
    if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR) && path_below(workspace->checkout->root, real)) {
        g_free(pasted.file);
        pasted.file = path_stored(workspace->checkout->root, real);
        pasted.is_stored = true;
    }
    GPtrArray *found = ends_find(call_graph_nodes(graph), &pasted, is_goal, error);
    if (found || !is_goal || !add_modelled(workspace, graph, &pasted))
        return found;
    g_clear_error(error);
    return ends_find(call_graph_nodes(graph), &pasted, is_goal, error);
}

static Chains *find_chains(const Workspace *workspace, CallGraph *graph, GError **error)
{
    const Options *options = workspace->options;
    const char *start = options->arguments->pdata[0];
    const char *goal = options->arguments->pdata[1];
    g_autoptr(GPtrArray) from = find_end(workspace, graph, start, false, error);
    GPtrArray *to = from ? find_end(workspace, graph, goal, !g_str_equal(start, goal), error) : NULL;
    if (!to)
        return NULL;
    g_autoptr(Chains) chains = chains_find(graph, g_steal_pointer(&from), to, options->limit);
    return call_graph_succeeded(graph, error) ? g_steal_pointer(&chains) : NULL;
}

static bool write_chains(const Current *current, const Chains *chains, GError **error)
{
    const Options *options = &current->options;
    g_autofree char *cwd = path_real(NULL, ".");
    Report report = {.results = current->results,
                     .root = current->workspace->checkout->root,
                     .cwd = cwd,
                     .colour = output_has_color(options)};
    g_autoptr(GString) text = g_str_equal(options->format, "json")  ? chains_json(&report, chains)
                              : g_str_equal(options->format, "dot") ? chains_dot(&report, chains)
                                                                    : chains_text(&report, chains);
    return output_write(options->output, text, error);
}

static Status run_path(const Options *options, GError **error)
{
    if (options->arguments->len < 2 || (options->arguments->len > 2 && !options->flags)) {
        (void)FAIL(error, "name two functions, as in `exitlint path Pool::grow exit`");
        return STATUS_ERROR;
    }
    g_autoptr(GPtrArray) files = options_files(options, 2);
    g_autoptr(Current) current =
        output_probe(options->output, error) ? current_open_graph(options, files, error) : NULL;
    g_autoptr(CallGraph) graph = current ? call_graph_open(current->workspace->store, error) : NULL;
    if (!graph)
        return STATUS_ERROR;
    g_autoptr(Chains) chains = find_chains(current->workspace, graph, error);
    current_close_store(current);
    if (!chains) {
        /* A unit that did not parse may be why a name is unknown. */
        publish_gaps(current->workspace, current->results, NULL);
        return STATUS_ERROR;
    }
    return write_chains(current, chains, error) ? publish_gaps(current->workspace, current->results, error)
                                                : STATUS_ERROR;
}

const Command path_command = {
    .name = "path",
    .arguments = "FROM TO [FILE... -- FLAGS...]",
    .summary = "show the shortest chains of calls from one function to another",
    .details =
        "FROM and TO are names or FILE:LINE, as for `exitlint why`. TO may be an outside function, and the "
        "same\n"
        "name twice asks for a recursion. The status is 0 whether or not there is a chain. The project is\n"
        "analysed first if the stored analysis is missing or out of date.\n",
    .examples = "  exitlint path Device::moduleFor exit\n"
                "  exitlint path --limit 50 --format dot --output chains.dot main abort\n"
                "  exitlint path src/parse.c:120 src/parse.c:120\n",
    .option_groups =
        OPTIONS_CURRENT | OPTIONS_OUTPUT | OPTIONS_COLOR | OPTIONS_FORMAT | OPTIONS_OPERANDS | OPTIONS_LIMIT,
    .formats = (const char *const[]){"text", "json", "dot|graphviz", NULL},
    .run = run_path,
};
