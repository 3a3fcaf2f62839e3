"""Whatever goes wrong, no process is left, nothing is passed unread, and the next run ends right."""
import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

from indexing import DATABASE, DEADLOCK_FINDINGS, IndexTest
from support import CLEAN, DEADLOCK, EXITING_LOG, TIMEOUT, TOOL

FILLERS = {f"filler{i}.c": f"#include <stdio.h>\nvoid filler{i}(void) {{ puts(\"{i}\"); }}\n" for i in range(12)}
# Large enough to be precompiled.
SHARING = {"shared.h": f"#pragma once\n#include <stdlib.h>\ninline void stop() {{ exit(1); }}\n/*{' ' * 400000}*/\n",
           **{f"user{i}.cc": f'#include "shared.h"\nvoid user{i}() {{ stop(); }}\n' for i in range(4)}}


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def session_members(session):
    """The live processes in the session that a test's own run leads."""
    members = []
    for entry in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, its_session = entry.read_bytes().rpartition(b")")[2].split()[:4]
        except (OSError, ValueError):
            continue
        if int(its_session) == session and state != b"Z":
            members.append(int(entry.parent.name))
    return members


class Faults(IndexTest):
    def start(self, *words):
        run = subprocess.Popen([TOOL, *words], cwd=self.root, env=self.env, start_new_session=True, text=True,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(lambda: (run.kill(), run.stdout.close(), run.stderr.close(), run.wait()))
        return run

    def hold_parser(self):
        """Returns once a worker has opened pipe.h. It goes on when the returned file is closed."""
        def try_open():
            try:
                return os.open(self.root / "pipe.h", os.O_WRONLY | os.O_NONBLOCK)
            except OSError:
                return None
        return os.fdopen(wait_for(try_open), "w")

    def test_a_crash_costs_one_unit_which_is_named_in_every_format_and_tried_again(self):
        self.project({**DEADLOCK, "crash.c": "#pragma clang __debug crash\n"})
        self.assertEqual(self.findings(), DEADLOCK_FINDINGS)
        self.assertRegex(self.problems()["crash.c"], "^failed: the parser crashed")
        for name in ("text", "sarif", "json", "github", "gitlab", "html"):
            with self.subTest(name):
                done = self.exitlint("report", "--format", name, status=1)
                self.assertIn("crash.c", done.stdout)
        self.assertEqual(self.index().parsed, 1)

    def test_a_signal_leaves_no_worker_and_keeps_the_progress(self):
        self.project({**DEADLOCK, "z.c": '#include "pipe.h"\n'})
        os.mkfifo(self.root / "pipe.h")
        for number in (signal.SIGINT, signal.SIGKILL):
            run = self.start("check", "-j1", "--output", "report.txt")
            with self.hold_parser():
                run.send_signal(number)
                self.assertEqual(run.wait(TIMEOUT), -number)
                wait_for(lambda: not session_members(run.pid))
            self.assertFalse((self.root / "report.txt").exists())
        self.write({"z.c": ""})
        self.assertEqual(self.index().parsed, 1)
        self.assertEqual(self.findings("--strict"), DEADLOCK_FINDINGS)

    def test_a_kill_at_any_moment(self):
        self.project({**DEADLOCK, **FILLERS, **SHARING})
        started = time.monotonic()
        expected = self.report("--db", "undisturbed.db")
        duration = time.monotonic() - started
        moments = random.Random(1)
        for attempt in range(6):
            database = f"killed{attempt}.db"
            run = self.start("check", "--db", database)
            time.sleep(moments.uniform(0, duration))
            run.kill()
            run.wait()
            self.assertEqual(self.report("--db", database), expected)
            self.assertFalse((self.root / f"{database}.corrupt").exists())

    def test_a_full_disk(self):
        bulk = "".join(f"void f{i}(void) {{ abort(); }}\n" for i in range(4000))
        self.project({**DEADLOCK, "bulk.c": "void abort(void);\n" + bulk})
        for size in (10000, 400000):
            done = self.exitlint("check", status=2,
                                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
            self.assertIn("cannot use the database", done.stderr)
        self.assertEqual(self.findings("--strict"), DEADLOCK_FINDINGS)
        self.assertFalse((self.root / f"{DATABASE}.corrupt").exists())

    def test_no_room_for_a_precompiled_header(self):
        self.project({**DEADLOCK, **SHARING})
        self.assertEqual(self.index("--db", "roomy.db").pch_built, 1)
        header = next((self.root / "roomy.db-pch").glob("*.pch")).stat().st_size
        size = ((self.root / "roomy.db").stat().st_size + header) // 2
        self.assertLess(size, header)
        counts = self.index("--strict", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
        self.assertEqual(counts.with_pch, 0)
        self.assertEqual(list((self.root / f"{DATABASE}-pch").iterdir()), [])
        self.assertEqual(self.report(), self.report("--db", "roomy.db"))

    def test_a_read_only_folder(self):
        self.project(DEADLOCK)
        self.scratch.chmod(0o755)
        self.root.chmod(0o555)
        self.addCleanup(self.root.chmod, 0o755)
        # Without its capabilities, root too obeys the folder's mode.
        plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        done = self.run_program(*plain, TOOL, "check", status=2)
        self.assertRegex(done.stderr, "cannot create the database .*Permission denied; --db")
        self.run_program(*plain, TOOL, "check", "--db", self.scratch / "facts.db", status=1)

    def test_two_runs_on_one_database(self):
        self.project({**DEADLOCK, **FILLERS})
        runs = [self.start("check", "--format", "json") for _ in range(3)]
        outputs = {run.communicate(timeout=TIMEOUT)[0] for run in runs}
        self.assertEqual([run.returncode for run in runs], [1, 1, 1])
        self.assertEqual(outputs, {self.exitlint("check", "--format", "json", "--db", "alone.db", status=1).stdout})

    def test_a_corrupt_database_is_set_aside(self):
        self.project(DEADLOCK)
        self.index()
        whole = (self.root / DATABASE).read_bytes()
        for damaged in (whole[:len(whole) // 3], whole[:100] + bytes(len(whole) - 100),
                        whole.replace(b"pthread_mutex_lock", b"pthread_mutex_lack")):
            self.write({DATABASE: damaged})
            done = self.exitlint("check", status=1)
            self.assertRegex(done.stderr, "warning: .* is damaged")
            self.assertEqual((self.root / f"{DATABASE}.corrupt").stat().st_size, len(damaged))

    def test_a_wrong_value_in_a_row_is_damage_too(self):
        self.project({**DEADLOCK, **SHARING, "broken.c": "int x = ; /* exitlint */\n"})
        expected = self.report()
        for change in ("units SET header = 0", "units SET cause = 'other' WHERE cause NOT NULL",
                       "units SET state = 'complete'", "files SET is_marked = 0"):
            with self.subTest(change):
                self.query(f"UPDATE {change}")
                self.assertRegex(self.exitlint("check", status=1).stderr, "warning: .* is damaged")
                self.assertEqual(self.report(), expected)

    def test_a_newer_or_foreign_database_is_left_untouched(self):
        self.project(DEADLOCK)
        self.index("--db", "newer.db")
        self.query("PRAGMA user_version = 1000", "newer.db")
        self.query("CREATE TABLE accounts (name)", "foreign.db")
        self.write({"notes.db": "not a database\n"})
        for name, cause in (("newer.db", "newer exitlint"), ("foreign.db", "not an exitlint database"),
                            ("notes.db", "not an exitlint database")):
            before = (self.root / name).read_bytes()
            self.assertIn(cause, self.exitlint("check", "--db", name, status=2).stderr)
            self.assertEqual((self.root / name).read_bytes(), before)

    def test_a_file_edited_during_a_run_is_not_taken_as_current(self):
        self.project({**CLEAN, "log.c": '#include "log.h"\n#include "pipe.h"\n', "log.h": CLEAN["log.c"]})
        os.mkfifo(self.root / "pipe.h")
        run = self.start("index")
        with self.hold_parser():
            self.write({"log.h": EXITING_LOG})
            # With the content that the worker is about to read, so that only log.h can make the unit stale.
            self.write({"empty.h": ""})
            os.replace(self.root / "empty.h", self.root / "pipe.h")
        self.assertEqual(run.wait(TIMEOUT), 0)
        self.assertEqual(self.findings(), DEADLOCK_FINDINGS)

    def test_the_output_is_the_same_for_any_order_and_number_of_workers(self):
        self.project({**DEADLOCK, **FILLERS, "broken.c": "int x = ;\n", "also_broken.c": "int y = ;\n"})
        entries = json.loads((self.root / "build/compile_commands.json").read_text())
        outputs = set()
        for jobs in (1, 2, 5):
            random.Random(jobs).shuffle(entries)
            self.write({"build/compile_commands.json": json.dumps(entries + entries[:jobs])})
            database = ["--db", f"{jobs}.db"]
            outputs.add((self.report(f"-j{jobs}", *database),
                         *(self.exitlint("report", "--format", name, *database, status=1).stdout
                           for name in ("text", "sarif", "html"))))
        self.assertEqual(len(outputs), 1)
