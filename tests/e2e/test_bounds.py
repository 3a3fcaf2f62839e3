"""Each bound of docs/limits.md that can hide a finding is silent at its size, and a blind spot one past it."""
import json
import re

from support import ProjectTest

PRELUDE = """\
#include <pthread.h>
#include <stdlib.h>
#define LOCK(m) pthread_mutex_lock(&m);
#define UNLOCK(m) pthread_mutex_unlock(&m);
#define USE(m) LOCK(m) UNLOCK(m)
typedef pthread_mutex_t Mutex;
Mutex a, b;
struct Node { struct Node *next; Mutex m; };
"""
HOOKS = "`static void g#(void) { USE(b) }` static void (*hook)(void); void pick(int x) {`if (x == #) hook = g#;`}"
SETTER = "static void (*hook)(void); static void set(void (*given)(void)) { hook = given; }"

# The text between two backquotes is repeated, with # for 1, 2 and so on, @ for the number before, and $ for the last.
# Each row has the words of the blind spot, the greatest count that has none, and the source.
BOUNDS = {
    "locks held at once": ("too many locks at once", 12, "`Mutex m#;` void f(void) {`LOCK(m#)` `UNLOCK(m#)`}"),
    "locks reached": ("reaches too many locks", 512, "`Mutex m#;` void f(void) {`USE(m#)`}"),
    "combinations at a return": (
        "combinations of locks|merges paths", 12,
        "`Mutex m#;` int f(int x) {`if (x == #) { LOCK(m#) return #; }` abort(); }"),
    "combinations at a point": (
        "combinations of locks|merges paths", 15,
        "`Mutex m#;` void f(int x) { switch (x) {`case #: LOCK(m#) break;`} rand(); abort(); }"),
    "names from parameters": ("shortens the name", 6, "void f(int x`, struct Node *p#`) {`USE(p#->next->m)`}"),
    "names from globals": ("shortens the name", 24, "`struct Node *p#;` void f(void) {`USE(p#->m)`}"),
    "far names": (
        "shortens the name", 2,
        "struct B { struct Node *n; }; struct A { struct B *b; };"
        "void f(int x`, struct A *p#`) {`USE(p#->b->n->next->m)`}"),
    "one field twice": ("shortens the name", 2, "void f(struct Node *p) { USE(p`->next`->m) }"),
    "arguments": (
        "too many arguments", 15,
        "static void g(`int x#, `Mutex *m) { USE(*m) } void f(void) { LOCK(b) g(`#, `&a); UNLOCK(b) }"),
    "sets of releases": (
        "releases its callers' locks in too many ways", 4,
        "`Mutex m#;` void f(void) { switch (rand()) {`case #: UNLOCK(m#) break;` default: return; } exit(1); }"),
    "sets of releases before one event": (
        "sets of releases", 4,
        "`Mutex m#;` void f(void) { switch (rand()) {`case #: UNLOCK(m#) exit(1);`} }"),
    "places": (
        "too many places", 8,
        "static void g(int x) { if (x) exit(1); } void f(int x) { LOCK(a) `g(x == #);` UNLOCK(a) }"),
    "calls above a take": (
        "only some ways out", 4,
        "void f0(void) { if (rand()) LOCK(a) } `void f#(void) { f@(); }`"),
    "calls above a release": (
        "only some ways out", 3,
        "int n; void f0(void) { if (rand()) UNLOCK(a) } `void f#(void) { f@(); " + "n = rand();" * 30 + "}`"
        "void f(void) { LOCK(a) f$(); }"),
    "steps before values are forgotten": (
        "forgets values", 297,
        "struct Node *any(void); int n; static void g(struct Node *p) { USE(p->m) }"
        "void f(void) { `n = 1;` LOCK(a) g(any()); UNLOCK(a) }"),
    "steps before combinations are given up": (
        "spent its steps", 247,
        "int n; void f(int x) { if (x & 1) LOCK(a) if (x & 2) LOCK(b) `n = 1;` if (rand()) n = 2; abort(); }"),
    "passes over a loop": (  # which nested loops add up
        "before it settled", 47,
        "void f(void) { LOCK(a) `for (int i# = 0; i# < 9; i#++)` rand(); UNLOCK(a) }"),
    "passes for a cycle's locks": (  # each of which finds one more
        "whose locks did not settle", 2,
        "void f(Mutex *p0`, Mutex *p#`) { USE(*p0) if (rand()) f(`p#, `p0); }"),
    "targets": ("very many targets", 12, HOOKS + "void f(void) { LOCK(a) hook(); UNLOCK(a) }"),
    "targets that callers supply": (
        "very many targets", 12,
        "struct List { void (*drop)(void); }; void init(struct List *l, void (*drop)(void)) { l->drop = drop; }"
        "`static void g#(void) { exit(#); } void make#(struct List *l) { init(l, g#); }`"
        "void f(struct List *l) { LOCK(a) l->drop(); UNLOCK(a) }"),
    "targets for statics": (
        "uses of statics", 2, HOOKS + "static void stop(void) { hook(); } void start(void) { atexit(stop); }"),
    "routines": (
        "too many routines", 3,
        "pthread_t t; `static void *r#(void *p) { USE(a) return p; } void s#(void) { pthread_create(&t, 0, r#, 0); }`"
        "void f(void) { LOCK(a) pthread_join(t, 0); UNLOCK(a) }"),
    "steps for a thread's own join": (
        "partly searched", 11999,
        "pthread_t t; int n; static void stop(void) { pthread_join(t, 0); }"
        "static void *r(void *p) { `n = 1;` stop(); return p; } void f(void) { pthread_create(&t, 0, r, 0); }"),
    "locks in a cycle": (
        "search for cycles", 3,
        "Mutex m0; `Mutex m#; void f#(void) { LOCK(m@) USE(m#) UNLOCK(m@) }`"
        "void f(void) { LOCK(m$) USE(m0) UNLOCK(m$) }"),
    "tries for a cycle": (
        "search for cycles", 511,
        "Mutex c; void f(void) { LOCK(a) USE(b) UNLOCK(a) LOCK(b) USE(c) UNLOCK(b) LOCK(c) USE(a) UNLOCK(c) }\n"
        "`Mutex m#, n#, o#; void f#(void) {"
        "LOCK(a) USE(m#) UNLOCK(a) LOCK(b) USE(n#) UNLOCK(b) LOCK(c) USE(o#) UNLOCK(c) }`"),
    "functions in one place": (
        "too many functions flow", 128,
        SETTER + "`static void g#(void) {} void s#(void) { set(g#); }` void f(void) { LOCK(a) hook(); UNLOCK(a) }"),
    "handlers in one place": (
        "too many functions flow", 128,
        SETTER + "`static void g#(void) {} void s#(void) { set(g#); }` void f(void) { atexit(hook); }"),
    "contexts": (
        "too many contexts", 4096,
        "static void g(void (*h)(void)) { LOCK(a) h(); UNLOCK(a) }"
        "`static void h#(void) { exit(1); } void f#(void) { g(h#); }`"),
    "steps for contexts": (
        "too many contexts", 497,
        "int n; static void g(void (*h)(void)) { LOCK(a) " + "n = 1;" * 1000 + " h(); UNLOCK(a) }"
        "`static void h#(void) { exit(1); } void f#(void) { g(h#); }`"),
}

