#include "analyzer/cli/commands/hook_script.h"

#include "analyzer/cli/console/output.h"
#include "analyzer/git/git.h"
#include "db/base/error.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define SEAL "#!/bin/sh\n# Written by `exitlint hook install`; checksum "
#define RUN_LINE "exitlint hook run || exit"

/* Git runs pre-merge-commit, and not pre-commit, for a merge that has no conflict. */
enum { PRE_COMMIT, PRE_MERGE_COMMIT, HOOK_COUNT };

typedef enum {
    HOOK_ABSENT,
    HOOK_OURS,
    HOOK_EDITED,
    HOOK_CALLS_US, /* somebody else's, which runs exitlint */
    HOOK_CHAINS,   /* somebody else's, which runs the pre-commit hook, as git's sample does */
    HOOK_FOREIGN,
} HookState;

typedef struct {
    char *path;
    char *text; /* as it was found, or NULL */
    HookState state;
} Hook;

typedef struct {
    Hook of[HOOK_COUNT];
} Hooks;

static void hooks_clear(Hooks *hooks)
{
    for (guint i = 0; i < HOOK_COUNT; i++) {
        g_free(hooks->of[i].path);
        g_free(hooks->of[i].text);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hooks, hooks_clear)

static bool has_global_hooks(void)
{
    g_autofree char *setting =
        git_line(git_output(NULL, NULL, "config", "--show-scope", "core.hooksPath", NULL));
    return setting && (g_str_has_prefix(setting, "global") || g_str_has_prefix(setting, "system"));
}

/* The checksum tells our script from one that somebody has added to. */
static GString *seal(const char *body)
{
    GString *script = g_string_new(SEAL);
    g_string_append_printf(script, "%08x\n%s", XXH32(body, strlen(body), 0), body);
    return script;
}

static bool is_sealed(const char *text)
{
    const char *end_of_seal = strchr(text + strlen(SEAL), '\n');
    g_autoptr(GString) expected = seal(end_of_seal ? end_of_seal + 1 : "");
    return g_str_equal(expected->str, text);
}

/* Whether a line has `pattern` before any comment. */
static bool has_command(const char *text, const char *pattern)
{
    g_autofree char *line = g_strconcat("^[^#\\n]*", pattern, NULL);
    return g_regex_match_simple(line, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static HookState state_of(const Hook *hook, bool may_chain)
{
    struct stat status;
    if (!hook->text)
        return lstat(hook->path, &status) == 0 ? HOOK_FOREIGN : HOOK_ABSENT;
    if (g_str_has_prefix(hook->text, SEAL))
        return is_sealed(hook->text) ? HOOK_OURS : HOOK_EDITED;
    if (!g_file_test(hook->path, G_FILE_TEST_IS_EXECUTABLE))
        return HOOK_FOREIGN;
    if (has_command(hook->text, "exitlint['\"]? +hook +run\\b"))
        return HOOK_CALLS_US;
    return may_chain && has_command(hook->text, "hooks/pre-commit(?![\\w.-])") ? HOOK_CHAINS : HOOK_FOREIGN;
}

static bool find_hooks(Hooks *hooks, GError **error)
{
    static const char *const names[] = {[PRE_COMMIT] = "pre-commit", [PRE_MERGE_COMMIT] = "pre-merge-commit"};
    g_autofree char *folder = git_line(git_output(NULL, error, "rev-parse", "--git-path", "hooks", NULL));
    g_prefix_error(error, "a hook needs a git repository; ");
    for (guint i = 0; folder && i < HOOK_COUNT; i++) {
        Hook *hook = &hooks->of[i];
        hook->path = g_build_filename(folder, names[i], NULL);
        if (g_file_test(hook->path, G_FILE_TEST_IS_REGULAR))
            g_file_get_contents(hook->path, &hook->text, NULL, NULL);
        hook->state = state_of(hook, i == PRE_MERGE_COMMIT);
    }
    return folder != NULL;
}

static GString *make_script(const GPtrArray *words)
{
    /* An editor or a graphical client often runs git with a PATH that lacks exitlint. */
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *tool = g_shell_quote(self ? self : "exitlint");
    g_autoptr(GString) body = g_string_new(NULL);
    g_string_printf(body, "tool=%s\n[ -x \"$tool\" ] || tool=exitlint\nexec \"$tool\" hook run", tool);
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *word = g_shell_quote(words->pdata[i]);
        g_string_append_printf(body, " %s", word);
    }
    g_string_append_c(body, '\n');
    return seal(body->str);
}

static bool check_room(const Hooks *hooks, GError **error)
{
    const char *first = hooks->of[PRE_COMMIT].path;
    if (g_path_is_absolute(first) && has_global_hooks())
        return FAIL(
            error,
            "core.hooksPath makes %s the hook of all your repositories. To give this one its own, run "
            "`git config core.hooksPath .git/hooks` first",
            first);
    for (const Hook *hook = hooks->of; hook < hooks->of + HOOK_COUNT; hook++) {
        if (hook->state == HOOK_EDITED)
            return FAIL(error,
                        "%s has been edited, so no hook was written. Remove it and install again, or "
                        "replace it with a script of your own that has this line:\n    " RUN_LINE,
                        hook->path);
        if (hook->state == HOOK_FOREIGN)
            return FAIL(error,
                        "%s is another hook, so no hook was written. To run exitlint too, add this line to "
                        "it, and install again:\n    " RUN_LINE,
                        hook->path);
    }
    return true;
}

static bool is_writable(const Hook *hook)
{
    return hook->state == HOOK_ABSENT || hook->state == HOOK_OURS;
}

static bool write_hook(const Hook *hook, const GString *script, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(hook->path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return FAIL(error, "cannot create %s: %s", folder, g_strerror(errno));
    if (!output_write(hook->path, script, error))
        return false;
    return chmod(hook->path, 0755) == 0 ||
           FAIL(error, "cannot make %s executable: %s", hook->path, g_strerror(errno));
}

static void put_back(const Hook *hook)
{
    g_autoptr(GString) text = g_string_new(hook->text);
    if (hook->state == HOOK_OURS)
        output_write(hook->path, text, NULL);
    else if (hook->state == HOOK_ABSENT)
        unlink(hook->path);
}

static bool write_hooks(const Hooks *hooks, const GString *script, GError **error)
{
    for (guint i = 0; i < HOOK_COUNT; i++) {
        if (is_writable(&hooks->of[i]) && !write_hook(&hooks->of[i], script, error)) {
            for (guint j = 0; j <= i; j++)
                put_back(&hooks->of[j]);
            return false;
        }
    }
    return true;
}

bool hook_script_install(const GPtrArray *words, GError **error)
{
    g_auto(Hooks) hooks = {0};
    g_autoptr(GString) script = make_script(words);
    if (!find_hooks(&hooks, error) || !check_room(&hooks, error) || !write_hooks(&hooks, script, error))
        return false;
    for (const Hook *hook = hooks.of; hook < hooks.of + HOOK_COUNT; hook++) {
        if (is_writable(hook))
            output_message("installed %s", hook->path);
        else
            output_message("%s runs %s, and is left as it is", hook->path,
                           hook->state == HOOK_CHAINS ? "the pre-commit hook"
                                                      : "exitlint with options of its own");
    }
    return true;
}

static bool check_what_is_left(const Hooks *hooks, GError **error)
{
    for (guint i = 0; i < HOOK_COUNT; i++) {
        const Hook *hook = &hooks->of[i];
        if (hook->state == HOOK_EDITED || hook->state == HOOK_CALLS_US ||
            (hook->state == HOOK_FOREIGN && i == PRE_COMMIT))
            return FAIL(error, "%s is another hook, or has been edited, and is left as it is", hook->path);
    }
    return true;
}

bool hook_script_uninstall(GError **error)
{
    g_auto(Hooks) hooks = {0};
    if (!find_hooks(&hooks, error))
        return false;
    if (hooks.of[PRE_COMMIT].state == HOOK_ABSENT)
        output_message("there is no %s", hooks.of[PRE_COMMIT].path);
    for (const Hook *hook = hooks.of; hook < hooks.of + HOOK_COUNT; hook++) {
        if (hook->state != HOOK_OURS)
            continue;
        if (unlink(hook->path) != 0)
            return FAIL(error, "cannot remove %s: %s", hook->path, g_strerror(errno));
        output_message("removed %s", hook->path);
    }
    return check_what_is_left(&hooks, error);
}
