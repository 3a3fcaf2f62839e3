/* What the second look makes of a rule's only candidate. */
#include "rules/rules.h"
#include "rules/support/verdict.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

#include <string.h>

/* `expected` is as spell_look writes it. */
typedef struct {
    const char *name;
    void (*rule)(Reporter *reporter);
    const char *source, *expected;
} Row;

#define LOCK "pthread_mutex_lock(&a);"
#define UNLOCK "pthread_mutex_unlock(&a);"
#define USE LOCK UNLOCK
#define HOLDING(body) "void f(int x) {" LOCK body UNLOCK "}"
#define HANDLER "__attribute__((destructor)) static void stop() {" USE "}\n"
#define FOPEN "extern \"C\" void *fopen(const char *, const char *);"
#define STRCMP "extern \"C\" int strcmp(const char *, const char *);"
#define SYSTEM(text) "\n# 1 \"system.h\" 1 3\n" text "\n# 1 \"own.cpp\" 2\n"
#define STREAM SYSTEM("namespace std { struct basic_ios { basic_ios(); bool fail() const, tie() const; }; }")
#define DESTROYING(body) "struct S { ~S(); }; S::~S() {" body "}"
#define REGEX                                                                                                \
    SYSTEM("namespace std { struct basic_string {}; struct basic_regex { basic_regex(const basic_string "    \
           "&); }; }")
/* A job of the class that is named passes its work on to one of the next. */
#define RELAY(name, body)                                                                                    \
    "struct " name " { virtual void run() {} }; struct Other" name " : " name                                \
    " { void run() override {" body "} };" name " *the" name "; void pick" name "(int x) { the" name         \
    " = x ? new " name " : new Other" name "; }"
#define TWO_RELAYS FOPEN RELAY("A", "if (!fopen(\"x\", \"r\")) throw 1;") RELAY("B", "theA->run();")
#define COUNT "static int n; void count(int x) { n += x; }"
#define SET_UP                                                                                               \
    "static void set_up() { static int once = (pthread_mutex_lock(&a), pthread_mutex_unlock(&a)); }"
#define SWITCHED                                                                                             \
    "static int on; void turn(int x) { on = x; } static void in() { if (on)" LOCK                            \
    "} static void out() { if (on)" UNLOCK "}"
#define TEN(text) text text text text text text text text text text
/* `set` is too long for its callers' summaries to follow what it stores. */
#define SET_MODE                                                                                             \
    "static int mode; void h(); static void set(int x) {" TEN(                                               \
        "h(); h();") "mode = x; } void reset(int x) { set(x); }"

