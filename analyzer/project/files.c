#include "analyzer/project/files.h"

#include "db/base/paths.h"

#include <glib.h>
#include <glob.h>
#include <string.h>

char **files_matching(const char *folder, const char *pattern)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const char *at = folder; *at; at++)
        g_string_append_printf(whole, *at == '/' ? "%c" : "\\%c", *at);
    g_string_append_printf(whole, "/%s", pattern);
    glob_t matches = {0};
    glob(whole->str, GLOB_BRACE, NULL, &matches);
    char **paths = matches.gl_pathc ? g_strdupv(matches.gl_pathv) : g_new0(char *, 1);
    globfree(&matches);
    return paths;
}

bool folder_go_up(char *folder)
{
    char *slash = strrchr(folder, '/');
    if (!slash || !slash[1])
        return false;
    slash[slash == folder] = '\0';
    return true;
}

char *git_top_level(const char *start)
{
    g_autofree char *folder = g_strdup(start);
    do {
        g_autofree char *entry = g_build_filename(folder, ".git", NULL);
        if (g_file_test(entry, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
    } while (folder_go_up(folder));
    return NULL;
}

void folder_widen(char **common, const char *folder)
{
    if (!*common)
        *common = g_strdup(folder);
    while (!path_below(*common, folder) && folder_go_up(*common))
        continue;
}
