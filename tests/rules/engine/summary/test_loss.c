/* A bound enters nothing in the ledger at its size, and its loss just past that. */
#include "rules/engine/query/reach.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

/* In `source`, the text between each pair of backquotes is repeated, with # standing for 1, 2 and so on. */
typedef struct {
    const char *name;
    Loss loss;
    guint bound;
    const char *source;
} Row;

#define LOCK(lock) "pthread_mutex_lock(&" lock ");"
#define UNLOCK(lock) "pthread_mutex_unlock(&" lock ");"
#define USE(lock) LOCK(lock) UNLOCK(lock)
#define TARGETS                                                                                              \
    "`static void g#() {" USE("a") "}` static void (*hook)(); void pick(int x) {`if (x == #) hook = g#;`}"

static const Row rows[] = {
    {"locks held at once", LOSS_HOLDS, 12, "`long m#;` void f() {`" LOCK("m#") "``" UNLOCK("m#") "`}"},
    {"locks reached", LOSS_TAKES, 512, "`long m#;` void f() {`" USE("m#") "`}"},
    {"arguments", LOSS_ARGUMENTS, 15,
     "void g(int x`, int x#`) { if (x) exit(1); } void f(int x) { g(x`, #`); }"},
    {"pointers on the way to a lock", LOSS_LOCK_NAME, 2,
     "struct Node { Node *next; long m; }; void f(Node *p) {" USE("p`->next`->m") "}"},
    {"places of one hazard", LOSS_PLACES, 8,
     "static void g(int x) { if (x) exit(1); } void f(int x) {" LOCK("a") "`g(x == #);`" UNLOCK("a") "}"},
    {"targets of a call", LOSS_WIDE, 12, TARGETS "void f() { hook(); }"},
    {"targets that uses of statics are followed through", LOSS_REACH, 2, TARGETS "void f() { hook(); }"},
};

static char *expand(const char *source, guint count)
{
    g_auto(GStrv) parts = g_strsplit(source, "`", -1);
    GString *text = g_string_new(NULL);
    for (guint i = 0; parts[i]; i++) {
        g_auto(GStrv) pieces = g_strsplit(parts[i], "#", -1);
        for (guint turn = 1; turn <= (i % 2 ? count : 1); turn++) {
            g_autofree char *number = g_strdup_printf("%u", turn);
            g_autofree char *piece = g_strjoinv(number, pieces);
            g_string_append(text, piece);
        }
    }
    return g_string_free(text, FALSE);
}

static bool has_loss(const Row *row, guint count)
{
    g_autofree char *source = expand(row->source, count);
    g_autoptr(Solved) solved = solved_new(WORDS(source), NULL);
    Function *function = solved_function(solved, "f");
    solver_summary(solved->engine->solver, function);
    reach_from(solved->engine, function);
    return function->losses >> row->loss & 1;
}

static void check_bound(void **state)
{
    const Row *row = *state;
    assert_false(has_loss(row, row->bound));
    assert_true(has_loss(row, row->bound + 1));
}

static guint lost_by_caller(guint locks)
{
    g_autofree char *source = expand("`long m#;` void g() {`" USE("m#") "`} void f() { g(); }", locks);
    g_autoptr(Solved) solved = solved_new(WORDS(source), NULL);
    return solver_summary(solved->engine->solver, solved_function(solved, "f"))->lost;
}

TEST(a_caller_lacks_what_its_callee_lost)
{
    assert_int_equal(lost_by_caller(512), 0);
    assert_int_equal(lost_by_caller(513), LOST_TAKES);
}

TEST(every_loss_has_a_text)
{
    for (Loss loss = 0; loss < LOSS_COUNT; loss++)
        assert_non_null(loss_text(loss));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_caller_lacks_what_its_callee_lost),
        cmocka_unit_test(every_loss_has_a_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + RUN_ROWS(rows, check_bound);
}
