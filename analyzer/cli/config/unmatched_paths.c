#include "analyzer/cli/config/unmatched_paths.h"

#include "analyzer/project/compile_db.h"
#include "db/base/paths.h"

/* Takes from `patterns` those that match `file`. */
static void strike_off(GPtrArray *patterns, const Config *config, const char *file)
{
    g_autofree char *subject = patterns->len ? config_subject(config, file) : NULL;
    for (guint i = patterns->len; i-- > 0;)
        if (pattern_matches(patterns->pdata[i], subject))
            g_ptr_array_remove_index(patterns, i);
}

/* Nearest first, since a pattern mostly names a folder near the top. */
static void strike_off_tree(GPtrArray *patterns, const Config *config, const Checkout *checkout)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders,
                    g_strdup(path_below(config->root, config->folder) ? config->folder : config->root));
    for (guint i = 0; i < folders->len && patterns->len; i++) {
        g_autoptr(GDir) folder = g_dir_open(folders->pdata[i], 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            if (!g_file_test(path, G_FILE_TEST_IS_DIR))
                strike_off(patterns, config, path);
            else if (!g_str_equal(name, ".git") && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                g_ptr_array_add(folders, g_steal_pointer(&path));
        }
    }
    g_autoptr(GList) laid_over = checkout->overlay ? overlay_paths(checkout->overlay) : NULL;
    for (const GList *path = laid_over; path; path = path->next)
        if (checkout_has(checkout, path->data))
            strike_off(patterns, config, path->data);
}

static char *describe(const Config *config, const Node *pattern)
{
    bool is_glob = strstr(pattern->text, "/*") || g_str_has_prefix(pattern->text, "./");
    return g_strdup_printf("%s:%u:%u: the pattern '%s' matches no file%s", config->name, pattern->line,
                           pattern->column, pattern->text,
                           is_glob ? "; it is a regular expression, as in '^tests/.*\\.c$'" : "");
}

GPtrArray *unmatched_paths(const Config *config, const Checkout *checkout, const Project *project,
                           Store *store)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new();
    g_ptr_array_extend(patterns, config->excludes, NULL, NULL);
    for (guint i = 0; i < config->overrides->len; i++)
        g_ptr_array_extend(patterns, ((const Override *)config->overrides->pdata[i])->paths, NULL, NULL);
    for (guint i = 0; project && i < project_commands(project)->len; i++)
        strike_off(patterns, config, ((const CompileCommand *)project_commands(project)->pdata[i])->file);
    g_autoptr(GPtrArray) read = store && patterns->len ? store_read_files(store) : NULL;
    for (guint i = 0; read && i < read->len; i++)
        strike_off(patterns, config, read->pdata[i]);
    if (patterns->len)
        strike_off_tree(patterns, config, checkout);
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < patterns->len; i++)
        g_ptr_array_add(warnings, describe(config, pattern_node(patterns->pdata[i])));
    return warnings;
}
