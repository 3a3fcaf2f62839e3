#include "analyzer/cli/console/options.h"
#include "tests/support/testing.h"

/* Less the groups that change what -- means. */
#define EVERY_OPTION (~(guint)(OPTIONS_PROGRAM | OPTIONS_OPERANDS))

static Options *parse(const char *line, guint groups, GError **error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return options_parse((const char *const *)words, groups, error);
}

TEST(defaults_show_warnings_and_fail_on_errors)
{
    g_autoptr(Options) options = parse("", EVERY_OPTION, NULL);
    assert_int_equal(options->min_level, LEVEL_WARNING);
    assert_int_equal(options->fail_level, LEVEL_ERROR);
    assert_true(options->time_budget < 0);
    assert_null(options->flags);
}

TEST(values_may_be_attached_or_separate)
{
    g_autoptr(Options) options =
        parse("-j4 -p out a.c --format=json --db x.db --shard 2/3 b.c", EVERY_OPTION, NULL);
    assert_int_equal(options->jobs, 4);
    assert_string_equal(options->build_dir, "out");
    assert_string_equal(options->format, "json");
    assert_string_equal(options->database, "x.db");
    assert_int_equal(options->shard, 2);
    assert_int_equal(options->shard_count, 3);
    assert_int_equal(options->arguments->len, 2);
    assert_int_equal(options->option_words->len, 8);
}

TEST(words_after_the_separator_are_compiler_flags)
{
    g_autoptr(Options) options = parse("a.c -- --help -j2", EVERY_OPTION, NULL);
    assert_false(options->help);
    assert_int_equal(options->jobs, 0);
    assert_true(
        g_strv_equal((const char *const *)options->flags, (const char *const[]){"--help", "-j2", NULL}));
}

TEST(rules_accumulate_in_order)
{
    g_autoptr(Options) options = parse("--rule -all,a, --rule b", EVERY_OPTION, NULL);
    assert_int_equal(options->rules->len, 3);
    assert_string_equal(options->rules->pdata[0], "-all");
    assert_string_equal(options->rules->pdata[2], "b");
}

TEST(each_misuse_is_named)
{
    static const char *const rows[][2] = {
        {"--form json", "unknown option '--form'"},
        {"-Iinclude", "compiler flags go after --"},
        {"--output", "--output needs a value"},
        {"--baseline --strict", "--baseline needs a value"},
        {"--db=", "--db needs a value"},
        {"--strict=yes", "takes no value"},
        {"-j 0", "from 1 to"},
        {"--shard 3/2", "K/N"},
        {"--shard 0/2", "K/N"},
        {"--min-level off", "note, warning or error"},
        {"--fail-level high", "not 'high'"},
        {"--color red", "auto, always or never"},
        {"--time-budget 5s", "number of seconds"},
        {"--time-budget nan", "number of seconds"},
        {"-p build a.c --", "either -p or compiler flags"},
        {"--staged --changed-since main", "either --staged or --changed-since"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        GError *error = NULL;
        assert_null(parse(rows[i][0], EVERY_OPTION, &error));
        assert_fails_with(&error, rows[i][1]);
    }
}

TEST(a_command_takes_only_its_groups)
{
    GError *error = NULL;
    assert_null(parse("--staged", OPTIONS_DATABASE, &error));
    assert_fails_with(&error, "does not take --staged");
    assert_null(parse("--", OPTIONS_DATABASE, &error));
    assert_fails_with(&error, "takes no compiler flags");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_show_warnings_and_fail_on_errors),
        cmocka_unit_test(values_may_be_attached_or_separate),
        cmocka_unit_test(words_after_the_separator_are_compiler_flags),
        cmocka_unit_test(rules_accumulate_in_order),
        cmocka_unit_test(each_misuse_is_named),
        cmocka_unit_test(a_command_takes_only_its_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
