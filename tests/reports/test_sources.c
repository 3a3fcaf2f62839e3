#include "reports/sources.h"
#include "tests/reports/sample.h"

#include <glib/gstdio.h>
#include <string.h>

/* The text of a finding on the first `width` bytes of "die" in `content`, at the column that the compiler
 * gives. */
static const char *show(Sample *sample, const char *content, guint line, guint width)
{
    const char *word = strstr(content, "die");
    const char *start = word;
    while (start > content && start[-1] != '\n' && start[-1] != '\r')
        start--;
    g_ptr_array_set_size(sample->results->findings, 0);
    sample_file(sample, "a.c", content);
    Finding *finding = sample_finding(sample, "r", LEVEL_ERROR, "a.c", line);
    finding->at.column = word - start + 1;
    finding->at.width = width;
    return sample_render(sample, FORMAT_TEXT);
}

static void encodings_give_the_clean_files_result(void **state)
{
    static const char *const variants[] = {"/* é */ die();\n", "\xEF\xBB\xBF/* é */ die();\n",
                                           "/* é */ die();\r\n", "/* \xE9 */ die();\n", "/* é */ die();"};
    for (gsize i = 0; i < G_N_ELEMENTS(variants); i++) {
        assert_has(show(*state, variants[i], 1, 5), "a.c:1:9: error: fault 1 [r]\n"
                                                    "    1 | /* é */ die();\n"
                                                    "      |         ^~~~~\n");
        assert_has(sample_render(*state, FORMAT_GITHUB), "col=9,endColumn=13,");
        assert_number_at(sample_json(*state, FORMAT_JSON), "findings/0/location/character", 9);
        json_t *region = json_at(sample_json(*state, FORMAT_SARIF),
                                 "runs/0/results/0/locations/0/physicalLocation/region");
        assert_number_at(region, "startColumn", 9);
        assert_number_at(region, "endColumn", 14);
    }
}

static void every_kind_of_line_ending_ends_a_line(void **state)
{
    assert_has(show(*state, "a\rb\r\nc\n\ndie();\n", 5, 0), "    5 | die();\n      | ^~~\n");
}

static void the_caret_follows_tabs_and_wide_characters(void **state)
{
    assert_has(show(*state, "\tx\tdie();", 1, 3), "1:4: error: fault 1 [r]\n"
                                                  "    1 |         x       die();\n"
                                                  "      |                 ^~~\n");
    assert_has(show(*state, "\"日本\" die();", 1, 3), "1:6: error: fault 1 [r]\n"
                                                      "    1 | \"日本\" die();\n"
                                                      "      |        ^~~\n");
}

static void control_characters_become_visible(void **state)
{
    assert_has(show(*state, "\033[2J\x7F\x9B\xE2\x80\xAE\xE2\x80\xAC die", 1, 3),
               "| ␛[2J␡��� die\n      |          ^~~\n");
}

static void a_span_stops_at_the_end_of_its_line(void **state)
{
    assert_has(show(*state, "die(1,\n    2);", 1, 13), "| die(1,\n      | ^~~~~~\n");
}

static void a_long_line_is_cut_round_the_location(void **state)
{
    g_autofree char *padding = g_strnfill(1000000, ';');
    g_autofree char *line = g_strconcat(padding, "die", padding, NULL);
    const char *text = show(*state, line, 1, 3);
    assert_true(strlen(text) < 500);
    assert_has(text, "a.c:1:1000001:");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    assert_true(g_str_has_prefix(lines[1], "    1 | ...;") && g_str_has_suffix(lines[1], ";..."));
    assert_int_equal(strstr(lines[1], "die") - lines[1], strstr(lines[2], "^~~") - lines[2]);
}

