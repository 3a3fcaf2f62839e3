#include "analyzer/git/work_trees.h"

#include "analyzer/git/git.h"
#include "db/base/paths.h"

#include <string.h>

char *work_tree_here(void)
{
    g_autofree char *top = git_line(
        git_call((GitCall){.is_other_repository = true}, NULL, "rev-parse", "--show-toplevel", NULL));
    return top && *top ? path_real(NULL, top) : NULL;
}

static char *common_folder(const char *top)
{
    g_autofree char *folder = git_line(
        git_call((GitCall){top, .is_other_repository = true}, NULL, "rev-parse", "--git-common-dir", NULL));
    return folder ? path_real(top, folder) : NULL;
}

char *work_tree_main(const char *top)
{
    g_autofree char *folder = common_folder(top);
    return folder && g_str_has_suffix(folder, "/.git") ? g_path_get_dirname(folder) : NULL;
}

bool work_trees_share_repository(const char *top, const char *other_top)
{
    g_autofree char *folder = common_folder(top);
    g_autofree char *other = common_folder(other_top);
    return folder && g_strcmp0(folder, other) == 0;
}
