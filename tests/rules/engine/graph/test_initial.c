/* What statics start with. Each source has a function `f` that returns the content in question. */
#include "rules/engine/graph/initial.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

static const Term *address_of(Terms *terms, const Function *function, guint32 id)
{
    const Value *value = &function->body.values[id];
    if (value->kind == VALUE_GLOBAL)
        return term_global(terms, function->syms[value->symbol]);
    const Term *whole = address_of(terms, function, value->left);
    return value->kind == VALUE_FIELD
               ? term_field(terms, whole, function->syms[value->symbol])
               : term_element(terms, whole, term_constant(terms, function->body.values[value->right].number));
}

static const Term *content_in(const Solved *solved, const char *name)
{
    const Function *function = solved_function(solved, name);
    const Value *load = &function->body.values[function->body.ops[function->body.op_count - 1].value];
    assert_int_equal(load->kind, VALUE_LOAD);
    Terms *terms = solved->engine->solver->terms;
    return initial_content(solved->engine->codebase, terms, address_of(terms, function, load->left));
}

enum { UNKNOWN = -99 };

static gint64 number_in(const char *const *texts)
{
    g_autoptr(Solved) solved = solved_new(texts, NULL);
    const Term *content = content_in(solved, "f");
    assert_true(!content || content->kind == TERM_CONSTANT);
    return content ? content->number : UNKNOWN;
}

#define NUMBER(...) number_in((const char *[]){__VA_ARGS__, NULL})
#define PAIR "struct Pair { int x; char name[4]; double weight; int y[2]; };"

static void constants_and_zeros_are_known(void **state)
{
    (void)state;
    assert_int_equal(NUMBER("static int n = 3; int f() { return n; }"), 3);
    assert_int_equal(NUMBER("int f() { static int n; return n; }"), 0);
    assert_int_equal(NUMBER("extern int n; int f() { return n; }", "int n = -4;"), -4);
    assert_int_equal(NUMBER(PAIR "Pair p; int f() { return p.y[1]; }"), 0);
    assert_int_equal(NUMBER(PAIR "Pair p[3] = {{}, {1, \"a\", 0.5, {2, 7}}}; int f() { return p[1].y[1]; }"),
                     7);
    assert_int_equal(NUMBER(PAIR "Pair p[3] = {{1}}; int f() { return p[2].x; }"), 0);
}

static void what_is_in_doubt_is_not_known(void **state)
{
    (void)state;
    assert_int_equal(NUMBER("extern int n; int f() { return n; }"), UNKNOWN);
    assert_int_equal(NUMBER("extern \"C\" int n; int f() { return n; }"), UNKNOWN);
    assert_int_equal(NUMBER("__attribute__((weak)) int n = 1; int f() { return n; }"), UNKNOWN);
    assert_int_equal(NUMBER("int g(); int n = (g(), 1); int f() { return n; }"), UNKNOWN);
    assert_int_equal(NUMBER("extern int m; int n[] = {1, m}; int f() { return n[0]; }"), UNKNOWN);
    assert_int_equal(NUMBER("int n = 1; int f() { return n; }", "int n;"), UNKNOWN);
    assert_int_equal(NUMBER("union { int x, y; } u = {1}; int f() { return u.y; }"), UNKNOWN);
    assert_int_equal(NUMBER("struct { union { int x, y; }; } u = {1}; int f() { return u.y; }"), UNKNOWN);
    assert_int_equal(NUMBER("struct S { int x, y = 2; } s[2] = {}; int f() { return s[1].y; }"), UNKNOWN);
    assert_int_equal(NUMBER(PAIR "Pair p = {1, \"a\"}; char f() { return p.name[0]; }"), UNKNOWN);
    assert_int_equal(NUMBER("int n[] = {1, 2, 3}; int f() { return (n + 1)[1]; }"), UNKNOWN);
    assert_int_equal(NUMBER("int n[] = {1, 2, 3}; int f() { return *n; }"), UNKNOWN);
}

static void pointers_name_their_targets(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solved_new(
        (const char *[]){"void run() {} struct { long *lock; void (*code)(); const char *names[3]; } s = "
                         "{&a, run, {\"ab\", \"a\" \"\\x62\", \"c\"}};"
                         "auto lock() { return s.lock; } auto code() { return s.code; } auto first() { "
                         "return s.names[0]; }"
                         "auto second() { return s.names[1]; } auto third() { return s.names[2]; }",
                         NULL},
        NULL);
    assert_string_equal(content_in(solved, "lock")->sym->symbol.name, "a");
    assert_ptr_equal(content_in(solved, "code")->function, solved_function(solved, "run"));
    assert_true(term_is_string(content_in(solved, "first")));
    assert_ptr_equal(content_in(solved, "first"), content_in(solved, "second"));
    assert_ptr_not_equal(content_in(solved, "first"), content_in(solved, "third"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_and_zeros_are_known),
        cmocka_unit_test(what_is_in_doubt_is_not_known),
        cmocka_unit_test(pointers_name_their_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
