#include "db/results/explanation.h"
#include "tests/reports/sample.h"

static void a_finding_reads_like_a_compilers_then_tells_its_story(void **state)
{
    Sample *sample = *state;
    sample_deadlock(sample);
    assert_string_equal(
        sample_render(sample, FORMAT_TEXT),
        "device.cpp:5:21: error: 'Device::globalsMutex' is held across a call that can exit [exit-deadlock]\n"
        "    5 |   modules.push_back(build(source));\n"
        "      |                     ^~~~~~~~~~~~~\n"
        "  holding  device.cpp:4    Device::moduleFor locks 'globalsMutex'\n"
        "           opencl.cpp:9    calls clBuildProgram\n"
        "  at exit  driver.cpp:16   stop runs, registered with atexit\n"
        "           device.cpp:10   locks 'globalsMutex' again and waits forever\n"
        "  help: unlock before the call\n"
        "\n"
        "1 error. Analysed 3 units.\n");
}

static void assumptions_and_the_count_come_before_the_help(void **state)
{
    Sample *sample = *state;
    Finding *finding = sample_deadlock(sample);
    finding->count = 20;
    g_ptr_array_add(finding->assumptions, g_strdup("it can exit"));
    assert_has(sample_render(sample, FORMAT_TEXT),
               "  assumes: it can exit\n  count: this finding also stands for 19 other places\n  help:");
}

static void colour_adds_nothing_but_colour(void **state)
{
    Sample *sample = *state;
    sample_deadlock(sample);
    g_autofree char *plain = g_strdup(sample_render(sample, FORMAT_TEXT));
    sample->report.colour = true;
    const char *coloured = sample_render(sample, FORMAT_TEXT);
    assert_has(coloured, "\033[1;31merror:\033[0m");
    g_autoptr(GRegex) codes = g_regex_new("\033\\[[0-9;]*m", 0, 0, NULL);
    g_autofree char *stripped = g_regex_replace_literal(codes, coloured, -1, 0, "", 0, NULL);
    assert_string_equal(stripped, plain);
}

static Finding *add_throwing(Sample *sample, guint line)
{
    Finding *finding = sample_finding(sample, "throwing-dealloc", LEVEL_ERROR, "a.cpp", line);
    finding->cause = g_strdup("CHECK throws");
    finding->help = g_strdup("catch it");
    StoryPart *part = finding_add_part(finding, "throws", 0);
    sample_step(part, "a.cpp", line, "calls check");
    sample_step(part, "check.h", 1, "calls fail");
    sample_step(part, "check.h", 2, "throws Error");
    return finding;
}

static void one_cause_is_told_once(void **state)
{
    Sample *sample = *state;
    add_throwing(sample, 1);
    sample_finding(sample, "exit-deadlock", LEVEL_ERROR, "other.c", 1)->cause = g_strdup("CHECK throws");
    for (guint line = 2; line <= 50; line++)
        add_throwing(sample, line);
    const char *text = sample_render(sample, FORMAT_TEXT);
    assert_true(
        g_str_has_prefix(text, "== 50 throwing-dealloc findings with one cause: CHECK throws\na.cpp:1:1:"));
    assert_int_equal(occurrences(text, "[throwing-dealloc]"), 1);
    assert_int_equal(occurrences(text, "throws Error"), 1);
    assert_int_equal(occurrences(text, "   error\n"), 49);
    assert_has(text, "  help: catch it\n  also at  a.cpp:2    error\n");
    assert_has(text, "a.cpp:50   error\n\nother.c:1:1:");
    assert_has(text, "\n51 errors, from 2 causes. ");
    assert_number_at(sample_json(sample, FORMAT_JSON), "summary/causes", 2);
}

static void the_best_of_a_cause_is_told_and_each_other_place_has_a_line(void **state)
{
    Sample *sample = *state;
    Finding *weak = add_throwing(sample, 1);
    weak->level = LEVEL_WARNING;
    weak->function = g_strdup("A::~A");
    weak->subject = g_strdup("Timeout");
    sample_verdict(weak, VERDICT_PLAUSIBLE, "only if 'refs' is 0", NULL, 0);
    sample_place(weak, "c.cpp", 8, "C::~C");
    sample_place(add_throwing(sample, 2), "b.cpp", 7, "B::~B");
    add_throwing(sample, 3)->count = 3;
    results_sort(sample->results);
    const char *text = sample_render(sample, FORMAT_TEXT);
    assert_has(text, "CHECK throws\na.cpp:2:1: error:");
    assert_has(text, "  also at  b.cpp:7   error in B::~B, counted with a.cpp:2\n"
                     "           a.cpp:3   error, and 2 other places\n"
                     "           a.cpp:1   warning in A::~A, about 'Timeout' (plausible)\n"
                     "           c.cpp:8   warning in C::~C, counted with a.cpp:1\n\n");
}

