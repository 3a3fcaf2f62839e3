#include "analyzer/git/change.h"

#include "analyzer/git/git.h"
#include "db/base/error.h"

#include <string.h>

enum { MAX_DECLARATION_LINES = 20 };

static bool require_repository(const char *root, const char *option, GError **error)
{
    g_autoptr(GString) folder = git_output(root, error, "rev-parse", "--git-dir", NULL);
    g_prefix_error(error, "%s needs the sources in %s to be in a git repository; ", option, root);
    return folder != NULL;
}

/* The options undo each setting by which a user's git could shape a patch differently. */
static Change *read_change(const char *root, const char *base, GError **error)
{
    g_autoptr(GString) patch = git_output(root, error, "diff", "--unified=0", "--no-color", "--no-ext-diff",
                                          "--no-textconv", "--relative", "--find-renames", "--submodule=diff",
                                          "--src-prefix=a/", "--dst-prefix=b/", base, "--", NULL);
    if (!patch)
        return NULL;
    Change *change = g_new0(Change, 1);
    change->diff = diff_parse(patch->str, patch->len);
    return change;
}

/* Frees `list`. */
static char **split_fields(GString *list)
{
    if (!list)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    gsize offset = 0;
    for (const char *path = git_next_field(list, &offset); path; path = git_next_field(list, &offset))
        g_strv_builder_add(builder, path);
    g_string_free(list, TRUE);
    return g_strv_builder_end(builder);
}

Change *change_staged(const char *root, GError **error)
{
    if (!require_repository(root, "--staged", error))
        return NULL;
    g_autoptr(Change) change = read_change(root, "--cached", error);
    if (!change)
        return NULL;
    change->new_files = split_fields(git_output(root, error, "diff", "--cached", "--name-only", "-z",
                                                "--relative", "--no-renames", "--diff-filter=A", NULL));
    return change->new_files ? g_steal_pointer(&change) : NULL;
}

static char *find_base(const char *root, const char *ref, GError **error)
{
    g_autofree char *name = g_strconcat(ref, "^{commit}", NULL);
    g_autofree char *commit =
        git_line(git_output(root, NULL, "rev-parse", "--verify", "--end-of-options", name, NULL));
    if (!commit) {
        (void)FAIL(error, "--changed-since: git knows no commit '%s'; a shallow clone has to fetch it first",
                   ref);
        return NULL;
    }
    char *fork = git_line(git_output(root, NULL, "merge-base", commit, "HEAD", NULL));
    return fork ? fork : g_steal_pointer(&commit);
}

Change *change_since(const char *root, const char *ref, GError **error)
{
    if (!require_repository(root, "--changed-since", error))
        return NULL;
    g_autofree char *base = find_base(root, ref, error);
    g_autoptr(Change) change = base ? read_change(root, base, error) : NULL;
    if (!change)
        return NULL;
    g_auto(GStrv) untracked =
        split_fields(git_output(root, error, "ls-files", "--others", "--exclude-standard", "-z", NULL));
    if (!untracked)
        return NULL;
    for (char **path = untracked; *path; path++)
        diff_add_file(change->diff, *path);
    return g_steal_pointer(&change);
}

void change_free(Change *change)
{
    if (!change)
        return;
    diff_free(change->diff);
    g_strfreev(change->new_files);
    g_free(change);
}

static bool runs_into_next_line(const char *line)
{
    return line && *line && *line != '#' && !strpbrk(line, ";{}") && !g_str_has_suffix(line, ":") &&
           !g_str_has_prefix(line, "//") && !g_str_has_suffix(line, "*/");
}

/* The facts give the line of the name, but the type may stand above it and the initialiser below. */
static bool touches_declaration(const Change *change, const Location *name, Checkout *checkout)
{
    guint first = name->line, last = name->line;
    while (first > 1 && name->line - first < MAX_DECLARATION_LINES &&
           runs_into_next_line(checkout_line(checkout, name->file, first - 1)))
        first--;
    for (; last - name->line < MAX_DECLARATION_LINES; last++) {
        const char *line = checkout_line(checkout, name->file, last);
        if (!line || !*line || strchr(line, ';'))
            break;
    }
    return diff_touches(change->diff, name->file, first, last);
}

static bool touches_part(const Change *change, const StoryPart *part)
{
    for (guint i = 0; i < part->steps->len; i++) {
        const Step *step = part->steps->pdata[i];
        if (diff_touches(change->diff, step->at.file, step->at.line, step->at.line) ||
            diff_touches(change->diff, step->at.file, step->first_line, step->last_line))
            return true;
    }
    return false;
}

bool change_touches(const Change *change, const Finding *finding, Checkout *checkout)
{
    guint line = MAX(finding->at.line, 1); /* a shared object has no lines */
    if (diff_touches(change->diff, finding->at.file, line, line))
        return true;
    for (guint i = 0; i < finding->parts->len; i++)
        if (touches_part(change, finding->parts->pdata[i]))
            return true;
    return diff_touches(change->diff, finding->subject_at.file, 1, G_MAXUINT) &&
           touches_declaration(change, &finding->subject_at, checkout);
}
