"""`exitlint why` for a place, a lock and an outside function, and why a function is quiet."""
import json

from support import CLEAN, DEADLOCK, EXITING_LOG, POOL, RETURNING_LOG, ProjectTest

GUARDED = "#include <stdlib.h>\nstatic void say(int fatal)\n{\n    if (fatal)\n        exit(1);\n}\n" \
          "void log_failure(const char *what) { say(0); }\n"
LOCKS = """\
#include <pthread.h>
#include <stdlib.h>
struct queue {
    pthread_mutex_t guard;
    pthread_cond_t ready;
} in, out;
struct gate { pthread_mutex_t native; };
static struct gate door, hatch;
static pthread_mutex_t drain = PTHREAD_MUTEX_INITIALIZER;
static void enter(struct gate *gate) { pthread_mutex_lock(&gate->native); }
static void leave(struct gate *gate) { pthread_mutex_unlock(&gate->native); }
static void note(void) { enter(&door); leave(&door); }
static void quit(void) { exit(1); }
void pop(struct queue *queue, int is_bad)
{
    pthread_mutex_lock(&queue->guard);
    pthread_cond_wait(&queue->ready, &queue->guard);
    note();
    if (is_bad)
        quit();
    pthread_mutex_unlock(&queue->guard);
}
static void flush(void) { pthread_mutex_lock(&out.guard); pthread_mutex_unlock(&out.guard); }
void poll(void) { if (!pthread_mutex_trylock(&drain)) pthread_mutex_unlock(&drain); enter(&hatch); leave(&hatch); }
int main(int argc, char **argv) { atexit(flush); pop(&out, argc > 1); }
"""
RELEASES = """\
#include <pthread.h>
#include <stdlib.h>
struct Full {};
static void add(bool is_strict) { if (is_strict) throw Full(); }
void fill() { add(true); }
struct Catching {
    ~Catching()
    {
        try { add(true); }
        catch (const Full &) {}
    }
};
struct Lenient { ~Lenient() { add(false); } };
static void quietly() noexcept { try { add(true); } catch (...) {} }
struct Wrapped { ~Wrapped() { quietly(); } };
struct Plain { ~Plain() { free(nullptr); } };
void use() { Catching a; Lenient b; Wrapped c; Plain d; }
static pthread_mutex_t table;
static void count(bool has_lock)
{
    if (!has_lock)
        pthread_mutex_lock(&table);
    if (!has_lock)
        pthread_mutex_unlock(&table);
}
void grow() { pthread_mutex_lock(&table); count(true); pthread_mutex_unlock(&table); }
static void total() { pthread_mutex_lock(&table); pthread_mutex_unlock(&table); }
void shrink() { pthread_mutex_lock(&table); pthread_mutex_unlock(&table); total(); }
"""


class WhyTest(ProjectTest):
    def answers(self, *words, **options):
        return json.loads(self.exitlint("why", "--format", "json", *words, **options).stdout)["answers"]

    def answer(self, *words, **options):
        (only,) = self.answers(*words, **options)
        return only

    def reasons(self, *words):
        """The kind of each, and the line of its test."""
        return [(reason["kind"], reason["test"] and reason["test"]["location"]["line"])
                for reason in self.answer(*words)["reasons"]]


class Places(WhyTest):
    def test_each_spelling_of_a_line_gives_its_function_and_what_it_does(self):
        self.project({"src/pool.c": POOL, "src/log.c": EXITING_LOG})
        for place, folder in (("src/pool.c:14", ""), ("pool.c:14", ""), ("./src/pool.c:14:9:", ""),
                              (f"{self.root}/src/pool.c:14", ""), ("/elsewhere/src/pool.c:14", ""),
                              ("src/pool.c:14:9: warning: at a.c:3", ""), ("`src/pool.c:14`", ""),
                              ("../src/pool.c:14", "build"), ("pool.c:14", "src"), ("src/pool.c:14", "src")):
            with self.subTest(place):
                answer = self.answer("-p", self.root / "build", place, cwd=self.root / folder)
                self.assertEqual((answer["name"], [remark["text"] for remark in answer["line"]]),
                                 ("pool_grow", ["calls log_failure; can exit; holds 'pool_lock'"]))
        self.assertIn("pool.c:13: makes no call", self.exitlint("why", "pool.c:13").stdout)
        self.assertEqual(self.answer("pool.c:6")["kind"], "lock")
        self.assertIn("has line 2 of", self.exitlint("why", "pool.c:2", status=2).stderr)
        self.assertIn("the nearest is 'src/pool.c'", self.exitlint("why", "pol.c:14", status=2).stderr)

    def test_a_file_chooses_among_statics_of_one_name(self):
        source = "static void stop(void) {}\nvoid %s(void) { stop(); }\n"
        self.project({"a.c": source % "one", "lib/a.c": source % "two"})
        self.write({"tests/a.c": ""})
        self.assertEqual(len(self.answers("stop")), 2)
        for text, file in (("'lib/a.c'::stop", "lib/a.c"), ("a.c:stop", "a.c"),
                           ("#0  stop () at lib/a.c:1", "lib/a.c")):
            self.assertEqual(self.answer(text)["location"]["file"], file)
        self.assertEqual(self.answer("a.c:2", "-p", "../build", cwd=self.root / "lib")["name"], "two")
        self.assertIn("no file 'tests/a.c'", self.exitlint("why", "tests/a.c:1", status=2).stderr)

    def test_a_check_of_named_files_is_enough(self):
        self.write(DEADLOCK)
        self.assertIn("no compile database", self.exitlint("why", "pool_grow", status=2).stderr)
        self.exitlint("check", "pool.c", "log.c", "--", status=1)
        self.assertIn("[exit-deadlock]", self.exitlint("why", "pool_grow").stdout)
        self.assertIn("pool_close", self.exitlint("handlers").stdout)

    def test_an_outside_function_has_its_model_callers_and_findings(self):
        self.project(DEADLOCK)
        for name in ("exit", "exit@plt", "#5  0x00007ffff7e in __GI_exit (status=1) at ./stdlib/exit.c:146"):
            answer = self.answer(name)
            self.assertEqual((answer["kind"], answer["name"], len(answer["findings"])), ("outside-function", "exit", 1))
            self.assertEqual([caller["function"] for caller in answer["callers"]], ["log_failure"])
        self.assertIn("realloc; holds 'pool_lock'", self.exitlint("why", "realloc").stdout)
        self.assertIn("takes a lock", self.exitlint("why", "___pthread_mutex_lock").stdout)
        self.assertIn("runs no exit handlers", self.exitlint("why", "_Exit").stdout)


