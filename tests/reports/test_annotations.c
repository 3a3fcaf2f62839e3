#include "tests/reports/sample.h"

#include <string.h>

static void an_annotation_carries_the_whole_story(void **state)
{
    sample_deadlock(*state);
    assert_string_equal(
        sample_render(*state, FORMAT_GITHUB),
        "::error file=device.cpp,line=5,endLine=5,col=21,endColumn=33,title=exitlint%3A exit-deadlock::"
        "'Device::globalsMutex' is held across a call that can exit%0Aholding:"
        "%0A  device.cpp:4  Device::moduleFor locks 'globalsMutex'%0A  opencl.cpp:9  calls clBuildProgram"
        "%0Aat exit:%0A  driver.cpp:16  stop runs, registered with atexit"
        "%0A  device.cpp:10  locks 'globalsMutex' again and waits forever%0Ahelp: unlock before the call\n"
        "exitlint: 1 error. Analysed 3 units.\n");
}

static void annotations_have_the_verdict_the_trigger_and_one_finding_a_place(void **state)
{
    Sample *sample = *state;
    for (guint i = 0; i < 2; i++) {
        Finding *finding = sample_deadlock(sample);
        finding->cause = g_strdup("stop");
        sample_verdict(finding, i ? VERDICT_PLAUSIBLE : VERDICT_SUPPORTED, "when fopen fails", "opencl.cpp",
                       9);
        sample_place(finding, "queue.cpp", 30, "flush");
    }
    const char *text = sample_render(sample, FORMAT_GITHUB);
    assert_has(text, "can exit%0Averdict: supported%0Aholding:");
    assert_has(text, "can exit%0Averdict: plausible (");
    assert_int_equal(occurrences(text, "%0Awhen:%0A  opencl.cpp:9  fopen fails%0Aat exit:"), 2);
    assert_has(text, "%0Aalso at:%0A  queue.cpp:30  error in flush, counted with device.cpp:5\n");
    text = text_at(sample_json(sample, FORMAT_GITLAB), "1/description");
    assert_has(text, "\nverdict: plausible (");
    assert_has(text, "\nwhen:\n  opencl.cpp:9  fopen fails\n");
    text = sample_keep(sample, report_step_summary(&sample->report));
    assert_has(text, "<i>supported</i></summary>");
    assert_has(text, "<i>plausible</i></summary>");
    assert_int_equal(occurrences(text, "  when     opencl.cpp:9    fopen fails\n"), 2);
    assert_int_equal(occurrences(text, "  also at  queue.cpp:30 "), 2);
}

static void names_cannot_end_a_property_or_start_a_command(void **state)
{
    Sample *sample = *state;
    sample_named(sample, AWKWARD);
    sample_named(sample, "x\n::notice::y");
    results_add_problem(sample->results, UNIT_SKIPPED, "##[group]", "z\n::notice::y");
    const char *text = sample_render(sample, FORMAT_GITHUB);
    assert_has(text, "::error file=a%2Cb%3Ac%250A\"d'e</script>{f}`ü 日本,line=1,");
    assert_has(text, "exit-deadlock::a,b:c%250A\"d'e</script>{f}`ü 日本%0A");
    assert_has(text, "::error file=x%0A%3A%3Anotice%3A%3Ay,line=1,");
    assert_int_equal(occurrences(text, "\n"), 4);
    assert_lacks(text, "##[");
}

static void the_worst_come_first_within_the_caps(void **state)
{
    Sample *sample = *state;
    for (guint i = 0; i < 36; i++)
        sample_finding(sample, "r", LEVEL_NOTE + i % 3, "a.c", i + 1);
    sample_gaps(sample);
    const char *text = sample_render(sample, FORMAT_GITHUB);
    assert_true(g_str_has_prefix(text, "::error file=a.c,line=3,"));
    assert_int_equal(occurrences(text, "::error "), 10);
    assert_int_equal(occurrences(text, "::warning "), 10);
    assert_int_equal(occurrences(text, "::notice "), 10);
    assert_has(text, "::warning title=exitlint%3A the analysis is incomplete::");
    assert_has(text, "exitlint: 7 findings are past GitHub's limit");
}

static void a_long_message_is_cut_between_characters(void **state)
{
    Finding *finding = sample_deadlock(*state);
    for (guint i = 0; i < 1000; i++)
        g_ptr_array_add(finding->assumptions, g_strdup("日本日本"));
    const char *text = sample_render(*state, FORMAT_GITHUB);
    g_autofree char *message = g_uri_unescape_segment(strstr(text, "::'") + 2, strchr(text, '\n'), NULL);
    assert_in_range(g_utf8_strlen(message, -1), 4000, 4096);
}

static void a_long_path_keeps_its_ends_and_is_whole_in_the_step_summary(void **state)
{
    StoryPart *part = sample_deadlock(*state)->parts->pdata[0];
    g_ptr_array_set_size(part->steps, 0);
    for (guint i = 0; i < 1000; i++)
        sample_step(part, "ü.c", i + 1, "calls");
    const char *text = sample_render(*state, FORMAT_GITHUB);
    assert_has(text, "ü.c:8  calls%0A  ...  984 more lines%0A  ü.c:993  calls");
    assert_has(text, "ü.c:1000  calls%0Aat exit:");
    Sample *sample = *state;
    assert_has(sample_keep(sample, report_step_summary(&sample->report)), "ü.c:500");
}

