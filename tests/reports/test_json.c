#include "tests/reports/sample.h"

#include <string.h>

static void fill(Sample *sample)
{
    Finding *finding = sample_deadlock(sample);
    sample_verdict(finding, VERDICT_PLAUSIBLE, "only if this is the first call of settings", "opencl.cpp", 9);
    finding->trigger.kind = TRIGGER_FIRST_USE;
    g_ptr_array_add(finding->evidence, g_strdup("model"));
    sample_place(finding, "queue.cpp", 30, "Queue::flush");
    finding->count = 4;
    finding->rank = G_MAXUINT;
    finding->in_baseline = true;
    ((StoryPart *)finding->parts->pdata[1])->thread = 2;
    sample_step(finding->parts->pdata[0], "/usr/v", 1, "inside");
    sample_named(sample, AWKWARD);
    sample_gaps(sample);
    HandlerLock *lock = handler_add_lock(results_add_handler(sample->results, "stop", "atexit"), "pool");
    steps_add(lock->exits)->text = g_strdup("calls die");
    BlindSpot *spot = results_add_blind_spot(sample->results, "bound", "too deep", "Split it.\nmodels:");
    steps_add(spot->places)->at = (Location){g_strdup("deep.c"), 3, 1, 0};
    sample->results->lock_count = 8;
    sample->results->has_survey = true;
}

static void stored_results_come_back_whole(void **state)
{
    Sample *sample = *state;
    fill(sample);
    sample->results->suppressed_count = 6;
    g_autofree char *text = results_to_json(sample->results);
    g_autoptr(Results) back = results_from_json(text, strlen(text), NULL);
    g_autofree char *again = results_to_json(back);
    assert_string_equal(again, text);

    const Finding *finding = back->findings->pdata[0];
    const StoryPart *at_exit = finding->parts->pdata[1];
    assert_int_equal(finding->rank, G_MAXUINT);
    assert_true(finding->in_baseline && finding->count == 4 && finding->at.width == 13 &&
                at_exit->thread == 2);
    assert_null(finding->cause);
    assert_true(finding->verdict == VERDICT_PLAUSIBLE && finding->trigger.kind == TRIGGER_FIRST_USE);
    assert_int_equal(((const Step *)at_exit->steps->pdata[0])->last_line, 20);
    assert_int_equal(((const UnitProblem *)back->problems->pdata[2])->kind, UNIT_UNCHECKED);
    assert_int_equal(back->suppressed_count, 6);
    assert_true(back->has_survey && back->lock_count == 8 && back->blind_spots->len == 1);
}

static void bytes_that_are_not_utf8_come_back_too(void **state)
{
    /* Latin-1, a cut sequence, a surrogate, and the character that stands for the first of these when stored.
     */
    static const char *const names[] = {"caf\xE9.c", "\xE6\x97", "\xED\xA0\x80", "caf\xF4\x8F\xBF\xA9.c", ""};
    Sample *sample = *state;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        sample_named(sample, names[i]);
    g_autofree char *text = results_to_json(sample->results);
    g_autoptr(Results) back = results_from_json(text, strlen(text), NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(((const Finding *)back->findings->pdata[i])->at.file, names[i]);
}

static void damage_is_named(void **state)
{
    static const char *const edits[][3] = {
        {"\"version\":1", "\"version\":2", "have version 2"},
        {"\"level\":\"error\"", "\"level\":\"fatal\"", "'level'"},
        {"\"line\":5", "\"line\":-5", "'line'"},
        {"\"kind\":\"failed\"", "\"kind\":\"lost\"", "'kind'"},
        {"\"verdict\":\"plausible\"", "\"verdict\":\"likely\"", "'verdict'"},
        {"\"kind\":\"first-use\"", "\"kind\":\"never\"", "'kind'"},
        {"\"trigger\":", "\"tigger\":", "'trigger'"},
        {"\"steps\":", "\"stops\":", "'steps'"},
        {"\"findings\":[", "\"findings\":[3,", "'rule'"},
        {"\"places\":[", "\"places\":[],\"rest\":[", "'places'"},
        {"8}", "", "bad JSON"},
    };
    fill(*state);
    g_autofree char *whole = results_to_json(((Sample *)*state)->results);
    for (gsize i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) text = g_string_new(whole);
        g_autoptr(GError) error = NULL;
        assert_int_equal(g_string_replace(text, edits[i][0], edits[i][1], 1), 1);
        assert_null(results_from_json(text->str, text->len, &error));
        assert_has(error->message, edits[i][2]);
    }
}

