#include "analyzer/cli/config/config.h"

#include "analyzer/cli/config/config_find.h"
#include "analyzer/cli/config/config_read.h"
#include "db/base/error.h"
#include "db/base/paths.h"
#include "rules/driver/analysis.h"
#include "rules/models/builtin.h"

#include <errno.h>
#include <stdio.h>
#include <xxhash.h>

enum { DEFAULT_HOOK_SECONDS = 30 };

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

/* Where the file lies as seen from the root, which decides what its patterns see of a stored path. */
static guint64 digest_folder(const char *folder, const char *root, guint64 seed)
{
    const char *above = path_below(folder, root);
    const char *below = path_below(root, folder);
    const char *way = above ? above : below ? below : root;
    return XXH3_64bits_withSeed(way, strlen(way), seed + (above == NULL));
}

static bool read_config(Config *config, const Checkout *checkout, GError **error)
{
    g_autoptr(GBytes) text = read_text(config->path, checkout, error);
    if (!text)
        return false;
    gsize size = g_bytes_get_size(text);
    const char *data = size ? g_bytes_get_data(text, NULL) : "";
    g_autofree char *folder = g_path_get_dirname(config->path);
    g_autofree char *base = g_path_get_basename(config->path);
    config->folder = path_real(NULL, folder);
    g_autofree char *real = g_build_filename(config->folder, base, NULL);
    config->name = path_stored(config->root, real);
    config->digest =
        digest_folder(config->folder, config->root, XXH3_64bits_withSeed(data, size, config->digest));
    const Node *document = document_parse(config->path, data, size, config->arena, error);
    return document && config_read(config, document, error);
}

static Config *config_new(const char *root)
{
    Config *config = g_new0(Config, 1);
    config->root = path_real(NULL, root);
    config->arena = arena_new();
    config->top = override_new();
    config->overrides = g_ptr_array_new_with_free_func((GDestroyNotify)override_free);
    config->models = models_new();
    for (const BuiltinFile *file = builtin_files; file->name; file++)
        config->digest = XXH3_64bits_withSeed(file->text, strlen(file->text), config->digest);
    config->libraries = g_ptr_array_new_with_free_func(g_free);
    config->excludes = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    config->warnings = g_ptr_array_new_with_free_func(g_free);
    config->hook_seconds = DEFAULT_HOOK_SECONDS;
    return config;
}

static void settle_levels(Config *config)
{
    config->levels = ARENA_NEW(config->arena, Level, rule_count());
    config->levels_when_on = ARENA_NEW(config->arena, Level, rule_count());
    for (guint i = 0; i < rule_count(); i++) {
        const RuleInfo *rule = rule_info(i);
        RuleState state =
            override_rule(config->top, i, (RuleState){rule->on_by_default, rule->level}, rule->level);
        config->levels_when_on[i] = state.level;
        config->levels[i] = state.is_on ? state.level : LEVEL_OFF;
    }
}

Config *config_load(const char *file, const Checkout *checkout, const Project *project, GError **error)
{
    g_autoptr(Config) config = config_new(checkout->root);
    config->path = file ? g_strdup(file) : config_find(checkout, config->root, project);
    if (config->path && !read_config(config, checkout, error))
        return NULL;
    settle_levels(config);
    if (!file)
        config_name_unused(config, checkout, project);
    return g_steal_pointer(&config);
}

void config_free(Config *config)
{
    if (!config)
        return;
    g_free(config->path);
    g_free(config->name);
    g_free(config->root);
    g_free(config->folder);
    g_free(config->baseline);
    models_free(config->models);
    override_free(config->top);
    g_ptr_array_unref(config->overrides);
    g_ptr_array_unref(config->libraries);
    g_ptr_array_unref(config->excludes);
    g_ptr_array_unref(config->warnings);
    arena_free(config->arena);
    g_free(config);
}

char *config_subject(const Config *config, const char *file)
{
    g_autofree char *path = g_canonicalize_filename(file, config->root);
    return config->folder ? path_stored(config->folder, path) : g_steal_pointer(&path);
}

bool config_excludes(const Config *config, const char *file)
{
    g_autofree char *subject = config->excludes->len ? config_subject(config, file) : NULL;
    return subject && patterns_match(config->excludes, subject);
}

char **config_added_flags(const Config *config, const char *file)
{
    g_autofree char *subject = config_subject(config, file);
    GPtrArray *flags = g_ptr_array_new_with_free_func(g_free);
    override_edit_added(config->top, flags);
    for (guint i = 0; i < config->overrides->len; i++) {
        const Override *override = config->overrides->pdata[i];
        if (patterns_match(override->paths, subject))
            override_edit_added(override, flags);
    }
    g_ptr_array_add(flags, NULL);
    return (char **)g_ptr_array_free(flags, FALSE);
}

bool config_removes_flag(const Config *config, const char *file, const char *flag)
{
    for (guint i = 0; i < config->overrides->len; i++) {
        const Override *override = config->overrides->pdata[i];
        g_autofree char *subject =
            patterns_match(override->remove_flags, flag) ? config_subject(config, file) : NULL;
        if (subject && patterns_match(override->paths, subject))
            return true;
    }
    return patterns_match(config->top->remove_flags, flag);
}

bool config_check(const Config *config, GError **error)
{
    for (guint i = 0; i < config->overrides->len; i++) {
        const Override *override = config->overrides->pdata[i];
        if (!patterns_check(override->paths, error) || !patterns_check(override->remove_flags, error))
            return false;
    }
    return patterns_check(config->excludes, error) && patterns_check(config->top->remove_flags, error);
}
