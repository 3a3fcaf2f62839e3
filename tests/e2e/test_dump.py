"""`exitlint dump`. Its format is no promise, so these look for what it must say, and not for whole pages."""
import re

from support import DEADLOCK, ProjectTest

HOOKS = """\
#include <pthread.h>
#include <stdlib.h>
struct device { void (*on_error)(int); void (*unset)(void); };
static pthread_once_t once = PTHREAD_ONCE_INIT;
static void quiet(int status) { (void)status; }
static void fatal(int status) { exit(status); }
static void set_up(void) {}
static void watch(struct device *device, void (*hook)(int)) { device->on_error = hook; }
void open_strict(struct device *device) { watch(device, fatal); }
void open_lenient(struct device *device) { device->on_error = quiet; }
void fail(struct device *device) { pthread_once(&once, set_up); device->unset(); device->on_error(2); }
"""
SINKS = """\
#include <cstdlib>
#include <mutex>
struct Full {};
struct Sink { virtual void put() = 0; void drain() { put(); } };
struct File : Sink { void put() override { throw Full(); } };
struct Log : File {};
struct Abort : Sink { void put() override { std::exit(1); } };
struct Never : Sink { void put() override {} };
std::mutex mutex;
Log log_sink;
Abort abort_sink;
void write(Sink &sink) { std::lock_guard<std::mutex> guard(mutex); try { sink.put(); } catch (Full &) {} }
int main() { write(log_sink); mutex.lock(); log_sink.drain(); mutex.unlock(); }
"""
LEAK = """\
#include <pthread.h>
int take(pthread_mutex_t *lock, int count)
{
    pthread_mutex_lock(lock);
    if (count > 8)
        return -1;
    pthread_mutex_unlock(lock);
    return 0;
}
"""
MODES = """\
#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int mode;
void step(void);
#define STEPS step(); step(); step(); step();
static void set_mode(int x) { STEPS STEPS STEPS mode = x; }
void choose(int x) { set_mode(x); }
__attribute__((destructor)) static void stop(void) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }
#define EXIT_IF(test) pthread_mutex_lock(&lock); if (test) exit(1); pthread_mutex_unlock(&lock);
void cleared(void) { set_mode(0); EXIT_IF(mode) }
void checked(void) { EXIT_IF(mode) }
"""


class Dump(ProjectTest):
    def dump(self, files, *words):
        self.project(files)
        return self.exitlint("dump", *words).stdout

    def assert_in_order(self, text, *parts):
        self.assertRegex(text, "(?s)" + ".*".join(map(re.escape, parts)))

    def test_the_body_the_calls_and_the_summary(self):
        self.assert_in_order(
            self.dump(DEADLOCK, "pool_grow"), "function pool_grow  pool.c:9", "programs: pool.c:25", "called by: main",
            "body", "pool.c:11  call pthread_mutex_lock(out &pool_lock)", "if pool block",
            "calls", "pthread_mutex_lock  no body", "model: locks", "log_failure  log.c:4",
            "summary", "outcome 1", "takes &pool_lock",
            "settled: exits through exit", "under: &pool_lock", "witness: pool_grow pool.c:14, log_failure log.c:7")

    def test_a_pointer_calls_targets_come_with_their_routes(self):
        self.assert_in_order(
            self.dump({"hooks.c": HOOKS}, "fail"), "its model calls set_up", "set_up  hooks.c:7",
            "through parameter0->unset", "no known target", "through parameter0->on_error", "one of 2 functions",
            "quiet  hooks.c:5", "named in: open_lenient\n", "flows through: device::on_error\n",
            "fatal  hooks.c:6", "named in: open_strict\n", "flows through: parameter1 of watch, device::on_error\n",
            "exits through exit", "[evidence: pointer]")

    def test_a_virtual_calls_targets_come_with_their_classes(self):
        text = self.dump({"sinks.cpp": SINKS}, "write")
        self.assert_in_order(text, "scope 1", "lock_guard::~lock_guard", "catches Full", "virtual, on class Sink",
                             "File::put", "constructed classes: Log\n", "Abort::put", "constructed classes: Abort\n")
        self.assertNotIn("Never", text)

    def test_each_context_has_its_summary(self):
        _, generic, exact = self.dump({"sinks.cpp": SINKS}, "drain").split("summary for ")
        self.assert_in_order(generic, "any call", "wants the class of", "throws Full", "exits")
        self.assert_in_order(exact, "this of class Log", "throws Full")
        self.assertNotIn("exits", exact)

    def test_outcomes_have_their_conditions_and_locks(self):
        text = self.dump({"leak.c": LEAK}, "take")
        self.assertRegex(text, r"when: parameter1 in \{9\.\.\}\n +stores: result = -1\n +holds: parameter0, leaked")
        self.assert_in_order(text, "leak: parameter0", "leaves at: take leak.c:6")

    def test_a_candidate_has_its_verdict_its_trigger_and_its_replays(self):
        self.assert_in_order(
            self.dump(DEADLOCK, "pool_grow"), "candidate of exit-deadlock  pool.c:14  supported",
            "trigger: pool.c:13  when realloc fails", "the witness from pool_grow: reached in")
        self.assertNotIn("candidate of", self.dump(DEADLOCK, "pool_close"))

    def test_a_doubted_candidate_has_its_evidence(self):
        self.assert_in_order(
            self.dump({"modes.c": MODES}, "checked"), "candidate of exit-deadlock  modes.c:12  plausible",
            "trigger: modes.c:12  only if 'mode' is not 0", "evidence: invariant\n")

    def test_a_refuted_candidate_has_its_proof_and_is_no_finding(self):
        self.assert_in_order(
            self.dump({"modes.c": MODES}, "cleared"), "candidate of exit-deadlock  modes.c:11  refuted",
            "proof: modes.c:11  this test never goes that way", "any way from cleared: not reached")
        self.assertEqual({line for _, _, line in self.findings("--unproven")}, {12})

    def test_every_function_of_the_name_is_shown(self):
        self.assertEqual(len(re.findall(r"(?m)^function \w+::put ", self.dump({"sinks.cpp": SINKS}, "put"))), 3)

    def test_stored_summaries_read_the_same_and_the_last_check_stays(self):
        cold = self.dump({"sinks.cpp": SINKS}, "write")
        checked = self.exitlint("check", "--fail-level", "off").stdout
        warm = self.exitlint("dump", "write", "--timings")
        self.assertIn("computed 0,", warm.stderr)
        self.assertEqual(warm.stdout, cold)
        self.assertEqual(self.exitlint("report", "--fail-level", "off").stdout, checked)

    def test_a_wrong_name_is_refused_with_near_ones(self):
        self.project(DEADLOCK)
        self.assertIn("near names: pool_grow", self.exitlint("dump", "pool_gro", status=2).stderr)
        self.assertIn("`exitlint dump Pool::grow`", self.exitlint("dump", status=2).stderr)

    def test_it_admits_to_code_that_was_not_understood(self):
        self.project({**DEADLOCK, "broken.c": '#include "generated.h"\n'})
        self.assertIn("generated.h", self.exitlint("dump", "main").stderr)
        self.exitlint("dump", "main", "--strict", status=2)

    def test_a_files_name_stays_text(self):
        self.write({"a\x1b[31m\n.c": "void f(void) {}\n"})
        self.exitlint("dump", "-o", "out", "f", "a\x1b[31m\n.c", "--")
        self.assertIn("function f  a\u241b[31m\u240a.c:1\n", (self.root / "out").read_text())

    def test_the_tests_run_with_the_invariants_checked(self):
        self.assertIn("invariants: checked", self.dump(DEADLOCK, "main"))
