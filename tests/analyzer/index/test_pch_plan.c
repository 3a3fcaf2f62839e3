#include "analyzer/index/pch_plan.h"
#include "tests/support/scratch.h"

#define HEAVY 5000000

/* Each letter is a header of a unit, which is known by those before it too. A lower-case one weighs nothing.
 */
static void add_units(Plan *plan, const char *const *units, PchChoice *choices)
{
    for (guint i = 0; units[i]; i++) {
        g_autoptr(GArray) headers = g_array_new(false, false, sizeof(ScannedHeader));
        g_autoptr(GStringChunk) directives = g_string_chunk_new(64);
        guint64 identity = 0;
        for (const char *letter = units[i]; *letter; letter++) {
            identity = identity << 8 | (guchar)*letter;
            ScannedHeader header = {identity, g_ascii_isupper(*letter) ? HEAVY : 1,
                                    g_string_chunk_insert_len(directives, letter, 1)};
            g_array_append_val(headers, header);
        }
        plan_add_unit(plan, headers, &choices[i]);
    }
    plan_choose(plan, true);
}

TEST(units_with_more_in_common_get_a_node_of_their_own)
{
    Plan *plan = pch_plan_new();
    PchChoice choices[9];
    add_units(plan, WORDS("ABCF", "ABCF", "ABCFG", "ABCFH", "AB", "ABD", "ABF", "AB", "BA"), choices);
    assert_int_equal(plan_nodes(plan)->len, 2);
    assert_string_equal(choices[0].node->includes, "ABCF");
    assert_string_equal(choices[4].node->includes, "AB");
    assert_ptr_equal(choices[2].node, choices[0].node);
    assert_ptr_equal(choices[5].node, choices[4].node);
    assert_ptr_equal(choices[0].node->fallback, choices[4].node);
    assert_null(choices[4].node->fallback);
    assert_null(choices[8].node);
    pch_plan_free(plan);
}

TEST(one_more_header_is_not_worth_compiling_all_again)
{
    Plan *plan = pch_plan_new();
    PchChoice choices[4];
    add_units(plan, WORDS("ABCD", "ABCD", "ABC", "ABC"), choices);
    assert_int_equal(plan_nodes(plan)->len, 1);
    pch_plan_free(plan);
}

TEST(light_headers_are_not_worth_it)
{
    Plan *plan = pch_plan_new();
    PchChoice choices[4];
    add_units(plan, WORDS("ab", "ab", "ab", "abC"), choices);
    assert_int_equal(plan_nodes(plan)->len, 0);
    pch_plan_free(plan);
}

TEST(a_later_unit_gets_only_a_node_whose_headers_it_has)
{
    Plan *plan = pch_plan_new();
    PchChoice first[3];
    PchChoice later[2];
    add_units(plan, WORDS("AB", "AB", "AB"), first);
    first[0].node->state = NODE_READY;
    add_units(plan, WORDS("ABC", "AD"), later);
    assert_ptr_equal(later[0].node, first[0].node);
    assert_null(later[1].node);
    pch_plan_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_with_more_in_common_get_a_node_of_their_own),
        cmocka_unit_test(one_more_header_is_not_worth_compiling_all_again),
        cmocka_unit_test(light_headers_are_not_worth_it),
        cmocka_unit_test(a_later_unit_gets_only_a_node_whose_headers_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
