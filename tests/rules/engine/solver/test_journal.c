/* Stored summaries: an analysis that uses them ends as a cold one does, and computes little. */
#include "tests/support/solved.h"
#include "tests/support/testing.h"

/* Three units, of which the second changes. `watched`, in the first, keeps its text. */
typedef struct {
    const char *name, *fixed, *before, *after, *third;
} Change;

#define LOCK_A "pthread_mutex_lock(&a);"
#define LOCK_B "pthread_mutex_lock(&b);"
#define UNLOCK_A "pthread_mutex_unlock(&a);"
#define SHAPES "struct Base { virtual void f(); }; struct Leaf : Base { void f() override; };\n"
#define LEAKY "int f(int x) {" LOCK_A "if (x) return 1;" UNLOCK_A "return 0; }\n"
#define THREADS                                                                                              \
    "extern \"C\" { void *pthread_getspecific(int); int pthread_setspecific(int, void *); void "             \
    "pthread_exit(void *); }\n"
#define SEMAPHORE "extern \"C\" { int sem_wait(void *); int sem_init(void *, int, unsigned); }\n"
#define CONDITION "extern \"C\" int pthread_cond_wait(void *, void *);\n"
/* Makes a function too long for its callers to follow what it stores. */
#define BUSY "h(); h(); h(); h(); h(); h(); h(); h(); h(); h(); h(); h();"
/* Whether a function writes anything at all is in its digest, so `g` must write something from the start. */
#define G_WRITES(stores) "extern int on, off; void g() {" stores "}"
/* The pointer has another target that always writes `on`, so the answer to ASK_WRITERS stays the same. */
#define PASSES_F "void watched() { call(f); } void set() { on = 1; } void other() { call(set); }"
#define MUTEX "struct Mutex { void lock() __attribute__((acquire_capability(\"big\"))); };\n"

