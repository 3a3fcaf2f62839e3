#include "analyzer/cli/config/request.h"

#include "analyzer/cli/config/levels.h"
#include "analyzer/cli/config/rule_table.h"
#include "analyzer/cli/console/output.h"
#include "db/base/paths.h"
#include "rules/driver/analysis.h"

static void add_option(GString *line, const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(line, " --%s=%s", name, quoted);
}

static void add_path(GString *line, const char *name, const char *path, const char *root)
{
    if (!path)
        return;
    /* A link stays one, since it may come to lead to a library's next version. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *real_folder = path_real(NULL, folder);
    g_autofree char *absolute = g_build_filename(real_folder, file, NULL);
    g_autofree char *stored = path_stored(root, absolute);
    add_option(line, name, stored);
}

char *request_write(const Options *options, const Project *project, const char *root)
{
    GString *line = g_string_new("check");
    add_path(line, "build-dir", project_database(project), root);
    add_path(line, "config", options->config, root);
    for (guint i = 0; i < options->rules->len; i++)
        add_option(line, "rule", options->rules->pdata[i]);
    for (guint i = 0; i < options->libraries->len; i++)
        add_path(line, "library", options->libraries->pdata[i], root);
    return g_string_free(line, false);
}

static void make_absolute(char **path, const char *root)
{
    g_autofree char *stored = *path;
    *path = stored ? path_absolute(root, stored) : NULL;
}

static bool is_gone(const char *path)
{
    if (!path || g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    output_message("warning: the last check read %s, which is no longer there", path);
    return true;
}

static bool is_known_choice(const char *choice)
{
    const char *id = choice + (*choice == '-');
    guint index = 0;
    return g_str_equal(id, "all") || rule_table_find(id, &index, NULL);
}

Options *request_read(const char *line, const char *root)
{
    g_auto(GStrv) words = NULL;
    if (!line || !g_shell_parse_argv(line, NULL, &words, NULL))
        return NULL;
    Options *options =
        options_parse((const char *const *)words + 1,
                      OPTIONS_STORED | OPTIONS_DATABASE | OPTIONS_RULES | OPTIONS_MODELS, NULL);
    if (!options)
        return NULL;
    make_absolute(&options->build_dir, root);
    make_absolute(&options->config, root);
    if (is_gone(options->config))
        g_clear_pointer(&options->config, g_free);
    for (guint i = options->libraries->len; i-- > 0;) {
        make_absolute((char **)&options->libraries->pdata[i], root);
        if (is_gone(options->libraries->pdata[i]))
            g_ptr_array_remove_index(options->libraries, i);
    }
    for (guint i = options->rules->len; i-- > 0;)
        if (!is_known_choice(options->rules->pdata[i]))
            g_ptr_array_remove_index(options->rules, i);
    return options;
}

static gboolean is_of_rule(gconstpointer finding, gconstpointer id)
{
    return g_str_equal(((const Finding *)finding)->rule, id);
}

/* A rule that is not listed as off may be one that the older exitlint lacked, so only a finding shows that it
 * was turned on. */
void request_infer_rules(const Config *config, const Results *results, GPtrArray *choices)
{
    g_autoptr(Levels) levels = levels_new(config, choices, NULL);
    for (guint i = 0; levels && i < rule_count(); i++) {
        const char *id = rule_info(i)->id;
        bool is_on = levels_to_run(levels)[i] != LEVEL_OFF;
        if (is_on && g_ptr_array_find_with_equal_func(results->rules_off, id, g_str_equal, NULL))
            g_ptr_array_add(choices, g_strconcat("-", id, NULL));
        if (!is_on && g_ptr_array_find_with_equal_func(results->findings, id, is_of_rule, NULL))
            g_ptr_array_add(choices, g_strdup(id));
    }
}
