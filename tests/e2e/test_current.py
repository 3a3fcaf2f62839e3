"""Which analysis a question is asked of: the stored one while it is current, and otherwise a new one."""
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from support import CLEAN, DEADLOCK, EXITING_LOG, TOOL, ProjectTest

RELEASE = sorted((Path(__file__).parent / "releases").iterdir())[0]
FOUND = ["exit-deadlock"]


class Current(ProjectTest):
    def ask(self, sql, *words, warning=None, **options):
        done = self.exitlint("query", "--format", "json", sql, *words, **options)
        if warning:
            self.assertIn(warning, done.stderr)
        else:
            self.assertEqual(done.stderr, "")
        return [value for row in json.loads(done.stdout) for value in row.values()]

    def rules(self, *words, **options):
        return self.ask("SELECT DISTINCT rule FROM findings WHERE level = 'error'", *words, **options)

    def assert_reused(self, expected, *words, database=".exitlint/facts.db", **options):
        before = (self.root / database).read_bytes()
        self.assertEqual(self.rules(*words, **options), expected)
        self.assertEqual((self.root / database).read_bytes(), before)

    def test_with_no_check_before_it_analyses_and_stores(self):
        self.project(DEADLOCK)
        self.assertEqual(self.rules(), FOUND)
        self.assertEqual(self.exitlint("report", status=1).stderr, "")
        self.assert_reused(FOUND, "-p", "build")
        self.assert_reused(FOUND, cwd=self.root / "build")

    def test_with_nothing_to_go_by_it_says_so_and_makes_nothing(self):
        for words in ([], ["--db", "absent.db"]):
            error = self.exitlint("query", "SELECT 1", *words, status=2).stderr
            self.assertRegex(error, "there is no analysis in .* no compile database")
        self.assertEqual(list(self.root.iterdir()), [])

    def test_an_edit_is_noticed(self):
        self.project(CLEAN)
        self.exitlint("check")
        self.write({"log.c": EXITING_LOG})
        self.assertEqual(self.rules(), FOUND)
        self.write({".exitlint.yml": "rules:\n  exit-deadlock: off\n"})
        self.assertEqual(self.rules(), [])

    def test_named_files_are_kept_although_there_is_a_compile_database(self):
        self.project({**DEADLOCK, "other.c": "void other(void) {}\n"})
        self.exitlint("check", "other.c", "--")
        self.assert_reused([])
        self.assertEqual(self.rules("-p", "build"), FOUND)
        self.assertEqual(self.rules("other.c", "--"), [])

    def test_without_a_compile_database_old_results_are_used_with_a_warning(self):
        self.write(CLEAN)
        self.exitlint("check", "pool.c", "log.c", "--")
        self.assert_reused([])
        self.write({"log.c": EXITING_LOG})
        self.assertEqual(self.rules(warning="out of date, since log.c has changed"), [])

    def test_the_last_checks_options_are_kept(self):
        self.project({**DEADLOCK, "my settings.yml": "flags:\n  add: [-DEXTRA]\n"})
        (self.root / "build").rename(self.root / "odd place")
        (self.root / "build").mkdir()
        self.exitlint("check", "-p", "odd place", "--db", "own.db", "--config", "my settings.yml",
                      "--rule", "all,-exit-deadlock")
        self.assert_reused([], "--db", self.root / "own.db", database="own.db", cwd=self.scratch)
        self.write({"log.c": EXITING_LOG + "#ifdef EXTRA\nvoid extra(void) {}\n#endif\n"})
        self.assertEqual(self.rules("--db", self.root / "own.db", cwd=self.scratch), [])
        self.assertEqual(self.ask("SELECT name FROM nodes WHERE name = 'extra'", "--db", "own.db"), ["extra"])
        self.exitlint("check", "-p", "odd place", "--db", "own.db", status=1)
        self.assert_reused(FOUND, "--db", "own.db", database="own.db")

    def test_a_library_is_kept_until_it_is_gone(self):
        self.project({"pool.c": DEADLOCK["pool.c"]})
        self.write({"log.c": EXITING_LOG})
        self.run_program("cc", "-shared", "-fPIC", "log.c", "-o", "liblog.so")
        self.exitlint("check", "--library", "liblog.so", status=None)
        sql = "SELECT subject FROM effects WHERE function = 'pool_grow' AND kind = 'exit'"
        self.assertEqual(self.ask(sql), ["log_failure"])
        self.write({"pool.c": "\n" + DEADLOCK["pool.c"]})
        self.assertEqual(self.ask(sql), ["log_failure"])
        (self.root / "liblog.so").unlink()
        self.assertEqual(self.ask(sql, warning="liblog.so, which is no longer there"), [])

    def test_other_code_that_was_indexed_since_does_not_show(self):
        self.project(DEADLOCK)
        self.exitlint("check", status=1)
        self.exitlint("index", "log.c", "--")
        self.assertEqual(self.ask("SELECT caller FROM edges WHERE callee = 'log_failure'"), ["pool_grow"])

    def test_the_results_of_another_executable_are_replaced(self):
        self.project(DEADLOCK)
        self.exitlint("check", status=1)
        other = self.scratch / "exitlint"
        other.write_bytes(TOOL.read_bytes() + b"\0")
        other.chmod(0o755)
        shutil.copy(TOOL.with_name("exitlint-worker"), self.scratch)
        self.assertIn("Summaries: computed 0", self.exitlint("query", "SELECT 1", "--timings").stderr)
        self.assertNotIn("Summaries: computed 0", self.run_program(other, "query", "SELECT 1", "--timings").stderr)

    def test_an_older_format(self):
        shutil.copytree(RELEASE, self.root, dirs_exist_ok=True)
        with closing(sqlite3.connect(self.root / "facts.db")) as database, database:
            database.execute("UPDATE meta SET value = ? WHERE name = 'root'", [str(self.root)])
        (self.root / "compile_flags.txt").rename(self.root / "aside")
        sql = "SELECT callee FROM {} WHERE caller = 'grow' AND callee = 'give_up'"
        self.assertEqual(self.ask(sql.format("calls"), "--db", "facts.db", warning="an older exitlint"), ["give_up"])
        self.assertIn("no call graph", self.exitlint("path", "grow", "exit", "--db", "facts.db", status=2).stderr)
        (self.root / "aside").rename(self.root / "compile_flags.txt")
        self.assertEqual(self.ask(sql.format("edges"), "--db", "facts.db"), ["give_up"])

    def test_a_damaged_database_is_rebuilt_and_a_strangers_is_refused(self):
        self.project(DEADLOCK)
        self.exitlint("check", status=1)
        path = self.root / ".exitlint/facts.db"
        path.write_bytes(path.read_bytes()[:9000])
        self.assertEqual(self.rules(warning="is damaged"), FOUND)
        error = self.exitlint("query", "SELECT 1", "--db", "pool.c", status=2).stderr
        self.assertIn("not an exitlint database", error)

    def test_an_outer_projects_database_is_not_taken(self):
        self.write({"../outer.c": "void outer(void) {}\n"})
        self.exitlint("check", "outer.c", "--", cwd=self.scratch)
        self.project(DEADLOCK)
        self.assertEqual(self.rules(), FOUND)

    def test_of_two_databases_the_later_is_taken(self):
        self.project(DEADLOCK)
        elsewhere = self.scratch / "out"
        shutil.copytree(self.root / "build", elsewhere)
        self.write({"../out/probe.c": "void probe(void) {}\n"})
        self.exitlint("check", "probe.c", "--", cwd=elsewhere)
        self.assertEqual(self.rules(cwd=elsewhere), [])
        self.exitlint("check", cwd=elsewhere, status=1)
        self.assertEqual(self.rules(cwd=elsewhere), FOUND)
