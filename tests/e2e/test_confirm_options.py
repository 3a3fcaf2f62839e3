"""The command line of `exitlint confirm`: which findings it tries, what it says, and who else runs gdb."""
import json
import os
import re
import signal
import subprocess

from confirming import ConfirmTest
from support import DEADLOCK, TOOL

# Two exit-deadlocks with one cause, and a lock-leak. The program only ever calls `first`.
TWO = """\
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

pthread_mutex_t one = PTHREAD_MUTEX_INITIALIZER, two = PTHREAD_MUTEX_INITIALIZER, leaked = PTHREAD_MUTEX_INITIALIZER;
void *memory;

static void stop(void)
{
    pthread_mutex_lock(&one);
    pthread_mutex_unlock(&one);
    pthread_mutex_lock(&two);
    pthread_mutex_unlock(&two);
}

void grow(void)
{
    if (!(memory = malloc(64)))
        exit(1);
}

void first(void) { pthread_mutex_lock(&one); grow(); pthread_mutex_unlock(&one); }
void second(void) { pthread_mutex_lock(&two); grow(); pthread_mutex_unlock(&two); }

int leak(const char *name)
{
    pthread_mutex_lock(&leaked);
    if (remove(name))
        return -1;
    pthread_mutex_unlock(&leaked);
    return 0;
}

int main(int argc, char **argv)
{
    atexit(stop);
    if (argc > 1 && system(argv[1]))
        return 9;
    first();
    if (argc > 2) {
        second();
        leak(argv[2]);
    }
    return 0;
}
"""


