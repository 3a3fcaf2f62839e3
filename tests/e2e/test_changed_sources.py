"""A report quotes only the text that was analysed, and names the files that no longer have it."""
import json
import os
import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

from support import DEADLOCK, EXITING_LOG, POOL, TIMEOUT, TOOL, ProjectTest

CALL = 'log_failure("out of memory");'
UNSEEN = "/* never analysed: é */\n"
RELEASE = Path(__file__).parent / "releases" / "e3a50d3"


def named_in(messages):
    """The files of the warning."""
    found = re.findall(r"warning: (.*) ha(?:s|ve) changed since the analysis, .*run `exitlint check` again", messages)
    return [name for names in found for name in names.split(", ")]


def files_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["files"]


class ChangedSourcesTest(ProjectTest):
    def shift(self, *names):
        """Puts other text at each line that a report can quote."""
        for name in names:
            self.write({name: (UNSEEN * 40).encode() + (self.root / name).read_bytes()})

    def assert_page(self, done, quoted, outdated):
        self.assertNotIn("never analysed", done.stdout)
        self.assertEqual(named_in(done.stderr), outdated)
        files = files_of(done.stdout)
        self.assertEqual(sorted(file["path"] for file in files if file["lines"]), quoted)
        self.assertEqual(sorted(file["path"] for file in files if file.get("outdated")), outdated)

    def assert_report(self, *words, quoted, outdated):
        self.assert_page(self.exitlint("report", "--format", "html", *words, status=1), quoted, outdated)


class AfterCheck(ChangedSourcesTest):
    def setUp(self):
        super().setUp()
        self.project(DEADLOCK)
        self.exitlint("check", status=1)

    def test_only_the_edited_file_loses_its_lines(self):
        self.shift("log.c")
        self.assert_report(quoted=["pool.c"], outdated=["log.c"])
        self.shift("pool.c")
        self.assert_report(quoted=[], outdated=["log.c", "pool.c"])
        self.exitlint("check", status=1)
        self.assertEqual(self.exitlint("report", "--format", "html", status=1).stderr, "")

    def test_every_format_warns_and_keeps_the_place(self):
        self.shift("pool.c", "log.c")
        self.env["GITHUB_STEP_SUMMARY"] = str(self.scratch / "summary.md")
        for name, place in [("text", "pool.c:14:9: error"), ("json", '"column": 9'), ("sarif", '"startColumn": 9'),
                            ("github", "line=14,endLine=14,col=9,"), ("gitlab", "so the line may be wrong")]:
            with self.subTest(name):
                done = self.exitlint("report", "--format", name, status=1)
                self.assertEqual(named_in(done.stderr).count("pool.c"), 1)
                self.assertIn(place, done.stdout)
                self.assertNotIn("never analysed", done.stdout)
        self.assertNotIn("never analysed", (self.scratch / "summary.md").read_text())

    def test_sarif_takes_no_column_or_line_hash_from_other_text(self):
        def result():
            return json.loads(self.exitlint("report", "--format", "sarif", status=1).stdout)["runs"][0]["results"][0]

        before = result()
        self.assertIn("primaryLocationLineHash", before["partialFingerprints"])
        self.write({"pool.c": "/*éééééééééééé*/\n" * 40})
        after = result()
        self.assertEqual(list(after["partialFingerprints"]), ["exitlint/v1"])
        self.assertEqual(after["locations"], before["locations"])

    def test_a_deleted_file_is_named(self):
        (self.root / "log.c").unlink()
        self.assert_report(quoted=["pool.c"], outdated=["log.c"])

    def test_a_touched_or_restored_file_is_quoted(self):
        os.utime(self.root / "log.c", (1, 1))
        self.shift("pool.c")
        self.exitlint("index")
        self.write({"pool.c": POOL})
        done = self.exitlint("report", status=1)
        self.assertEqual(done.stderr, "")
        self.assertIn(CALL, done.stdout)

    def test_facts_that_are_newer_than_the_findings_vouch_for_nothing(self):
        self.shift("log.c")
        for command in (["index"], ["why", "pool_grow"], ["handlers"]):
            self.assertEqual(named_in(self.exitlint(*command).stderr), [])
            self.assert_report(quoted=["pool.c"], outdated=["log.c"])

    def test_a_narrower_check_stores_findings_of_the_new_text(self):
        self.write({"pool.c": "\n" + POOL})
        self.exitlint("check", "log.c", status=1)
        done = self.exitlint("report", status=1)
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, r"15 \| +log_failure")

    def test_a_moved_project_is_compared_where_it_now_is(self):
        self.root = self.root.rename(self.scratch / "moved")
        self.assert_report(quoted=["log.c", "pool.c"], outdated=[])
        self.shift("log.c")
        self.assert_report(quoted=["pool.c"], outdated=["log.c"])

    def test_answers_from_a_stored_analysis_quote_no_other_text(self):
        shutil.rmtree(self.root / "build")
        self.write({"hang.txt": "#0 0x1 in pthread_mutex_lock ()\n#1 0x2 in pool_close () at pool.c:20\n"
                                "#2 0x3 in exit ()\n#3 0x4 in log_failure () at log.c:7\n"
                                "#4 0x5 in pool_grow () at pool.c:14\n"})
        self.assertIn(CALL, self.exitlint("why", "--backtrace", "hang.txt").stdout)
        self.shift("pool.c")
        for words, place in [(["pool_grow"], "pool.c:9:6:"), (["--backtrace", "hang.txt"], "pool.c:14:9: error")]:
            done = self.exitlint("why", *words)
            self.assertIn(place, done.stdout)
            self.assertNotIn("never analysed", done.stdout)
            self.assertEqual(named_in(done.stderr), ["pool.c"])

    def test_nothing_is_quoted_if_the_analysed_text_is_unknown(self):
        with closing(sqlite3.connect(self.root / ".exitlint/facts.db")) as database, database:
            database.execute("UPDATE snapshots SET manifest = substr(manifest, 1, 20)")
        self.assert_report(quoted=[], outdated=["log.c", "pool.c"])


