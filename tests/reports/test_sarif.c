#include "reports/scanning/sarif_limits.h"
#include "tests/reports/sample.h"

#include <string.h>

static json_t *run_of(Sample *sample)
{
    return json_at(sample_json(sample, FORMAT_SARIF), "runs/0");
}

static void a_result_has_what_code_scanning_needs(void **state)
{
    sample_deadlock(*state);
    json_t *run = run_of(*state);
    assert_text_at(run, "columnKind", "unicodeCodePoints");
    assert_text_at(run, "tool/driver/rules/1/id", "exit-deadlock");
    assert_has(text_at(run, "tool/driver/rules/1/help/markdown"), "It **hangs** in `exit()`; see models.\n");
    json_t *result = json_at(run, "results/0");
    assert_number_at(result, "ruleIndex", 1);
    assert_text_at(result, "level", "error");
    assert_text_at(result, "message/text",
                   "'Device::globalsMutex' is held across a call that can exit.\n"
                   "Help: unlock before the call.\nSee [the declaration](1).");
    assert_string_equal(
        json_string_value(json_object_get(json_at(result, "partialFingerprints"), "exitlint/v1")),
        "00c0ffee");
    assert_text_at(result, "locations/0/physicalLocation/artifactLocation/uriBaseId", "%SRCROOT%");
    assert_number_at(result, "locations/0/physicalLocation/region/endColumn", 34);
    assert_number_at(result, "relatedLocations/0/physicalLocation/region/startLine", 7);
}

static void a_result_has_its_verdict_trigger_and_other_places(void **state)
{
    Finding *finding = sample_deadlock(*state);
    assert_null(json_at(run_of(*state), "results/0/properties"));
    sample_verdict(finding, VERDICT_SUPPORTED, "when fopen fails", "opencl.cpp", 9);
    g_ptr_array_add(finding->evidence, g_strdup("model"));
    for (guint line = 1; line <= 2000; line++)
        sample_place(finding, "queue.cpp", line, "Queue::flush");
    json_t *result = json_at(run_of(*state), "results/0");
    assert_has(text_at(result, "message/text"), "can exit.\nWhen: fopen fails.\nVerdict: supported.\n");
    assert_has(text_at(result, "message/text"), "See [the trigger](2).");
    assert_text_at(result, "properties/verdict", "supported");
    assert_text_at(result, "properties/trigger/kind", "outside");
    assert_text_at(result, "properties/trigger/text", "when fopen fails");
    assert_number_at(result, "properties/trigger/location/physicalLocation/region/startLine", 9);
    assert_text_at(result, "properties/evidence/0", "model");
    assert_text_at(result, "relatedLocations/2/physicalLocation/artifactLocation/uri", "queue.cpp");
    assert_int_equal(json_array_size(json_at(result, "relatedLocations")), 100);
}

static void each_thread_is_one_thread_flow(void **state)
{
    Finding *finding = sample_deadlock(*state);
    json_t *threads = json_at(run_of(*state), "results/0/codeFlows/0/threadFlows");
    assert_int_equal(json_array_size(threads), 1);
    assert_text_at(threads, "0/locations/2/location/message/text",
                   "at exit: stop runs, registered with atexit");
    assert_number_at(threads, "0/locations/3/location/physicalLocation/region/startLine", 10);

    ((StoryPart *)finding->parts->pdata[1])->thread = 1;
    sample_step(finding_add_part(finding, "later", 0), "/usr/v", 1, "waits");
    threads = json_at(run_of(*state), "results/0/codeFlows/0/threadFlows");
    assert_int_equal(json_array_size(threads), 2);
    assert_number_at(threads, "0/locations/2/executionOrder", 4);
    assert_text_at(threads, "0/locations/2/importance", "unimportant");
    json_t *outside = json_at(threads, "0/locations/2/location/physicalLocation/artifactLocation");
    assert_text_at(outside, "uri", "file:///usr/v");
    assert_null(json_at(outside, "uriBaseId"));
}

