/* From evidence to a verdict and a level. */
#include "rules/engine/summary/summary.h"
#include "rules/support/verdict.h"
#include "tests/support/testing.h"

typedef struct {
    const char *name;
    Evidence evidence;
    Level own;
    Verdict verdict;
    Level level;
    guint assumptions;
} Row;

enum {
    LINKS = EVIDENCE_MODEL | EVIDENCE_SYSTEM | EVIDENCE_VIRTUAL | EVIDENCE_POINTER | EVIDENCE_BY_TYPE |
            EVIDENCE_OWNER
};

static const Row rows[] = {
    {"the code alone", 0, LEVEL_ERROR, VERDICT_SUPPORTED, LEVEL_ERROR, 0},
    {"any number of links", (Evidence)LINKS, LEVEL_ERROR, VERDICT_SUPPORTED, LEVEL_ERROR, 0},
    {"a supported warning", 0, LEVEL_WARNING, VERDICT_SUPPORTED, LEVEL_WARNING, 0},
    {"a guess", EVIDENCE_INVARIANT, LEVEL_ERROR, VERDICT_PLAUSIBLE, LEVEL_WARNING, 1},
    {"a guess among links", LINKS | EVIDENCE_WIDE, LEVEL_ERROR, VERDICT_PLAUSIBLE, LEVEL_WARNING, 1},
    {"a plausible note", EVIDENCE_FIRST_USE, LEVEL_NOTE, VERDICT_PLAUSIBLE, LEVEL_NOTE, 1},
    {"two guesses", EVIDENCE_INVARIANT | EVIDENCE_WIDE, LEVEL_ERROR, VERDICT_UNPROVEN, LEVEL_NOTE, 2},
    {"a kind past 32 bits", EVIDENCE_UNSEEN_USE, LEVEL_ERROR, VERDICT_PLAUSIBLE, LEVEL_WARNING, 1},
    {"a long shot", EVIDENCE_NOT_REPLAYED, LEVEL_ERROR, VERDICT_UNPROVEN, LEVEL_NOTE, 1},
};

static void check_row(void **state)
{
    const Row *row = *state;
    Finding *finding = finding_new("exit-deadlock", row->own);
    finding_judge(finding, row->evidence);
    assert_int_equal(finding->verdict, row->verdict);
    assert_int_equal(finding->level, row->level);
    assert_int_equal(finding->assumptions->len, row->assumptions);
    assert_int_equal(finding->evidence->len, __builtin_popcountll(row->evidence));
    finding_free(finding);
}

TEST(each_kind_has_its_own_name_and_its_line_in_the_table)
{
    g_autofree char *table = verdict_table();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    static const char *const weights[] = {"link", "guess", "long shot"};
    for (Evidence kind = 1; kind; kind <<= 1) {
        const char *name = evidence_name(kind);
        if (kind > EVIDENCE_LOAD_ORDER && !*name)
            continue;
        assert_true(*name && g_hash_table_add(names, (void *)name));
        g_autofree char *line = g_strdup_printf("\n  %s +%s ", name, weights[evidence_verdict(kind)]);
        assert_true(g_regex_match_simple(line, table, 0, 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_has_its_own_name_and_its_line_in_the_table)};
    return cmocka_run_group_tests(tests, NULL, NULL) + RUN_ROWS(rows, check_row);
}
