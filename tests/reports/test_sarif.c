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
    assert_has(text_at(run, "tool/driver/rules/1/help/markdown"), "It **hangs**");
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

static void known_findings_are_left_out(void **state)
{
    Sample *sample = *state;
    sample_deadlock(sample)->in_baseline = true;
    sample->report.has_baseline = true;
    json_t *run = run_of(sample);
    assert_int_equal(json_array_size(json_at(run, "results")), 0);
    assert_number_at(run, "properties/summary/in_baseline", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(a_result_has_what_code_scanning_needs),
        SAMPLE_TEST(a_result_has_its_verdict_trigger_and_other_places),
        SAMPLE_TEST(each_thread_is_one_thread_flow),
        SAMPLE_TEST(names_stay_text),
        SAMPLE_TEST(only_code_that_was_not_looked_at_fails_the_run),
        SAMPLE_TEST(known_findings_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
