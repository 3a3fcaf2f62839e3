"""Inputs far beyond real code. Each ends with the right answer or a refusal, under caps that only a blow-up reaches."""
import resource

from support import CLEAN, IS_SANITIZED, ProjectTest

PROCESSOR_SECONDS = 240 if IS_SANITIZED else 60
MEMORY = 3 << 30  # for each process; a reserved stack counts, used or not

HANDLER = """\
#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void close_all(void) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }
void start(void) { atexit(close_all); }
"""
ON_THE_NEXT_LINE = [("exit-deadlock", "big.c", HANDLER.count("\n") + 1)]


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    if not IS_SANITIZED:  # AddressSanitizer maps terabytes
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


def holding(statements):
    return f"void hold(int *x) {{ pthread_mutex_lock(&lock); {statements} pthread_mutex_unlock(&lock); }}\n"


def chain(length, end):
    calls = "".join(f"void f{i}(void) {{ void f{i + 1}(void); f{i + 1}(); }}\n" for i in range(length))
    return holding("void f0(void); f0();") + calls + f"void f{length}(void) {{ {end} }}\n"


class Code(ProjectTest):
    def check(self, source, *words):
        self.project({"big.c": HANDLER + source})
        return self.findings("--strict", *words, preexec_fn=cap)

    def test_a_sum_of_100000_terms_and_a_condition_of_20000(self):
        """Each test of a condition is a block, and the time grows with the square of their number."""
        for operator, count, words in (("+", 100000, ()), ("&&", 20000, ("--rule", "-library-exit"))):
            with self.subTest(operator):
                terms = f"*x {operator} " * count
                self.assertEqual(self.check(holding(f"*x = {terms} (exit(1), 0);"), *words), ON_THE_NEXT_LINE)
                self.assertIn("under: &lock", self.exitlint("dump", "hold", preexec_fn=cap).stdout)

    def test_a_chain_of_10000_calls(self):
        self.assertEqual(self.check(chain(10000, "")), [])
        self.assertEqual(self.check(chain(10000, "exit(1);"), "--rule", "-library-exit"), ON_THE_NEXT_LINE)
        self.assertIn("f5000 big.c:", self.exitlint("dump", "f0", preexec_fn=cap).stdout)
        self.assertIn("goes on through 9960 calls that are not shown", self.exitlint("why", "f0").stdout)
        for name in ("text", "json", "github", "gitlab", "html"):
            with self.subTest(name):
                done = self.exitlint("check", "--rule", "-library-exit", "--format", name, status=1, preexec_fn=cap)
                self.assertIn("close_all", done.stdout)
                self.assertEqual("calls f5000" in done.stdout, name not in ("github", "gitlab"))

    def test_3000_exported_functions_that_exit_through_each_other(self):
        """Each has a story of its own for library-exit, so the time grows with the square of their number."""
        self.assertEqual(self.check(chain(3000, "exit(1);")), ON_THE_NEXT_LINE)

    def test_1000_independent_branches_round_a_lock(self):
        def function(middle):
            branches = [f"if (x[{i}]) y[{i}] = {i};" for i in range(1000)]
            return " ".join(["void hold(const int *x, int *y) {", *branches[:250], "pthread_mutex_lock(&lock);",
                             *branches[250:500], middle, *branches[500:750], "pthread_mutex_unlock(&lock);",
                             *branches[750:], "exit(0); }\n"])

        self.assertEqual(self.check(function("")), [])
        self.assertEqual(self.check(function("if (x[1000]) exit(1);")), ON_THE_NEXT_LINE)

    def test_600_branches_that_each_take_a_lock_are_merged_and_it_says_so(self):
        numbers = range(600)
        locks = "static pthread_mutex_t " + ", ".join(f"m{i}" for i in numbers) + "; "
        taken = "".join(f"if (x[{i}]) pthread_mutex_lock(&m{i});" for i in numbers)
        released = "".join(f"if (x[{i}]) pthread_mutex_unlock(&m{i});" for i in numbers)
        self.check(locks + holding(taken + "if (x[600]) exit(1);" + released))
        report = self.exitlint("report", "--unproven").stdout
        self.assertRegex(report, r"(?s)note: .*\[exit-deadlock\].*did not get to its end.*limited: big\.c:6: hold ")

    def test_a_function_that_reaches_too_many_locks_says_so(self):
        locks = "".join(f"static pthread_mutex_t m{i};" for i in range(600))
        uses = "".join(f"pthread_mutex_lock(&m{i}); pthread_mutex_unlock(&m{i});" for i in range(600))
        self.assertEqual(self.check(f"{locks} void use(void) {{ {uses} }} {holding('use();')}"), [])
        self.assertRegex(self.exitlint("report").stdout, r"(?s)incomplete.*limited: big\.c:6: use reaches too many")

    def test_a_function_that_holds_too_many_locks_says_so(self):
        locks = "".join(f"static pthread_mutex_t m{i};" for i in range(12))
        uses = "".join(f"pthread_mutex_{verb}(&m{i});" for verb in ("lock", "unlock") for i in range(12))
        self.assertEqual(self.check(locks + holding(uses)), [])
        self.assertIn("limited: big.c:6: hold holds too many locks at once", self.exitlint("report").stdout)

    def test_an_init_statement_that_libclang_hides_is_recovered_or_is_a_blind_spot(self):
        self.project({"init.cpp": """\
            #include <stdlib.h>
            static int die() { exit(1); }
            void in_if(int y) { if (int x = die(); y) {} }
            void in_switch(int y) { switch (int x = die(); y) {} }
            void in_for(int (&all)[2]) { for (int x = die(); int y : all) {} }
            struct Guard { Guard() { die(); } };
            template <class T> void in_template(T y) { switch (Guard unused; y) {} }
            void use() { in_template(1); }
            """}, ["-std=c++20"])
        for name in ("in_if", "in_switch", "in_for"):
            self.assertIn("can exit", self.exitlint("why", name).stdout)
        self.assertRegex(self.exitlint("check", "--blind-spots").stdout, r"init\.cpp:7:\d+: blind spot: .*libclang")


class Configuration(ProjectTest):
    def refusal(self, text):
        self.project({**CLEAN, "long.c": "void a_function_with_a_long_and_quite_ordinary_name_for_c(void) {}\n",
                      ".exitlint.yml": text.encode()})
        return self.exitlint("check", status=2, preexec_fn=cap).stderr

    def test_a_backtracking_pattern(self):
        self.assertRegex(self.refusal("models:\n- match: (\\w+_?)*[.!]"),
                         r"\.exitlint\.yml:2:10: the pattern .* backtracks")

    def test_an_alias_bomb(self):
        bomb = "exclude:\n  - &a0 [x]\n" + "".join(f"  - &a{i + 1} [*a{i}, *a{i}]\n" for i in range(99))
        self.assertRegex(self.refusal(bomb), r"\.exitlint\.yml:\d+:\d+: aliases expand")
