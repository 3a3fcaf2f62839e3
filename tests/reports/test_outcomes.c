/* The outcomes of `exitlint confirm` in each format. */
#include "tests/reports/sample.h"

#define CAVEAT "not that the trigger occurs"

static void add_frame(Confirmation *confirmation, const char *function, const char *file, guint line)
{
    *steps_add(confirmation->stack) =
        (Step){.at = {.file = g_strdup(file), .line = line}, .function = g_strdup(function)};
}

static Finding *confirm(Finding *finding, const char *injected)
{
    Confirmation *confirmation = finding->confirmation = confirmation_new(CONFIRMATION_CONFIRMED);
    confirmation->text = g_strdup("it blocked");
    confirmation->injected = g_strdup(injected);
    confirmation->injected_at = (Location){.file = injected ? g_strdup("device.cpp") : NULL, .line = 6};
    add_frame(confirmation, NULL, NULL, 0);
    add_frame(confirmation, "blocked_here", "driver.cpp", 77);
    return finding;
}

static void every_format_has_the_outcome_the_fault_and_the_stack(void **state)
{
    Sample *sample = *state;
    confirm(sample_deadlock(sample), "made open fail");
    for (ReportFormat format = FORMAT_TEXT; format <= FORMAT_HTML + 1; format++) {
        const char *output = format <= FORMAT_HTML
                                 ? sample_render(sample, format)
                                 : sample_keep(sample, report_step_summary(&sample->report));
        for (const char *const *part =
                 WORDS("confirmed", "it blocked", "made open fail", CAVEAT, "blocked_here");
             *part; part++)
            assert_has(output, *part);
    }
    json_t *json = sample_json(sample, FORMAT_JSON);
    assert_text_at(json, "findings/0/confirmation/outcome", "confirmed");
    assert_number_at(json, "findings/0/confirmation/stack/1/location/line", 77);
    assert_number_at(json, "summary/confirmations/confirmed", 1);
    json_t *result = json_at(sample_json(sample, FORMAT_SARIF), "runs/0/results/0");
    assert_text_at(result, "properties/confirmation/outcome", "confirmed");
    assert_text_at(result, "stacks/0/frames/0/location/message/text", "#0 ??");
    assert_number_at(result, "stacks/0/frames/1/location/physicalLocation/region/startLine", 77);
}

static void nothing_is_said_of_a_finding_that_was_not_tried(void **state)
{
    Sample *sample = *state;
    sample_deadlock(sample);
    assert_lacks(sample_render(sample, FORMAT_TEXT), "confirm");
    json_t *json = sample_json(sample, FORMAT_JSON);
    assert_true(json_is_null(json_at(json, "findings/0/confirmation")));
    assert_true(json_is_null(json_at(json, "summary/confirmations")));
}

static void a_run_that_was_left_alone_needs_no_caveat(void **state)
{
    Sample *sample = *state;
    confirm(sample_deadlock(sample), NULL);
    const char *text = sample_render(sample, FORMAT_TEXT);
    assert_has(text, "injected: nothing");
    assert_lacks(text, CAVEAT);
}

static Finding *with_cause(Sample *sample, guint line)
{
    Finding *finding = sample_finding(sample, "throwing-dealloc", LEVEL_ERROR, "a.cpp", line);
    finding->cause = g_strdup("CHECK throws");
    return finding;
}

static void a_folded_finding_keeps_its_outcome_in_sight(void **state)
{
    Sample *sample = *state;
    with_cause(sample, 1);
    with_cause(sample, 2)->confirmation = confirmation_new(CONFIRMATION_NOT_REACHED);
    confirm(with_cause(sample, 3), "threw");
    sample->report.unshown_outcomes[CONFIRMATION_SURVIVED] = 2;
    const char *text = sample_render(sample, FORMAT_TEXT);
    assert_has(text, "a.cpp:2   error; not-reached\n");
    assert_has(text, "driver.cpp:77   #1 blocked_here\n");
    assert_int_equal(occurrences(text, "confirmation:"), 1);
    assert_has(text, "Tried by running them: 1 confirmed, 2 survived, 1 not-reached.\n");
}

static void a_confirmed_finding_is_among_githubs_ten_annotations(void **state)
{
    Sample *sample = *state;
    for (guint line = 1; line <= 10; line++)
        with_cause(sample, line);
    confirm(with_cause(sample, 11), "threw");
    const char *output = sample_render(sample, FORMAT_GITHUB);
    assert_has(output, "blocked_here");
    assert_lacks(output, ",line=10,");
}

static void a_frames_name_stays_text(void **state)
{
    Sample *sample = *state;
    Finding *finding = confirm(sample_deadlock(sample), "\033[2J\n::error::a");
    add_frame(finding->confirmation, "\033[2J\n::error::b", "\n::error::c\xff", 1);
    for (ReportFormat format = FORMAT_TEXT; format <= FORMAT_HTML; format++) {
        assert_lacks(sample_render(sample, format), "\033");
        assert_lacks(sample->output->str, "\n::error::");
    }
}

static void an_outcome_survives_storage(void **state)
{
    g_autofree char *json =
        confirmation_to_json(confirm(sample_deadlock(*state), "\xff" AWKWARD)->confirmation);
    g_autoptr(Confirmation) read = confirmation_from_json(json);
    g_autofree char *again = confirmation_to_json(read);
    assert_string_equal(read->injected, "\xff" AWKWARD);
    assert_string_equal(again, json);
    assert_null(confirmation_from_json("{\"outcome\": \"perhaps\"}"));
    assert_null(confirmation_from_json("["));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(every_format_has_the_outcome_the_fault_and_the_stack),
        SAMPLE_TEST(nothing_is_said_of_a_finding_that_was_not_tried),
        SAMPLE_TEST(a_run_that_was_left_alone_needs_no_caveat),
        SAMPLE_TEST(a_folded_finding_keeps_its_outcome_in_sight),
        SAMPLE_TEST(a_confirmed_finding_is_among_githubs_ten_annotations),
        SAMPLE_TEST(a_frames_name_stays_text),
        SAMPLE_TEST(an_outcome_survives_storage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