CXX_BOUNDS = {
    "joinable threads": (
        "too many ways with its threads", 8,
        "\n#include <thread>\nvoid work(); void f() { `std::thread t#(work);` `t#.join();` }"),
    "states of a thread member": (  # and the one before the start
        "too many ways with its threads", 47,
        "\n#include <thread>\nvoid work(); struct S { std::thread t; int mode; S(); ~S(); `void start#();` };"
        "S::S() : mode(0) {} S::~S() { if (mode) t.join(); } `void S::start#() { t = std::thread(work); mode = #; }`"),
    "virtual targets for exceptions": (  # and the base's own
        "very many targets", 31,
        "struct B { virtual void f() { throw 1; } }; B *make() { return new B; }"
        "`struct D# : B { void f() override {} }; B *make#() { return new D#; }`"
        "struct S { B *p; ~S(); }; S::~S() { p->f(); }"),
    "effects": (
        "too many exits and exceptions", 4096,
        "`struct E# {};` void f() { switch (rand()) {`case #: throw E#();`} } struct S { ~S(); }; S::~S() { f(); }"),
    "steps for further exception types": (
        "further places and exception types", 7996,
        "int n; static void g() { `n = 1;` throw 2L; } struct S { ~S(); }; S::~S() { if (rand()) throw 1; g(); }"),
    "passes over a cycle": (  # each of which takes the exception one call further
        "calls that did not settle", 15,
        "void f0(), hub(); static void back0() { throw 1; } `void f#(); static void back#() { if (rand()) f@(); }`"
        "`void f@() { if (rand()) f#(); if (rand()) back@(); }` void f$() { hub(); back$(); }"
        "void hub() { try { `f@();` } catch (...) {} } struct S { ~S(); }; S::~S() { f0(); }"),
}

