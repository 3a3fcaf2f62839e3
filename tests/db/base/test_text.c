#include "db/base/text.h"
#include "tests/support/scratch.h"

#include <string.h>

#define BYTES(literal) literal, sizeof(literal) - 1
#define CAFE "caf\xc3\xa9\r\n"

/* `expected` is NULL for bytes that are not text. */
static void assert_decodes(const char *data, gsize size, Legacy legacy, const char *expected)
{
    g_autofree char *text = text_decode(data, size, legacy);
    assert_string_equal(text ? text : "(not text)", expected ? expected : "(not text)");
}

TEST(each_form_of_unicode_gives_the_same_text)
{
    for (Legacy legacy = LEGACY_KEPT; legacy <= LEGACY_LATIN1; legacy++) {
        assert_decodes(BYTES(CAFE), legacy, CAFE);
        assert_decodes(BYTES("\xef\xbb\xbf" CAFE), legacy, CAFE);
        assert_decodes(BYTES("\377\376c\0a\0f\0\351\0\r\0\n\0"), legacy, CAFE);
        assert_decodes(BYTES("\376\377\0c\0a\0f\0\351\0\r\0\n"), legacy, CAFE);
    }
}

TEST(a_file_with_no_more_than_a_mark_is_empty)
{
    assert_decodes(NULL, 0, LEGACY_LATIN1, "");
    assert_decodes(BYTES("\xef\xbb\xbf"), LEGACY_LATIN1, "");
    assert_decodes(BYTES("\xff\xfe"), LEGACY_KEPT, "");
}

TEST(other_bytes_are_latin_1_or_are_kept)
{
    assert_decodes(BYTES("caf\xe9\r\n"), LEGACY_LATIN1, CAFE);
    assert_decodes(BYTES("\357\273\277caf\xe9\r\n"), LEGACY_LATIN1, CAFE);
    assert_decodes(BYTES("\x93x\x94"), LEGACY_LATIN1, "\u201cx\u201d");
    assert_decodes(BYTES("caf\xe9\x81"), LEGACY_KEPT, "caf\xe9\x81");
}

TEST(a_nul_or_a_cut_character_is_not_text)
{
    for (Legacy legacy = LEGACY_KEPT; legacy <= LEGACY_LATIN1; legacy++) {
        assert_decodes(BYTES("a\0b"), legacy, NULL);
        assert_decodes(BYTES("\377\376a\0\0\0b\0"), legacy, NULL);
        assert_decodes(BYTES("\377\376a\0b"), legacy, NULL);
    }
}

TEST(a_file_that_cannot_be_read_is_named_with_the_cause)
{
    GError *error = NULL;
    assert_null(text_read("absent", &error));
    assert_fails_with(&error, "absent does not exist");
    assert_null(text_read(".", &error));
    assert_fails_with(&error, ". is not a file");
    assert_true(g_file_set_contents("binary", BYTES("-DA\0-DB"), NULL));
    assert_null(text_read("binary", &error));
    assert_fails_with(&error, "binary: not a text file");
}

TEST(stray_bytes_come_back_from_valid_text)
{
    const char *const *samples =
        WORDS("", CAFE, "caf\xe9", "\xe2\x82", "\xed\xa0\x80", "\xf4\x8f\xbf\xa9", "\xf4\x80\x80\x80");
    for (; *samples; samples++) {
        g_autofree char *text = text_hide_stray_bytes(*samples);
        g_autofree char *bytes = text_restore_stray_bytes(text);
        assert_true(g_utf8_validate(text, -1, NULL));
        assert_string_equal(bytes, *samples);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_unicode_gives_the_same_text),
        cmocka_unit_test(a_file_with_no_more_than_a_mark_is_empty),
        cmocka_unit_test(other_bytes_are_latin_1_or_are_kept),
        cmocka_unit_test(a_nul_or_a_cut_character_is_not_text),
        IN_SCRATCH(a_file_that_cannot_be_read_is_named_with_the_cause),
        cmocka_unit_test(stray_bytes_come_back_from_valid_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
