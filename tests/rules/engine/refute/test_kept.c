/* Kept searches: an analysis that uses them looks as a cold one does, and replays little. */
#include "rules/rules.h"
#include "rules/support/verdict.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

/* Two units, of which the second changes. */
typedef struct {
    const char *name;
    void (*rule)(Reporter *reporter);
    const char *fixed, *before, *after;
} Change;

#define LOCK "pthread_mutex_lock(&a);"
#define UNLOCK "pthread_mutex_unlock(&a);"
#define HOLDING(body) "void f(int x) {" LOCK body UNLOCK "}"
#define HANDLER(body) "__attribute__((destructor)) static void stop() {" body LOCK UNLOCK "}\n"
#define HIDDEN "__attribute__((visibility(\"hidden\"))) "
#define SET_UP "void set_up() { static int once = (pthread_mutex_lock(&a), pthread_mutex_unlock(&a)); }"
#define BUSY "b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++;"
#define THREADS                                                                                              \
    "extern \"C\" { int pthread_create(long *, void *, void *(*)(void *), void *), pthread_join(long, void " \
    "*); }"
#define WORKER(body) "extern int done; void *work(void *) {" body "return 0; }"
#define STORES(body) "extern int on, off; void k() {" body "} void g() { k(); " BUSY "}"
#define SHAPES                                                                                               \
    "struct Base { virtual int n(); }; struct Middle : Base { int n() override; };"                          \
    "struct Other : Base { int n() override; };"
#define LEAF(base) "struct Leaf : " base " { int n() override { return 9; } }; void more() { new Leaf; }"
#define THROUGH(name)                                                                                        \
    "struct Box {}; static Box *p; void set() { p = (Box *)&" name                                           \
    "; } void g() { pthread_mutex_lock((long *)p); pthread_mutex_unlock((long *)p); }"
#define NODE "struct Node { Node *next; }; extern " HIDDEN "Node *head;"