static void names_stay_text(void **state)
{
    sample_named(*state, AWKWARD);
    sample_named(*state, "operator[](1)\xE9");
    json_t *results = json_at(run_of(*state), "results");
    assert_text_at(results, "0/locations/0/physicalLocation/artifactLocation/uri",
                   "a%2Cb%3Ac%250A%22d%27e%3C/script%3E%7Bf%7D%60%C3%BC%20%E6%97%A5%E6%9C%AC");
    assert_has(text_at(results, "0/message/text"), "a,b:c%0A\"d'e</script>{{f}}`ü 日本.\n");
    assert_text_at(results, "1/locations/0/physicalLocation/artifactLocation/uri",
                   "operator%5B%5D%281%29%E9");
    assert_has(text_at(results, "1/message/text"), "operator\\[\\](1)é.\n");
}

static void only_code_that_was_not_looked_at_fails_the_run(void **state)
{
    Sample *sample = *state;
    results_add_problem(sample->results, UNIT_INCOMPLETE, "a.c", "bad");
    results_add_problem(sample->results, UNIT_SKIPPED, "d.S", NULL);
    g_ptr_array_add(sample->results->limitations, g_strdup("deep"));
    json_t *invocation = json_at(run_of(sample), "invocations/0");
    assert_true(json_is_true(json_at(invocation, "executionSuccessful")));
    assert_lacks(strstr(sample->output->str, "invocations"), "\"level\": \"error\"");
    assert_text_at(invocation, "toolExecutionNotifications/0/message/text", "incomplete: a.c: bad");
    assert_text_at(invocation, "toolExecutionNotifications/2/message/text", "deep");

    results_add_problem(sample->results, UNIT_FAILED, "b.c", "crashed");
    results_add_problem(sample->results, UNIT_UNCHECKED, "c.c", NULL);
    assert_true(json_is_true(json_at(run_of(sample), "invocations/0/executionSuccessful")));
    assert_lacks(strstr(sample->output->str, "invocations"), "\"level\": \"error\"");

    sample->report.is_refused = true;
    json_t *run = run_of(sample);
    assert_true(json_is_false(json_at(run, "invocations/0/executionSuccessful")));
    assert_text_at(run, "invocations/0/toolExecutionNotifications/2/level", "error");
    assert_number_at(run, "properties/summary/units/failed", 1);
}

static void accepted_findings_are_marked_and_come_last(void **state)
{
    Sample *sample = *state;
    sample_deadlock(sample)->in_baseline = true;
    sample_finding(sample, "lock-order", LEVEL_WARNING, "new.c", 1);
    json_t *run = run_of(sample);
    assert_null(json_at(run, "results/0/baselineState"));
    assert_null(json_at(run, "results/0/suppressions"));

    sample->report.has_baseline = true;
    run = run_of(sample);
    assert_text_at(run, "results/0/ruleId", "lock-order");
    assert_text_at(run, "results/0/baselineState", "new");
    assert_true(json_is_array(json_at(run, "results/0/suppressions")));
    assert_null(json_at(run, "results/0/suppressions/0"));
    assert_text_at(run, "results/1/baselineState", "unchanged");
    assert_text_at(run, "results/1/suppressions/0/kind", "external");
    assert_has(text_at(run, "results/1/message/text"), "\nAccepted in the baseline.");
    assert_number_at(run, "properties/summary/in_baseline", 1);
}

static void a_reason_is_the_justification_and_an_outgrown_entry_is_none(void **state)
{
    Sample *sample = *state;
    sample->report.has_baseline = true;
    Finding *finding = sample_deadlock(sample);
    finding->in_baseline = true;
    assert_null(json_at(run_of(sample), "results/0/suppressions/0/justification"));
    finding->baseline_reason = g_strdup(AWKWARD);
    assert_text_at(run_of(sample), "results/0/suppressions/0/justification", AWKWARD);

    finding->in_baseline = false;
    finding->beyond_baseline = g_strdup("it has a new place");
    json_t *result = json_at(run_of(sample), "results/0");
    assert_text_at(result, "baselineState", "updated");
    assert_null(json_at(result, "suppressions/0"));
    assert_has(text_at(result, "message/text"), "Beyond the baseline: it has a new place.");
}

