/* What is known on a path, and what is left of it where paths meet. */
#include "rules/engine/values/state.h"
#include "tests/support/testing.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_free)

static void a_branch_rules_out_its_opposite(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Memory memory = {.terms = terms};
    State path = {0};
    const Term *x = term_parameter(terms, 0);
    const Term *is_small = term_binary(terms, OPERATOR_LT, x, term_constant(terms, 3));
    assert_true(state_assume(&memory, &path, is_small, terms->zero));
    assert_ptr_equal(state_range(&memory, &path, x), range_compared(terms, OPERATOR_GE, 3));
    assert_false(state_assume(&memory, &path, is_small, terms->nonzero));
    assert_false(state_assume(&memory, &path, x, terms->zero));
    assert_true(state_assume(&memory, &path, x, range_between(terms, 3, 3)));
}

static void a_store_to_an_object_reaches_its_parts(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Memory memory = {.terms = terms};
    State path = {0};
    Sym mode = {.symbol.key = 1};
    const Term *object = term_local(terms, 0);
    const Term *copy = term_local(terms, 1);
    const Term *two = term_constant(terms, 2);
    state_store(&memory, &path, term_field(terms, object, &mode), two);
    state_copy_object(&memory, &path, copy, object);
    state_store(&memory, &path, object, term_constant(terms, 0));
    assert_true(term_is_zero(state_load(&memory, &path, term_field(terms, object, &mode))));
    assert_ptr_equal(state_load(&memory, &path, term_field(terms, copy, &mode)), two);
}

static void a_store_at_an_unknown_index_may_hit_any_element(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Memory memory = {.terms = terms};
    State path = {0};
    const Term *array = term_local(terms, 0);
    const Term *one = term_constant(terms, 1);
    const Term *zero = term_constant(terms, 0);
    state_store(&memory, &path, term_element(terms, array, zero), one);
    state_store(&memory, &path, term_element(terms, array, one), zero);
    assert_ptr_equal(state_load(&memory, &path, term_element(terms, array, zero)), one);
    state_store(&memory, &path, term_element(terms, array, term_parameter(terms, 0)), zero);
    assert_null(state_range(&memory, &path, state_load(&memory, &path, term_element(terms, array, zero))));
}

static void a_full_state_forgets_the_oldest_constraint(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Memory memory = {.terms = terms};
    State path = {0};
    for (int i = 0; i <= MAX_CONSTRAINTS; i++)
        assert_true(state_assume(&memory, &path, term_parameter(terms, i), terms->zero));
    assert_null(state_range(&memory, &path, term_parameter(terms, 0)));
    assert_ptr_equal(state_range(&memory, &path, term_parameter(terms, MAX_CONSTRAINTS)), terms->zero);
}

static void an_unlock_of_another_global_is_the_callers(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    State path = {0};
    Sym syms[] = {{.symbol.key = 1}, {.symbol.key = 2}, {.symbol.key = 3}};
    const Term *mine = term_field(terms, term_global(terms, &syms[0]), &syms[2]);
    const Term *other = term_field(terms, term_global(terms, &syms[1]), &syms[2]);
    state_hold(&path, (Hold){.lock = mine});
    assert_null(state_release(&path, other).lock);
    assert_int_equal(path.released_count, 1);
    assert_ptr_equal(path.released[0], other);
    assert_ptr_equal(state_release(&path, term_field(terms, term_parameter(terms, 0), &syms[2])).lock, mine);
    assert_int_equal(path.hold_count, 0);
}

static void a_merge_keeps_what_both_paths_have(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Memory memory = {.terms = terms};
    State paths[2] = {{0}, {0}};
    const Term *level = term_local(terms, 0);
    const Term *shared = term_parameter(terms, 0);
    for (int i = 0; i < 2; i++) {
        state_store(&memory, &paths[i], level, term_constant(terms, i + 1));
        state_hold(&paths[i], (Hold){.lock = shared});
        state_hold(&paths[i], (Hold){.lock = term_parameter(terms, i + 1)});
    }
    assert_false(states_hold_the_same(&paths[0], &paths[1]));
    assert_true(state_merge(&memory, &paths[0], &paths[1], 7));
    assert_int_equal(paths[0].hold_count, 1);
    assert_ptr_equal(paths[0].holds[0].lock, shared);
    assert_ptr_equal(state_range(&memory, &paths[0], state_load(&memory, &paths[0], level)),
                     range_between(terms, 1, 2));
    assert_false(state_merge(&memory, &paths[0], &paths[1], 7));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_branch_rules_out_its_opposite),
        cmocka_unit_test(a_store_to_an_object_reaches_its_parts),
        cmocka_unit_test(a_store_at_an_unknown_index_may_hit_any_element),
        cmocka_unit_test(a_full_state_forgets_the_oldest_constraint),
        cmocka_unit_test(an_unlock_of_another_global_is_the_callers),
        cmocka_unit_test(a_merge_keeps_what_both_paths_have),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