static void the_json_format_has_a_version_a_summary_and_known_findings(void **state)
{
    Sample *sample = *state;
    fill(sample);
    sample->report.has_baseline = true;
    g_autoptr(GPtrArray) fixed = g_ptr_array_new();
    g_ptr_array_set_size(fixed, 7);
    sample->report.fixed = fixed;
    json_t *document = sample_json(sample, FORMAT_JSON);
    assert_number_at(document, "version", 1);
    assert_text_at(document, "tool/name", "exitlint");
    assert_true(json_is_false(json_at(document, "summary/complete")));
    assert_number_at(document, "summary/errors", 1);
    assert_number_at(document, "summary/fixed", 7);
    assert_number_at(document, "summary/units/analysed", 1);
    assert_true(json_is_true(json_at(document, "findings/0/in_baseline")));
    assert_text_at(document, "findings/1/flows/0/steps/0/location/file", AWKWARD);
    assert_text_at(document, "handlers/0/locks/0/exits/0/text", "calls die");
}

static void a_finding_has_its_verdict_trigger_evidence_and_other_places(void **state)
{
    fill(*state);
    json_t *finding = json_at(sample_json(*state, FORMAT_JSON), "findings/0");
    assert_text_at(finding, "verdict", "plausible");
    assert_text_at(finding, "trigger/kind", "first-use");
    assert_text_at(finding, "trigger/text", "only if this is the first call of settings");
    assert_number_at(finding, "trigger/location/line", 9);
    assert_number_at(finding, "trigger/location/character", 1);
    assert_text_at(finding, "evidence/0", "model");
    assert_text_at(finding, "other_places/0/function", "Queue::flush");
    assert_number_at(finding, "other_places/0/location/character", 1);
}

static void no_verdict_is_invented(void **state)
{
    sample_deadlock(*state);
    sample_verdict(sample_deadlock(*state), VERDICT_SUPPORTED, "on every call", NULL, 0);
    json_t *findings = json_at(sample_json(*state, FORMAT_JSON), "findings");
    assert_true(json_is_null(json_at(findings, "0/verdict")) && json_is_null(json_at(findings, "0/trigger")));
    assert_text_at(findings, "1/verdict", "supported");
    assert_true(json_is_null(json_at(findings, "1/trigger/location")));
}

static void the_better_verdict_comes_first_within_a_level(void **state)
{
    Sample *sample = *state;
    sample_verdict(sample_finding(sample, "r", LEVEL_NOTE, "a.c", 1), VERDICT_UNPROVEN, "on every call", NULL,
                   0);
    sample_finding(sample, "r", LEVEL_NOTE, "a.c", 2)->rank = 9;
    results_sort(sample->results);
    assert_number_at(sample_json(sample, FORMAT_JSON), "findings/0/location/line", 2);
}

static void an_unknown_format_lists_the_known_ones(G_GNUC_UNUSED void **state)
{
    ReportFormat format = FORMAT_TEXT;
    g_autoptr(GError) error = NULL;
    assert_true(report_format_parse("gitlab", &format, NULL));
    assert_int_equal(format, FORMAT_GITLAB);
    assert_false(report_format_parse("xml", &format, &error));
    assert_string_equal(error->message,
                        "unknown format 'xml'; the formats are text, sarif, json, github, gitlab, html");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(stored_results_come_back_whole),
        SAMPLE_TEST(bytes_that_are_not_utf8_come_back_too),
        SAMPLE_TEST(damage_is_named),
        SAMPLE_TEST(the_json_format_has_a_version_a_summary_and_known_findings),
        SAMPLE_TEST(a_finding_has_its_verdict_trigger_evidence_and_other_places),
        SAMPLE_TEST(no_verdict_is_invented),
        SAMPLE_TEST(the_better_verdict_comes_first_within_a_level),
        cmocka_unit_test(an_unknown_format_lists_the_known_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