static void the_trigger_follows_the_part_that_passes_its_test(void **state)
{
    Sample *sample = *state;
    Finding *finding = sample_deadlock(sample);
    sample_verdict(finding, VERDICT_SUPPORTED, "when clBuildProgram rejects the module", "opencl.cpp", 9);
    assert_has(sample_render(sample, FORMAT_TEXT),
               "           opencl.cpp:9    calls clBuildProgram\n"
               "  when     opencl.cpp:9    clBuildProgram rejects the module\n"
               "  at exit  driver.cpp:16 ");
    assert_lacks(sample->output->str, "verdict");
    sample_verdict(finding, VERDICT_SUPPORTED, "whenever it is set", "driver.cpp", 18);
    assert_has(sample_render(sample, FORMAT_TEXT),
               "forever\n  when     driver.cpp:18   whenever it is set\n");
    sample_verdict(finding, VERDICT_SUPPORTED, "on every call", NULL, 0);
    assert_has(sample_render(sample, FORMAT_TEXT), "  when                     on every call\n  at exit");
    g_ptr_array_set_size(finding->parts, 0);
    assert_has(sample_render(sample, FORMAT_TEXT), "  when     on every call\n  help:");
}

static void a_weaker_verdict_is_said_before_its_reasons(void **state)
{
    Finding *finding = sample_deadlock(*state);
    g_ptr_array_add(finding->assumptions, g_strdup("it can exit"));
    sample_verdict(finding, VERDICT_PLAUSIBLE, "only if 'refs' is 0", NULL, 0);
    assert_has(sample_render(*state, FORMAT_TEXT),
               "  verdict: plausible (nothing refutes it, but it rests on an assumption)\n  assumes: it can");
    finding->verdict = VERDICT_UNPROVEN;
    assert_has(sample_render(*state, FORMAT_TEXT), "  verdict: unproven (");
}

static void a_trigger_and_a_place_cannot_steer_the_terminal(void **state)
{
    sample_named(*state, "a\033[2J\nb");
    assert_lacks(sample_render(*state, FORMAT_TEXT), "\033");
    assert_lacks(sample_render(*state, FORMAT_TEXT), "\nb");
}

static void a_long_run_in_system_headers_is_folded(void **state)
{
    Sample *sample = *state;
    StoryPart *part = finding_add_part(sample_finding(sample, "r", LEVEL_NOTE, "a.c", 1), "throws", 0);
    sample_step(part, "a.c", 1, "first");
    for (guint line = 1; line <= 7; line++)
        sample_step(part, line == 5 ? "a.c" : "/usr/v", line, "next");
    assert_has(sample_render(sample, FORMAT_TEXT), "  throws  a.c:1      first\n"
                                                   "          ...        3 steps in system headers\n"
                                                   "          /usr/v:4   next\n"
                                                   "          a.c:5      next\n"
                                                   "          /usr/v:6   next\n"
                                                   "          /usr/v:7   next\n");
}

static void parts_on_several_threads_say_which(void **state)
{
    Sample *sample = *state;
    ((StoryPart *)sample_deadlock(sample)->parts->pdata[1])->thread = 7;
    assert_has(sample_render(sample, FORMAT_TEXT), "  holding (thread 1)  device.cpp:4");
    assert_has(sample->output->str, "  at exit (thread 2)  driver.cpp:16");
}

static void a_shared_object_has_no_line(void **state)
{
    Sample *sample = *state;
    sample_finding(sample, "symbol-clash", LEVEL_WARNING, "liba.so", 0);
    sample_finding(sample, "symbol-clash", LEVEL_NOTE, NULL, 0);
    assert_string_equal(sample_render(sample, FORMAT_TEXT),
                        "liba.so: warning: fault 1 [symbol-clash]\n\n"
                        "exitlint: note: fault 2 [symbol-clash]\n\n"
                        "1 warning, 1 note, from 2 causes. Analysed 3 units.\n");
}

