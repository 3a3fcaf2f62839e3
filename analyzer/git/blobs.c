#include "analyzer/git/blobs.h"

#include "analyzer/git/git.h"
#include "db/base/error.h"

#include <string.h>

/* No configuration is larger, and no source has a NUL byte. docs/changes.md states it. */
enum { LARGEST_BINARY = 16 << 20 };

static const TreeFile *file_at(const Tree *tree, const GPtrArray *paths, guint index)
{
    return g_hash_table_lookup(tree->files, paths->pdata[index]);
}

/* Of the next answer of `git cat-file --batch`: "NAME blob SIZE", a newline, the content and a newline. */
static const char *next_blob(const GString *answers, gsize *offset, gsize *size)
{
    const char *line = answers->str + *offset;
    const char *end = memchr(line, '\n', answers->len - *offset);
    const char *kind = end ? g_strstr_len(line, end - line, " blob ") : NULL;
    if (!kind)
        return NULL;
    *size = g_ascii_strtoull(kind + strlen(" blob "), NULL, 10);
    gsize start = (gsize)(end + 1 - answers->str);
    if (*size >= answers->len - start)
        return NULL;
    *offset = start + *size + 1;
    return end + 1;
}

/* All of `paths` are in one repository. */
static bool read_blobs(Overlay *overlay, const char *root, const Tree *tree, const GPtrArray *paths,
                       GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++)
        g_string_append_printf(names, "%s\n", file_at(tree, paths, i)->object);
    const char *module = file_at(tree, paths, 0)->module;
    g_autofree char *folder = g_build_filename(root, module, NULL);
    GitCall call = {folder, .is_other_repository = *module, .input = names};
    g_autoptr(GString) answers = git_call(call, error, "cat-file", "--batch", "--buffer", NULL);
    gsize offset = 0;
    for (guint i = 0; answers && i < paths->len; i++) {
        gsize size = 0;
        const char *content = next_blob(answers, &offset, &size);
        if (!content)
            return FAIL(error, "git lacks the content of %s", (const char *)paths->pdata[i]);
        OverlayKind kind = file_at(tree, paths, i)->is_link ? OVERLAY_LINK : OVERLAY_FILE;
        if (size <= LARGEST_BINARY || !memchr(content, '\0', size))
            overlay_put(overlay, paths->pdata[i], (OverlayEntry){kind, g_bytes_new(content, size)});
    }
    return answers != NULL;
}

bool blobs_overlay(Overlay *overlay, const char *root, const Tree *tree, const GPtrArray *paths,
                   GError **error)
{
    g_autoptr(GHashTable) by_module =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < paths->len; i++) {
        char *module = file_at(tree, paths, i)->module;
        if (!g_hash_table_contains(by_module, module))
            g_hash_table_insert(by_module, module, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_module, module), paths->pdata[i]);
    }
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, by_module);
    for (void *group = NULL; g_hash_table_iter_next(&groups, NULL, &group);)
        if (!read_blobs(overlay, root, tree, group, error))
            return false;
    return true;
}
