#include "analyzer/cli/config/config_find.h"

#include "analyzer/project/compile_db.h"
#include "analyzer/project/files.h"
#include "db/base/paths.h"

static const char *const file_names[] = {CONFIG_FILE_NAME, ".exitlint.yaml"};

/* The absolute path of a file in `folder`, or NULL if the checkout lacks it. */
static char *file_in(const Checkout *checkout, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *stored = path_stored(checkout->root, path);
    return checkout_has(checkout, stored) ? g_steal_pointer(&path) : NULL;
}

/* From `start`, which may be NULL, up to `top`. */
static char *nearest(const Checkout *checkout, const char *start, const char *top)
{
    g_autofree char *folder = g_strdup(start);
    for (bool has_more = folder; has_more && path_below(top, folder); has_more = folder_go_up(folder)) {
        for (gsize i = 0; i < G_N_ELEMENTS(file_names); i++) {
            char *path = file_in(checkout, folder, file_names[i]);
            if (path)
                return path;
        }
    }
    return NULL;
}

static char *build_folder(const GPtrArray *commands)
{
    char *common = NULL;
    for (guint i = 0; i < commands->len; i++)
        folder_widen(&common, ((const CompileCommand *)commands->pdata[i])->directory);
    return common;
}

/* Of the sources in `root` that are not in `skipped`, which may be NULL. NULL if there are none. */
static char *source_folder(const GPtrArray *commands, const char *root, const char *skipped)
{
    char *common = NULL;
    for (guint i = 0; i < commands->len; i++) {
        g_autofree char *folder = g_path_get_dirname(((const CompileCommand *)commands->pdata[i])->file);
        if (path_below(root, folder) && !(skipped && path_below(skipped, folder)))
            folder_widen(&common, folder);
    }
    return common;
}

/* Whether most sources lie outside the folder that they are compiled in. */
static bool is_out_of_tree(const GPtrArray *commands)
{
    guint outside = 0;
    for (guint i = 0; i < commands->len; i++) {
        const CompileCommand *command = commands->pdata[i];
        outside += !path_below(command->directory, command->file);
    }
    return 2 * outside > commands->len;
}

/* What lies in the build's folder may be generated, and then says nothing of where the project is. */
static char *find_in_subfolder(const Checkout *checkout, const char *root, const GPtrArray *commands)
{
    g_autofree char *build = build_folder(commands);
    g_autofree char *all = source_folder(commands, root, NULL);
    char *path = nearest(checkout, all, root);
    if (path)
        return path;
    g_autofree char *found = nearest(checkout, build, root);
    g_autofree char *folder = found ? g_path_get_dirname(found) : NULL;
    g_autofree char *below = folder ? source_folder(commands, folder, NULL) : NULL;
    if (below)
        return g_steal_pointer(&found);
    g_autofree char *written = is_out_of_tree(commands) ? source_folder(commands, root, build) : NULL;
    return nearest(checkout, written, root);
}

char *config_find(const Checkout *checkout, const char *root, const Project *project)
{
    char *path = nearest(checkout, root, root);
    if (!path && project)
        path = find_in_subfolder(checkout, root, project_commands(project));
    return path ? path : nearest(checkout, root, "/");
}

/* Adds `start` and the folders above it, as far as the root. */
static void add_folders(GHashTable *folders, const char *start, const char *root)
{
    g_autofree char *folder = g_strdup(start);
    while (path_below(root, folder) && g_hash_table_add(folders, g_strdup(folder)) && folder_go_up(folder))
        continue;
}

static void name_unused(Config *config, const char *path)
{
    if (g_strcmp0(path, config->path) == 0 || config_excludes(config, path))
        return;
    g_autofree char *name = path_stored(config->root, path);
    char *text = config->path
                     ? g_strdup_printf("%s is not used, since %s is and the two are not merged; move its "
                                       "settings there (see `overrides`), or choose it with --config",
                                       name, config->name)
                     : g_strdup_printf("%s is not used, since the project has sources outside its folder; "
                                       "move it to %s, or choose it with --config",
                                       name, config->root);
    g_ptr_array_add(config->warnings, text);
}

static void name_unused_in(Config *config, const Checkout *checkout, const char *folder)
{
    for (gsize i = 0; i < G_N_ELEMENTS(file_names); i++) {
        g_autofree char *path = file_in(checkout, folder, file_names[i]);
        if (path)
            name_unused(config, path);
    }
}

void config_name_unused(Config *config, const Checkout *checkout, const Project *project)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *here = path_real(NULL, ".");
    add_folders(folders, config->root, config->root);
    add_folders(folders, here, config->root);
    g_hash_table_add(folders, g_strdup(here));
    for (guint i = 0; project && i < project_commands(project)->len; i++) {
        const char *source = ((const CompileCommand *)project_commands(project)->pdata[i])->file;
        g_autofree char *folder = g_path_get_dirname(source);
        if (!g_hash_table_contains(folders, folder) && !config_excludes(config, source))
            add_folders(folders, folder, config->root);
    }
    g_autofree char *above = nearest(checkout, config->root, "/");
    if (above)
        g_hash_table_add(folders, g_path_get_dirname(above));
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(folders), (GCompareFunc)strcmp);
    for (const GList *folder = sorted; folder; folder = folder->next)
        name_unused_in(config, checkout, folder->data);
}