static const Row triggers[] = {
    {"no test", self_deadlock, "void g() {" USE "}" HOLDING("g();"), "supported always: on every call"},
    {"an exported function's argument", exit_deadlock, HANDLER HOLDING("\nif (x > 8) exit(1);"),
     "supported outside at f+1: when argument 1 of f is above 8"},
    {"a failure in a callee", exit_deadlock,
     HANDLER FOPEN "static void g() {\n\nif (!fopen(\"x\", \"r\")) exit(1); }" HOLDING("g();"),
     "supported outside at g+2: when fopen fails"},
    {"a text that a call has read", exit_deadlock,
     HANDLER STRCMP "extern \"C\" long read(int, void *, unsigned long);" HOLDING(
         "char word[8]; read(0, word, 8);\nif (strcmp(word, \"go\")) exit(1);"),
     "supported outside at f+1: when this test of what read gives fails"},
    {"a model", exit_deadlock, HANDLER "extern \"C\" int clBuildProgram();" HOLDING("\nclBuildProgram();"),
     "supported outside at f+1: when clBuildProgram exits [model]"},
    {"the program's own data", exit_deadlock, HANDLER COUNT HOLDING("\nif (n < 0) exit(1);"),
     "plausible invariant at f+1: only if 'n' is below 0 [invariant]"},
    {"own data that one callee tests, and another throws on", throwing_dealloc,
     COUNT "static int status() { return n ? 2 : 0; } static void check(int s) { if (s) throw 1; }"
           "struct S { ~S(); }; S::~S() { check(status()); }",
     "plausible invariant at status+0: only if 'n' is not 0 [invariant]"},
    {"own data that main sets", throwing_dealloc,
     "static int lost; void lose() { lost = 1; }" DESTROYING(
         "if (lost) throw 1;") "int main() { S s; lose(); }",
     "supported always: whenever 'lost' is not 0 at unit0.cpp:7"},
    {"a call that fails only on misuse", exit_deadlock,
     HANDLER "extern \"C\" int pthread_mutexattr_settype(long *, int);" HOLDING(
         "\nif (pthread_mutexattr_settype(&b, 1)) exit(1);"),
     "plausible invariant at f+1: only if pthread_mutexattr_settype fails [invariant]"},
    {"set-up that may have run", self_deadlock, SET_UP HOLDING("set_up();"),
     "plausible first-use at set_up+0: only if this is the first call of set_up [first-use]"},
    {"set-up that cannot have run", self_deadlock, SET_UP HOLDING("set_up();") "int main() { f(1); }",
     "supported first-use at set_up+0: only if this is the first call of set_up"},
    {"a result that reports a failure", exit_deadlock,
     HANDLER STREAM HOLDING("std::basic_ios in; if (in.fail()) exit(1);"),
     "supported outside at f+0: when std::basic_ios::fail fails"},
    {"a global's result that reports a failure", exit_deadlock,
     HANDLER STREAM "extern std::basic_ios in;" HOLDING("if (in.fail()) exit(1);"),
     "supported outside at f+0: when std::basic_ios::fail fails"},
    {"a result that does not", exit_deadlock,
     HANDLER STREAM HOLDING("std::basic_ios in; if (in.tie()) exit(1);"),
     "plausible invariant at f+0: only if what std::basic_ios::tie gives is not 0 [invariant]"},
    {"a library that throws when a call fails", throwing_dealloc,
     FOPEN SYSTEM("inline void flush() { if (!fopen(\"x\", \"r\")) throw 1; }") DESTROYING("flush();"),
     "supported outside at S::~S+0: when flush fails [library-throw]"},
    {"a library that throws on its own data", throwing_dealloc,
     SYSTEM(
         "extern int is_open; inline void fail() { throw 1; } inline void flush() { if (!is_open) fail(); }")
         DESTROYING("flush();"),
     "unproven invariant at S::~S+0: only if flush fails [library-throw guarded invariant]"},
    {"a library that throws the error code that it has kept", throwing_dealloc,
     SYSTEM("namespace std { struct error_code { int value() const; }; } extern std::error_code last;"
            "inline void flush() { if (last.value()) throw 1; }") DESTROYING("flush();"),
     "plausible invariant at S::~S+0: only if flush fails [library-throw invariant]"},
    {"a library that throws on its own data while a failure is dealt with", throwing_dealloc,
     FOPEN SYSTEM("extern int is_open; inline void say() { if (!is_open) throw 1; }")
         DESTROYING("if (!fopen(\"x\", \"r\")) say();"),
     "unproven invariant at S::~S+0: only if say fails [library-throw guarded invariant]"},
    {"a throw that a clause passes on", throwing_dealloc,
     FOPEN "void h(); static void g() { try { h();\nif (!fopen(\"x\", \"r\")) throw 1; } catch (...) { "
           "throw; } }" DESTROYING("g();"),
     "supported outside at g+1: when fopen fails"},
    {"a failed wait that skips the unlock", self_deadlock,
     "extern \"C\" int pthread_cond_wait(long *, long *); void f() {" LOCK
     "if (pthread_cond_wait(&b, &a)) goto out;" UNLOCK "out:" USE "}",
     "plausible invariant at f+0: only if pthread_cond_wait fails [invariant]"},
    {"a timed wait that runs out", exit_deadlock,
     HANDLER "extern \"C\" int pthread_cond_timedwait(long *, long *, long *);" HOLDING(
         "if (pthread_cond_timedwait(&b, &a, 0) == 110) exit(1);"),
     "supported outside at f+0: when what pthread_cond_timedwait gives is 110"},
    {"a timed wait that fails otherwise", exit_deadlock,
     HANDLER "extern \"C\" int pthread_cond_timedwait(long *, long *, long *);" HOLDING(
         "int r = pthread_cond_timedwait(&b, &a, 0); if (r && r != 110) exit(1);"),
     "plausible invariant at f+0: only if what pthread_cond_timedwait gives is not 110 [invariant]"},
};