EXITING_THREAD = ("\n#include <semaphore.h>\n#include <unistd.h>\nstatic volatile int done; static sem_t s;"
                  "static void *work(void *p) { if (rand()) exit(1); done = 1; sem_post(&s); return p; }"
                  "static void stop(void); int main(void) { pthread_t t; sem_init(&s, 0, 0); atexit(stop);"
                  "pthread_create(&t, 0, work, 0); pthread_detach(t); sleep(1); }")
PAUSES = "static void w0(void) { usleep(1); } `static void w#(void) { w@(); }`"
THREAD = "\n#include <thread>\nstatic void work() {}"
CLASSES = "`struct C# : C@ {};`"
GATED = "Mutex gate; `void f#(void) { LOCK(gate) LOCK(a) USE(b) UNLOCK(a) UNLOCK(gate) }`"
WRAPPERS = ("\n#include <signal.h>\nstatic void h(int n) {} static void w0(int n) { signal(n, h); }"
            "`static void w#(int n) { w@(n); }` void start(void) { w$(SIGINT); }")

# The same, with the file first. These are checked in a second run too, which has the summaries of the first.
PLACED_BOUNDS = {
    "releases of one call": (
        "main.c", "still look held", 8,
        "`Mutex m#;` static void drop(void) {`UNLOCK(m#)`} void f(void) {`LOCK(m#)` drop(); USE(m$) }"),
    "bases above a virtual method": (
        "main.cpp", "levels of bases", 64,
        "struct C0 { virtual void f() { exit(1); } };" + CLASSES + "C0 *make() { return new C$; }"),
    "bases of an exception": (
        "main.cpp", "levels of bases", 64,
        "struct C0 {};" + CLASSES + "void f() noexcept { try { throw C$(); } catch (C0 &) {} }"),
    "wrappers round a pause": (
        "main.c", "sleeps too far down", 1, EXITING_THREAD + PAUSES + "static void stop(void) { while (!done) w$(); }"),
    "operations round a pause": (
        "main.c", "sleeps too far down", 23,
        EXITING_THREAD + "int n; static void w(void) { `n = 1;` usleep(1); }"
        "static void stop(void) { while (!done) w(); }"),
    "copies of what is waited on": (
        "main.c", "too many copies", 7,
        EXITING_THREAD + "static void stop(void) { sem_t *p0 = &s; `sem_t *p# = p@;` sem_wait(p$); }"),
    "copies before a wrapper of the wait": (
        "main.c", "too many copies", 7,
        EXITING_THREAD + "static void w(sem_t *p) { sem_wait(p); }"
        "static void stop(void) { sem_t *p0 = &s; `sem_t *p# = p@;` w(p$); }"),
    "arguments before a join": (
        "main.cpp", "thread after too many arguments", 15,
        THREAD + "static void g(`int, `std::thread &t) { t.join(); } void f() { std::thread t(work); g(`0, `t); }"),
    "arguments before a start": (
        "main.cpp", "thread after too many arguments", 15,
        THREAD + "static void g(`int, `std::thread &t) { t = std::thread(work); }"
        "void f() { std::thread t; g(`0, `t); }"),
    "pointers to a thread": (
        "main.cpp", "behind too many pointers", 2,
        THREAD + "struct A0 { std::thread *p; }; `struct A# { A@ *p; };` void g(A$ *);"
        "void f() { std::thread t(work); A0 a0{&t}; `A# a#{&a@};` g(&a$); }"),
    "places of a lock order": (
        "main.c", "was not tried", 6,
        GATED + "void g(void) { LOCK(gate) LOCK(b) USE(a) UNLOCK(b) UNLOCK(gate) }"),
    "wrappers that pass a signal on": ("main.c", "too many wrappers", 3, WRAPPERS),
}

# Well past a bound, which cuts off nothing that matters.
HARMLESS = {
    "releases with no lock held": ("main.c", 12, "`Mutex m#;` void drop(void) {`UNLOCK(m#)`}"),
    "bases with no methods": ("main.cpp", 70, "struct C0 { C0(); };" + CLASSES + "C0 *make() { return new C$; }"),
    "a pause for a thread that cannot exit": (
        "main.c", 4,
        EXITING_THREAD.replace("exit(1)", "rand()") + PAUSES + "static void stop(void) { while (!done) w$(); }"),
    "a pause in no loop": ("main.c", 4, EXITING_THREAD + PAUSES + "static void stop(void) { if (!done) w$(); }"),
    "copies of an unknown object": (
        "main.c", 12,
        EXITING_THREAD + "sem_t *any(void); static void stop(void) { sem_t *p0 = any(); `sem_t *p# = p@;`"
        "sem_wait(p$); }"),
    "late numbers": (
        "main.cpp", 20,
        THREAD + "static void g(std::thread &t`, int`) { t.join(); } void f() { std::thread t(work); g(t`, 0`); }"),
    "places of an order in no cycle": ("main.c", 9, GATED),
    "places of a cycle that is reported": ("main.c", 9, GATED + "void g(void) { LOCK(b) USE(a) UNLOCK(b) }"),
}