class Locks(WhyTest):
    def setUp(self):
        super().setUp()
        self.project({"a.c": LOCKS})

    def test_a_lock_has_its_takers_handlers_calls_and_findings(self):
        for name in ("queue::guard", "guard", "q->guard", "&this->guard", "(*q).guard", "a.c:4", "'out.guard'",
                     "(anonymous namespace)::queue<int>::guard"):
            with self.subTest(name):
                lock = self.answer(name)
                self.assertEqual({taker["function"] for taker in lock["takers"]}, {"pop", "flush"})
                self.assertEqual([handler["function"] for handler in lock["handlers"]], ["flush"])
                self.assertEqual([(call["callee"], call["marks"]) for call in lock["calls_under"]],
                                 [("quit", ["exit"]), ("pthread_cond_wait", ["wait"]), ("note", ["lock"])])
                self.assertEqual((len(lock["findings"]), lock["quiet"]), (1, False))

    def test_objects_of_a_wrapper_are_told_apart(self):
        self.assertNotIn("poll", self.exitlint("why", "&door").stdout)
        self.assertIn("poll locks 'hatch.native' through enter", self.exitlint("why", "hatch").stdout)
        self.assertIn("poll tries to lock 'drain'", self.exitlint("why", "drain").stdout)

    def test_a_helper_that_is_handed_the_lock_calls_under_it(self):
        self.project({"a.c": LOCKS + "static void with(pthread_mutex_t *any, void (*task)(void))\n"
                      "{ pthread_mutex_lock(any); task(); pthread_mutex_unlock(any); }\n"
                      "void last(void) { with(&drain, quit); }\n"})
        self.assertIn("with calls quit through a pointer; can exit", self.exitlint("why", "drain").stdout)

    def test_a_name_that_is_both_and_one_that_is_neither(self):
        self.project({"a.c": LOCKS, "b.c": "void guard(void) {}\n"})
        self.assertEqual([answer["kind"] for answer in self.answers("guard")], ["function", "lock"])
        self.assertIn("near names: drain", self.exitlint("why", "drainn", status=2).stderr)
        self.assertIn("nothing is seen to lock 'queue::ready'", self.exitlint("why", "q->ready", status=2).stderr)
        self.exitlint("why", "other::guard", status=2)


