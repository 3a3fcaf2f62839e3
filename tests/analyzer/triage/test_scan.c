/* Which comments are suppressions, and which line each covers. */
#include "analyzer/triage/suppress_scan.h"
#include "tests/support/testing.h"

/* In `source`, @ is the marker. Each suppression is described as "LINE>TARGET RULES" or "LINE FAULT". */
static void assert_scans(const char *source, const char *expected)
{
    g_autoptr(GString) text = g_string_new(source);
    g_string_replace(text, "@", SUPPRESSION_MARKER, 0);
    g_autofree char *unterminated = g_memdup2(text->str, text->len);
    g_autoptr(GPtrArray) found = suppressions_scan(unterminated, text->len);
    g_autoptr(GString) described = g_string_new(NULL);
    for (guint i = 0; i < found->len; i++) {
        const Suppression *suppression = found->pdata[i];
        g_autofree char *rules = g_strjoinv("+", suppression->rules);
        g_string_append_printf(described, "%s%u", i ? "; " : "", suppression->line);
        if (suppression->fault)
            g_string_append_printf(described, " %s", suppression->fault);
        else
            g_string_append_printf(described, ">%u %s", suppression->target, rules);
    }
    assert_string_equal(described->str, expected);
}

static void a_comment_covers_its_own_line_or_the_next_code(void **state)
{
    (void)state;
    assert_scans("f(); // @ a: why\ng();\n", "1>1 a");
    assert_scans("/* @ a,b , c: why */ f();\n", "1>1 a+b+c");
    assert_scans("// @ a: why\n// and more\n/// @ b: why\nf();\n", "1>4 a; 3>4 b");
    assert_scans("/*\n * @ a: why\n\n */\nf();\n", "2>5 a");
    assert_scans("f(); // NOLINT // @ a: why\n", "1>1 a");
    assert_scans("// @ a: why\n\nf();\n", "1>0 a");
    assert_scans("// @ a: why", "1>0 a");
}

static void a_rule_and_a_reason_are_required(void **state)
{
    (void)state;
    assert_scans("// @", "1 names no rule");
    assert_scans("// @: why", "1 names no rule");
    assert_scans("// @ a", "1 gives no reason after a colon");
    assert_scans("/* @ a: */ f(); /* why */", "1 gives no reason after a colon");
    assert_scans("// @ a: ...", "1 gives no reason after a colon");
    assert_scans("// @-next-line a: why", "1 has no space after '" SUPPRESSION_MARKER "'");
}

static void literals_and_prose_are_not_suppressions(void **state)
{
    (void)state;
    assert_scans("puts(\"\\\" // @ a: why\");", "");
    assert_scans("auto s = u8R\"x(\n)\"\n// @ a: why\n)x\"; // @ b: why", "4>4 b");
    assert_scans("// write @ a: why\n/* as in\n *   // @ a: why */", "");
    assert_scans("f('\"', 1'000); // @ a: why", "1>1 a");
    assert_scans("#error don't\nf(); // @ a: why", "2>2 a");
    assert_scans("// @ a: why \\\nstill the comment\nf();", "1>3 a");
}

static void encodings_and_line_endings_change_nothing(void **state)
{
    (void)state;
    assert_scans("\xef\xbb\xbf// @ a: why\r\nf();\r\n", "1>2 a");
    assert_scans("\r// @ a: why\rf();\r", "2>3 a");
    assert_scans("// caf\xe9\n\t//\t@\ta:\t\xe9\nf();", "2>3 a");
    assert_scans("// @ \xff: why\nf();", "1>2 \xef\xbf\xbd");
}

static void a_file_may_end_anywhere(void **state)
{
    (void)state;
    assert_scans("/* @ a: why", "1>0 a");
    assert_scans("f(); /* @ a: why */ \"\\", "1>1 a");
    assert_scans("f(); /* @ a: why */ R\"", "1>1 a");
    assert_scans("f(); /* @ a: why */ R\"x(", "1>1 a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comment_covers_its_own_line_or_the_next_code),
        cmocka_unit_test(a_rule_and_a_reason_are_required),
        cmocka_unit_test(literals_and_prose_are_not_suppressions),
        cmocka_unit_test(encodings_and_line_endings_change_nothing),
        cmocka_unit_test(a_file_may_end_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
