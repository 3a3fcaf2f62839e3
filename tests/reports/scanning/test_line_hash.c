/* The expected hashes are those that GitHub's upload action gives for the same text. */
#include "reports/scanning/line_hash.h"
#include "tests/support/testing.h"

#include <string.h>

/* The caller frees it. */
static char *hashes_of(const char *text)
{
    g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
    g_autoptr(GArray) lines = line_hashes(content);
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *hash = line_hash_text(&g_array_index(lines, LineHash, i));
        g_string_append_printf(all, "%s%s", i ? " " : "", hash);
    }
    return g_string_free(all, FALSE);
}

static void assert_hashes(const char *text, const char *expected)
{
    g_autofree char *hashes = hashes_of(text);
    assert_string_equal(hashes, expected);
}

static void assert_alike(const char *text, const char *other)
{
    g_autofree char *expected = hashes_of(other);
    assert_hashes(text, expected);
}

static void blanks_and_line_endings_do_not_count(G_GNUC_UNUSED void **state)
{
    assert_hashes("", "c129715d7a2bc9a3:1");
    assert_hashes(" a\nb\n  \t\tc\n d",
                  "271789c17abda88f:1 54703d4cd895b18:1 180aee12dab6264:1 a23a3dc5e078b07b:1");
    assert_alike("a \r\n\tb\rc\n\r", "a\nb\nc\n\n");
    assert_alike("a\r \nb", "a\n\nb");
}

static void lines_with_one_hash_are_numbered(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < 10; i++)
        g_string_append(text, "Lorem ipsum dolor sit amet.\n");
    assert_hashes(text->str, "a7f2ff13bc495cf2:1 a7f2ff13bc495cf2:2 a7f2ff13bc495cf2:3 a7f2ff13bc495cf2:4 "
                             "a7f2ff13bc495cf2:5 a7f2ff13bc495cf2:6 a7f2ff1481e87703:1 a9cf91f7bbf1862b:1 "
                             "55ec222b86bcae53:1 cc97dc7b1d7d8f7b:1 c129715d7a2bc9a3:1");
}

static void text_is_hashed_as_utf16(G_GNUC_UNUSED void **state)
{
    assert_hashes("\uFEFFü 日本 \U0001F600", "644378acaafa59c8:1");
    assert_alike("caf\xE9;", "caf\uFFFD;");
    assert_alike("\xE9\xA0;\xF0\x9F\x98", "\uFFFD;\uFFFD");
    assert_alike("\xED\xA0\x80;\xC0\x80", "\uFFFD\uFFFD\uFFFD;\uFFFD\uFFFD");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blanks_and_line_endings_do_not_count),
        cmocka_unit_test(lines_with_one_hash_are_numbered),
        cmocka_unit_test(text_is_hashed_as_utf16),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
