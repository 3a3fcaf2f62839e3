#include "analyzer/cli/session/config.h"

#include "db/base/error.h"
#include "db/base/paths.h"
#include "rules/driver/analysis.h"
#include "rules/models/builtin.h"
#include "rules/models/pattern.h"

#include <errno.h>
#include <stdio.h>
#include <xxhash.h>

enum { CONFIG_VERSION = 1, DEFAULT_HOOK_SECONDS = 30 };

typedef struct {
    const char *key;
    bool (*read)(Config *config, const Node *node, GError **error);
} Setting;

/* `settings` ends with a NULL key. */
static bool read_settings(Config *config, const Node *map, const Setting *settings, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (const Setting *setting = settings; setting->key; setting++)
        g_ptr_array_add(keys, (void *)setting->key);
    g_ptr_array_add(keys, NULL);
    g_autofree char *expected = g_strdup_printf("settings such as '%s: ...'", settings->key);
    if (!node_expect(map, NODE_MAP, expected, error))
        return false;
    for (guint i = 0; i < map->count; i++) {
        guint index = 0;
        if (!node_choice(map->keys[i], "key", (const char *const *)keys->pdata, &index, error) ||
            !settings[index].read(config, map->items[i], error))
            return false;
    }
    return true;
}

static bool read_version(Config *config, const Node *node, GError **error)
{
    (void)config;
    gint64 version = 0;
    if (!node_integer(node, &version, error))
        return false;
    return version == CONFIG_VERSION ||
           node_fail(node, error, "this exitlint reads version %d of the configuration, not %s%s",
                     CONFIG_VERSION, node->text, version > CONFIG_VERSION ? "; upgrade exitlint" : "");
}

static bool read_level(Config *config, guint rule, const Node *node, GError **error)
{
    static const char *const choices[] = {"off", "note", "warning", "error", "on", NULL};
    bool is_on = true;
    guint index = 0;
    if (!node_boolean(node, &is_on, NULL)) {
        if (!node_choice(node, "level", choices, &index, error))
            return false;
        level_parse(choices[index], &config->levels_when_on[rule]);
    }
    config->levels[rule] = is_on ? config->levels_when_on[rule] : LEVEL_OFF;
    return true;
}

static bool read_rules(Config *config, const Node *map, GError **error)
{
    if (!node_expect(map, NODE_MAP, "'RULE: LEVEL' for each rule", error))
        return false;
    g_autofree const char **ids = g_new0(const char *, rule_count() + 1);
    for (guint i = 0; i < rule_count(); i++)
        ids[i] = rule_info(i)->id;
    for (guint i = 0; i < map->count; i++) {
        guint rule = 0;
        if (!node_choice(map->keys[i], "rule", ids, &rule, error) ||
            !read_level(config, rule, map->items[i], error))
            return false;
    }
    return true;
}

static bool read_patterns(const Node *list, guint flags, GPtrArray *patterns, GError **error)
{
    if (node_length(list) > CONFIG_MAX_PATTERNS)
        return node_fail(list, error, "more than %d patterns; join them with '|'", CONFIG_MAX_PATTERNS);
    for (guint i = 0; i < node_length(list); i++) {
        const Node *item = node_item(list, i);
        if (item->kind == NODE_TEXT && !*item->text)
            return node_fail(item, error, "the pattern is empty");
        Pattern *pattern = pattern_new(item, flags | PATTERN_HOT, error);
        if (!pattern)
            return false;
        g_ptr_array_add(patterns, pattern);
    }
    return true;
}

static bool read_exclude(Config *config, const Node *list, GError **error)
{
    return read_patterns(list, 0, config->excludes, error);
}

static bool read_removed_flags(Config *config, const Node *list, GError **error)
{
    return read_patterns(list, PATTERN_WHOLE, config->remove_flags, error);
}

/* "-include x.h" and "-DA -DB" are two words, which a compiler would take for one. "-DNAME=a b" is one. */
static bool is_several_words(const char *flag)
{
    const char *space = strchr(flag, ' ');
    if (!space || flag[0] != '-')
        return false;
    return space[1] == '-' || strcspn(flag, "=/") > (gsize)(space - flag);
}

