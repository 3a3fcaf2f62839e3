/* Symbolic values. */
#include "rules/engine/values/state.h"
#include "tests/support/testing.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_free)

static gint64 evaluate(const Term *term, const gint64 *parameters)
{
    if (term->kind == TERM_BINARY)
        return operator_apply((Operator)term->number, evaluate(term->left, parameters),
                              evaluate(term->right, parameters));
    return term->kind == TERM_PARAMETER ? parameters[term->number] : term->number;
}

static void a_simplified_term_keeps_its_value(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    const Term *x = term_parameter(terms, 0);
    const Term *operands[] = {x, term_parameter(terms, 1), term_constant(terms, 0), term_constant(terms, 2),
                              term_binary(terms, OPERATOR_SUB, x, term_constant(terms, 1))};
    const gsize count = G_N_ELEMENTS(operands);
    for (Operator op = OPERATOR_EQ; op < OPERATOR_CAST; op++) {
        for (gsize pair = 0; pair < count * count; pair++) {
            const Term *left = operands[pair / count];
            const Term *right = operands[pair % count];
            for (gint64 i = 0; i < 49; i++) {
                const gint64 parameters[] = {i / 7 - 3, i % 7 - 3};
                assert_int_equal(evaluate(term_binary(terms, op, left, right), parameters),
                                 operator_apply(op, evaluate(left, parameters), evaluate(right, parameters)));
            }
        }
    }
}

static void two_spellings_of_one_value_are_one_term(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    const Term *x = term_parameter(terms, 0);
    const Term *y = term_parameter(terms, 1);
    const Term *one = term_constant(terms, 1);
    assert_ptr_equal(term_binary(terms, OPERATOR_GT, x, y), term_binary(terms, OPERATOR_LT, y, x));
    assert_ptr_equal(term_binary(terms, OPERATOR_LT, one, x), term_binary(terms, OPERATOR_GT, x, one));
    assert_ptr_equal(term_binary(terms, OPERATOR_SUB, term_binary(terms, OPERATOR_ADD, x, one), one), x);
    assert_ptr_not_equal(term_binary(terms, OPERATOR_LT, x, y), term_binary(terms, OPERATOR_LT, y, x));
}

static void a_path_moves_to_another_object(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Sym pool = {.symbol.key = 1};
    Sym locks = {.symbol.key = 2};
    const Term *global = term_global(terms, &pool);
    const Term *local = term_local(terms, 3);
    const Term *path = term_element(terms, term_field(terms, local, &locks), term_constant(terms, 4));
    const Term *moved = term_rebase(terms, path, local, global);
    assert_ptr_equal(moved, term_element(terms, term_field(terms, global, &locks), term_constant(terms, 4)));
    assert_ptr_equal(term_object(moved), global);
    assert_ptr_equal(term_sym(moved), &locks);
    assert_true(term_is_entry(moved));
    assert_false(term_is_entry(path));
    assert_true(term_is_within(moved, global));
    assert_false(term_is_within(term_content(terms, TERM_INITIAL, moved), global));
}

static void walking_a_list_ends_in_an_unknown(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Sym next = {.symbol.key = 1};
    const Term *node = term_parameter(terms, 0);
    for (int i = 0; i < 1000; i++) {
        node = term_content(terms, TERM_INITIAL, term_field(terms, node, &next));
        assert_in_range(node->depth, 0, 24);
    }
    assert_false(term_is_entry(node));
}

static void only_what_a_replay_names_is_dropped(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Sym lock = {.symbol.key = 1};
    const Term *address = term_parameter(terms, 0);
    const Term *plain = term_field(terms, address, &lock);
    const Term *first = term_field(terms, term_since(terms, address, 7), &lock);
    const Term *second = term_field(terms, term_since(terms, address, 8), &lock);
    assert_ptr_not_equal(first, second);
    assert_ptr_equal(first, term_field(terms, term_since(terms, address, 7), &lock));
    const Term *lasting = term_lasting(terms, first);
    assert_ptr_equal(lasting, term_lasting(terms, second));
    terms_drop_passing(terms);
    assert_int_equal(terms->passing.count, 0);
    assert_ptr_equal(plain, term_field(terms, address, &lock));
    assert_ptr_equal(lasting, term_lasting(terms, term_field(terms, term_since(terms, address, 9), &lock)));
    assert_ptr_equal(lasting->sym, &lock);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_simplified_term_keeps_its_value),
        cmocka_unit_test(two_spellings_of_one_value_are_one_term),
        cmocka_unit_test(a_path_moves_to_another_object),
        cmocka_unit_test(only_what_a_replay_names_is_dropped),
        cmocka_unit_test(walking_a_list_ends_in_an_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