static const Change changes[] = {
    {"the holder's body", exit_deadlock, HANDLER(""), HOLDING("if (x > 8) exit(1);"),
     HOLDING("if (x > 9) exit(1);")},
    {"a body on the way", exit_deadlock, HANDLER("") "void g(int);" HOLDING("g(x);"),
     "void g(int x) { if (x > 8) exit(1); }", "void g(int x) { if (x > 9) exit(1); }"},
    {"the summary of a call beside the way", exit_deadlock,
     HANDLER("") "int limit();" HOLDING("if (x > limit()) exit(1);"), "int limit() { return 8; }",
     "int limit() { return 9; }"},
    {"what a call beside the way writes", exit_deadlock,
     "int on, off; void g();" HANDLER("") HOLDING("on = 5; g(); if (x > on) exit(1);"), STORES("off = 1;"),
     STORES("off = 1; on = 1;")},
    {"the values that other code stores", exit_deadlock,
     HIDDEN "int mode;" HANDLER("") HOLDING("if (mode == 3) exit(1);"),
     "extern " HIDDEN "int mode; void set() { mode = 2; }",
     "extern " HIDDEN "int mode; void set() { mode = 3; }"},
    {"an initial value", exit_deadlock,
     "extern const int limit;" HANDLER("") HOLDING("if (x > limit) exit(1);"), "extern const int limit = 8;",
     "extern const int limit = 9;"},
    {"the order of a table", exit_deadlock,
     "extern int (*const table[2])(); int low() { return 8; } int high() { return 9; }" HANDLER("")
         HOLDING("if (x > table[0]()) exit(1);"),
     "int low(), high(); extern int (*const table[2])() = {low, high};",
     "int low(), high(); extern int (*const table[2])() = {high, low};"},
    {"the overriders below a pointer's class", exit_deadlock,
     SHAPES "int Base::n() { return 1; } int Middle::n() { return 8; }"
            "int Other::n() { return 2; } Middle *middle; void make() { new Base; new Middle; new Other; }"
            "static void g(Base *base, int x) { if (x > base->n()) exit(1); }" HANDLER("")
                HOLDING("g(middle, x);"),
     SHAPES LEAF("Other"), SHAPES LEAF("Middle")},
    {"a call off the way that stops returning", exit_deadlock,
     "void g();" HANDLER("") "void f(int x, int y) {" LOCK "if (x > y) exit(1);" UNLOCK "g(); }",
     "void g() { if (b) exit(2); exit(3); }", "void g() { if (b) exit(2); if (a) exit(3); }"},
    {"the variable that a pointer leads to", self_deadlock,
     "void g(); void k() { if (b) {" LOCK UNLOCK "} else g(); }" HOLDING("k();"), THROUGH("a"), THROUGH("b")},
    {"the users of one-time set-up", self_deadlock, SET_UP HOLDING("set_up();"), "",
     "void set_up(); void g() { set_up(); } void h() { set_up(); } void i() { set_up(); }"},
    {"set-up that a caller has run", self_deadlock, SET_UP HIDDEN HOLDING("set_up();"),
     "void set_up();" HIDDEN "void f(int); void g() { f(1); set_up(); }",
     "void set_up();" HIDDEN "void f(int); void g() { set_up(); f(1); }"},
    {"set-up that a call on the way has run", self_deadlock,
     SET_UP "void g(); void f() { g();" LOCK "set_up();" UNLOCK "}",
     "void set_up(), h(); void k() { h(); } void l() { set_up(); } void g() { k();" LOCK UNLOCK BUSY "}",
     "void set_up(), h(); void k() { set_up(); } void l() { h(); } void g() { k();" LOCK UNLOCK BUSY "}"},
    {"a flag that becomes the head of a list", self_deadlock,
     NODE "Node *head; static void fill() { if (!head) {" LOCK "head = new Node;" UNLOCK
          "} }" HOLDING("fill();"),
     NODE "void pop() { head = head->next; } void clear() { head = 0; }",
     NODE "void pop() { head = head->next; if (b) head = 0; }"},
    {"what a failed take gives", self_deadlock,
     "int *find(); void f() { if (find()) {" UNLOCK "return; }" LOCK UNLOCK "}",
     "int *entry, has(); int *find() {" LOCK "if (has()) return entry;" UNLOCK "return 0; }",
     "int *entry, has(); int *find() {" LOCK "if (has()) return entry; return 0; }"},
    {"a thread that says that it is done", join_deadlock,
     THREADS "int done; long t; void *work(void *); void start() { pthread_create(&t, 0, work, 0); }" HOLDING(
         "if (done) pthread_join(t, 0);"),
     WORKER(LOCK UNLOCK "done = 1;"), WORKER("done = 1;" LOCK UNLOCK)},
    {"a caller's argument", exit_deadlock, HANDLER("") HIDDEN HOLDING("if (x) exit(1);"),
     HIDDEN "void f(int); void g() { f(b); }", HIDDEN "void f(int); void g() { f(!getenv(\"A\")); }"},
    {"what an earlier handler writes", exit_deadlock,
     "int on, off;" HANDLER("if (on + off)") HOLDING("on = off = 0; exit(1);"),
     "extern int on; long other; __attribute__((destructor)) static void first() { other = 1; }",
     "extern int on; long other; __attribute__((destructor)) static void first() { on = 1; }"},
};

typedef struct {
    char *looks;
    GBytes *journal; /* earlier and added */
    LookCosts costs;
} Analysis;

static void analysis_clear(Analysis *analysis)
{
    g_free(analysis->looks);
    g_bytes_unref(analysis->journal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysis, analysis_clear)

static void describe(GString *text, const Look *look)
{
    const Spark *trigger = &look->trigger;
    g_string_append_printf(text, "refuted %d, evidence %" G_GINT64_MODIFIER "x, %u steps, line %u: %s;",
                           look->is_refuted, (guint64)look->evidence, look->steps,
                           trigger->function ? trigger->place.line : 0, trigger->text);
    for (const Trace *step = look->effect.path; step; step = step->next)
        g_string_append_printf(text, " %u", step->op ? step->op->place.column : 0);
    g_string_append_c(text, '\n');
}

static Analysis analyse_solved(void (*rule)(Reporter *reporter), const Solved *solved, GBytes *earlier)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    Looker *looker = looker_new(solved->engine, evidence_doubt, false);
    Reporter reporter = reporter_new(solved->engine, looker, "rule", LEVEL_ERROR);
    reporter.candidates = candidates;
    rule(&reporter);
    GString *looks = g_string_new(NULL);
    for (guint i = 0; i < candidates->len; i++)
        describe(looks, &g_array_index(candidates, Candidate, i).look);
    LookCosts costs = looker_costs(looker);
    reporter_clear(&reporter);
    looker_free(looker);
    return (Analysis){g_string_free(looks, FALSE), solved_finish_journal(solved, earlier, &(Summaries){0}),
                      costs};
}

