/* A user's rows, and the YAML that they are written in. */
#include "rules/models/models.h"
#include "tests/support/testing.h"

static Models *load(Arena *arena, const char *data, gsize size, GError **error)
{
    g_autoptr(Models) models = models_new();
    const Node *rows = document_parse("m.yml", data, size, arena, error);
    return rows && models_add(models, rows, error) ? g_steal_pointer(&models) : NULL;
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    assert_null(load(arena, text, strlen(text), &error));
    if (!strstr(error->message, message))
        fail_msg("\"%s\" lacks \"%s\"", error->message, message);
}

static void a_users_row_comes_first_and_overrides_a_body(void **state)
{
    (void)state;
    const char *text =
        "- {match: 'clBuildProgram|vm::.*_enter', locks: vm::gil, recursive: yes, returns: -1}";
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Models) models = load(arena, text, strlen(text), NULL);
    const Model *model = models_find(models, "clBuildProgram", "");
    assert_ptr_equal(model, models_find(models, "vm::thread_enter", NULL));
    assert_null(models_find(models, "vm::thread_enter_later", ""));
    assert_false(model->is_builtin);
    assert_true(models_find(models, "clLinkProgram", "")->is_builtin);
    assert_int_equal(model->action_count, 2);
    assert_string_equal(model->actions[0].a.name, "vm::gil");
    assert_true(model->actions[0].recursive);
    assert_int_equal(model->actions[1].number, -1);
}

static void results_can_compare_texts_and_report_failures(void **state)
{
    (void)state;
    const char *text =
        "- {match: same, compares_text: 2, value: 3}\n- {match: failed, reports_failure: true}";
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Models) models = load(arena, text, strlen(text), NULL);
    const Action *compares = model_action(models_find(models, "same", ""), ACTION_COMPARE_TEXT);
    assert_int_equal(compares->b.parameter, compares->a.parameter + 1);
    assert_non_null(model_action(models_find(models, "failed", ""), ACTION_REPORT));
    assert_refused("- match: f\n  compares_text: 1\n", "'compares_text' needs 'value'");
    assert_refused("- match: f\n  reports_failure: 1\n", "m.yml:2:20: expected");
}

static void mistakes_name_their_place_and_remedy(void **state)
{
    (void)state;
    assert_refused("- match: f\n  lock: 1\n", "m.yml:2:3: unknown key 'lock'; the nearest is 'locks'");
    assert_refused("- mach: f\n", "the nearest is 'match'");
    assert_refused("- locks: 1\n", "m.yml:1:3: a model needs 'match'");
    assert_refused("- match: f(\n", "m.yml:1:10: bad pattern 'f(': missing closing parenthesis");
    assert_refused("- match: '*_lock'\n", "write '.*'");
    assert_refused("- match: *_lock\n", "put text that starts with '*' in quotes");
    assert_refused("- match: \"\\w+\"\n", "single quotes");
    assert_refused("- match: f\n  locks: 0\n", "m.yml:2:10: expected a parameter's position");
    assert_refused("- match: f\n  locks: true\n", "expected a parameter's position");
    assert_refused("- match: f\n  exits: quick-exit\n", "the nearest is 'quick_exit'");
    assert_refused("- match: f\n  throws: true\n", "expected a type's qualified name");
    assert_refused("- match: f\n  throws: A, B\n", "expected a type's qualified name");
    assert_refused("- {match: f, updates: 1, yields: old}", "'updates' needs 'by'");
    assert_refused("- {match: f, updates: 1, by: subb, yields: old}", "the nearest is 'sub'");
    assert_refused("- {match: f, updates: 1, by: swap, yields: old, value: 2, value_at: 2}",
                   "give 'value' or 'value_at', not both");
    assert_refused("- {match: f, updates: 1, by: swap, yields: old, expected: 2, expected_at: 3}",
                   "not both");
    assert_refused("- {match: f, cases: 1}", "expected a list of cases");
    assert_refused("- {match: f, cases: [{iff: 1}]}", "the nearest is 'if'");
    assert_refused("- {match: f, cases: [{is: 1}]}", "no effect without 'if'");
    assert_refused("- {match: f, cases: [{if: 1, is: 1, has_bits: 1}]}", "not both");
    assert_refused("- {match: f, cases: [{locks: 1}, {if: 2}]}", "never fits");
    assert_refused("- {match: f, adds_hook: 1}", "'adds_hook' needs 'list'");
    assert_refused("- {match: f, exits: exit, replaced_by: [a]}", "expected a field's qualified name");
    assert_refused("- match: f\n  once: 1\n", "'once' needs 'routine'");
    assert_refused("- match: f\n  unlocks: 1\n  shared: true\n",
                   "m.yml:3:3: 'shared' has no effect without 'locks'");
    assert_refused("- match: f\n  locks: 1\n  locks: 2\n", "m.yml:3:3: 'locks' is already set on line 2");
    assert_refused("- match: f\n\tlocks: 1\n", "indent with spaces");
    assert_refused("- match: f\n---\n- match: g\n", "m.yml:3:1: a second YAML document");
    assert_refused("- match: f\n  because: \x01\n", "m.yml:2:12: not valid YAML");
    assert_refused("match: f\n", "expected a list of models");
}

