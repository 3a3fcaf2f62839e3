#include "analyzer/confirm/gdb/mi.h"
#include "tests/support/testing.h"

#include <string.h>

#define STOP                                                                                                 \
    "*stopped,reason=\"breakpoint-hit\",frame={addr=\"0x10\",args=[],file=\"a \\\"b\\\"\\351.c\"},"          \
    "stack=[frame={line=\"3\"},frame={line=\"4\"}],exit-code=\"012\""

TEST(results_become_objects_and_arrays)
{
    g_autoptr(json_t) record = mi_parse(STOP);
    assert_true(mi_is(record, "*stopped"));
    assert_string_equal(mi_text(record, "reason"), "breakpoint-hit");
    assert_int_equal(mi_number(json_object_get(record, "frame"), "addr"), 16);
    assert_string_equal(mi_text(json_object_get(record, "frame"), "file"), "a \"b\"\351.c");
    assert_int_equal(mi_number(json_array_get(json_object_get(record, "stack"), 1), "line"), 4);
    assert_int_equal(mi_number(record, "exit-code"), 10);
    assert_string_equal(mi_text(record, "absent"), "");
}

TEST(other_lines_are_text)
{
    static const char *const lines[][2] = {
        {"&\"warning: no\\n\"", "warning: no\n"}, {"(gdb) ", "(gdb) "}, {"", ""}};
    for (guint i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(json_t) record = mi_parse(lines[i][0]);
        assert_true(mi_is(record, "text"));
        assert_string_equal(mi_text(record, "text"), lines[i][1]);
    }
}

TEST(a_line_that_is_cut_short_keeps_its_class)
{
    for (size_t length = strlen("*stopped"); length < strlen(STOP); length++) {
        g_autofree char *line = g_strndup(STOP, length);
        g_autoptr(json_t) record = mi_parse(line);
        assert_true(mi_is(record, "*stopped"));
    }
}

TEST(a_quoted_argument_is_one_line_and_reads_back)
{
    static const char name[] = "a \"b\"\\\n\351.c";
    g_autofree char *quoted = mi_quote(name);
    g_autofree char *line = g_strconcat("^done,name=", quoted, NULL);
    g_autoptr(json_t) record = mi_parse(line);
    assert_null(strchr(quoted, '\n'));
    assert_string_equal(mi_text(record, "name"), name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_become_objects_and_arrays),
        cmocka_unit_test(other_lines_are_text),
        cmocka_unit_test(a_line_that_is_cut_short_keeps_its_class),
        cmocka_unit_test(a_quoted_argument_is_one_line_and_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