static Analysis analyse(void (*rule)(Reporter *reporter), const char *fixed, const char *text,
                        GBytes *earlier)
{
    g_autoptr(Solved) solved = solved_new((const char *[]){fixed, text, NULL}, earlier);
    return analyse_solved(rule, solved, earlier);
}

static void check_change(void **state)
{
    const Change *change = *state;
    g_auto(Analysis) first = analyse(change->rule, change->fixed, change->before, NULL);
    g_auto(Analysis) cold = analyse(change->rule, change->fixed, change->after, NULL);
    assert_true(first.costs.replayed && cold.costs.replayed);
    assert_string_not_equal(first.looks, cold.looks);
    g_auto(Analysis) forth = analyse(change->rule, change->fixed, change->after, first.journal);
    assert_string_equal(forth.looks, cold.looks);
    g_auto(Analysis) back = analyse(change->rule, change->fixed, change->before, cold.journal);
    assert_string_equal(back.looks, first.looks);
    g_auto(Analysis) again = analyse(change->rule, change->fixed, change->after, forth.journal);
    assert_string_equal(again.looks, cold.looks);
    assert_int_equal(again.costs.replayed, 0);
    assert_true(g_bytes_equal(again.journal, forth.journal));
}

#define LOW "void low(int x) { if (x > 8) exit(1); }"
static const char holders[] =
    HANDLER("") "void low(int);" HOLDING("low(x);") "\nvoid apart() {" LOCK "exit(1); }";

static guint replayed_after(const char *edited)
{
    g_auto(Analysis) first = analyse(exit_deadlock, holders, LOW, NULL);
    g_auto(Analysis) cold = analyse(exit_deadlock, holders, edited, NULL);
    g_auto(Analysis) warm = analyse(exit_deadlock, holders, edited, first.journal);
    assert_string_equal(warm.looks, cold.looks);
    assert_int_equal(warm.costs.replayed + warm.costs.reused, 2);
    return warm.costs.replayed;
}

static void only_the_ways_that_an_edit_touches_are_replayed(void **state)
{
    (void)state;
    assert_int_equal(replayed_after(LOW), 0);
    assert_int_equal(replayed_after("\n\n" LOW), 0);
    assert_int_equal(replayed_after(LOW "int n; void more() { n++; pthread_mutex_lock(&b); }"), 0);
    assert_int_equal(replayed_after("void low(int x) { if (x > 9) exit(1); }"), 1);
}

static void a_journal_that_is_cut_short_changes_nothing(void **state)
{
    (void)state;
    g_auto(Analysis) whole = analyse(exit_deadlock, holders, LOW, NULL);
    for (gsize size = 0; size < g_bytes_get_size(whole.journal); size += 97) {
        g_autoptr(GBytes) start = g_bytes_new(g_bytes_get_data(whole.journal, NULL), size);
        g_auto(Analysis) cut = analyse(exit_deadlock, holders, LOW, start);
        assert_string_equal(cut.looks, whole.looks);
        assert_true(cut.costs.replayed > 0);
    }
}

static bool has_time_left(const Pace *pace)
{
    return (*(gint *)pace->data)-- > 0;
}

static void a_search_that_was_stopped_is_not_kept(void **state)
{
    (void)state;
    g_auto(Analysis) cold = analyse(exit_deadlock, holders, LOW, NULL);
    gint allowed = 0;
    for (bool has_stopped = true; has_stopped; allowed++) {
        g_autoptr(Solved) solved = solved_new((const char *[]){holders, LOW, NULL}, NULL);
        gint left = allowed;
        Pace pace = {.may_go_on = has_time_left, .data = &left};
        solved->engine->solver->options.pace = &pace;
        solved->engine->solver->options.asserts = false;
        g_auto(Analysis) stopped = analyse_solved(exit_deadlock, solved, NULL);
        g_auto(Analysis) warm = analyse(exit_deadlock, holders, LOW, stopped.journal);
        assert_string_equal(warm.looks, cold.looks);
        has_stopped = pace.has_stopped;
    }
    assert_true(allowed > 2);
}

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(changes) + 3] = {
        cmocka_unit_test(only_the_ways_that_an_edit_touches_are_replayed),
        cmocka_unit_test(a_search_that_was_stopped_is_not_kept),
        cmocka_unit_test(a_journal_that_is_cut_short_changes_nothing),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++)
        tests[i + 3] = (struct CMUnitTest){changes[i].name, check_change, NULL, NULL, (void *)&changes[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