static void every_encoding_gives_the_same_row(void **state)
{
    (void)state;
    static const char *const encodings[] = {"UTF-8", "ISO-8859-1", "UTF-16"};
    for (gsize i = 0; i < G_N_ELEMENTS(encodings); i++) {
        g_autofree char *text =
            g_strconcat(i ? "" : "\xef\xbb\xbf", "- match: f\r\n  because: d\u00e9j\u00e0\r\n", NULL);
        gsize size = 0;
        g_autofree char *data = g_convert(text, -1, encodings[i], "UTF-8", NULL, &size, NULL);
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(Models) models = load(arena, data, size, NULL);
        assert_string_equal(models_find(models, "f", "")->because, "d\u00e9j\u00e0");
    }
}

static void oversized_documents_are_refused(void **state)
{
    (void)state;
    g_autoptr(GString) bomb = g_string_new("- &a0 [x, x]\n");
    for (int i = 1; i < 60; i++)
        g_string_append_printf(bomb, "- &a%d [*a%d, *a%d, *a%d]\n", i, i - 1, i - 1, i - 1);
    assert_refused(bomb->str, "aliases expand the file to more than 4 MiB");
    assert_refused("&loop [*loop]", "names no earlier anchor");
    g_autofree char *deep = g_strnfill(DOCUMENT_MAX_BYTES, '[');
    assert_refused(deep, "nested more than 16 deep");
    g_autofree char *large = g_strnfill(DOCUMENT_MAX_BYTES + 1, ' ');
    assert_refused(large, "m.yml: larger than 1 MiB");
    g_autoptr(GString) many = g_string_new("- &row {match: f}\n");
    for (int i = 0; i < MODELS_MAX_ROWS; i++)
        g_string_append(many, "- *row\n");
    assert_refused(many->str, "more than 2000 models");
}

static void a_backtracking_pattern_is_stopped_and_named(void **state)
{
    (void)state;
    const char *text = "- match: f\n- match: (\\w+_?)*[.!]\n";
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Models) models = load(arena, text, strlen(text), NULL);
    assert_true(models_check(models, NULL));
    assert_null(models_find(models, "a_function_with_a_rather_long_and_ordinary_name::method", ""));
    g_autoptr(GError) error = NULL;
    assert_false(models_check(models, &error));
    assert_true(g_str_has_prefix(error->message, "m.yml:2:10: the pattern"));
    assert_non_null(strstr(error->message, "ordinary_name"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_users_row_comes_first_and_overrides_a_body),
        cmocka_unit_test(results_can_compare_texts_and_report_failures),
        cmocka_unit_test(mistakes_name_their_place_and_remedy),
        cmocka_unit_test(every_encoding_gives_the_same_row),
        cmocka_unit_test(oversized_documents_are_refused),
        cmocka_unit_test(a_backtracking_pattern_is_stopped_and_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