static void a_source_that_changed_or_went_is_no_obstacle(void **state)
{
    Sample *sample = *state;
    assert_has(show(sample, "die", 2, 3), "a.c:2:1: error: fault 1 [r]\n\n");
    Finding *finding = sample->results->findings->pdata[0];
    finding->at.line = 1;
    finding->at.column = 70;
    assert_has(sample_render(sample, FORMAT_TEXT), "    1 | die\n      |    ^\n");
    sample_file(sample, "a.c", "");
    assert_has(sample_render(sample, FORMAT_TEXT), "a.c:1:70: error: fault 1 [r]\n\n");
    g_hash_table_remove_all(sample->files);
    assert_has(sample_render(sample, FORMAT_TEXT), "a.c:1:70: error: fault 1 [r]\n\n");
}

static void without_a_callback_files_come_from_the_root(void **state)
{
    Sample *sample = *state;
    g_autofree char *root = g_dir_make_tmp("exitlint-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(root, "a.c", NULL);
    assert_true(g_file_set_contents(path, "a\0b\n", 4, NULL));
    sample->report.read_source = NULL;
    sample->report.root = root;
    sample_finding(sample, "r", LEVEL_ERROR, "a.c", 1);
    sample_finding(sample, "r", LEVEL_ERROR, path, 1);
    sample_finding(sample, "r", LEVEL_ERROR, ".", 1);
    assert_int_equal(occurrences(sample_render(sample, FORMAT_TEXT), "    1 | a␀b\n"), 2);
    g_remove(path);
    g_rmdir(root);
}

static void block_comments_are_followed_across_lines(void **state)
{
    Sample *sample = *state;
    sample_file(sample, "a.c", "\"\\\"/*\" // /*\nx /*/ it's\n*/ '\"' /*\n*/\nx\n");
    g_autoptr(Sources) sources = sources_new(&sample->report);
    static const bool expected[] = {false, false, true, true, false};
    for (guint i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_int_equal(sources_starts_in_comment(sources, "a.c", i + 1), expected[i]);
}

static void any_bytes_give_utf8_without_controls_in_every_format(void **state)
{
    Sample *sample = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; i < 50; i++) {
        char bytes[40] = {0};
        for (gsize j = 0; j + 1 < sizeof bytes; j++)
            bytes[j] = (char)g_rand_int_range(random, 1, 256);
        Finding *finding = sample_named(sample, bytes);
        finding->at.column = g_rand_int_range(random, 0, 45);
        finding->at.width = g_rand_int_range(random, 0, 45);
        results_add_problem(sample->results, i % 4, bytes, bytes);
        handler_add_lock(results_add_handler(sample->results, bytes, bytes), bytes);
    }
    for (ReportFormat format = FORMAT_TEXT; format <= FORMAT_HTML; format++) {
        g_autofree char *first = g_strdup(sample_render(sample, format));
        assert_null(strpbrk(first, "\033\r\b"));
        assert_string_equal(sample_render(sample, format), first);
    }
    assert_null(strpbrk(sample_keep(sample, report_step_summary(&sample->report)), "\033\r\b"));
    assert_null(strpbrk(sample_keep(sample, report_handlers(&sample->report)), "\033\r\b"));
    assert_int_equal(json_array_size(json_at(sample_json(sample, FORMAT_SARIF), "runs/0/results")), 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(encodings_give_the_clean_files_result),
        SAMPLE_TEST(every_kind_of_line_ending_ends_a_line),
        SAMPLE_TEST(the_caret_follows_tabs_and_wide_characters),
        SAMPLE_TEST(control_characters_become_visible),
        SAMPLE_TEST(a_span_stops_at_the_end_of_its_line),
        SAMPLE_TEST(a_long_line_is_cut_round_the_location),
        SAMPLE_TEST(a_source_that_changed_or_went_is_no_obstacle),
        SAMPLE_TEST(without_a_callback_files_come_from_the_root),
        SAMPLE_TEST(block_comments_are_followed_across_lines),
        SAMPLE_TEST(any_bytes_give_utf8_without_controls_in_every_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