static const Row proofs[] = {
    {"a value that a callee stores", exit_deadlock, HANDLER SET_MODE HOLDING("set(0);\nif (mode) exit(1);"),
     "refuted at f+1: this test never goes that way"},
    {"another value", exit_deadlock, HANDLER SET_MODE HOLDING("set(2); if (mode) exit(1);"),
     "supported always: on every call"},
    {"set-up that has run", self_deadlock, SET_UP "void f() { set_up();" LOCK "set_up();" UNLOCK "}",
     "refuted at set_up+0: this runs only on a first use that is over by then"},
    {"texts that differ", exit_deadlock,
     HANDLER STRCMP
     "static void g(const char *s) { if (!strcmp(s, \"quit\")) exit(1); }" HOLDING("g(\"go\");"),
     "refuted at g+0: this test never goes that way"},
    {"texts that are equal", exit_deadlock,
     HANDLER STRCMP
     "static void g(const char *s) { if (!strcmp(s, \"quit\")) exit(1); }" HOLDING("g(\"quit\");"),
     "supported always: on every call"},
};

/* Only the verdict and the evidence are compared. */
static const Row evidence[] = {
    {"an overrider", exit_deadlock,
     HANDLER "struct Job { virtual void run() {} }; struct Last : Job { void run() override { exit(1); } };"
             "Job *job; void pick(int x) { job = x ? new Job : new Last; }" HOLDING("job->run();"),
     "plausible [virtual always-fails]"},
    {"an overrider whose call can fail", exit_deadlock,
     HANDLER "int ask(); struct Job { virtual void run() {} }; struct Last : Job { void run() override { if "
             "(ask()) exit(1); } };"
             "Job *job; void pick(int x) { job = x ? new Job : new Last; }" HOLDING("job->run();"),
     "supported [virtual]"},
    {"a pointer's target", exit_deadlock,
     HANDLER
     "int ask(); static void go() {} static void quit() { if (ask()) exit(1); } static void (*hook)();"
     "void pick(int x) { hook = x ? go : quit; }" HOLDING("hook();"),
     "supported [pointer]"},
    {"a lock that is matched by its field", exit_deadlock,
     "struct Box { long m; }; Box *box; __attribute__((destructor)) static void stop() {"
     "pthread_mutex_lock(&box->m); pthread_mutex_unlock(&box->m); }"
     "void f(Box *p) { pthread_mutex_lock(&p->m); exit(1); }",
     "supported [by-field]"},
    {"a callee's guard", self_deadlock, COUNT "static void g() { if (n > 3) {" USE "} }" HOLDING("g();"),
     "plausible [guarded]"},
    {"three guards", self_deadlock,
     COUNT "int m, k; static void g() { if (n > 3 && m && k) {" USE
           "} }" HOLDING("g();") "void h(int x) { m = k = x; }",
     "unproven [guarded many-guards]"},
    {"a value that nothing stores", exit_deadlock,
     HANDLER "static int n; void set() { n = 1; }" HOLDING("if (n == 2) exit(1);"),
     "unproven [invariant never-stored]"},
    {"a value that a static object starts with", exit_deadlock,
     HANDLER "struct S { int n; } s = {4}; void set(S *p) { p->n = 1; }"
             "void f(S *p) {" LOCK "if (p->n == 4) exit(1);" UNLOCK "}",
     "plausible [invariant]"},
    {"no enumerator", exit_deadlock,
     HANDLER "enum E { A, B }; void f(E e) {" LOCK
             "switch (e) { case A: case B: break; default: exit(1); }" UNLOCK "}",
     "unproven [no-enumerator]"},
    {"set-up that has likely run", self_deadlock,
     SET_UP "static void g(int x) { if (x) set_up(); } void f(int x) { g(x);" LOCK "set_up();" UNLOCK "}",
     "unproven [ran-before]"},
    {"a caller that does not go that way, before one that does", exit_deadlock,
     HANDLER "int off, input(); void g(int x) { if (!off && !x) exit(1); }" HOLDING(
         "g(x);") "void k(int x) { g(x); f(x); } int main(int c, char **) { int x = input(); if (c == 2) "
                  "k(x); else f(x); }",
     "supported"},
    {"a throw past a guard that has tried its lock", throwing_dealloc,
     "struct Guard { bool owns; Guard() { owns = false; } void attempt() { owns = "
     "!pthread_mutex_trylock(&a); }"
     "~Guard() { if (owns)" UNLOCK "} }; void g() { throw 1; } void h() { Guard x; x.attempt(); g(); }"
     "struct S { ~S() { h(); } }; int main() { S s; }",
     "supported"},
    {"callers that never go that way", exit_deadlock,
     HANDLER SET_MODE "static " HOLDING("if (mode) exit(1);") "void g() { set(0); f(0); }",
     "unproven [invariant no-caller]"},
    {"two virtual calls", throwing_dealloc, TWO_RELAYS DESTROYING("theB->run();"), "supported [virtual]"},
    {"three virtual calls", throwing_dealloc,
     TWO_RELAYS RELAY("C", "theB->run();") DESTROYING("theC->run();"), "plausible [virtual many-targets]"},
    {"a pattern that can vary", throwing_dealloc,
     REGEX "extern std::basic_string text;" DESTROYING("std::basic_regex pattern(text);"),
     "supported [model]"},
    {"a constant pattern", throwing_dealloc,
     REGEX "extern const std::basic_string text;" DESTROYING("std::basic_regex pattern(text);"),
     "unproven [model never-stored]"},
    {"a deallocator with an ordinary caller", throwing_dealloc,
     FOPEN "struct Pool { void deallocate(void *); }; void Pool::deallocate(void *) { if (!fopen(\"x\", "
           "\"r\")) throw 1; } void f(Pool *p) { p->deallocate(0); }",
     "plausible [unseen-release]"},
    {"a look-up that gives its entry locked, and is taken to have failed", self_deadlock,
     "int *entry, has(); static int *find() {" LOCK "if (has()) return entry;" UNLOCK "return 0; }"
     "void f() { if (find()) {" UNLOCK "return; }" USE "}",
     "unproven [kept-hold]"},
    {"a release that checks the count of its holds", lock_leak,
     "int holds; void h(); static void take() {" LOCK
     "holds++; } static void give() { if (holds <= 0) return; holds--;" UNLOCK "}"
     "void f() { take(); h(); give(); } void g() { f(); }",
     "unproven [kept-hold]"},
    {"a release that forgets the lock", lock_leak,
     "int holds, ask(); static void take() {" LOCK "holds++; } static void give() { if (ask()) return;" UNLOCK
     "}"
     "void f() { take(); give(); } void g() { f(); }",
     "supported"},
    {"a hold that outlives its guard", self_deadlock,
     "int ask(); struct Guard { long *m; Guard(long *l) : m(l) { pthread_mutex_lock(m); } ~Guard() { if "
     "(ask()) pthread_mutex_unlock(m); } };"
     "void f() { { Guard first(&a); }" LOCK "}",
     "unproven [kept-hold]"},
    {"a clean-up that calls through a pointer", self_deadlock,
     "extern void (*finish)(); struct Last { ~Last() { finish(); } }; static void say() { Last last;" LOCK
     "} void f() { say(); say(); }",
     "unproven [kept-hold]"},
    {"a wrapper that may decline to unlock", self_deadlock,
     SWITCHED "void f(int x) { in(); turn(x); out();" USE "}", "unproven [kept-hold]"},
    {"such a wrapper after the relock", self_deadlock,
     SWITCHED "void f(int x) { in(); turn(x);" USE "out(); }", "supported"},
    {"a callee that never unlocks", self_deadlock,
     "static void say() {" LOCK "} static void f() { say(); say(); } void g() { f(); }", "supported"},
    {"a lock that is passed to code with no source", self_deadlock,
     "void give(long *); void f() {" LOCK "give(&a);" LOCK "}", "unproven [kept-hold]"},
    {"a lock that is passed to such code, and then released", self_deadlock,
     "void show(long *);" HOLDING("show(&a);" USE), "supported"},
    {"a check in a callee, on the way of an outside answer that is no failure", throwing_dealloc,
     "int verbose(); struct Names { int known() const { return n > 1; } int n; }; Names *names; void add() { "
     "names->n++; }"
     "static void name() { if (!names->known()) throw 1; }" DESTROYING("if (verbose()) name();"),
     "plausible [invariant]"},
    {"a library's own lock", self_deadlock,
     "int ask();" SYSTEM("struct Queue { long m; void run() { pthread_mutex_lock(&m); if (ask()) "
                         "pthread_mutex_lock(&m); } };") "void f(Queue *q) { q->run(); }",
     "unproven [library-own]"},
};