static bool read_added_flags(Config *config, const Node *list, GError **error)
{
    for (guint i = 0; i < node_length(list); i++) {
        const Node *item = node_item(list, i);
        if (!node_expect(item, NODE_TEXT, "a flag", error))
            return false;
        if (is_several_words(item->text))
            return node_fail(item, error,
                             "'%s' is more than one word; list each by itself, as in [-include, x.h]",
                             item->text);
        g_ptr_array_add(config->add_flags, g_strdup(item->text));
    }
    return true;
}

static bool read_flags(Config *config, const Node *map, GError **error)
{
    static const Setting settings[] = {
        {"add", read_added_flags}, {"remove", read_removed_flags}, {NULL, NULL}};
    return read_settings(config, map, settings, error);
}

static char *read_path(const Config *config, const Node *node, GError **error)
{
    if (!node_expect(node, NODE_TEXT, "a path", error))
        return NULL;
    return g_canonicalize_filename(node->text, config->folder);
}

static bool read_libraries(Config *config, const Node *list, GError **error)
{
    for (guint i = 0; i < node_length(list); i++) {
        char *path = read_path(config, node_item(list, i), error);
        if (!path)
            return false;
        g_ptr_array_add(config->libraries, path);
    }
    return true;
}

static bool read_baseline(Config *config, const Node *node, GError **error)
{
    config->baseline = read_path(config, node, error);
    return config->baseline;
}

static bool read_time_budget(Config *config, const Node *node, GError **error)
{
    char *end = NULL;
    config->hook_seconds = g_ascii_strtod(node->text, &end);
    bool has_only_unit = *end == 0 || strcmp(end + strspn(end, " "), "s") == 0;
    return (g_ascii_isdigit(node->text[0]) && has_only_unit && config->hook_seconds <= G_MAXINT32) ||
           node_fail(node, error, "expected a number of seconds, or 0 for no limit");
}

static bool read_hook(Config *config, const Node *map, GError **error)
{
    static const Setting settings[] = {{"time_budget", read_time_budget}, {NULL, NULL}};
    return read_settings(config, map, settings, error);
}

static bool read_models(Config *config, const Node *list, GError **error)
{
    return models_add(config->models, list, error);
}

/* The version is read first, since a newer file may well have keys that are unknown here. */
static bool read_root(Config *config, const Node *root, GError **error)
{
    static const Setting settings[] = {
        {"rules", read_rules},   {"exclude", read_exclude},     {"flags", read_flags},
        {"models", read_models}, {"libraries", read_libraries}, {"baseline", read_baseline},
        {"hook", read_hook},     {"version", read_version},     {NULL, NULL},
    };
    const Node *version = node_get(root, "version");
    return (!version || read_version(config, version, error)) && read_settings(config, root, settings, error);
}

/* Stops one byte past the limit, so that an endless file is refused like a large one. */
static char *read_file(const char *path, gsize *size, GError **error)
{
    g_autofree char *data = g_malloc(DOCUMENT_MAX_BYTES + 1);
    FILE *file = fopen(path, "rbe");
    *size = file ? fread(data, 1, DOCUMENT_MAX_BYTES + 1, file) : 0;
    bool ok = (file && !ferror(file)) ||
              FAIL(error, "cannot read the configuration %s: %s", path, g_strerror(errno));
    if (file)
        fclose(file);
    return ok ? g_steal_pointer(&data) : NULL;
}

static GBytes *read_text(const char *path, const Checkout *checkout, GError **error)
{
    g_autofree char *stored = checkout_name(checkout, path);
    GBytes *committed = overlay_content(checkout->overlay, stored);
    if (committed)
        return g_bytes_ref(committed);
    if (overlay_find(checkout->overlay, stored)) {
        (void)FAIL(error, "cannot read the configuration %s: the commit does not have it", path);
        return NULL;
    }
    gsize size = 0;
    char *data = read_file(path, &size, error);
    return data ? g_bytes_new_take(data, size) : NULL;
}

static char *real_folder(const char *folder)
{
    char *real = realpath(folder, NULL);
    char *result = g_canonicalize_filename(real ? real : folder, NULL);
    free(real);
    return result;
}

/* What follows `folder` in `path`, or all of `path` if it lies elsewhere. */
static const char *path_within(const char *folder, const char *path)
{
    gsize length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(path, folder, length) != 0 || (path[length] != '/' && path[length] != 0))
        return path;
    return path + length + (path[length] == '/');
}

