#include "analyzer/git/checkout.h"

#include "db/base/error.h"
#include "db/base/file_tree.h"
#include "db/base/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

Checkout *checkout_new(const char *root)
{
    Checkout *checkout = g_new0(Checkout, 1);
    checkout->root = g_strdup(root);
    checkout->lines =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return checkout;
}

void checkout_free(Checkout *checkout)
{
    if (!checkout)
        return;
    g_free(checkout->root);
    overlay_free(checkout->overlay);
    g_hash_table_unref(checkout->lines);
    g_free(checkout);
}

GBytes *checkout_read(const Checkout *checkout, const char *path)
{
    g_autoptr(FileTree) tree = file_tree_new(checkout->root, checkout->overlay);
    return file_tree_read(tree, path);
}

char *checkout_name(const Checkout *checkout, const char *path)
{
    g_autofree char *real = path_real(NULL, path);
    return path_stored(checkout->root, real);
}

bool checkout_has(const Checkout *checkout, const char *path)
{
    const OverlayEntry *entry = overlay_find(checkout->overlay, path);
    g_autofree char *absolute = path_absolute(checkout->root, path);
    return entry ? entry->kind != OVERLAY_ABSENT
                 : g_file_test(absolute, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

static GPtrArray *read_lines(const Checkout *checkout, const char *path)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GBytes) content = checkout_read(checkout, path);
    gsize size = 0;
    const char *text = content ? g_bytes_get_data(content, &size) : NULL;
    for (gsize start = 0; text && start < size;) {
        const char *newline = memchr(text + start, '\n', size - start);
        gsize end = newline ? (gsize)(newline - text) : size;
        g_ptr_array_add(lines, g_strchomp(g_strndup(text + start, end - start)));
        start = end + 1;
    }
    return lines;
}

const GPtrArray *checkout_lines(Checkout *checkout, const char *path)
{
    GPtrArray *lines = g_hash_table_lookup(checkout->lines, path);
    if (!lines) {
        lines = read_lines(checkout, path);
        g_hash_table_insert(checkout->lines, g_strdup(path), lines);
    }
    return lines;
}

const char *checkout_line(Checkout *checkout, const char *path, guint line)
{
    if (!path || !line)
        return NULL;
    const GPtrArray *lines = checkout_lines(checkout, path);
    return line <= lines->len ? lines->pdata[line - 1] : NULL;
}

char *checkout_stored_path(const Checkout *checkout, const char *path, GError **error)
{
    g_autofree char *absolute = realpath(path, NULL);
    if (!absolute) {
        (void)FAIL(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    return path_below(absolute, checkout->root) ? g_strdup("") : path_stored(checkout->root, absolute);
}

/* The identifier that ends a name such as "Pool::~Pool" or "the initialiser of 'pool'". */
static char *last_identifier(const char *name)
{
    const char *end = name + strlen(name);
    while (end > name && !g_ascii_isalnum(end[-1]) && end[-1] != '_')
        end--;
    const char *start = end;
    while (start > name && (g_ascii_isalnum(start[-1]) || start[-1] == '_'))
        start--;
    return g_strndup(start, end - start);
}

bool checkout_lacks_name(const Checkout *checkout, const char *file, const char *name)
{
    g_autofree char *last = last_identifier(name ? name : "");
    if (!*last || !file)
        return false;
    g_autoptr(GBytes) content = checkout_read(checkout, file);
    gsize size = content ? g_bytes_get_size(content) : 0;
    g_autofree char *pattern = g_strconcat("\\b", last, "\\b", NULL);
    g_autoptr(GRegex) word = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return !size ||
           !g_regex_match_full(word, g_bytes_get_data(content, NULL), (gssize)size, 0, 0, NULL, NULL);
}