static const Change changes[] = {
    {"a callee's callee", "void g(); void f() { g(); } void watched() { f(); }", "void g() { exit(1); }",
     "void g() {" LOCK_A "}", ""},
    {"a callee's condition alone", "void f(int); void watched() { f(1); }",
     "void f(int x) { if (x == 1) exit(1); }", "void f(int x) { if (x == 2) exit(1); }", ""},
    {"a callee that gains a body", "void f(); void watched() { f(); }", "", "void f() { exit(1); }", ""},
    {"what a long callee writes", "int on; void f(); void watched() { on = 0; f(); if (on) exit(1); }",
     "extern int on, off; void h(); void f() { off = 1; h(); h(); h(); h(); h(); h(); h(); h(); h(); h(); "
     "h(); h(); }",
     "extern int on, off; void h(); void f() { on = 1; h(); h(); h(); h(); h(); h(); h(); h(); h(); h(); "
     "h(); h(); }",
     ""},
    {"what a passed function writes",
     "int on; void f(); static void call(void (*p)()) { on = 0; p(); if (on) exit(1); } "
     "void watched() { call(f); }",
     "extern int on, off; void g(); void f() { g(); " LOCK_A "} void g() { off = off + off; }",
     "extern int on, off; void g(); void f() { g(); " LOCK_A "} void g() { on = off + off; }", ""},
    {"a named callee's callee that starts to write",
     "int on; void f(); void watched() { if (on) return; f(); if (on) exit(1); }", G_WRITES("off = 1;"),
     G_WRITES("off = 1; on = 1;"), "void g(), h(); void f() { g(); " BUSY "}"},
    {"a write before the first read", "int on; void f(); void watched() { f(); if (on) exit(1); }",
     G_WRITES("off = 1;"), G_WRITES("off = 1; on = 1;"), "void g(), h(); void f() { g(); " BUSY "}"},
    {"which of two named callees writes",
     "int on; void f(), g(); void watched() { f(); on = 0; g(); if (on) exit(1); }",
     "extern int on, off; void early() { on = 1; } void late() { off = 1; }",
     "extern int on, off; void early() { off = 1; } void late() { on = 1; }",
     "void early(), late(), h(); void f() { early(); " BUSY "} void g() { late(); " BUSY "}"},
    {"a passed function's callee that starts to write",
     "int on; void f(); static void call(void (*p)()) { if (on) return; p(); if (on) exit(1); } " PASSES_F,
     G_WRITES("off = 1;"), G_WRITES("off = 1; on = 1;"),
     "void g(), h(); void k() { g(); " BUSY "} void f() { if (b) exit(2); k(); }"},
    {"a passed function's write before the first read",
     "int on; void f(); static void call(void (*p)()) { p(); if (on) exit(1); }" PASSES_F,
     G_WRITES("off = 1;"), G_WRITES("off = 1; on = 1;"),
     "void g(), h(); void k() { g(); " BUSY "} void f() { if (b) exit(2); k(); }"},
    {"a callee that sets a thread's slot",
     THREADS "int k; void f(); void watched() { if (pthread_getspecific(k)) return; f(); "
             "if (pthread_getspecific(k)) exit(1); }",
     "void f() {}", THREADS "extern int k; void f() { pthread_setspecific(k, &k); }", ""},
    {"a callee that ends its thread", "void f(int); void watched(int x) {" LOCK_A "f(x);" UNLOCK_A "}",
     "void f(int x) {}", THREADS "void f(int x) { if (x) pthread_exit(0); }", ""},
    {"a member of a cycle", "void f(int); void watched(int x) { if (x) f(x); }",
     "void watched(int); void f(int x) {" LOCK_A UNLOCK_A "watched(x); }",
     "void watched(int); void f(int x) {" LOCK_B UNLOCK_A "watched(x); }", ""},
    {"a pointer's target",
     "void (*hook)(); void watched() { hook(); } void f() { exit(1); } void g() { exit(2); }",
     "extern void (*hook)(); void f(); void set() { hook = f; }",
     "extern void (*hook)(); void g(); void set() { hook = g; }", ""},
    {"a passed function", "void f(); void call(void (*p)()) { p(); } void watched() { call(f); }",
     "void f() {" LOCK_A "}", "void f() {" LOCK_B "}", ""},
    {"the order of a table",
     "extern void (*const table[2])(); void watched() { table[0](); } void f() { exit(1); } void g() {" LOCK_A
     "}",
     "void f(), g(); extern void (*const table[2])() = {f, g};",
     "void f(), g(); extern void (*const table[2])() = {g, f};", ""},
    {"a class that is now constructed", SHAPES "void watched(Base *x) { x->f(); }",
     SHAPES "void Base::f() {} int main() { Base x; }", SHAPES "void Base::f() {} int main() { Leaf x; }",
     SHAPES "void Leaf::f() { exit(1); } void other() { new Base; } struct Last : Leaf { Last(); }; "
            "Last::Last() {}"},
    {"the base of an exception",
     "struct Base {}; void f(); void watched() { try { f(); } catch (Base &) {} }",
     "struct Base {}; struct Other {}; struct Bad : Base {}; void f() { throw Bad(); }",
     "struct Base {}; struct Other {}; struct Bad : Other{}; void f() { throw Bad(); }", ""},
    {"the users of one-time set-up",
     "int make() { throw 1; } int watched() { static int x = make(); return x; }",
     "int watched(); void f() { watched(); }",
     "int watched(); void f() { watched(); } void g() { watched(); } void h() { watched(); } void i() { "
     "watched(); }",
     ""},
    {"a lock that an attribute names", MUTEX "void watched(Mutex *m) { m->lock(); }", "",
     "long big; long *f() { return &big; }", ""},
    {"a caller that releases a leak", LEAKY "void watched() {}", "int f(int); void g(int x) { f(x); }",
     "int f(int); void g(int x) { if (f(x))" UNLOCK_A "}", ""},
    {"a leak whose function moves", "int f(int); void watched(int x) { if (f(x))" UNLOCK_A "}", LEAKY,
     "\n\n" LEAKY "void g() {" LOCK_B "}", ""},
    {"a namesake of a callee", "void f() { exit(1); } void watched() { f(); }", "", "void f() { exit(2); }",
     "void f(); void g() { f(); }"},
    {"a namesake of another's callee", "void f(); void watched() { f(); }", "", "void f() { exit(2); }",
     "void f() { exit(1); } void g() { f(); }"},
    {"the program of a callee", "void f(); void watched() { f(); }", "void f() { exit(1); }",
     "void f() { exit(1); } int main() {}", ""},
    {"the count that a semaphore starts at", SEMAPHORE "long s; void watched() { sem_wait(&s); }",
     SEMAPHORE "extern long s; void f() { sem_init(&s, 0, 1); }",
     SEMAPHORE "extern long s; void f() { sem_init(&s, 0, 2); }", ""},
    {"a variable that becomes a monitor's gate", "int busy; void watched() { busy = 0; }",
     CONDITION "extern int busy; void f() { busy = 1; }",
     CONDITION "extern int busy; void f() { while (busy) pthread_cond_wait(&b, &a); busy = 1; }", ""},
    {"a lookup behind a wrapper", "char *f(); char watched() { return *f(); }",
     "char *f() { return getenv(\"A\"); }", "char *f() { static char c; return &c; }", ""},
};

