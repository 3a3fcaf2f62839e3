#include "db/base/paths.h"

#include "db/base/error.h"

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

char *read_text(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, EXITLINT_ERROR, 0, "%s %s", path,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? "is not a file" : "does not exist");
        return NULL;
    }
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff")) {
        char *converted = g_convert(text, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, error);
        g_prefix_error(error, "%s: ", path);
        return converted;
    }
    if (g_str_has_prefix(text, "\xef\xbb\xbf"))
        memmove(text, text + 3, size - 2);
    return g_steal_pointer(&text);
}

guint64 content_hash(const void *data, gsize size)
{
    guint64 hash = XXH3_64bits(data, size);
    return hash ? hash : 1;
}
