/* .exitlint.yml, in a scratch folder whose subfolder "project" is the root. */
#include "analyzer/cli/config/config.h"
#include "rules/driver/analysis.h"
#include "tests/support/testing.h"

#include <glib/gstdio.h>

typedef struct {
    char *folder, *root, *file;
} Scratch;

static Config *load(const Scratch *scratch, const char *text, GError **error)
{
    g_remove(scratch->file); /* replacing a file would wait for the disk */
    assert_true(g_file_set_contents(scratch->file, text, -1, NULL));
    g_autoptr(Checkout) checkout = checkout_new(scratch->root);
    return config_load(NULL, checkout, NULL, error);
}

static guint rule(const char *id)
{
    guint index = 0;
    while (strcmp(rule_info(index)->id, id) != 0)
        index++;
    return index;
}

static bool excludes(const Scratch *scratch, const Config *config, const char *relative)
{
    g_autofree char *path = g_build_filename(scratch->folder, relative, NULL);
    return config_excludes(config, path);
}

static void an_empty_file_gives_the_defaults(void **state)
{
    g_autoptr(Config) config = load(*state, "# nothing yet\nrules:\nexclude:\nmodels:\n", NULL);
    assert_int_equal(config->levels[rule("exit-deadlock")], LEVEL_ERROR);
    assert_true(config->hook_seconds == 30);
    assert_null(config->baseline);
    assert_false(config_excludes(config, "/a.c"));
}

static void levels_can_be_changed(void **state)
{
    g_autoptr(Config) config =
        load(*state, "rules: {exit-deadlock: off, exit-under-lock: error, throwing-dealloc: on}", NULL);
    assert_int_equal(config->levels[rule("exit-deadlock")], LEVEL_OFF);
    assert_int_equal(config->levels_when_on[rule("exit-deadlock")], LEVEL_ERROR);
    assert_int_equal(config->levels[rule("exit-under-lock")], LEVEL_ERROR);
    assert_int_equal(config->levels[rule("throwing-dealloc")], LEVEL_ERROR);
}

static void paths_are_relative_to_the_files_folder(void **state)
{
    const Scratch *scratch = *state;
    g_autoptr(Config) config =
        load(scratch, "exclude: [^project/gen/]\nlibraries: lib/x.so\nbaseline: ./b", NULL);
    assert_true(excludes(scratch, config, "project/gen/a.c"));
    assert_false(excludes(scratch, config, "project/src/project/gen/a.c"));
    assert_string_equal((char *)config->libraries->pdata[0] + strlen(scratch->folder), "/lib/x.so");
    assert_string_equal(config->baseline + strlen(scratch->folder), "/b");
}

static void flags_models_and_the_budget_are_read(void **state)
{
    g_autoptr(Config) config = load(*state,
                                    "flags: {add: [-DA=b c, -I/my files], remove: [-O.]}\n"
                                    "hook: {time_budget: 2.5s}\n"
                                    "models: [{match: die, exits: exit}]\n",
                                    NULL);
    g_auto(GStrv) added = config_added_flags(config, "a.c");
    assert_string_equal(added[0], "-DA=b c");
    assert_true(config_removes_flag(config, "a.c", "-O2"));
    assert_false(config_removes_flag(config, "a.c", "-Ofast"));
    assert_true(config->hook_seconds == 2.5);
    assert_non_null(model_action(models_find(config->models, "die", ""), ACTION_EXIT));
}

static void mistakes_name_their_place_and_remedy(void **state)
{
    static const char *const mistakes[][2] = {
        {"excludes: [a]", CONFIG_FILE_NAME ":1:1: unknown key 'excludes'; the nearest is 'exclude'"},
        {"hook:\n  time-budget: 1", ":2:3: unknown key 'time-budget'; the nearest is 'time_budget'"},
        {"rules:\n  exit_deadlock: off",
         ":2:3: unknown rule 'exit_deadlock'; the nearest is 'exit-deadlock'"},
        {"rules: {exit-deadlock: warn}", "unknown level 'warn'; the nearest is 'warning'"},
        {"rules: [exit-deadlock]", "expected 'RULE: LEVEL'"},
        {"exclude:\n  - vendor/**", ":2:5: bad pattern"},
        {"exclude: ['']", "the pattern is empty"},
        {"flags: {add: -include x.h}", "more than one word"},
        {"hook: {time_budget: 5m}", "expected a number of seconds"},
        {"hook: {time_budget: -1}", "expected a number of seconds"},
        {"novelty: 1\nversion: 2",
         ":2:10: this exitlint reads version 1 of the configuration, not 2; upgrade"},
        {"overrides: [{rules: {all: off}}]", "an override needs 'paths'"},
        {"overrides: [{path: a}]", "the nearest is 'paths'"},
        {"overrides: {paths: a}", "expected a list of overrides"},
        {"overrides: [{paths: a, models: []}]", "unknown key 'models'"},
        {"overrides: [{paths: a, rules: {all: error}}]", "only lowers"},
        {"just words", "expected settings"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(load(*state, mistakes[i][0], &error));
        if (!strstr(error->message, mistakes[i][1]))
            fail_msg("\"%s\" lacks \"%s\"", error->message, mistakes[i][1]);
    }
}

static void a_named_file_must_be_readable(void **state)
{
    const Scratch *scratch = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(Checkout) checkout = checkout_new(scratch->root);
    assert_null(config_load(scratch->root, checkout, NULL, &error));
    assert_non_null(strstr(error->message, "Is a directory"));
}

static void a_backtracking_exclude_is_an_error(void **state)
{
    g_autoptr(Config) config = load(*state, "exclude: ['^(\\w+/?)*\\.(x|y)$']", NULL);
    assert_false(excludes(*state, config, "project/source/runtime/opencl/opencl_device_api.cc"));
    assert_false(config_check(config, NULL));
}

static void the_digest_follows_the_content(void **state)
{
    g_autoptr(Config) first = load(*state, "models: [{match: f, exits: exit}]", NULL);
    g_autoptr(Config) same = load(*state, "models: [{match: f, exits: exit}]", NULL);
    g_autoptr(Config) other = load(*state, "models: [{match: g, exits: exit}]", NULL);
    assert_true(first->digest == same->digest && first->digest != other->digest);
}

static int set_up(void **state)
{
    Scratch *scratch = g_new0(Scratch, 1);
    g_autofree char *folder = g_dir_make_tmp("exitlint-XXXXXX", NULL);
    scratch->folder = realpath(folder, NULL);
    scratch->root = g_build_filename(scratch->folder, "project", NULL);
    scratch->file = g_build_filename(scratch->folder, CONFIG_FILE_NAME, NULL);
    *state = scratch;
    return g_mkdir(scratch->root, 0700);
}

static int tear_down(void **state)
{
    Scratch *scratch = *state;
    int status = g_remove(scratch->file) | g_rmdir(scratch->root) | g_rmdir(scratch->folder);
    free(scratch->folder);
    g_free(scratch->root);
    g_free(scratch->file);
    g_free(scratch);
    return status;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_file_gives_the_defaults),
        cmocka_unit_test(levels_can_be_changed),
        cmocka_unit_test(paths_are_relative_to_the_files_folder),
        cmocka_unit_test(flags_models_and_the_budget_are_read),
        cmocka_unit_test(mistakes_name_their_place_and_remedy),
        cmocka_unit_test(a_named_file_must_be_readable),
        cmocka_unit_test(a_backtracking_exclude_is_an_error),
        cmocka_unit_test(the_digest_follows_the_content),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
