/* Write sets, and what the call graph puts in a function's. */
#include "rules/engine/program/writes.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

/* Enough for several pages. */
enum { SYM_COUNT = 1000 };

static const Writes *multiples_of(Codebase *codebase, Sym *syms, guint step)
{
    const Writes *writes = NULL;
    for (guint i = 0; i < SYM_COUNT; i += step)
        writes = writes_add(codebase, writes, &syms[i]);
    return writes;
}

TEST(a_join_has_exactly_the_members_of_both)
{
    static Sym syms[SYM_COUNT];
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(Key));
    Codebase codebase = {.arena = arena, .written = written};
    const Writes *all = multiples_of(&codebase, syms, 1);
    static const guint steps[][2] = {{2, 3}, {7, 600}, {600, 7}, {300, 999}, {64, 256}};
    for (gsize row = 0; row < G_N_ELEMENTS(steps); row++) {
        const Writes *left = multiples_of(&codebase, syms, steps[row][0]);
        const Writes *both = writes_join(arena, left, multiples_of(&codebase, syms, steps[row][1]));
        for (guint i = 0; i < SYM_COUNT; i++) {
            assert_int_equal(writes_include(left, &syms[i]), i % steps[row][0] == 0);
            assert_int_equal(writes_include(both, &syms[i]),
                             i % steps[row][0] == 0 || i % steps[row][1] == 0);
        }
        assert_ptr_equal(writes_join(arena, left, both), both);
        assert_ptr_equal(writes_join(arena, all, both), all);
        assert_ptr_equal(writes_join(arena, NULL, both), both);
    }
}

TEST(unnamed_writes_include_no_symbol_and_survive_a_join)
{
    static Sym sym;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(Key));
    Codebase codebase = {.arena = arena, .written = written};
    const Writes *named = writes_of_sym(&codebase, &sym);
    const Writes *unknown = writes_add_unnamed(arena, NULL, WRITES_UNKNOWN);
    assert_false(writes_name_any(unknown) || writes_include(unknown, &sym));
    const Writes *both = writes_join(arena, named, unknown);
    assert_true(writes_include(both, &sym) && writes_have(both, WRITES_UNKNOWN));
    assert_false(writes_have(both, WRITES_BY_POINTER) || writes_have(named, WRITES_UNKNOWN));
    assert_false(writes_include(both, NULL) || writes_include(NULL, &sym));
}

/* `expected` lists what `f` may write. */
typedef struct {
    const char *name, *source, *expected;
} Row;

static const Row rows[] = {
    {"a read", "int f() { return x + y; }", ""},
    {"a local", "int f() { int x = 1; return ++x; }", ""},
    {"a store", "void f() { x = y; }", "x "},
    {"a field of any object", "void f(Box *box) { box->size++; }", "Box::size "},
    {"a callee's callee", "void h() { y = 1; } void g() { h(); } void f() { g(); }", "y "},
    {"a caller", "void f() { x = 1; } void g() { y = 1; f(); }", "x "},
    {"a cycle", "void g(); void f() { x = 1; g(); } void g() { y = 1; f(); }", "x y "},
    {"an overrider",
     "struct Job { virtual void run() {} }; struct Own : Job { void run() override { y = 1; } };"
     "Job *make() { return new Own; } void f(Job *job) { job->run(); }",
     "y "},
    {"a pointer's target", "void g() { y = 1; } static void (*hook)() = g; void f() { hook(); }", "y "},
    {"a bare pointer", "void f(int *p) { *p = 1; }", "pointer "},
    {"an address that is handed out", "void fill(int *); void f() { fill(&x); }", "x unknown "},
    {"an address that is only read", "int peek(const int *p) { return *p; } void f() { peek(&x); }", ""},
};

static void check_row(void **state)
{
    const Row *row = *state;
    g_autofree char *source =
        g_strconcat("int x, y; struct Box { int size; }; int use(Box *box) { return x + y + box->size; }",
                    row->source, NULL);
    g_autoptr(Solved) solved = solved_new(WORDS(source), NULL);
    const Writes *writes = solved_function(solved, "f")->writes;
    g_autoptr(GString) found = g_string_new(NULL);
    static const char *const names[] = {"x", "y", "Box::size"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (writes_include(writes, solved_sym(solved, names[i])))
            g_string_append_printf(found, "%s ", names[i]);
    g_string_append(found, writes_have(writes, WRITES_BY_POINTER) ? "pointer " : "");
    g_string_append(found, writes_have(writes, WRITES_UNKNOWN) ? "unknown " : "");
    assert_string_equal(found->str, row->expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_join_has_exactly_the_members_of_both),
        cmocka_unit_test(unnamed_writes_include_no_symbol_and_survive_a_join),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + RUN_ROWS(rows, check_row);
}