class ChoiceTest(ConfirmTest):
    def setUp(self):
        super().setUp()
        self.program({"two.c": TWO})
        findings = json.loads(self.exitlint("check", "--format", "json", status=1).stdout)["findings"]
        self.ids = {finding["function"]: finding["fingerprint"] for finding in findings}
        self.assertEqual(set(self.ids), {"first", "second", "leak"})

    def tried(self, *words, status):
        done = self.exitlint("confirm", "--format", "json", *words, "--", "./program", status=status)
        return {f["function"]: f["confirmation"]["outcome"] for f in json.loads(done.stdout)["findings"]}

    def test_all_are_tried_and_the_rest_are_counted(self):
        done = self.exitlint("confirm", "--", "./program", status=1)
        self.assertIn("Tried 2 findings: 1 confirmed, 1 not-reached.", done.stdout)
        self.assertIn("Not tried: 1 that there is no experiment for (lock-leak).", done.stdout)
        self.assertEqual(sorted(re.findall(r"confirmation: (\S+)", done.stdout)), ["confirmed", "not-reached"])
        self.assertIn("[2/2] trying", done.stderr)
        self.assertIn("1 confirmed, 1 not-reached.", self.exitlint("check", status=1).stdout)

    def test_text_has_the_fingerprints_that_it_takes(self):
        text = self.exitlint("check", status=1).stdout
        self.assertEqual(set(re.findall(r"fingerprint:? (\w+)", text)), {self.ids["first"], self.ids["second"]})
        self.assertEqual(self.tried("--finding", self.ids["second"][:8].upper(), status=0), {"second": "not-reached"})
        self.assertEqual(self.tried(f"--finding={self.ids['first']}", "--finding", self.ids["first"][:9], status=1),
                         {"first": "confirmed"})

    def test_a_fingerprint_that_names_nothing_to_try(self):
        for prefix, cause in [("xyz", "no finding has the fingerprint 'xyz'"),
                              (self.ids["leak"], "(lock-leak at two.c:29) cannot be confirmed")]:
            done = self.exitlint("confirm", "--finding", self.ids["first"], "--finding", prefix, "--", "./program",
                                 status=2)
            self.assertIn(cause, done.stderr)
            self.assertNotIn("trying", done.stderr)

    def test_an_ambiguous_fingerprint(self):
        more = "".join(f"int leak{n}" + TWO[TWO.index("(const char *name)"):TWO.index("int main")] for n in range(16))
        self.write({"two.c": TWO + more})
        findings = json.loads(self.exitlint("check", "--format", "json", status=1).stdout)["findings"]
        starts = [finding["fingerprint"][0] for finding in findings]
        done = self.exitlint("confirm", "--finding", max(starts, key=starts.count), "--", "./program", status=2)
        self.assertRegex(done.stderr, r"is ambiguous.* at two\.c:\d+\), \w{20} ")

    def test_filters_leave_nothing_to_try_but_a_fingerprint_still_picks(self):
        self.write({"notes.yml": "rules:\n  exit-deadlock: note\n", "other/readme": ""})
        for words, why in [(["other"], "2 elsewhere in the project"),
                           (["--config", "notes.yml"], "2 below --min-level")]:
            done = self.exitlint("confirm", *words, "--", "touch", "ran")
            self.assertIn("There is no finding to try", done.stdout)
            self.assertIn(why, done.stdout)
        self.assertFalse((self.root / "ran").exists())
        self.assertEqual(self.tried("--config", "notes.yml", "--finding", self.ids["first"], status=1),
                         {"first": "confirmed"})

    def test_the_database_is_free_while_the_command_runs(self):
        self.exitlint("confirm", "--finding", self.ids["first"], "--timeout", "100.5", "--output", "out.txt", "--",
                      "./program", f"ASAN_OPTIONS=detect_leaks=0 '{TOOL}' index", status=1)
        self.assertIn("confirmation: confirmed", (self.root / "out.txt").read_text())

    def test_an_outcome_is_stored_although_a_later_run_fails(self):
        self.exitlint("confirm", "--", "./program", "rm -f program", "more", status=2)
        findings = json.loads(self.exitlint("report", "--format", "json", status=1).stdout)["findings"]
        self.assertEqual([f["confirmation"]["outcome"] for f in findings if f["confirmation"]], ["confirmed"])

    def test_an_outcome_is_stored_although_ctrl_c_follows(self):
        waits_the_second_time = "if [ -e ran ]; then echo waiting; sleep 600; fi; touch ran"
        with subprocess.Popen([TOOL, "confirm", "--", "./program", waits_the_second_time, "more"], cwd=self.root,
                              env=self.env, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            self.assertIn("waiting\n", iter(run.stderr))
            run.send_signal(signal.SIGINT)
        self.assertEqual(run.returncode, -signal.SIGINT)
        self.assertIn("Tried by running them: 1 confirmed.", self.exitlint("report", status=1).stdout)


class UsageTest(ConfirmTest):
    def test_mistakes_are_refused_before_the_analysis(self):
        self.project(DEADLOCK)
        timeouts = [(["--timeout", text, "--", "true"], "--timeout takes") for text in ("0", "-1", "5s", "nan", "1e99")]
        for words, cause in [([], "no command to run"), (["--"], "no command to run"),
                             (["./program"], "exitlint confirm -- ./program"), (["./program", "-v"], "go after --"),
                             (["--format", "xml", "--", "true"], "unknown format 'xml'"),
                             (["--output", "none/out", "--", "true"], "cannot write"), *timeouts]:
            with self.subTest(words):
                self.assertIn(cause, self.exitlint("confirm", *words, status=2).stderr)
        self.assertFalse((self.root / ".exitlint").exists())

    def test_no_other_command_runs_gdb(self):
        self.program(DEADLOCK)
        self.assert_outcome("confirmed")
        self.write({"spy/gdb": f"#!/bin/sh\ntouch '{self.scratch}/ran'\nexit 1\n"})
        (self.root / "spy/gdb").chmod(0o755)
        self.env["PATH"] = f"{self.root / 'spy'}{os.pathsep}{self.env['PATH']}"
        self.git("init", "-q")
        self.exitlint("hook", "install")
        self.git("add", "pool.c", "log.c", ".exitlint.yml")
        self.assertIn("confirmation: confirmed", self.git("commit", "-m", "Add", status=1).stderr)
        for words in (["check"], ["report"], ["baseline"], ["handlers"], ["why", "pool_grow"]):
            self.assertIn(self.exitlint(*words, status=None).returncode, (0, 1))
        self.assertFalse((self.scratch / "ran").exists())
        self.confirm(status=2)
        self.assertTrue((self.scratch / "ran").exists())