static Look look_of(const Solved *solved, void (*rule)(Reporter *reporter))
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    Looker *looker = looker_new(solved->engine, evidence_doubt, true);
    Reporter reporter = reporter_new(solved->engine, looker, "rule", LEVEL_ERROR);
    reporter.candidates = candidates;
    rule(&reporter);
    assert_int_equal(candidates->len, 1);
    Look look = g_array_index(candidates, Candidate, 0).look;
    assert_int_equal(reporter.findings->len, !look.is_refuted);
    reporter_clear(&reporter);
    looker_free(looker);
    return look;
}

/* A place is a function, and how many lines below its name. */
static void spell_trigger(GString *text, const Look *look)
{
    const Spark *trigger = &look->trigger;
    if (!look->is_refuted)
        g_string_append_printf(text, " %s", trigger_kind_name(trigger->kind));
    if (trigger->function)
        g_string_append_printf(text, " at %s+%u", trigger->function->sym->symbol.name,
                               trigger->place.line - trigger->function->body.place.line);
    g_string_append_printf(text, ": %.*s", (int)strcspn(trigger->text, ","), trigger->text);
}

static char *spell_look(const Look *look, bool has_trigger)
{
    GString *text =
        g_string_new(look->is_refuted ? "refuted" : verdict_name(evidence_verdict(look->evidence)));
    if (has_trigger)
        spell_trigger(text, look);
    Evidence kinds = look->is_refuted ? 0 : look->evidence;
    for (Evidence kind = 1; kind; kind <<= 1)
        if (kinds & kind)
            g_string_append_printf(text, "%s%s", kinds & (kind - 1) ? " " : " [", evidence_name(kind));
    return g_string_free(g_string_append(text, kinds ? "]" : ""), FALSE);
}

