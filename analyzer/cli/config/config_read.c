#include "analyzer/cli/config/config_read.h"

#include "rules/driver/analysis.h"

enum { CONFIG_VERSION = 1 };

/* `override` is the item of `overrides` that is being read, or the top of the file. */
typedef struct {
    Config *config;
    Override *override;
} Target;

typedef struct {
    const char *key;
    bool (*read)(Target target, const Node *node, GError **error);
} Setting;

/* `settings` ends with a NULL key. */
static bool read_settings(Target target, const Node *map, const Setting *settings, GError **error)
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
            !settings[index].read(target, map->items[i], error))
            return false;
    }
    return true;
}

static bool read_version(Target target, const Node *node, GError **error)
{
    (void)target;
    gint64 version = 0;
    if (!node_integer(node, &version, error))
        return false;
    return version == CONFIG_VERSION ||
           node_fail(node, error, "this exitlint reads version %d of the configuration, not %s%s",
                     CONFIG_VERSION, node->text, version > CONFIG_VERSION ? "; upgrade exitlint" : "");
}

/* `on` leaves the level open. */
static bool read_change(const Node *node, RuleChange *change, GError **error)
{
    static const char *const choices[] = {"off", "note", "warning", "error", "on", NULL};
    *change = (RuleChange){.is_set = true, .is_on = true};
    guint index = 0;
    if (node_boolean(node, &change->is_on, NULL))
        return true;
    return node_choice(node, "level", choices, &index, error) && level_parse(choices[index], &change->level);
}

static bool read_rules(Target target, const Node *map, GError **error)
{
    if (!node_expect(map, NODE_MAP, "'RULE: LEVEL' for each rule, or 'all: LEVEL'", error))
        return false;
    Override *override = target.override;
    g_autofree const char **ids = g_new0(const char *, rule_count() + 2);
    for (guint i = 0; i < rule_count(); i++)
        ids[i] = rule_info(i)->id;
    ids[rule_count()] = "all";
    for (guint i = 0; i < map->count; i++) {
        guint rule = 0;
        if (!node_choice(map->keys[i], "rule", ids, &rule, error) ||
            !read_change(map->items[i], rule < rule_count() ? &override->rules[rule] : &override->all, error))
            return false;
        if (override->all.level == LEVEL_ERROR)
            return node_fail(
                map->items[i], error,
                "a level for 'all' only lowers, so 'error' does nothing; name the rules to raise");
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

static bool read_exclude(Target target, const Node *list, GError **error)
{
    return read_patterns(list, 0, target.config->excludes, error);
}

static bool read_removed_flags(Target target, const Node *list, GError **error)
{
    return read_patterns(list, PATTERN_WHOLE, target.override->remove_flags, error);
}

/* "-include x.h" and "-DA -DB" are two words, which a compiler would take for one. "-DNAME=a b" is one. */
static bool is_several_words(const char *flag)
{
    const char *space = strchr(flag, ' ');
    if (!space || flag[0] != '-')
        return false;
    return space[1] == '-' || strcspn(flag, "=/") > (gsize)(space - flag);
}

static bool read_added_flags(Target target, const Node *list, GError **error)
{
    for (guint i = 0; i < node_length(list); i++) {
        const Node *item = node_item(list, i);
        if (!node_expect(item, NODE_TEXT, "a flag", error))
            return false;
        if (is_several_words(item->text))
            return node_fail(item, error,
                             "'%s' is more than one word; list each by itself, as in [-include, x.h]",
                             item->text);
        g_ptr_array_add(target.override->add_flags, g_strdup(item->text));
    }
    return true;
}

static bool read_flags(Target target, const Node *map, GError **error)
{
    static const Setting settings[] = {
        {"add", read_added_flags}, {"remove", read_removed_flags}, {NULL, NULL}};
    return read_settings(target, map, settings, error);
}

static char *read_path(const Config *config, const Node *node, GError **error)
{
    if (!node_expect(node, NODE_TEXT, "a path", error))
        return NULL;
    return g_canonicalize_filename(node->text, config->folder);
}

static bool read_libraries(Target target, const Node *list, GError **error)
{
    for (guint i = 0; i < node_length(list); i++) {
        char *path = read_path(target.config, node_item(list, i), error);
        if (!path)
            return false;
        g_ptr_array_add(target.config->libraries, path);
    }
    return true;
}

static bool read_baseline(Target target, const Node *node, GError **error)
{
    target.config->baseline = read_path(target.config, node, error);
    return target.config->baseline;
}

static bool read_time_budget(Target target, const Node *node, GError **error)
{
    char *end = NULL;
    target.config->hook_seconds = g_ascii_strtod(node->text, &end);
    bool has_only_unit = *end == 0 || strcmp(end + strspn(end, " "), "s") == 0;
    return (g_ascii_isdigit(node->text[0]) && has_only_unit && target.config->hook_seconds <= G_MAXINT32) ||
           node_fail(node, error, "expected a number of seconds, or 0 for no limit");
}

static bool read_hook(Target target, const Node *map, GError **error)
{
    static const Setting settings[] = {{"time_budget", read_time_budget}, {NULL, NULL}};
    return read_settings(target, map, settings, error);
}

static bool read_models(Target target, const Node *list, GError **error)
{
    return models_add(target.config->models, list, error);
}

static bool read_paths(Target target, const Node *list, GError **error)
{
    return read_patterns(list, 0, target.override->paths, error);
}

static bool read_override(Config *config, const Node *map, GError **error)
{
    static const Setting settings[] = {
        {"paths", read_paths}, {"rules", read_rules}, {"flags", read_flags}, {NULL, NULL}};
    Override *override = override_new();
    g_ptr_array_add(config->overrides, override);
    if (!read_settings((Target){config, override}, map, settings, error))
        return false;
    return override->paths->len ||
           node_fail(map, error, "an override needs 'paths', the patterns for its files");
}

static bool read_overrides(Target target, const Node *list, GError **error)
{
    if (!node_expect(list, NODE_LIST, "a list of overrides, each starting with '- paths:'", error))
        return false;
    guint patterns = 0;
    for (guint i = 0; i < list->count; i++) {
        if (!read_override(target.config, list->items[i], error))
            return false;
        const Override *override = target.config->overrides->pdata[i];
        patterns += override->paths->len + override->remove_flags->len;
        if (patterns > CONFIG_MAX_PATTERNS)
            return node_fail(list, error, "more than %d patterns; join them with '|'", CONFIG_MAX_PATTERNS);
    }
    return true;
}

/* The version is read first, since a newer file may well have keys that are unknown here. */
bool config_read(Config *config, const Node *root, GError **error)
{
    static const Setting settings[] = {
        {"rules", read_rules},       {"exclude", read_exclude},
        {"flags", read_flags},       {"overrides", read_overrides},
        {"models", read_models},     {"libraries", read_libraries},
        {"baseline", read_baseline}, {"hook", read_hook},
        {"version", read_version},   {NULL, NULL},
    };
    Target top = {config, config->top};
    const Node *version = node_get(root, "version");
    return (!version || read_version(top, version, error)) && read_settings(top, root, settings, error);
}
