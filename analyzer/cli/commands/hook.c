#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/commands/hook_options.h"
#include "analyzer/cli/commands/hook_script.h"
#include "analyzer/git/git.h"
#include "db/base/error.h"

/* Files that no C or C++ unit includes, by their ending. Anything else might be included. */
static bool is_surely_not_source(const char *path)
{
    static const char *const endings[] = {
        ".md",   ".rst",      ".txt",       ".adoc",          ".html",   ".css",
        ".js",   ".ts",       ".py",        ".pyi",           ".rs",     ".go",
        ".java", ".sh",       ".yml",       ".yaml",          ".json",   ".toml",
        ".xml",  ".cmake",    ".png",       ".jpg",           ".svg",    ".pdf",
        ".lock", ".baseline", ".gitignore", ".gitattributes", "LICENSE", "README",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(path, endings[i]))
            return true;
    return false;
}

static bool lists_a_source(const GString *paths)
{
    gsize offset = 0;
    for (const char *path = git_next_field(paths, &offset); path; path = git_next_field(paths, &offset))
        if (!is_surely_not_source(path))
            return true;
    return false;
}

/* The pre-commit program also runs hooks with nothing staged: on a range of commits, or with --all-files. */
static Status run_as_hook(const Options *options, GError **error)
{
    Options check = *options;
    check.arguments = g_ptr_array_new();
    g_autoptr(GPtrArray) no_files = check.arguments;
    g_autofree char *from = g_strdup(g_getenv("PRE_COMMIT_FROM_REF"));
    if (from && *from) {
        check.changed_since = from;
        return check_command.run(&check, error);
    }
    g_autoptr(GString) staged =
        git_output(NULL, error, "diff", "--cached", "--name-only", "--no-renames", "-z", NULL);
    if (!staged)
        return STATUS_ERROR;
    /* Git sets GIT_INDEX_FILE when it runs the hook for a commit. */
    bool is_manual_run = g_getenv("PRE_COMMIT") && !g_getenv("GIT_INDEX_FILE");
    check.staged = !is_manual_run || lists_a_source(staged);
    return check.staged && !lists_a_source(staged) ? STATUS_OK : check_command.run(&check, error);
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
    .summary = "install, remove or run the git pre-commit hook",
    .details =
        "`install` never overwrites another hook. It passes its options on to `run`, which git starts at "
        "the\n"
        "top of the repository. `run` is `exitlint check --staged`, except that it passes a commit of\n"
        "documents and scripts at once.\n",
    .examples = "  exitlint hook install\n"
                "  exitlint hook install -p out/debug --time-budget 10 --fail-level warning\n"
                "  exitlint hook uninstall\n",
    .option_groups = OPTIONS_DATABASE | OPTIONS_PROJECT | OPTIONS_MODELS | OPTIONS_RULES | OPTIONS_COLOR |
                     OPTIONS_FILTER | OPTIONS_BUDGET,
    .run = run_hook,
};
