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

static char *find_hook(GError **error)
{
    g_autofree char *folder = git_line(git_output(NULL, error, "rev-parse", "--git-path", "hooks", NULL));
    g_prefix_error(error, "a hook needs a git repository; ");
    return folder ? g_build_filename(folder, "pre-commit", NULL) : NULL;
}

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

static bool is_present(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool is_ours(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !g_str_has_prefix(text, SEAL))
        return false;
    const char *end_of_seal = strchr(text + strlen(SEAL), '\n');
    g_autoptr(GString) expected = seal(end_of_seal ? end_of_seal + 1 : "");
    return g_str_equal(expected->str, text);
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

bool hook_script_install(const GPtrArray *words, GError **error)
{
    g_autofree char *path = find_hook(error);
    if (!path)
        return false;
    if (g_path_is_absolute(path) && has_global_hooks())
        return FAIL(
            error,
            "core.hooksPath makes %s the hook of all your repositories. To give this one its own, run "
            "`git config core.hooksPath .git/hooks` first",
            path);
    if (is_present(path) && !is_ours(path))
        return FAIL(
            error,
            "%s is another hook, or has been edited, and is left as it is. To run exitlint too, add this "
            "line to it:\n    exitlint hook run || exit",
            path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GString) script = make_script(words);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return FAIL(error, "cannot create %s: %s", folder, g_strerror(errno));
    if (!output_write(path, script, error))
        return false;
    if (chmod(path, 0755) != 0)
        return FAIL(error, "cannot make %s executable: %s", path, g_strerror(errno));
    output_message("installed %s", path);
    return true;
}

bool hook_script_uninstall(GError **error)
{
    g_autofree char *path = find_hook(error);
    if (!path)
        return false;
    if (!is_present(path)) {
        output_message("there is no %s", path);
        return true;
    }
    if (!is_ours(path))
        return FAIL(error, "%s is another hook, or has been edited, and is left as it is", path);
    if (unlink(path) != 0)
        return FAIL(error, "cannot remove %s: %s", path, g_strerror(errno));
    output_message("removed %s", path);
    return true;
}
