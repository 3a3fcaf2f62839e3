/* What `exitlint report` shows of stored findings, and the status that it ends with. */
#include "analyzer/cli/commands/commands.h"
#include "analyzer/outcomes/outcomes.h"
#include "analyzer/triage/baseline_write.h"
#include "analyzer/triage/fingerprint.h"
#include "db/results/results_json.h"
#include "db/store/store.h"
#include "tests/support/findings.h"
#include "tests/support/scratch.h"

/* Stores an unproven finding in a.c and, after it in the same function, a plausible one. "all.baseline" has
 * both. */
static void store_findings(void)
{
    g_autoptr(Results) results = results_new();
    add_finding(results, "a.c", 9, "grow")->verdict = VERDICT_PLAUSIBLE;
    Finding *unproven = add_finding(results, "a.c", 1, "grow");
    unproven->verdict = VERDICT_UNPROVEN;
    unproven->level = LEVEL_NOTE;
    fingerprints_assign(results->findings);
    g_autoptr(Store) store = store_open("facts.db", STORE_UPDATE, NULL);
    assert_true(store_save_results(store, results, 1, NULL));
    g_autoptr(Checkout) checkout = checkout_with("a.c", "");
    g_autoptr(Baseline) none = baseline_new();
    BaselineRun run = {.results = results, .checkout = checkout};
    g_autoptr(GString) both = baseline_record(none, &run, NULL);
    write_file("all.baseline", both->str);
    g_ptr_array_set_size(results->findings, 1);
    g_autoptr(GString) one = baseline_record(none, &run, NULL);
    write_file("shown.baseline", one->str);
}

static json_t *report(const char *options, Status expected)
{
    g_autofree char *line =
        g_strconcat("report --db facts.db --format json --output out.json ", options, NULL);
    g_auto(GStrv) words = g_strsplit(g_strstrip(line), " ", -1);
    assert_int_equal(commands_run((const char *const *)words), expected);
    return json_load_file("out.json", 0, NULL);
}

/* The verdicts that are listed, then the counts of the summary. */
static void assert_report(const char *options, Status status, const char *expected)
{
    static const char *const keys[] = {"unproven", "below_level", "elsewhere", "in_baseline", "fixed"};
    g_autoptr(json_t) document = report(options, status);
    g_autoptr(GString) text = g_string_new(NULL);
    const json_t *findings = json_object_get(document, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        g_string_append_printf(text, "%s ",
                               json_string_value(json_object_get(json_array_get(findings, i), "verdict")));
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        json_int_t count = json_integer_value(json_object_get(json_object_get(document, "summary"), keys[i]));
        if (count)
            g_string_append_printf(text, "%s=%d ", keys[i], (int)count);
    }
    assert_string_equal(g_strstrip(text->str), expected);
}

TEST(only_the_option_lists_unproven_findings)
{
    store_findings();
    assert_report("", STATUS_OK, "plausible unproven=1");
    assert_report("--min-level note", STATUS_OK, "plausible unproven=1");
    assert_report("--unproven", STATUS_OK, "plausible unproven unproven=1");
    assert_report("--unproven --min-level error", STATUS_OK, "unproven unproven=1 below_level=1");
    write_file("b.c", "");
    assert_report("--unproven b.c", STATUS_OK, "elsewhere=2");
}

TEST(an_unproven_finding_never_fails_the_run)
{
    store_findings();
    assert_report("--fail-level note", STATUS_FINDINGS, "plausible unproven=1");
    assert_report("--fail-level note --baseline shown.baseline", STATUS_OK,
                  "plausible unproven=1 in_baseline=1");
    assert_report("--fail-level note --baseline shown.baseline --unproven", STATUS_OK,
                  "plausible unproven unproven=1 in_baseline=1");
}

TEST(an_unproven_finding_keeps_its_baseline_entry)
{
    store_findings();
    assert_report("--baseline all.baseline", STATUS_OK, "plausible in_baseline=2");
    assert_report("--baseline all.baseline --unproven", STATUS_OK, "plausible unproven in_baseline=2");
}

TEST(listing_unproven_findings_changes_no_other)
{
    store_findings();
    g_autoptr(json_t) without = report("", STATUS_OK);
    g_autoptr(json_t) with = report("--unproven", STATUS_OK);
    assert_true(json_equal(json_array_get(json_object_get(without, "findings"), 0),
                           json_array_get(json_object_get(with, "findings"), 0)));
}

static void try_the_unproven(ConfirmationOutcome outcome)
{
    g_autoptr(Store) store = store_open("facts.db", STORE_UPDATE, NULL);
    g_autoptr(Results) results = store_load_results(store, NULL);
    g_autoptr(Checkout) checkout = checkout_with("a.c", "");
    g_autoptr(GPtrArray) no_files = g_ptr_array_new();
    g_autoptr(Defines) defines = defines_read(checkout, no_files);
    Finding *unproven = results->findings->pdata[1];
    unproven->confirmation = confirmation_new(outcome);
    assert_int_equal(outcomes_keep(store, checkout, defines, unproven, NULL), OUTCOME_STORED);
}

TEST(an_unproven_finding_is_shown_once_it_is_confirmed)
{
    store_findings();
    try_the_unproven(CONFIRMATION_SURVIVED);
    assert_report("", STATUS_OK, "plausible unproven=1");
    g_autoptr(json_t) hidden = report("", STATUS_OK);
    int survived = 0;
    json_unpack(hidden, "{s{s{si}}}", "summary", "confirmations", "survived", &survived);
    assert_int_equal(survived, 1);
    try_the_unproven(CONFIRMATION_CONFIRMED);
    assert_report("--fail-level note --baseline shown.baseline", STATUS_OK,
                  "plausible unproven unproven=1 in_baseline=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(only_the_option_lists_unproven_findings),
        IN_SCRATCH(an_unproven_finding_never_fails_the_run),
        IN_SCRATCH(an_unproven_finding_keeps_its_baseline_entry),
        IN_SCRATCH(an_unproven_finding_is_shown_once_it_is_confirmed),
        IN_SCRATCH(listing_unproven_findings_changes_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