def expand(source, count):
    def repeated(match):
        return "".join(match[1].replace("#", str(turn + 1)).replace("@", str(turn)) + "\n" for turn in range(count))

    return re.sub(r"`(.*?)`", repeated, source).replace("$", str(count))


class Bounds(ProjectTest):
    def is_blind(self, words, source, name="main.c"):
        self.project({name: PRELUDE + source})
        return any(re.search(words, spot["text"]) and spot["remedy"] for spot in self.bounds_hit())

    def test_each_at_its_size_and_one_past_it(self):
        for file, bounds in (("main.c", BOUNDS), ("main.cpp", CXX_BOUNDS)):
            for name, (words, size, source) in bounds.items():
                with self.subTest(name):
                    self.assertEqual([self.is_blind(words, expand(source, count), file) for count in (size, size + 1)],
                                     [False, True])

    def bounds_hit(self, *options):
        done = self.exitlint("check", "--strict", "--rule", "all", "--format", "json", "--fail-level", "off", *options)
        return [spot for spot in json.loads(done.stdout)["blind_spots"] if spot["kind"] == "bound"]

    def test_those_with_a_place_cold_and_warm(self):
        for name, (file, words, size, source) in PLACED_BOUNDS.items():
            with self.subTest(name):
                self.assertFalse(self.is_blind(words, expand(source, size), file))
                self.assertTrue(self.is_blind(words, expand(source, size + 1), file))
                cold = self.bounds_hit("--db", f"{name}.db")
                self.write({file: PRELUDE + expand(source, size + 1) + "\nint unrelated(void) { return 1; }"})
                self.assertEqual(self.bounds_hit("--db", f"{name}.db"), cold)

    def test_a_bound_that_cuts_off_nothing_of_note(self):
        for name, (file, count, source) in HARMLESS.items():
            with self.subTest(name):
                self.assertFalse(self.is_blind("", expand(source, count), file))

    def test_definitions_that_fit_equally_well(self):
        for count, body, use, is_blind in ((8, "exit", "hook();", False), (9, "exit", "hook();", True),
                                           (9, "exit", "atexit(hook);", True), (9, "srand", "hook();", False)):
            with self.subTest(count=count, body=body, use=use):
                files = {f"d{i}.c": f"#include <stdlib.h>\nvoid hook(void) {{ {body}({i}); }}" for i in range(count)}
                self.project({**files, "main.c": PRELUDE + f"void hook(void); int main(void) {{ {use} }}"})
                self.assertEqual(["too many definitions" in spot["text"] for spot in self.bounds_hit()],
                                 [True] * is_blind)

    def test_the_size_of_a_function_just_below_its_bound_and_just_above(self):
        """Each turn is ten stores on sixteen paths, so 25,000 turns are the bound."""
        source = (expand("`Mutex m#;` void f(int x) { switch (x) {`case #: LOCK(m#) break;`}", 15)
                  + "`" + "x = 1; x = 2;" * 5 + "` abort(); }")
        self.assertEqual([self.is_blind("too large", expand(source, count)) for count in (24990, 25000)], [False, True])

    def test_running_out_of_tries_hides_nothing_where_there_is_no_cycle(self):
        source = "void f(void) { LOCK(a) USE(b) UNLOCK(a) } `Mutex m#; void f#(void) { LOCK(b) USE(m#) UNLOCK(b) }`"
        self.assertFalse(self.is_blind("", expand(source, 600)))

    def test_the_losses_that_have_no_size(self):
        for words, source in (
                ("behind a guessed call", HOOKS + "void f(void) { LOCK(a) hook(); UNLOCK(a) }"),
                ("table of lock functions",
                 "static void real(Mutex *m) { LOCK(*m) } static void none(Mutex *m) {} static void (*take)(Mutex *);"
                 "void pick(int x) { take = x ? real : none; } void f(void) { take(&a); UNLOCK(a) }"),
                ("guard goes out of sight",
                 "void drop(Mutex **);"
                 "void f(void) { __attribute__((cleanup(drop))) Mutex *held = &a; LOCK(*held) }"),
                ("each turn of a loop",
                 "struct Node *any(void); void g(struct Node *p) { LOCK(p->m) if (rand()) UNLOCK(p->m) }"
                 "void f(void) { while (rand()) g(any()); }")):
            with self.subTest(words):
                self.assertTrue(self.is_blind(words, expand(source, 2)))
