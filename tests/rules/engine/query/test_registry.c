/* The order of exit handlers. */
#include "tests/support/solved.h"
#include "tests/support/testing.h"

static void statics_with_the_lowest_priority_end_last(void **state)
{
    (void)state;
    g_autoptr(Solved) solved = solved_new(
        (const char *[]){"struct S { S(); ~S(); }; S plain; S late __attribute__((init_priority(300)));\n"
                         "[[gnu::init_priority(100 + 1)]] S early; S newest;",
                         NULL},
        NULL);
    static const char *const order[] = {"newest", "plain", "late", "early"};
    assert_int_equal(solved->engine->handlers->len, G_N_ELEMENTS(order));
    for (gsize i = 0; i < G_N_ELEMENTS(order); i++)
        assert_string_equal(((const ExitHandler *)solved->engine->handlers->pdata[i])->object->symbol.name,
                            order[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(statics_with_the_lowest_priority_end_last)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