typedef struct {
    char *outcome;   /* every instance, with the digest of its summary and the marks that callers made */
    GBytes *journal; /* earlier and added */
    guint computed, reused;
} Analysis;

static void analysis_clear(Analysis *analysis)
{
    g_free(analysis->outcome);
    g_bytes_unref(analysis->journal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysis, analysis_clear)

static void describe(GString *text, const Instance *instance)
{
    const Summary *summary = &instance->summary;
    g_string_append_printf(text, "%s %" G_GINT64_MODIFIER "x: %u runs, %u settled, applied %d",
                           instance->function->sym ? instance->function->sym->symbol.name : "a choice",
                           instance->digest, instance->runs, summary->settled_count, instance->is_applied);
    for (guint i = 0; i < summary->leak_count; i++)
        g_string_append_printf(text, ", leak %d %d", summary->leaks[i]->is_reached,
                               summary->leaks[i]->is_handed_over);
    g_string_append_c(text, '\n');
}

static Analysis analyse(const char *const *texts, GBytes *earlier)
{
    g_autoptr(Solved) solved = solved_new(texts, earlier);
    Solver *solver = solved->engine->solver;
    solver_summary(solver, solved_function(solved, "watched"));
    for (guint i = 0; i < solver->codebase->body_count; i++)
        solver_summary(solver, solver->codebase->functions->pdata[i]);
    GString *outcome = g_string_new(NULL);
    for (guint i = 0; i < solver->instances->len; i++)
        describe(outcome, solver->instances->pdata[i]);
    Summaries summaries = {0};
    GBytes *journal = solved_finish_journal(solved, earlier, &summaries);
    return (Analysis){g_string_free(outcome, FALSE), journal, summaries.computed, summaries.reused};
}

static void check_change(void **state)
{
    const Change *change = *state;
    const char *before[] = {change->fixed, change->before, change->third, NULL};
    const char *after[] = {change->fixed, change->after, change->third, NULL};
    g_auto(Analysis) first = analyse(before, NULL);
    g_auto(Analysis) cold = analyse(after, NULL);
    assert_string_not_equal(first.outcome, cold.outcome);
    g_auto(Analysis) forth = analyse(after, first.journal);
    assert_string_equal(forth.outcome, cold.outcome);
    g_auto(Analysis) back = analyse(before, cold.journal);
    assert_string_equal(back.outcome, first.outcome);
    g_auto(Analysis) again = analyse(after, forth.journal);
    assert_string_equal(again.outcome, cold.outcome);
    assert_int_equal(again.computed, 0);
    assert_true(g_bytes_equal(again.journal, forth.journal));
}

static const char callers[] =
    "void low(int); void middle(int x) { low(x); } void watched(int x) { middle(x); }\n"
    "void apart() {" LOCK_A "exit(1); }";
static const char low[] = "void low(int x) { if (x) exit(1); }";

static guint computed_after(const char *edited)
{
    g_auto(Analysis) first = analyse((const char *[]){callers, low, NULL}, NULL);
    g_auto(Analysis) second = analyse((const char *[]){callers, edited, NULL}, first.journal);
    assert_int_equal(second.computed + second.reused, first.computed);
    return second.computed;
}

static void a_change_is_followed_up_as_far_as_summaries_differ(void **state)
{
    (void)state;
    assert_int_equal(computed_after(low), 0);
    assert_int_equal(computed_after("\n\nvoid low(int x) { if (x) exit(1); }"), 0);
    assert_int_equal(computed_after("void low(int x) { if (x) exit(2); }"), 1);
    assert_int_equal(computed_after("void low(int x) { if (!x) exit(1); }"), 3);
}

static void a_journal_that_is_cut_short_changes_nothing(void **state)
{
    (void)state;
    const char *texts[] = {callers, low, NULL};
    g_auto(Analysis) whole = analyse(texts, NULL);
    for (gsize size = 0; size < g_bytes_get_size(whole.journal); size += 37) {
        g_autoptr(GBytes) start = g_bytes_new(g_bytes_get_data(whole.journal, NULL), size);
        g_auto(Analysis) cut = analyse(texts, start);
        assert_string_equal(cut.outcome, whole.outcome);
        assert_true(cut.computed > 0);
    }
}

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(changes) + 2] = {
        cmocka_unit_test(a_change_is_followed_up_as_far_as_summaries_differ),
        cmocka_unit_test(a_journal_that_is_cut_short_changes_nothing),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++)
        tests[i + 2] = (struct CMUnitTest){changes[i].name, check_change, NULL, NULL, (void *)&changes[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
