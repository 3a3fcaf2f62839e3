#include "analyzer/project/target.h"

#include "db/base/paths.h"

#include <glib.h>
#include <string.h>

static char *cmake_target(const char *object)
{
    const char *start = strstr(object, "CMakeFiles/");
    if (!start)
        return NULL;
    start += strlen("CMakeFiles/");
    const char *end = strstr(start, ".dir/");
    return end && end > start && !memchr(start, '/', (gsize)(end - start))
               ? g_strndup(start, (gsize)(end - start))
               : NULL;
}

/* Meson's paths are relative to the build folder. Before version 0.55 they had "app@exe" for "app.p". */
static char *meson_target(const char *object)
{
    static const char *const endings[] = {".p", "@exe", "@sha", "@sta"};
    g_autofree char *folder = g_path_get_dirname(object);
    for (guint i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(folder, endings[i]))
            return g_strndup(folder, strlen(folder) - (i == 0 ? strlen(endings[i]) : 0));
    return NULL;
}

static char *stem_of(const char *path)
{
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot)
        *dot = '\0';
    return name;
}

/* The prefix is the target's name with every character but letters, digits and @ turned into _. */
static char *automake_target(const char *object, const char *source, const char *folder)
{
    g_autofree char *name = stem_of(object);
    g_autofree char *stem = stem_of(source);
    gsize length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_@");
    if (length == 0 || name[length] != '-' || !g_str_equal(name + length + 1, stem))
        return NULL;
    name[length] = '\0';
    return g_build_filename(folder, name, NULL);
}

char *target_of_object(const char *object, const char *source, const char *folder)
{
    if (!object)
        return NULL;
    char *target = cmake_target(object);
    target = target ? target : meson_target(object);
    return target ? target : automake_target(object, source, folder);
}

char *target_home(const char *object, const char *directory, const char *root)
{
    const char *end = strstr(object, "CMakeFiles/");
    g_autofree char *start = g_strndup(object, end ? (gsize)(end - object) : 0);
    g_autofree char *home = g_canonicalize_filename(start, directory);
    return path_stored(root, home);
}