class Quiet(WhyTest):
    def test_a_finding_is_listed_with_the_fingerprint_of_a_check(self):
        self.project(DEADLOCK)
        (found,) = json.loads(self.exitlint("check", "--format", "json", status=1).stdout)["findings"]
        for name in ("pool_grow", "log_failure", "pool_close", "pool_lock"):
            whole = json.loads(self.exitlint("why", name, "--format", "json").stdout)
            (answer,) = whole["answers"]
            self.assertEqual((whole["findings"], answer["findings"], answer["reasons"]),
                             ([found], [found["fingerprint"]], []))

    def test_no_path(self):
        early = POOL.replace("    if (!pool)\n", "    pthread_mutex_unlock(&pool_lock);\n    if (!pool)\n", 1) \
                    .replace('memory");\n    pthread_mutex_unlock(&pool_lock);', 'memory");')
        for files, name, words in (
                (CLEAN, "pool_grow", "calls nothing that exits"), (CLEAN, "pool_close", "nothing exits while"),
                ({**DEADLOCK, "pool.c": early}, "pool_grow", "'pool_lock' is not held at this call of log_failure"),
                ({**DEADLOCK, "pool.c": early}, "log_failure", "nor any caller in sight holds a lock"),
                ({**DEADLOCK, "pool.c": POOL.replace("atexit(pool_close);", "")}, "pool_grow",
                 "no exit handler takes")):
            with self.subTest(words):
                self.project(files)
                self.assertRegex(self.exitlint("why", name).stdout, f"\n  no path: .*{words}")

    def test_the_test_that_cuts_a_path_before_it_is_a_candidate(self):
        self.project({**DEADLOCK, "log.c": GUARDED})
        for name in ("pool_grow", "log_failure", "say", "pool_close", "pool_lock"):
            self.assertRegex(self.exitlint("why", name).stdout,
                             r"\n  refuted: pool\.c:14: .*\n    by: log\.c:4: if \(fatal\)\n")

    def test_what_lets_a_handler_pass(self):
        take = "    pthread_mutex_lock(&pool_lock);\n    free"
        flagged = POOL.replace("*pool;", "*pool; static int failed;") \
                      .replace('log_failure("', 'failed = 1, log_failure("') \
                      .replace(take, "    if (failed) return;" + take)
        recursive = "#define _GNU_SOURCE\n" + POOL.replace("MUTEX_INITIALIZER", "RECURSIVE_MUTEX_INITIALIZER_NP")
        tried = POOL.replace(take, "    if (pthread_mutex_trylock(&pool_lock)) return;\n    free")
        for files, words in (({"pool.c": flagged}, r"never goes that way.*\n    by: pool\.c:20: if \(failed\)"),
                             ({"pool.c": recursive}, "it is recursive"),
                             ({"pool.c": tried}, "only tries to lock it"),
                             ({"log.c": EXITING_LOG.replace("exit(", "_Exit(")}, "_Exit runs no exit handlers")):
            with self.subTest(words):
                self.project({**DEADLOCK, **files})
                self.assertRegex(self.exitlint("why", "pool_grow").stdout, f"\n  refuted: .*{words}")

    def test_throws_and_second_takes(self):
        self.project({"a.cpp": RELEASES})
        for name, reasons in {"~Catching": [("refuted", 10)], "~Lenient": [("refuted", 4)],
                              "~Wrapped": [("refuted", 14)], "~Plain": [("no-path", None)],
                              "fill": [("no-path", None)], "grow": [("refuted", 21)],
                              "shrink": [("no-path", None)]}.items():
            self.assertEqual(self.reasons(name), reasons, name)
        self.assertIn("nothing calls it in release code", self.exitlint("why", "fill").stdout)

    def test_code_that_was_not_understood_is_never_no_path(self):
        for files, words in (
                ({"log.c": "extern void (*hook)(void);\nvoid log_failure(const char *what) { hook(); }\n"},
                 "match: 'hook'"),
                ({"log.c": "void vendor_log(void);\nvoid log_failure(const char *what) { vendor_log(); }\n"},
                 "match: 'vendor_log'"),
                ({"broken.c": '#include "generated.h"\n'}, "broken.c: this unit was not fully analysed")):
            self.project({**CLEAN, **files})
            for name in ("pool_grow", "log_failure", "pool_close", "pool_lock", "main"):
                with self.subTest((words, name)):
                    text = self.exitlint("why", name).stdout
                    self.assertRegex(text, f"(?s)\n  blind spot: .*{words}")
                    self.assertNotIn("no path", text)

    def test_a_call_with_no_target_counts_outside_any_lock_too(self):
        self.project({"a.c": "void run(void (*task)(void)) { task(); }\n"})
        self.assertEqual(self.reasons("run"), [("blind-spot", None), ("none-seen", None)])

    def test_a_finding_that_is_not_shown(self):
        silenced = POOL.replace('memory");', 'memory"); // exitlint-ignore exit-deadlock: known')
        unproven = RETURNING_LOG.replace("void log", "int is_fatal;\nvoid log") \
                                .replace("what);\n", "what);\n    if (is_fatal)\n        exit(1);\n")
        for files, kind in (({"pool.c": silenced}, "suppressed"), ({"log.c": unproven}, "unproven"),
                            ({".exitlint.yml": "rules:\n  exit-deadlock: off\n"}, "rule-off")):
            self.project({**DEADLOCK, **files})
            answer = self.answer("pool_grow")
            self.assertEqual((answer["quiet"], [(reason["kind"], reason["rule"]) for reason in answer["reasons"]]),
                             (True, [(kind, "exit-deadlock")]))
        self.assertFalse(self.answer("pool_grow", "--rule", "exit-deadlock")["quiet"])
        self.write({".exitlint.yml": "baseline: exitlint.baseline\n"})
        self.exitlint("baseline")
        self.assertEqual(self.reasons("pool_grow"), [("baseline", None)])

    def test_lock_order_is_off_by_default(self):
        both = "void %s(void) { pthread_mutex_lock(&%s); pthread_mutex_lock(&%s); " \
               "pthread_mutex_unlock(&a); pthread_mutex_unlock(&b); }\n"
        start = "#include <pthread.h>\nstatic pthread_mutex_t a, b;\n"
        self.project({"a.c": start + both % ("up", "a", "b") + both % ("down", "b", "a")})
        for name in ("up", "b"):
            self.assertRegex(self.exitlint("why", name).stdout, r"\n  rule off: .*\[lock-order\]")
