/* Lock identity. */
#include "rules/engine/query/lock_identity.h"
#include "tests/support/testing.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_free)

#define NAMED(number, text) .symbol = {.key = (number), .name = (text), .file = 1}

static void assert_match(const Term *a, const Term *b, Match wanted)
{
    assert_int_equal(lock_match(a, b), wanted);
    assert_int_equal(lock_match(b, a), wanted);
}

static void assert_name(const Term *lock, const char *wanted)
{
    g_autofree char *name = lock_name(lock);
    assert_string_equal(name, wanted);
}

static void one_field_in_two_globals_is_two_locks(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Sym class = {NAMED(1, "Queue"), .owner_count = 2};
    Sym mutex = {NAMED(2, "Queue::mutex"), .owner = &class};
    Sym spare = {NAMED(3, "Queue::spare"), .owner = &class};
    Sym input = {NAMED(4, "input")};
    Sym output = {NAMED(5, "output")};
    const Term *lock = term_field(terms, term_global(terms, &input), &mutex);
    const Term *of_parameter = term_field(terms, term_parameter(terms, 0), &mutex);
    assert_match(lock, lock, MATCH_EXACT);
    assert_match(lock, term_field(terms, term_global(terms, &output), &mutex), MATCH_NONE);
    assert_match(lock, term_field(terms, term_local(terms, 0), &mutex), MATCH_NONE);
    assert_match(lock, term_field(terms, term_parameter(terms, 0), &spare), MATCH_NONE);
    assert_match(lock, of_parameter, MATCH_BY_TYPE);
    assert_name(lock, "input.mutex");
    assert_name(of_parameter, "Queue::mutex");
}

static void a_class_with_many_owners_matches_nothing_by_type(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Sym class = {NAMED(1, "List"), .owner_count = 50};
    Sym mutex = {NAMED(2, "List::mutex"), .owner = &class};
    Sym jobs = {NAMED(3, "jobs")};
    assert_match(term_field(terms, term_global(terms, &jobs), &mutex),
                 term_field(terms, term_parameter(terms, 0), &mutex), MATCH_NONE);
}

static void elements_differ_only_by_constant_indices(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Sym locks = {NAMED(1, "locks")};
    const Term *array = term_global(terms, &locks);
    const Term *first = term_element(terms, array, term_constant(terms, 0));
    const Term *some = term_element(terms, array, term_parameter(terms, 0));
    assert_match(first, first, MATCH_EXACT);
    assert_match(first, term_element(terms, array, term_constant(terms, 1)), MATCH_NONE);
    assert_match(first, some, MATCH_BY_TYPE);
    assert_name(first, "locks[0]");
    assert_name(some, "locks[]");
}

static void a_pointer_with_one_target_is_that_target(void **state)
{
    (void)state;
    g_autoptr(Terms) terms = terms_new();
    Sym wanted = {NAMED(1, "wanted")};
    Sym other = {NAMED(2, "other")};
    Sym pointer = {NAMED(3, "pointer"), .only_target = &wanted};
    const Term *lock = term_content(terms, TERM_INITIAL, term_global(terms, &pointer));
    assert_match(lock, term_global(terms, &wanted), MATCH_EXACT);
    assert_match(lock, term_global(terms, &other), MATCH_NONE);
    assert_ptr_equal(lock_sym(lock), &wanted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_field_in_two_globals_is_two_locks),
        cmocka_unit_test(a_class_with_many_owners_matches_nothing_by_type),
        cmocka_unit_test(elements_differ_only_by_constant_indices),
        cmocka_unit_test(a_pointer_with_one_target_is_that_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
