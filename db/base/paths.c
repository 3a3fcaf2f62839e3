#include "db/base/paths.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static char *join(const char *folder, const char *path)
{
    if (g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *here = folder ? NULL : g_get_current_dir();
    return g_build_filename(folder ? folder : here, path, NULL);
}

char *path_real(const char *folder, const char *path)
{
    g_autofree char *whole = join(folder, path);
    for (gsize length = strlen(whole); length > 0;) {
        g_autofree char *start = g_strndup(whole, length);
        g_autofree char *real = realpath(start, NULL);
        if (real)
            return g_canonicalize_filename(whole + length + strspn(whole + length, "/"), real);
        const char *slash = strrchr(start, '/');
        length = slash ? (gsize)(slash - start) : 0;
    }
    return g_canonicalize_filename(whole, NULL);
}

const char *path_below(const char *folder, const char *path)
{
    gsize length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] != '/' && path[length] != '\0'))
        return NULL;
    return path + length + (path[length] == '/');
}

char *path_stored(const char *root, const char *real)
{
    const char *below = path_below(root, real);
    return g_strdup(below ? below : real);
}

char *path_absolute(const char *root, const char *stored)
{
    return join(root, stored);
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

guint64 content_hash(const void *data, gsize size)
{
    guint64 hash = XXH3_64bits(data, size);
    return hash ? hash : 1;
}
