/* Ranges, known bits and simplified terms, against the numbers that C would compute. */
#include "rules/engine/values/state.h"
#include "tests/support/testing.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_free)

enum { POOL = 14, ROUNDS = 20000 };

/* An expression, and what it comes to in one run of the program. */
typedef struct {
    const Term *term;
    Width width;
    gint64 number;
} Sample;

static const Term *with(Terms *terms, Operator op, const Term *left, gint64 right)
{
    return term_binary(terms, op, left, term_constant(terms, right));
}

static gint64 pick(GRand *random, gint32 count)
{
    return g_rand_int_range(random, 0, count);
}

static Width pick_width(GRand *random)
{
    static const Width widths[] = {3, 8, -8, 16, 32, 32, -32, -32, 64, -64};
    return widths[pick(random, G_N_ELEMENTS(widths))];
}

/* Mostly near zero or a power of two, where the faults are. */
static gint64 pick_number(GRand *random, Width width)
{
    guint64 base = pick(random, 2) ? 0 : (guint64)1 << (pick(random, 2) ? ABS(width) - 1 : pick(random, 64));
    return operator_apply(OPERATOR_CAST, (gint64)(base + (guint64)pick(random, 17) - 8), width);
}

static Sample apply(Terms *terms, Operator op, Sample left, Sample right)
{
    return (Sample){term_binary(terms, op, left.term, right.term), left.width,
                    operator_apply(op, left.number, right.number)};
}

static Sample narrow(Terms *terms, Operator op, Sample sample, Width width)
{
    return (Sample){with(terms, op, sample.term, width), width, operator_apply(op, sample.number, width)};
}

static Sample convert(Terms *terms, Sample sample, Width width)
{
    if (ABS(width) == 64 || width_includes(width, sample.width))
        return (Sample){sample.term, width, sample.number};
    return narrow(terms, width_includes(-width, sample.width) ? OPERATOR_FLIP : OPERATOR_CAST, sample, width);
}

/* Builds only what the extractor would, and nothing that overflows a signed type. */
static Sample combine(Terms *terms, Operator op, Sample left, Sample right)
{
    Sample exact = apply(terms, op, left, right);
    if (operator_is_comparison(op))
        return (Sample){exact.term, -32, exact.number};
    if (op < OPERATOR_ADD)
        return exact;
    if (op > OPERATOR_SUB)
        return ABS(left.width) == 64 ? exact : narrow(terms, OPERATOR_CAST, exact, left.width);
    if (left.width > -32)
        return narrow(terms, OPERATOR_WRAP, exact, left.width);
    gint64 sum;
    bool overflows = op == OPERATOR_ADD ? __builtin_add_overflow(left.number, right.number, &sum)
                                        : __builtin_sub_overflow(left.number, right.number, &sum);
    return overflows || sum != operator_apply(OPERATOR_CAST, sum, left.width) ? left : exact;
}

static Sample derive(Terms *terms, GRand *random, const Sample *pool, gint32 count)
{
    static const Operator common[] = {OPERATOR_AND, OPERATOR_OR, OPERATOR_ADD, OPERATOR_SUB};
    Sample left = pool[pick(random, count)];
    if (!pick(random, 4))
        return convert(terms, left, pick_width(random));
    gint64 number = pick_number(random, left.width);
    Sample right = pick(random, 4) ? (Sample){term_constant(terms, number), left.width, number}
                                   : convert(terms, pool[pick(random, count)], left.width);
    return combine(terms, pick(random, 2) ? common[pick(random, 4)] : (Operator)pick(random, OPERATOR_CAST),
                   left, right);
}

static const Range *true_test(Terms *terms, GRand *random, Sample sample)
{
    Operator op = (Operator)pick(random, OPERATOR_AND);
    gint64 bound = pick(random, 3) ? pick_number(random, sample.width) : sample.number;
    return range_compared(terms, operator_apply(op, sample.number, bound) ? op : op ^ 1, bound);
}

static void try_one_run(const Memory *memory, GRand *random)
{
    Sample pool[POOL];
    for (gint32 i = 0; i < POOL; i++) {
        Width width = pick_width(random);
        pool[i] = i < 2 ? (Sample){term_parameter(memory->terms, i), width, pick_number(random, width)}
                        : derive(memory->terms, random, pool, i);
    }
    State path = {0};
    for (guint tests = 0; tests < 5; tests++) {
        Sample tested = pool[pick(random, POOL)];
        assert_true(state_assume(memory, &path, tested.term, true_test(memory->terms, random, tested)));
        for (guint i = 0; i < POOL; i++)
            assert_true(range_has(state_range(memory, &path, pool[i].term), pool[i].number));
    }
}

static void a_number_that_occurs_is_never_ruled_out(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; i < ROUNDS / 1000; i++) {
        g_autoptr(Terms) terms = terms_new();
        for (guint k = 0; k < 1000; k++)
            try_one_run(&(Memory){.terms = terms}, random);
    }
}

static void masks_settle_each_other(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Memory memory = {.terms = terms};
    State path = {0};
    const Term *x = term_parameter(terms, 0);
    assert_true(term_is_zero(with(terms, OPERATOR_AND, with(terms, OPERATOR_AND, x, ~4), 4)));
    assert_false(range_has(
        state_range(&memory, &path, with(terms, OPERATOR_AND, with(terms, OPERATOR_OR, x, 4), 6)), 0));
    assert_ptr_equal(state_range(&memory, &path, with(terms, OPERATOR_UNSIGNED_REM, x, 10)),
                     range_between(terms, 0, 9));
    assert_true(state_assume(&memory, &path, with(terms, OPERATOR_AND, x, 3), terms->zero));
    assert_ptr_equal(state_range(&memory, &path, with(terms, OPERATOR_AND, x, 2)), terms->zero);
    assert_true(state_assume(&memory, &path, with(terms, OPERATOR_AND, x, 48), terms->nonzero));
    assert_false(state_assume(&memory, &path, x, terms->zero));
}

static const Term *count(Terms *terms, const Term *counter, gint64 step)
{
    return with(terms, OPERATOR_WRAP, with(terms, OPERATOR_ADD, counter, step), 32);
}

static void a_test_reaches_through_what_loses_nothing(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Memory memory = {.terms = terms};
    State path = {0};
    const Term *x = term_parameter(terms, 0);
    const Term *y = term_parameter(terms, 1);
    assert_ptr_equal(count(terms, count(terms, x, 1), -1), x);
    assert_true(state_assume(&memory, &path, with(terms, OPERATOR_UNSIGNED_LT, count(terms, x, -1), 16),
                             terms->nonzero));
    assert_ptr_equal(state_range(&memory, &path, x), range_between(terms, 1, 16));
    assert_true(state_assume(&memory, &path, with(terms, OPERATOR_FLIP, y, -32), terms->nonzero));
    assert_ptr_equal(state_range(&memory, &path, y), terms->nonzero);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_that_occurs_is_never_ruled_out),
        cmocka_unit_test(masks_settle_each_other),
        cmocka_unit_test(a_test_reaches_through_what_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