static bool read_config(Config *config, const Checkout *checkout, const char *root, GError **error)
{
    g_autoptr(GBytes) text = read_text(config->path, checkout, error);
    if (!text)
        return false;
    gsize size = g_bytes_get_size(text);
    const char *data = size ? g_bytes_get_data(text, NULL) : "";
    g_autofree char *folder = g_path_get_dirname(config->path);
    config->folder = real_folder(folder);
    const char *below = path_within(config->folder, root); /* what excludes see in front of a stored path */
    config->digest =
        XXH3_64bits_withSeed(below, strlen(below), XXH3_64bits_withSeed(data, size, config->digest));
    const Node *document = document_parse(config->path, data, size, config->arena, error);
    return document && read_root(config, document, error);
}

static char *find_config(const Checkout *checkout, const char *folder)
{
    static const char *const names[] = {CONFIG_FILE_NAME, ".exitlint.yaml"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_autofree char *stored = path_stored(checkout->root, path);
        if (checkout_has(checkout, stored))
            return g_steal_pointer(&path);
    }
    g_autofree char *parent = g_path_get_dirname(folder);
    return strcmp(parent, folder) == 0 ? NULL : find_config(checkout, parent);
}

static Config *config_new(void)
{
    Config *config = g_new0(Config, 1);
    config->arena = arena_new();
    config->levels = ARENA_NEW(config->arena, Level, rule_count());
    config->levels_when_on = ARENA_NEW(config->arena, Level, rule_count());
    for (guint i = 0; i < rule_count(); i++) {
        config->levels_when_on[i] = rule_info(i)->level;
        config->levels[i] = rule_info(i)->on_by_default ? rule_info(i)->level : LEVEL_OFF;
    }
    config->models = models_new();
    for (const BuiltinFile *file = builtin_files; file->name; file++)
        config->digest = XXH3_64bits_withSeed(file->text, strlen(file->text), config->digest);
    config->add_flags = g_ptr_array_new_with_free_func(g_free);
    config->libraries = g_ptr_array_new_with_free_func(g_free);
    config->excludes = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    config->remove_flags = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    config->hook_seconds = DEFAULT_HOOK_SECONDS;
    return config;
}

Config *config_load(const char *file, const Checkout *checkout, GError **error)
{
    g_autoptr(Config) config = config_new();
    g_autofree char *real_root = real_folder(checkout->root);
    config->path = file ? g_strdup(file) : find_config(checkout, real_root);
    return !config->path || read_config(config, checkout, real_root, error) ? g_steal_pointer(&config) : NULL;
}

void config_free(Config *config)
{
    if (!config)
        return;
    g_free(config->path);
    g_free(config->folder);
    g_free(config->baseline);
    models_free(config->models);
    g_ptr_array_unref(config->add_flags);
    g_ptr_array_unref(config->libraries);
    g_ptr_array_unref(config->excludes);
    g_ptr_array_unref(config->remove_flags);
    arena_free(config->arena);
    g_free(config);
}

static bool any_matches(const GPtrArray *patterns, const char *text)
{
    for (guint i = 0; i < patterns->len; i++)
        if (pattern_matches(patterns->pdata[i], text))
            return true;
    return false;
}

bool config_excludes(const Config *config, const char *path)
{
    return config->excludes->len && any_matches(config->excludes, path_within(config->folder, path));
}

bool config_removes_flag(const Config *config, const char *flag)
{
    return any_matches(config->remove_flags, flag);
}

void config_drop_excluded(const Config *config, const char *root, Results *results)
{
    for (guint i = config->excludes->len ? results->findings->len : 0; i-- > 0;) {
        const Finding *finding = results->findings->pdata[i];
        g_autofree char *path = finding->at.file ? g_canonicalize_filename(finding->at.file, root) : NULL;
        if (path && config_excludes(config, path))
            g_ptr_array_remove_index(results->findings, i);
    }
}

static bool check_patterns(const GPtrArray *patterns, GError **error)
{
    for (guint i = 0; i < patterns->len; i++)
        if (!pattern_check(patterns->pdata[i], error))
            return false;
    return true;
}

bool config_check(const Config *config, GError **error)
{
    return check_patterns(config->excludes, error) && check_patterns(config->remove_flags, error);
}