static void paths_are_relative_to_where_the_user_is(void **state)
{
    static const char *const cases[][3] = {
        {"/p", "/p", "src/a.c:1"},          {"/p", "/p/src", "a.c:1"}, {"/p", "/p/sr/x", "../../src/a.c:1"},
        {"/p", "/elsewhere", "/p/src/a.c"}, {"/p", "/", "p/src/a.c"},  {"/", "/build", "../src/a.c"},
    };
    Sample *sample = *state;
    sample_finding(sample, "r", LEVEL_NOTE, "src/a.c", 1);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        sample->report.root = cases[i][0];
        sample->report.cwd = cases[i][1];
        assert_true(g_str_has_prefix(sample_render(sample, FORMAT_TEXT), cases[i][2]));
        assert_has(sample_render(sample, FORMAT_GITHUB), "file=src/a.c,");
    }
}

static void places_in_sentences_follow_the_current_folder_too(void **state)
{
    Sample *sample = *state;
    sample->report.root = "/p";
    sample->report.cwd = "/p/src";
    for (guint line = 1; line <= 2; line++)
        sample_finding(sample, "r", LEVEL_NOTE, "src/a.c", line)->cause =
            g_strdup("the throw at src/a b.h:7");
    results_add_problem(sample->results, UNIT_INCOMPLETE, "src/a.c", "gen/b.h:2: 'c.h' file not found");
    results_add_problem(sample->results, UNIT_FAILED, "src/b.c", "error at 'x:1: y'");
    g_ptr_array_add(sample->results->limitations, g_strdup("src/lib/d.c:9: parse is too large"));
    const char *text = sample_render(sample, FORMAT_TEXT);
    assert_has(text, "one cause: the throw at a b.h:7\n");
    assert_has(text, "incomplete: a.c: ../gen/b.h:2: 'c.h' file not found\n");
    assert_has(text, "failed: b.c: error at 'x:1: y'\n");
    assert_has(text, "limited: lib/d.c:9: parse is too large\n");
    assert_has(sample_keep(sample, report_handlers(&sample->report)), "limited: lib/d.c:9: ");
    assert_has(sample_render(sample, FORMAT_GITLAB), "): src/lib/d.c:9: ");
}

static void incomplete_work_is_never_called_clean(void **state)
{
    Sample *sample = *state;
    assert_string_equal(sample_render(sample, FORMAT_TEXT), "No findings. Analysed 3 units.\n");
    sample_gaps(sample);
    assert_string_equal(sample_render(sample, FORMAT_TEXT),
                        "No findings, but the analysis is incomplete. Analysed 1 of 5 units in full: "
                        "1 failed, 1 unchecked, 1 incomplete, 1 skipped.\n"
                        "  failed: b.c: the worker crashed\n"
                        "  unchecked: c.c: out of time\n"
                        "  incomplete: a.c: 'config.h' file not found\n"
                        "  skipped: d.S: assembly\n"
                        "  limited: too many branches in parse\n");
}

static void units_with_one_cause_share_a_line_and_many_causes_are_counted(void **state)
{
    Sample *sample = *state;
    sample->results->unit_count = 60;
    for (guint i = 0; i < 60; i++) {
        g_autofree char *cause = g_strdup_printf("cause %u", i % 12);
        results_add_problem(sample->results, UNIT_INCOMPLETE, "a.c", cause);
    }
    assert_has(sample_render(sample, FORMAT_TEXT),
               "  incomplete: a.c and 4 more: cause 9\n  incomplete: 10 more, which --format json lists\n");
}

static void what_is_left_out_is_counted(void **state)
{
    Sample *sample = *state;
    sample_deadlock(sample)->in_baseline = true;
    sample->report.has_baseline = true;
    g_autoptr(GPtrArray) fixed = g_ptr_array_new();
    g_ptr_array_set_size(fixed, 2);
    sample->report.fixed = fixed;
    sample->report.suppressed_count = 3;
    sample->report.elsewhere_count = 4;
    sample->report.below_level_count = 5;
    assert_string_equal(sample_render(sample, FORMAT_TEXT),
                        "No new findings to show. Analysed 3 units.\n"
                        "Not shown: 1 in the baseline, 3 suppressed, 4 elsewhere in the project, "
                        "5 below --min-level. 2 baseline entries are fixed.\n");
}

