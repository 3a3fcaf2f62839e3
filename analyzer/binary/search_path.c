#include "analyzer/binary/search_path.h"

#include <glob.h>

enum { MAX_INCLUDE_DEPTH = 4 };

void search_path_add(GPtrArray *folders, const char *list, const char *file)
{
    g_auto(GStrv) entries = g_strsplit(list ? list : "", ":", -1);
    g_autofree char *origin = g_path_get_dirname(file);
    for (char **entry = entries; *entry; entry++) {
        GString *folder = g_string_new(**entry ? *entry : ".");
        g_string_replace(folder, "${ORIGIN}", "$ORIGIN", 0);
        g_string_replace(folder, "$ORIGIN", origin, 0);
        g_ptr_array_add(folders, g_string_free(folder, FALSE));
    }
}

static void read_configuration(GPtrArray *folders, const char *path, guint depth);

static void read_included(GPtrArray *folders, const char *pattern, const char *includer, guint depth)
{
    g_autofree char *folder = g_path_get_dirname(includer);
    g_autofree char *absolute = g_canonicalize_filename(pattern, folder);
    glob_t found = {0};
    if (glob(absolute, 0, NULL, &found) == 0)
        for (gsize i = 0; i < found.gl_pathc; i++)
            read_configuration(folders, found.gl_pathv[i], depth + 1);
    globfree(&found);
}

static void read_configuration(GPtrArray *folders, const char *path, guint depth)
{
    g_autofree char *text = NULL;
    if (depth > MAX_INCLUDE_DEPTH || !g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = 0;
        g_strstrip(*line);
        if (g_str_has_prefix(*line, "include"))
            read_included(folders, g_strchug(*line + strlen("include")), path, depth);
        else if (**line == '/')
            g_ptr_array_add(folders, g_strdup(*line));
    }
}

GPtrArray *search_path_of_system(void)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    read_configuration(folders, "/etc/ld.so.conf", 0);
    search_path_add(folders, "/lib64:/usr/lib64:/lib:/usr/lib", "/");
    return folders;
}