static void the_step_summary_keeps_names_as_text(void **state)
{
    Sample *sample = *state;
    sample_named(sample, "<b>\n```\n");
    sample->report.colour = true;
    const char *text = sample_keep(sample, report_step_summary(&sample->report));
    assert_has(text, "<span>&lt;b&gt;␊```␊</span>");
    assert_int_equal(occurrences(text, "\n```"), 2);
    assert_lacks(text, "\033");
}

static void the_step_summary_stays_under_the_limit(void **state)
{
    Sample *sample = *state;
    for (guint i = 0; i < 3000; i++)
        sample_deadlock(sample);
    const char *text = sample_keep(sample, report_step_summary(&sample->report));
    assert_in_range(strlen(text), 900 * 1024, 1024 * 1024);
    assert_has(text, " of 3000 findings do not fit here.");
    assert_true(g_str_has_suffix(text, "them all.\n"));
}

static void gitlab_gets_the_fields_that_it_requires(void **state)
{
    sample_deadlock(*state);
    sample_named(*state, AWKWARD)->level = LEVEL_WARNING;
    json_t *entries = sample_json(*state, FORMAT_GITLAB);
    assert_text_at(entries, "0/check_name", "exit-deadlock");
    assert_text_at(entries, "0/severity", "critical");
    assert_text_at(entries, "0/fingerprint", "00c0ffee");
    assert_number_at(entries, "0/location/lines/begin", 5);
    assert_has(text_at(entries, "0/description"), "opencl.cpp:9  calls clBuildProgram");
    assert_text_at(entries, "1/severity", "major");
    assert_text_at(entries, "1/location/path", AWKWARD);
    assert_has(text_at(entries, "1/description"), AWKWARD "\n");
}

static void every_format_names_what_was_not_analysed(void **state)
{
    static const char *const words[] = {"a.c", "file not found", "b.c", "the worker crashed",        "failed",
                                        "c.c", "unchecked",      "d.S", "too many branches in parse"};
    Sample *sample = *state;
    sample_gaps(sample);
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        for (ReportFormat format = FORMAT_TEXT; format <= FORMAT_HTML; format++)
            assert_has(sample_render(sample, format), words[i]);
        assert_has(sample_keep(sample, report_step_summary(&sample->report)), words[i]);
    }
}

/* The sample's files stand for the change here: one called "file:line" marks that line. */
static bool is_changed(const char *file, guint line, void *data)
{
    g_autofree char *place = g_strdup_printf("%s:%u", file, line);
    return g_hash_table_contains(((Sample *)data)->files, place);
}

static void assert_annotated(Sample *sample, const char *file, guint line)
{
    g_autofree char *properties = g_strdup_printf("file=%s,line=%u,", file, line);
    assert_has(sample_render(sample, FORMAT_GITHUB), properties);
    assert_text_at(sample_json(sample, FORMAT_GITLAB), "0/location/path", file);
    assert_number_at(sample_json(sample, FORMAT_SARIF),
                     "runs/0/results/0/locations/0/physicalLocation/region/startLine", line);
}

static void an_annotation_moves_to_the_most_telling_changed_line(void **state)
{
    Sample *sample = *state;
    sample_deadlock(sample);
    sample->report.is_changed = is_changed;
    sample_file(sample, "driver.cpp:21", "");
    assert_annotated(sample, "device.cpp", 5);
    sample_file(sample, "driver.cpp:20", "");
    assert_annotated(sample, "driver.cpp", 20);
    assert_has(sample->output->str, "See [the finding's own line](1).");
    sample_file(sample, "device.hpp:7", "");
    assert_annotated(sample, "device.hpp", 7);
    sample_file(sample, "opencl.cpp:9", "");
    assert_annotated(sample, "opencl.cpp", 9);
    sample_file(sample, "device.cpp:5", "");
    assert_annotated(sample, "device.cpp", 5);
}

static void an_annotation_stays_in_the_repository(void **state)
{
    StoryPart *part = finding_add_part(sample_finding(*state, "r", LEVEL_ERROR, "/usr/v", 1), "throws", 0);
    sample_step(part, "/usr/v", 1, "calls ours");
    sample_step(part, "ours.c", 8, "throws");
    assert_annotated(*state, "ours.c", 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(an_annotation_carries_the_whole_story),
        SAMPLE_TEST(annotations_have_the_verdict_the_trigger_and_one_finding_a_place),
        SAMPLE_TEST(names_cannot_end_a_property_or_start_a_command),
        SAMPLE_TEST(the_worst_come_first_within_the_caps),
        SAMPLE_TEST(a_long_message_is_cut_between_characters),
        SAMPLE_TEST(a_long_path_keeps_its_ends_and_is_whole_in_the_step_summary),
        SAMPLE_TEST(the_step_summary_keeps_names_as_text),
        SAMPLE_TEST(the_step_summary_stays_under_the_limit),
        SAMPLE_TEST(gitlab_gets_the_fields_that_it_requires),
        SAMPLE_TEST(every_format_names_what_was_not_analysed),
        SAMPLE_TEST(an_annotation_moves_to_the_most_telling_changed_line),
        SAMPLE_TEST(an_annotation_stays_in_the_repository),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