static void unproven_findings_are_never_called_clean(void **state)
{
    Sample *sample = *state;
    sample->report.unproven_count = 2;
    assert_string_equal(sample_render(sample, FORMAT_TEXT),
                        "Nothing to show but 2 unproven findings. Analysed 3 units.\n"
                        "Not shown: 2 unproven (--unproven lists them).\n");
    assert_has(sample_render(sample, FORMAT_GITHUB), "2 unproven (--unproven lists them)");
    assert_has(sample_keep(sample, report_step_summary(&sample->report)),
               "2 unproven (--unproven lists them)");
    assert_number_at(sample_json(sample, FORMAT_SARIF), "runs/0/properties/summary/unproven", 2);
    sample->report.colour = true;
    assert_lacks(sample_render(sample, FORMAT_TEXT), "\033[1;32m");
    sample_gaps(sample);
    assert_has(sample_render(sample, FORMAT_TEXT), "2 unproven findings, and the analysis is incomplete.");
}

static void handlers_are_listed_by_ending_with_their_locks(void **state)
{
    Sample *sample = *state;
    assert_string_equal(sample_keep(sample, report_handlers(&sample->report)),
                        "No exit handlers were found.\n");
    results_add_handler(sample->results, "flush", "quick_exit");
    Handler *stop = results_add_handler(sample->results, "stop", "atexit");
    stop->at = (Location){.file = g_strdup("a.c"), .line = 3};
    HandlerLock *lock = handler_add_lock(stop, "pool");
    lock->taken_at = (Location){.file = g_strdup("a.c"), .line = 5};
    Step *way_out = steps_add(lock->exits);
    *way_out =
        (Step){.at = {g_strdup("b.c"), 9, 1, 0}, .text = g_strdup("calls die"), .function = g_strdup("grow")};
    assert_string_equal(sample_keep(sample, report_handlers(&sample->report)),
                        "exit() runs these, in this order as far as it is known:\n"
                        "   1. stop (atexit)  a.c:3\n"
                        "        locks 'pool'  a.c:5\n"
                        "          held at exit: grow calls die  b.c:9\n"
                        "\n"
                        "quick_exit() runs these, in this order as far as it is known:\n"
                        "   1. flush (quick_exit)\n");
}

static void why_gives_the_summary_and_the_paths(void **state)
{
    Sample *sample = *state;
    sample_step(finding_add_part(sample_finding(sample, "why", LEVEL_NOTE, "a.c", 2), "exits", 0), "a.c", 3,
                "calls exit");
    Explanation *explanation =
        explanation_new(EXPLAINED_FUNCTION, g_ptr_array_steal_index(sample->results->findings, 0));
    g_ptr_array_add(sample->results->explanations, explanation);
    assert_string_equal(sample_keep(sample, report_why(&sample->report)),
                        "a.c:2:1: fault 1\n  exits  a.c:3   calls exit\n");
    explanation_add_reason(explanation, (Reason){REASON_NO_PATH, .text = g_strdup("no \033lock")});
    assert_null(strchr(sample_keep(sample, report_why(&sample->report)), '\033'));
    assert_has(sample_keep(sample, report_why(&sample->report)), "\n  no path: no ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(a_finding_reads_like_a_compilers_then_tells_its_story),
        SAMPLE_TEST(assumptions_and_the_count_come_before_the_help),
        SAMPLE_TEST(colour_adds_nothing_but_colour),
        SAMPLE_TEST(one_cause_is_told_once),
        SAMPLE_TEST(the_best_of_a_cause_is_told_and_each_other_place_has_a_line),
        SAMPLE_TEST(the_trigger_follows_the_part_that_passes_its_test),
        SAMPLE_TEST(a_weaker_verdict_is_said_before_its_reasons),
        SAMPLE_TEST(a_trigger_and_a_place_cannot_steer_the_terminal),
        SAMPLE_TEST(a_long_run_in_system_headers_is_folded),
        SAMPLE_TEST(parts_on_several_threads_say_which),
        SAMPLE_TEST(a_shared_object_has_no_line),
        SAMPLE_TEST(paths_are_relative_to_where_the_user_is),
        SAMPLE_TEST(places_in_sentences_follow_the_current_folder_too),
        SAMPLE_TEST(incomplete_work_is_never_called_clean),
        SAMPLE_TEST(units_with_one_cause_share_a_line_and_many_causes_are_counted),
        SAMPLE_TEST(what_is_left_out_is_counted),
        SAMPLE_TEST(unproven_findings_are_never_called_clean),
        SAMPLE_TEST(handlers_are_listed_by_ending_with_their_locks),
        SAMPLE_TEST(why_gives_the_summary_and_the_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
