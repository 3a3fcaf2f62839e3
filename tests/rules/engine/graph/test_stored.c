/* The numbers that the code can put in a variable or a field. */
#include "rules/engine/graph/stored.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

/* `digits` are those from 0 to 9 that can be stored in `sym`. */
typedef struct {
    const char *name, *source, *sym, *digits;
    bool is_exposed, is_set_by_constructor;
} Row;

#define ANY "0123456789"
#define SET "static int n; static void set(int x) { n = x; }"

static const Row rows[] = {
    {"nothing", "static int n; int f() { return n; }", "n", "", false, false},
    {"constants", "static int n; void f() { n = 2; } void g() { n = 5; }", "n", "25", false, false},
    {"a sum", "static int n; void f() { n++; }", "n", ANY, false, false},
    {"a call's result", "static int n; int g(); void f() { n = g(); }", "n", ANY, false, false},
    {"an address", "static long *p; void f() { p = &a; }", "p", "123456789", false, false},
    {"an element", "static int n[4]; void f(int i) { n[i] = 3; }", "n", "3", false, false},
    {"a local", "static int n; void f(int c) { int x = 1; if (c) x = 4; n = x; }", "n", "14", false, false},
    {"a local that a call fills in", "static int n; void g(int *); void f() { int x = 1; g(&x); n = x; }",
     "n", ANY, false, false},
    {"the arguments of a static setter", SET "void f() { set(3); set(7); }", "n", "37", false, false},
    {"a setter whose address is taken", SET "auto f() { set(3); return set; }", "n", ANY, false, false},
    {"an exported setter", "static int n; void set(int x) { n = x; } void f() { set(3); }", "n", ANY, false,
     false},
    {"an address that is passed", "static int n; void g(int *); void f() { g(&n); }", "n", "", true, false},
    {"an address that is returned", "static int n; int *f() { return &n; }", "n", "", true, false},
    {"an address that is kept", "static int n, *p; void f() { p = &n; }", "n", "", true, false},
    {"an address of a constant", "static int n; void g(const int *); void f() { g(&n); }", "n", "", false,
     false},
    {"a field of any object", "struct S { int n; } s; void f(S *p) { p->n = 1; s.n = 2; }", "S::n", "12",
     false, false},
    {"a constructor", "struct S { int n; S(); }; S::S() : n(6) {}", "S::n", "6", false, true},
};

static void assert_digits(const Range *range, const char *expected)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    for (int digit = 0; digit < 10; digit++)
        if (range_has(range, digit))
            g_string_append_printf(digits, "%d", digit);
    assert_string_equal(digits->str, expected);
}

static const Stored *stored_of(const Solved *solved, const char *name)
{
    return stored_in(solved->engine->codebase, solved->engine->solver->terms, solved_sym(solved, name));
}

static void check_row(void **state)
{
    const Row *row = *state;
    g_autoptr(Solved) solved = solved_new(WORDS(row->source), NULL);
    const Stored *stored = stored_of(solved, row->sym);
    assert_digits(stored->range, row->digits);
    assert_int_equal(stored->is_exposed, row->is_exposed);
    assert_int_equal(stored->is_set_by_constructor, row->is_set_by_constructor);
}

TEST(an_initial_value_is_not_stored_later)
{
    g_autoptr(Solved) solved =
        solved_new(WORDS("struct S { long *p; }; constexpr S s = {&a}; void f(S *q) { q->p = 0; }"), NULL);
    assert_digits(stored_of(solved, "S::p")->range, ANY);
    assert_digits(stored_of(solved, "S::p")->later, "0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_initial_value_is_not_stored_later)};
    return cmocka_run_group_tests(tests, NULL, NULL) + RUN_ROWS(rows, check_row);
}
