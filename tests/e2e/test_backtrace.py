"""`exitlint why --backtrace` on stacks that are written by hand. tests/backtraces has real ones."""
from __future__ import annotations

import json
from typing import Any

from support import DEADLOCK, ProjectTest

STORE = """\
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER, queue = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
static pthread_t mover;
int jobs;

static void take(pthread_mutex_t *mutex) { pthread_mutex_lock(mutex); } // take
static void die(void) { exit(1); } // die

void store_load(const char *path)
{
    take(&table); // load-locks
    if (!fopen(path, "r"))
        die(); // load-dies
    if (access(path, W_OK))
        die(); // load-dies-later
    pthread_mutex_unlock(&table);
    if (jobs < 0)
        die(); // load-dies-unlocked
}

void store_save(const char *path)
{
    take(&table); // save-locks
    if (!fopen(path, "w"))
        die(); // save-dies
    pthread_mutex_unlock(&table);
    sleep(1);
    take(&table); // save-locks-again
    if (unlink(path))
        die(); // save-dies-again
    pthread_mutex_unlock(&table);
}

static void store_close(void)
{
    take(&table); // close
    pthread_mutex_unlock(&table);
}

static void *move(void *unused)
{
    pthread_mutex_lock(&queue);
    take(&table); // move
    pthread_mutex_unlock(&table);
    pthread_mutex_unlock(&queue);
    return unused;
}

static void *fill(void *unused)
{
    take(&table);
    pthread_mutex_lock(&queue); // fill
    pthread_mutex_unlock(&queue);
    sleep(1); // fill-sleeps
    pthread_mutex_unlock(&table);
    return unused;
}

static void *idle(void *unused)
{
    pthread_mutex_lock(&queue);
    while (!jobs)
        pthread_cond_wait(&filled, &queue); // idle
    pthread_mutex_unlock(&queue);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t other;
    atexit(store_close);
    pthread_create(&mover, NULL, move, NULL);
    pthread_create(&other, NULL, fill, NULL);
    pthread_create(&other, NULL, idle, NULL);
    store_load(argv[1]); // main-loads
    store_save(argv[argc - 1]); // main-saves
    return pthread_join(mover, NULL); // main-joins
}
"""
LOCKING = ("__lll_lock_wait", "pthread_mutex_lock")
CLOSING = (*LOCKING, "take@take", "store_close@close", "__run_exit_handlers", "exit", "die@die")
LOADING = (*CLOSING, "store_load@load-dies", "main@main-loads")
MOVING = (*LOCKING, "take@take", "move@move", "start_thread")
FILLING = (*LOCKING, "fill@fill", "start_thread")
IDLING = ("__futex_abstimed_wait_common", "pthread_cond_wait", "idle@idle", "start_thread")
JOINING = ("__pthread_clockjoin_ex", "main@main-joins")


def line_of(mark: str) -> int:
    return next(number for number, line in enumerate(STORE.splitlines(), 1) if line.endswith(f"// {mark}"))


def gdb(*threads: tuple[str, ...], drift: int = 0, has_lines: bool = True) -> str:
    """A frame is "FUNCTION@MARK", or a name alone."""
    text = ""
    for thread, frames in enumerate(threads, 1):
        text += f"\nThread {thread} (Thread 0x7f00 (LWP {100 + thread})):\n"
        for number, frame in enumerate(frames):
            name, _, mark = frame.partition("@")
            place = f" at /home/someone/v2/store.c:{line_of(mark) + drift}" if mark and has_lines else ""
            text += f"#{number}  0x00005555 in {name} (){place}\n"
    return text


