#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/commands/hook_options.h"
#include "analyzer/cli/commands/hook_script.h"
#include "analyzer/cli/session/locate.h"
#include "analyzer/gate/inert.h"
#include "analyzer/git/checkout.h"
#include "analyzer/git/work_trees.h"
#include "db/base/error.h"

static bool is_among(const char *path, GHashTable *staged, const char *top)
{
    g_autoptr(Checkout) checkout = checkout_new(top);
    g_autofree char *stored = path ? checkout_name(checkout, path) : NULL;
    return stored && g_hash_table_contains(staged, stored);
}

/* With no compile database, nothing is known to read a document, and it is not worth refusing one. */
static bool needs_analysis(const Options *options, GHashTable *staged, const char *top)
{
    if (!inert_by_name(staged) || is_among(options->config, staged, top) ||
        is_among(options->baseline, staged, top))
        return true;
    g_autofree char *store =
        options->database ? g_strdup(options->database) : g_build_filename(top, DEFAULT_STORE, NULL);
    return inert_are_read(staged, top, store) && locate_has_database(options);
}

static Status judge_commit(Options *check, GError **error)
{
    g_autofree char *top = work_tree_here();
    top = top ? top : g_get_current_dir();
    g_autoptr(GHashTable) staged = inert_staged_paths(top, error);
    if (!staged)
        return STATUS_ERROR;
    check->staged = needs_analysis(check, staged, top);
    /* Git sets GIT_INDEX_FILE when it runs the hook for a commit. */
    bool is_manual_run = g_getenv("PRE_COMMIT") && !g_getenv("GIT_INDEX_FILE");
    return check->staged || is_manual_run ? check_command.run(check, error) : STATUS_OK;
}

/* The pre-commit program also runs hooks with nothing staged: on a range of commits, or with --all-files. */
static Status run_as_hook(const Options *options, GError **error)
{
    g_autoptr(GPtrArray) no_files = g_ptr_array_new();
    Options check = *options;
    check.arguments = no_files;
    check.is_hook = true;
    const char *start = g_getenv("PRE_COMMIT_FROM_REF");
    g_autofree char *from = g_strdup(start ? start : "");
    /* A push that starts at the first commit has no range, and names only its branch. */
    const char *to = g_getenv(*from ? "PRE_COMMIT_TO_REF" : "PRE_COMMIT_LOCAL_BRANCH");
    if (!*from && !(to && *to))
        return judge_commit(&check, error);
    check.changed_since = from;
    check.changed_until = to && *to ? to : NULL;
    return check_command.run(&check, error);
}

static Status run_hook(const Options *options, GError **error)
{
    const char *action = options->arguments->len == 1 ? options->arguments->pdata[0] : "";
    bool is_done = false;
    if (options->flags)
        (void)FAIL(error,
                   "the hook takes its flags from a compile database or a compile_flags.txt, not after --");
    else if (g_str_equal(action, "run"))
        return run_as_hook(options, error);
    else if (g_str_equal(action, "install"))
        is_done = hook_options_check(options, error) && hook_script_install(options->option_words, error);
    else if (g_str_equal(action, "uninstall"))
        is_done = hook_script_uninstall(error);
    else
        (void)FAIL(error, "say `exitlint hook install`, `exitlint hook uninstall` or `exitlint hook run`");
    return is_done ? STATUS_OK : STATUS_ERROR;
}

const Command hook_command = {
    .name = "hook",
    .arguments = "install|uninstall|run",
    .summary = "install, remove or run the git hooks for commits and merges",
    .details =
        "`install` writes pre-commit and pre-merge-commit, and never overwrites another hook. It checks\n"
        "its options and passes them on to `run`, which git starts at the top of the repository. `run` is\n"
        "`exitlint check --staged`, except that it passes a commit of documents and scripts that no source\n"
        "reads at once.\n",
    .examples = "  exitlint hook install\n"
                "  exitlint hook install -p out/debug --time-budget 10 --fail-level warning\n"
                "  exitlint hook uninstall\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_RULES | OPTIONS_COLOR |
                     OPTIONS_FILTER | OPTIONS_BUDGET,
    .run = run_hook,
};