static void check(const Row *row, bool has_trigger)
{
    g_autoptr(Solved) solved = solved_new(WORDS(row->source), NULL);
    Look look = look_of(solved, row->rule);
    g_autofree char *text = spell_look(&look, has_trigger);
    assert_string_equal(text, row->expected);
}

static void check_trigger(void **state)
{
    check(*state, true);
}

static void check_evidence(void **state)
{
    check(*state, false);
}

TEST(another_way_is_tried_after_a_refuted_witness)
{
    g_autoptr(Solved) solved = solved_new(
        WORDS(HANDLER SET_MODE FOPEN "static void far() { if (!fopen(\"x\", \"r\")) exit(2); }"
                                     "static void near() { if (mode) exit(1); } static void wrap() { far(); }"
                                     "static void g() { set(0); near(); wrap(); }" HOLDING("g();")),
        NULL);
    Look look = look_of(solved, exit_deadlock);
    assert_holds(look.account, "the witness from f: not reached");
    assert_ptr_equal(trace_last_in_project(look.effect.path)->function, solved_function(solved, "far"));
    g_autofree char *text = spell_look(&look, true);
    assert_string_equal(text, "supported outside at far+0: when fopen fails");
}

/* The look at an exit that comes after so many calls, and that cannot happen. */
static char *look_after_calls(guint count)
{
    g_autoptr(GString) source = g_string_new(HANDLER SET_MODE "void f() {" LOCK);
    for (guint i = 0; i < count; i++)
        g_string_append(source, "h();\n");
    g_string_append(source, "set(0); if (mode) exit(1);" UNLOCK "}");
    g_autoptr(Solved) solved = solved_new(WORDS(source->str), NULL);
    Look look = look_of(solved, exit_deadlock);
    return spell_look(&look, false);
}

TEST(a_spent_budget_refutes_nothing)
{
    g_autofree char *within = look_after_calls(100);
    assert_string_equal(within, "refuted");
    g_autofree char *beyond = look_after_calls(100000);
    assert_string_equal(beyond, "unproven [not-replayed]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_way_is_tried_after_a_refuted_witness),
        cmocka_unit_test(a_spent_budget_refutes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + RUN_ROWS(triggers, check_trigger) +
           RUN_ROWS(proofs, check_trigger) + RUN_ROWS(evidence, check_evidence);
}