static void a_result_has_the_hash_of_its_line_if_that_can_be_read(void **state)
{
    sample_file(*state, "a.c", " a\nb\n  \t\tc\n d");
    sample_finding(*state, "lock-order", LEVEL_ERROR, "a.c", 2);
    sample_finding(*state, "lock-order", LEVEL_ERROR, "a.c", 5);
    sample_finding(*state, "lock-order", LEVEL_ERROR, "gone.c", 1);
    json_t *results = json_at(run_of(*state), "results");
    assert_text_at(results, "0/partialFingerprints/primaryLocationLineHash", "54703d4cd895b18:1");
    assert_int_equal(json_object_size(json_at(results, "1/partialFingerprints")), 1);
    assert_int_equal(json_object_size(json_at(results, "2/partialFingerprints")), 1);
}

static void too_many_results_cost_accepted_ones_first(void **state)
{
    Sample *sample = *state;
    sample->report.has_baseline = true;
    for (guint line = 1; line <= MOST_RESULTS + 1; line++)
        sample_finding(sample, "lock-order", LEVEL_ERROR, "old.c", line)->in_baseline = true;
    sample_finding(sample, "lock-order", LEVEL_WARNING, "new.c", 1);
    json_t *run = run_of(sample);
    assert_int_equal(json_array_size(json_at(run, "results")), MOST_RESULTS);
    assert_text_at(run, "results/0/baselineState", "new");
    json_t *notes = json_at(run, "invocations/0/toolExecutionNotifications");
    assert_has(text_at(notes, "0/message/text"), "the last 2 findings are left out");
    assert_has(text_at(notes, "1/message/text"), "GitHub shows only the 5000 most severe");
}

static void a_path_that_is_cut_says_so(void **state)
{
    StoryPart *part =
        finding_add_part(sample_finding(*state, "lock-order", LEVEL_ERROR, "a.c", 1), "holding", 0);
    for (guint line = 1; line <= MOST_STEPS + 3; line++)
        sample_step(part, "a.c", line, "calls");
    json_t *result = json_at(run_of(*state), "results/0");
    assert_int_equal(json_array_size(json_at(result, "codeFlows/0/threadFlows/0/locations")), MOST_STEPS);
    assert_has(text_at(result, "message/text"), "GitHub shows 1000. The last 3 are left out");
}

/* Each result has 64 hexadecimal digits in its message and as many in its path, which compress by half. */
static json_t *hundred_results(void)
{
    json_t *results = json_array();
    for (guint i = 0; i < 100; i++) {
        g_autofree char *text = g_compute_checksum_for_data(G_CHECKSUM_SHA512, (guchar *)&i, sizeof i);
        json_array_append_new(results, json_pack("{ss# ss}", "message", text, 64, "codeFlows", text + 64));
    }
    return results;
}

static void a_file_that_is_too_large_loses_paths_before_results(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) results = hundred_results();
    g_auto(GStrv) none = sarif_fit(results, results, 100, 9000);
    assert_null(none[0]);
    assert_non_null(json_at(results, "99/codeFlows"));

    g_auto(GStrv) paths = sarif_fit(results, results, 100, 6500);
    assert_has(paths[0], "the paths of the last 50 results are left out");
    assert_non_null(json_at(results, "49/codeFlows"));
    assert_null(json_at(results, "50/codeFlows"));
    assert_int_equal(json_array_size(results), 100);

    g_auto(GStrv) both = sarif_fit(results, results, 100, 3300);
    assert_has(both[0], "the last 25 findings are left out");
    assert_has(both[1], "the paths of the last 75 results are left out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(a_result_has_what_code_scanning_needs),
        SAMPLE_TEST(a_result_has_its_verdict_trigger_and_other_places),
        SAMPLE_TEST(each_thread_is_one_thread_flow),
        SAMPLE_TEST(names_stay_text),
        SAMPLE_TEST(only_code_that_was_not_looked_at_fails_the_run),
        SAMPLE_TEST(accepted_findings_are_marked_and_come_last),
        SAMPLE_TEST(a_reason_is_the_justification_and_an_outgrown_entry_is_none),
        SAMPLE_TEST(a_result_has_the_hash_of_its_line_if_that_can_be_read),
        SAMPLE_TEST(too_many_results_cost_accepted_ones_first),
        SAMPLE_TEST(a_path_that_is_cut_says_so),
        SAMPLE_TEST(a_file_that_is_too_large_loses_paths_before_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