class OtherAnalyses(ChangedSourcesTest):
    def test_a_header_counts_as_a_source_does(self):
        self.project({"pool.c": POOL, "log.c": '#include "log.h"\n', "log.h": EXITING_LOG})
        self.exitlint("check", status=1)
        self.shift("log.h", "log.c")
        self.assert_report(quoted=["pool.c"], outdated=["log.h"])

    def test_a_long_list_of_files_is_cut_and_counted(self):
        leak = "static pthread_mutex_t m{0};\nstatic void h{0}(void) {{ pthread_mutex_lock(&m{0}); }}\n"
        headers = {f"h{i:02}.h": leak.format(i) + f"void add{i}(void) {{ atexit(h{i}); }}\n" for i in range(22)}
        self.project({"all.c": "".join(f'#include "{name}"\n' for name in ["pthread.h", "stdlib.h", *headers]),
                      **headers})
        self.exitlint("check", status=None)
        self.shift(*headers)
        self.assertIn("h19.h and 2 more have changed", self.exitlint("report", "--format", "html", status=None).stderr)

    def test_a_staged_check_is_of_the_text_in_the_index(self):
        self.project({**DEADLOCK, "log.c": ""})
        self.commit()
        self.write(DEADLOCK)
        self.git("add", "log.c")
        self.shift("log.c")
        self.assert_page(self.exitlint("check", "--staged", "--format", "html", status=1), ["log.c", "pool.c"], [])
        self.assert_report(quoted=["pool.c"], outdated=["log.c"])
        self.write(DEADLOCK)
        self.assert_report(quoted=["log.c", "pool.c"], outdated=[])

    def test_the_bases_of_reports_do_not_push_out_what_was_analysed(self):
        self.project(DEADLOCK)
        for lines in range(4):
            self.write({"log.c": "\n" * lines + "void log_failure(const char *what) {}\n"})
            self.commit()
        self.write(DEADLOCK)
        self.exitlint("check", "--changed-since", "HEAD", status=1)
        for back in range(1, 4):
            self.assert_report("--changed-since", f"HEAD~{back}", quoted=["log.c", "pool.c"], outdated=[])
        self.assert_report(quoted=["log.c", "pool.c"], outdated=[])

    def test_merged_shards_count_once_they_are_checked(self):
        def merge():
            for shard in (1, 2):
                self.exitlint("index", "--shard", f"{shard}/2", "--db", f"shard-{shard}.db")
            self.exitlint("merge", "shard-1.db", "shard-2.db")

        self.project(DEADLOCK)
        merge()
        self.exitlint("check", status=1)
        self.assert_report(quoted=["log.c", "pool.c"], outdated=[])
        self.shift("log.c")
        merge()
        self.assert_report(quoted=["pool.c"], outdated=["log.c"])

    def test_a_check_that_left_a_unit_unchecked_knows_its_text_also_after_an_index(self):
        self.project({**DEADLOCK, "spare.c": ""})
        self.exitlint("index")
        self.write({"spare.c": "int spare;\n"})
        self.assertIn("unchecked", self.exitlint("check", "--time-budget", "1e-9", status=1).stdout)
        self.assert_report(quoted=["log.c", "pool.c"], outdated=[])
        self.shift("log.c")
        self.exitlint("index")
        self.assert_report(quoted=["pool.c"], outdated=["log.c"])

    def test_a_header_that_is_edited_while_its_unit_is_parsed(self):
        self.project({"pool.c": POOL + '#include "log.h"\n#include "pipe.h"\n', "log.h": EXITING_LOG})
        os.mkfifo(self.root / "pipe.h")
        time.sleep(3)  # Only its age shows that pool.c was not the file that changed.
        words = [TOOL, "check", "--format", "html"]
        with subprocess.Popen(words, cwd=self.root, env=self.env, encoding="utf-8", stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as run:
            with open(self.root / "pipe.h", "w"):  # It returns once the parser is past log.h.
                self.shift("log.h")
                self.write({"empty.h": ""})
                os.replace(self.root / "empty.h", self.root / "pipe.h")
            done = subprocess.CompletedProcess(words, 1, *run.communicate(timeout=TIMEOUT))
        self.assert_page(done, ["pool.c"], ["log.h"])
        self.assert_report(quoted=["pool.c"], outdated=["log.h"])

    def test_an_older_release_knows_its_text_also_after_an_index(self):
        for is_indexed in (False, True):
            shutil.rmtree(self.root)
            shutil.copytree(RELEASE, self.root)
            self.shift("pool.c")
            if is_indexed:
                self.exitlint("index", "--db", "facts.db")
            self.assert_report("--db", "facts.db", quoted=[], outdated=["pool.c"])
            shutil.copy(RELEASE / "pool.c", self.root)
            self.assert_report("--db", "facts.db", quoted=["pool.c"], outdated=[])
