/* Whether `event` has returned by the time that `point` is entered. */
#include "rules/engine/query/order.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

typedef struct {
    const char *name, *source;
    Order expected;
} Row;

#define THREAD "extern \"C\" int pthread_create(long *, void *, void *(*)(void *), void *);"
#define AT_LOAD "__attribute__((constructor)) static void load()"

static const Row rows[] = {
    {"before", "int main() { event(); point(); }", ORDER_ALWAYS},
    {"after", "int main() { point(); event(); }", ORDER_NEVER},
    {"on the other branch", "int main() { if (maybe()) event(); else point(); }", ORDER_NEVER},
    {"on one branch before", "int main() { if (maybe()) event(); point(); }", ORDER_UNKNOWN},
    {"on both branches before",
     "void g() { event(); } int main() { if (maybe()) event(); else g(); point(); }", ORDER_ALWAYS},
    {"later in a loop", "int main() { while (maybe()) { point(); event(); } }", ORDER_UNKNOWN},
    {"between two calls", "int main() { point(); event(); point(); }", ORDER_UNKNOWN},
    {"in a callee that may skip it", "void g() { if (maybe()) event(); } int main() { g(); point(); }",
     ORDER_LIKELY},
    {"in a callee that does not return",
     "[[noreturn]] void g() { event(); exit(1); } int main() { if (maybe()) g(); point(); }", ORDER_NEVER},
    {"in a caller's caller", "void g() { point(); } int main() { event(); g(); }", ORDER_ALWAYS},
    {"in a local static's initialiser",
     "void g() { static int n = (event(), maybe()); } int main() { g(); point(); }", ORDER_ALWAYS},
    {"at load time", AT_LOAD "{ event(); } int main() { point(); }", ORDER_ALWAYS},
    {"perhaps at load time", AT_LOAD "{ if (maybe()) event(); } int main() { point(); }", ORDER_LIKELY},
    {"in main, after load time", AT_LOAD "{ point(); } int main() { event(); }", ORDER_NEVER},
    {"in another exported function", "void start() { event(); } void use() { point(); }", ORDER_UNKNOWN},
    {"in the same exported function", "void use() { event(); point(); }", ORDER_ALWAYS},
    {"later in an exported function", "void use() { point(); event(); }", ORDER_UNKNOWN},
    {"on another thread",
     THREAD "void *run(void *) { event(); return 0; }"
            "int main() { long id; pthread_create(&id, 0, run, 0); point(); }",
     ORDER_UNKNOWN},
    {"in the constructor, before the destructor",
     "struct S { S(); ~S(); }; S::S() { event(); } S::~S() { point(); }", ORDER_ALWAYS},
    {"in one of two constructors",
     "struct S { S(); S(int); ~S(); }; S::S() { event(); } S::S(int) {} S::~S() { point(); }", ORDER_UNKNOWN},
    {"in a try block, before its clause",
     "void risk(); int main() { try { risk(); event(); risk(); } catch (...) { point(); } }", ORDER_UNKNOWN},
};

static Solved *solve(const char *text)
{
    g_autofree char *source = g_strconcat(
        "int maybe(); static void event() { maybe(); } static void point() { maybe(); }", text, NULL);
    return solved_new(WORDS(source), NULL);
}

static Moment moment(const Solved *solved, const char *name)
{
    return (Moment){solved_function(solved, name), NULL};
}

static void check_row(void **state)
{
    const Row *row = *state;
    g_autoptr(Solved) solved = solve(row->source);
    assert_int_equal(already_ran(solved->engine, moment(solved, "event"), moment(solved, "point")),
                     row->expected);
}

TEST(a_path_counts_what_its_own_steps_have_passed)
{
    g_autoptr(Solved) solved = solve("void stop() { if (maybe()) exit(1); }"
                                     "void early() { stop(); } void late() { event(); stop(); }"
                                     "int main() { early(); late(); }");
    Engine *engine = solved->engine;
    const Trace *early = engine_effect(engine, solved_function(solved, "early"), EFFECT_EXIT)->path;
    const Trace *late = engine_effect(engine, solved_function(solved, "late"), EFFECT_EXIT)->path;
    assert_int_equal(ran_before_end(engine, moment(solved, "event"), early), ORDER_NEVER);
    assert_int_equal(ran_before_end(engine, moment(solved, "event"), late), ORDER_ALWAYS);
}

TEST(all_callers_are_known_only_if_none_is_out_of_sight)
{
    g_autoptr(Solved) solved = solve("void use() { point(); point(); } void other() { point(); use(); }");
    g_autoptr(GPtrArray) callers = all_callers(solved->engine, solved_function(solved, "point"));
    assert_int_equal(callers->len, 2);
    assert_null(all_callers(solved->engine, solved_function(solved, "use")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_counts_what_its_own_steps_have_passed),
        cmocka_unit_test(all_callers_are_known_only_if_none_is_out_of_sight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + RUN_ROWS(rows, check_row);
}