class BacktraceTest(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.project({"store.c": STORE})

    def why(self, backtrace: str, *words: str, status: int = 0) -> str:
        done = self.exitlint("why", "--backtrace", "-", *words, stdin=None, input=backtrace, status=status)
        return done.stderr if status else done.stdout

    def answer(self, backtrace: str, *words: str) -> Any:
        return json.loads(self.why(backtrace, "--format", "json", *words))

    def holds_named(self, backtrace: str, *words: str) -> list[tuple[str, int]]:
        """The rule of each finding that matches, and the line at which its story takes the lock."""
        return [(finding["rule"], next(step["location"]["line"] for step in finding["flows"][0]["steps"]
                                       if step.get("kind") == "hold"))
                for finding in self.answer(backtrace, *words)["findings"]]

    def test_it_names_the_wait_the_holder_and_the_finding(self) -> None:
        checked = json.loads(self.exitlint("check", "--format", "json", status=1).stdout)["findings"]
        finding = next(one for one in checked if (one["rule"], one["function"]) == ("exit-deadlock", "store_load"))
        text = self.why(gdb(LOADING))
        self.assertIn("deadlock: thread 1 waits for 'table', which it holds itself in frame #7, store_load\n", text)
        self.assertIn(f"store_load: holds 'table', locked at store.c:{line_of('load-locks')}\n", text)
        self.assertIn(f"This finding matches:\nstore.c:{finding['location']['line']}:", text)
        self.assertIn(f"fingerprint: {finding['fingerprint']}\n", text)
        answer = self.answer(gdb(LOADING))
        self.assertEqual(answer["matches"], [{"rule": "exit-deadlock", "fingerprint": finding["fingerprint"],
                                              "thread": "1", "is_guess": False}])
        self.assertEqual(answer["threads"][0]["waits"], {
            "kind": "lock", "subject": "table", "frame": 2, "function": "take", "joined": None,
            "holder": {"thread": "1", "is_same_thread": True, "frame": 7, "function": "store_load", "lock": "table",
                       "taken_location": {"file": "store.c", "line": line_of("load-locks")}}})

    def test_of_findings_with_one_lock_and_handler_it_names_the_holder_s(self) -> None:
        for dies, locks in (("load-dies", "load-locks"), ("load-dies-later", "load-locks"), ("save-dies", "save-locks"),
                            ("save-dies-again", "save-locks-again")):
            stack = (*CLOSING, f"store_{dies[:4]}@{dies}", f"main@main-{dies[:4]}s")
            for drift in (0, 5, -5, 300):
                with self.subTest(dies, drift=drift):
                    self.assertEqual(self.holds_named(gdb(stack, drift=drift)), [("exit-deadlock", line_of(locks))])

    def test_a_release_build_lacks_lines_and_frames(self) -> None:
        stack = (*LOCKING, "store_close", "??", "exit", "store_load.constprop.0", "main")
        answer = self.answer(gdb(stack))
        self.assertEqual(self.holds_named(gdb(stack)), [("exit-deadlock", line_of("load-locks"))])
        self.assertTrue(answer["matches"][0]["is_guess"])
        self.assertEqual([frame["function"] for frame in answer["threads"][0]["frames"]
                          if frame["mapping"] == "inferred"], ["take", "die"])
        stripped = (*LOCKING, "??", "??", "exit", "??", "store_load", "main")
        self.assertEqual(self.holds_named(gdb(stripped)), [("exit-deadlock", line_of("load-locks"))])

    def test_where_the_stack_fits_several_findings_it_names_each(self) -> None:
        named = self.holds_named(gdb((*CLOSING, "store_save", "main"), has_lines=False))
        self.assertCountEqual(named, [("exit-deadlock", line_of(mark)) for mark in ("save-locks", "save-locks-again")])

    def test_a_stack_that_only_shares_frames_matches_nothing(self) -> None:
        for what, stack in {
            "the lock is not held": (*CLOSING, "store_load@load-dies-unlocked", "main@main-loads"),
            "it runs": LOADING[2:],
            "it sleeps": ("nanosleep", "sleep", *LOADING[3:]),
            "it waits for the allocator": ("__lll_lock_wait_private", "_int_free", "free", *LOADING[3:]),
            "it has not come to a handler": ("write", "_IO_cleanup", *LOADING[4:]),
            "another handler waits": (*LOCKING, "other_close", *LOADING[4:]),
            "another function exits": (*CLOSING[:-1], "other_failure", "main"),
            "main has returned": (*CLOSING[:-1], "__libc_start_call_main", "__libc_start_main", "_start"),
            "it has no symbols": (*LOCKING, "??", "??", "exit", "??", "??"),
            "it is another program's": (*LOCKING, "other_close", "exit", "other_failure", "other_main"),
        }.items():
            with self.subTest(what):
                self.assertIn("No finding matches this backtrace.\n", self.why(gdb(stack)))

    def test_it_says_which_frames_it_could_not_map(self) -> None:
        text = self.why(gdb((*CLOSING, "renamed_since", "store_load@load-dies", "??", "\x07odd", "main")))
        self.assertIn("Not mapped: 1 with no symbol, and 2 that the graph lacks: renamed_since, odd.\n", text)
        self.assertIn("[exit-deadlock]", text)

    def test_two_threads_are_explained_with_their_rule_off_and_idle_ones_are_folded(self) -> None:
        for has_lines in (True, False):
            backtrace = gdb(JOINING, *[IDLING] * 300, MOVING, FILLING, has_lines=has_lines)
            text = self.why(backtrace, "--rule", "-lock-order")
            self.assertTrue(text.startswith(
                "deadlock: thread 302 waits for 'table', which thread 303 holds in frame #2, fill\n"), text)
            self.assertIn("deadlock: thread 303 waits for 'queue', which thread 302 holds in frame #3, move\n", text)
            self.assertIn("thread 1 waits to join the thread that runs move, which is thread 302\n", text)
            self.assertIn("threads 2, 3, 4 and 297 more wait on the condition 'filled', in frame #2, idle\n", text)
            self.assertIn("No finding matches this backtrace.\nNot all rules were on: `--rule lock-order`", text)
            self.assertLess(text.count("\n"), 30)
            self.assertEqual([match["rule"] for match in self.answer(backtrace, "--rule", "lock-order")["matches"]],
                             ["lock-order"])

    def test_a_holder_that_goes_on_is_no_deadlock(self) -> None:
        text = self.why(gdb(MOVING, ("clock_nanosleep", "sleep", "fill@fill-sleeps", "start_thread")), "--rule", "all")
        self.assertIn("thread 1 waits for 'table', which thread 2 holds in frame #2, fill\n", text)
        self.assertNotIn("deadlock", text)
        self.assertIn("No finding matches", text)

    def test_a_condition_s_waiter_does_not_hold_its_mutex(self) -> None:
        self.assertIn("waits for 'queue', which no frame is known to hold", self.why(gdb(FILLING, IDLING)))

    def test_an_exit_that_the_debugger_made_counts(self) -> None:
        called = gdb((*CLOSING[:-1], "<gdb>", "store_load@load-dies", "main@main-loads"))
        called = called.replace("0x00005555 in <gdb> ()", "<function called from gdb>")
        self.assertEqual(self.holds_named(called), [("exit-deadlock", line_of("load-locks"))])

    def test_a_finding_in_the_baseline_matches(self) -> None:
        self.exitlint("baseline")
        self.write({".exitlint.yml": "baseline: exitlint.baseline\n"})
        self.assertIn("  baseline: it is accepted there\n", self.why(gdb(LOADING)))

    def test_it_follows_a_check_of_files_into_a_named_database(self) -> None:
        (self.root / "build" / "compile_commands.json").unlink()
        self.write({**DEADLOCK, "hang.txt": "TID 7:\n#0 0x1 pthread_mutex_lock\n#1 0x2 pool_close\n#2 0x3 exit\n"
                                            "#3 0x4 log_failure\n#4 0x5 pool_grow\n"})
        self.exitlint("check", "--db", "pool.db", "pool.c", "log.c", "--", status=1)
        for words in (("--db", "pool.db"), ("pool.c", "log.c", "--")):
            self.assertIn("pool.c:14:9: error:", self.exitlint("why", "--backtrace", "hang.txt", *words).stdout)

    def test_bad_input_is_refused_with_its_cause(self) -> None:
        self.assertIn("standard input has no stack frames", self.why("It hangs, see #12.\n", status=2))
        self.assertIn("either --backtrace or a function", self.why(gdb(LOADING), "main", status=2))
        self.assertIn("cannot read lost: No such file", self.exitlint("why", "--backtrace", "lost", status=2).stderr)
        self.assertIn("larger than 32 MiB", self.exitlint("why", "--backtrace", "/dev/zero", status=2).stderr)

    def test_pasted_text_stays_text(self) -> None:
        backtrace = gdb(LOADING).replace("(LWP 101))", '(LWP 101) "##[error]\u202e")')
        for form in ("text", "json"):
            self.assertNotIn("##[error]", self.why(backtrace, "--format", form))
        self.assertNotIn("\u202e", self.why(backtrace))

    def test_a_wrapper_s_hold_outlasts_other_locks_of_its_type(self) -> None:
        self.project({"store.c": """\
            #include <pthread.h>
            #include <stdlib.h>
            struct wrapper { pthread_mutex_t mutex; } log_lock;
            struct once { struct wrapper lock; int done; } second;
            int start(struct once *once) {
                pthread_mutex_lock(&once->lock.mutex);
                if (!once->done)
                    return 1;
                pthread_mutex_unlock(&once->lock.mutex);
                return 0;
            }
            void fail(void) {
                if (start(&second))
                    pthread_mutex_unlock(&second.lock.mutex);
                pthread_mutex_unlock(&log_lock.mutex);
                exit(1);
            }
            void set_up(struct once *once) { if (start(once)) fail(); }
            """})
        self.assertIn("waits for 'once::lock.mutex', which it holds itself in frame #6, set_up",
                      self.why(gdb((*LOCKING, "start", "set_up", "exit", "fail", "set_up"))))

    def test_a_deep_recursion_is_followed_and_folded(self) -> None:
        self.project({"store.c": STORE.replace("static void die(void) { exit(1); }", "static void die(void) "
                                               "{ if (rand()) die(); if (rand()) die(); exit(1); }")})
        text = self.why(gdb((*CLOSING, *["die@die"] * 3000, *LOADING[-2:]), has_lines=False))
        self.assertIn("which it holds itself in frame #3007, store_load", text)
        self.assertIn("[exit-deadlock]", text)
        self.assertLess(text.count("\n"), 70)
