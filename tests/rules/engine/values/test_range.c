/* Sets of numbers, against bit masks that hold the same. */
#include "rules/engine/values/term.h"
#include "tests/support/testing.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_free)

enum { WIDTH = 7 }; /* no set this narrow needs more than MAX_INTERVALS */

static const Range *from_mask(Terms *terms, guint mask)
{
    const Range *range = range_meet(terms, terms->zero, terms->nonzero);
    for (int i = 0; i < WIDTH; i++)
        if (mask >> i & 1)
            range = range_join(terms, range, range_between(terms, i, i));
    return range;
}

static bool has(Terms *terms, const Range *range, gint64 number)
{
    return range_includes(range, range_between(terms, number, number));
}

static void every_pair_of_small_sets_behaves_as_its_masks(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    for (guint a = 0; a < 1 << WIDTH; a++) {
        const Range *left = from_mask(terms, a);
        assert_int_equal(range_is_empty(left), a == 0);
        for (guint b = 0; b < 1 << WIDTH; b++) {
            const Range *right = from_mask(terms, b);
            assert_int_equal(left == right, a == b);
            assert_ptr_equal(range_meet(terms, left, right), from_mask(terms, a & b));
            assert_ptr_equal(range_join(terms, left, right), from_mask(terms, a | b));
            assert_int_equal(range_overlaps(left, right), (a & b) != 0);
            assert_int_equal(range_includes(left, right), (a & b) == b);
        }
    }
}

static void comparisons_hold_up_to_the_ends_of_the_numbers(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    static const gint64 numbers[] = {G_MININT64, G_MININT64 + 1, -1, 0, 1, G_MAXINT64 - 1, G_MAXINT64};
    for (Operator op = OPERATOR_EQ; operator_is_comparison(op); op++)
        for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
            for (gsize k = 0; k < G_N_ELEMENTS(numbers); k++)
                assert_int_equal(has(terms, range_compared(terms, op, numbers[i]), numbers[k]),
                                 operator_apply(op, numbers[k], numbers[i]));
    assert_null(range_join(terms, terms->zero, terms->nonzero));
}

static void too_many_intervals_lose_their_smallest_gap(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    static const gint64 numbers[] = {0, 10, 20, 22, 40};
    const Range *range = terms->zero;
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        range = range_join(terms, range, range_between(terms, numbers[i], numbers[i]));
    for (gint64 number = -1; number <= 41; number++)
        assert_int_equal(has(terms, range, number),
                         (number % 10 == 0 && number != 30) || number == 21 || number == 22);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_small_sets_behaves_as_its_masks),
        cmocka_unit_test(comparisons_hold_up_to_the_ends_of_the_numbers),
        cmocka_unit_test(too_many_intervals_lose_their_smallest_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
