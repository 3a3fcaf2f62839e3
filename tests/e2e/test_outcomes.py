"""The outcomes of `exitlint confirm` in the database: where they appear later, and what drops them."""
import json
import sqlite3
from contextlib import closing

from confirming import ConfirmTest
from support import EXITING_LOG, POOL

SETTINGS = """\
#define FIRST_SIZE (2 * \\
    PAGE)
#define PAGE 32
#define UNUSED 1
"""
SPARE = "\nint spare(void)\n{\n    return 1;\n}\n"
FILES = {
    "settings.h": SETTINGS,
    "pool.c": POOL.replace("<stdlib.h>\n\n", '<stdlib.h>\n#include "settings.h"\n').replace(": 64", ": FIRST_SIZE")
                  .replace("    pool_grow(argc", "    if (argc < 3) pool_grow(argc") + SPARE,
    "log.c": EXITING_LOG.replace("<stdlib.h>\n\n", "<stdlib.h>\nvoid die(int status) { exit(status); }\n")
                        .replace("exit(1)", "STOP(1)"),
}
NEVER_GROWS = ("./program", "1", "2")


class StoredTest(ConfirmTest):
    """Starts with the one finding confirmed. Only the first test runs gdb for that, and the others copy its work."""

    confirmed_database = b""

    def setUp(self):
        super().setUp()
        self.database = self.root / ".exitlint/facts.db"
        if not self.confirmed_database:
            self.project(FILES, ["-DSTOP=exit"])
            self.build()
            StoredTest.first = self.assert_outcome("confirmed")
            StoredTest.confirmed_database = self.database.read_bytes()
        self.start_again()

    def build(self):
        self.compile("program", ["pool.c", "log.c"], "-g", "-DSTOP=exit")

    def start_again(self):
        self.project({**FILES, ".exitlint/facts.db": self.confirmed_database, ".exitlint/.gitignore": "*"},
                     ["-DSTOP=exit"])
        self.exitlint("check", status=1)

    def edit(self, name, old, new):
        self.assertIn(old, FILES[name])
        self.write({name: FILES[name].replace(old, new, 1).encode()})

    def shown(self, *words):
        finding, = json.loads(self.exitlint(*words, "--format", "json", status=1).stdout)["findings"]
        return finding["confirmation"]

    def rows(self, columns="outcome"):
        with closing(sqlite3.connect(self.database)) as database:
            return database.execute(f"SELECT {columns} FROM confirmations").fetchall()

    def lines(self, stack):
        return {frame["function"]: frame["location"]["line"] for frame in stack
                if frame["location"] and frame["location"]["file"] == "pool.c"}

    def test_it_appears_in_later_runs_and_in_every_format(self):
        self.assertEqual(self.lines(self.first["stack"])["pool_close"], 20)
        self.assertEqual(self.shown("check"), self.first)
        self.assertEqual(self.shown("check", "--rule", "all"), self.first)
        for form in ("text", "json", "sarif", "github", "gitlab", "html"):
            with self.subTest(form):
                output = self.exitlint("report", "--format", form, status=1).stdout
                for words in (self.first["injected"], "not that the trigger occurs"):
                    self.assertIn(words, output)
        self.assertEqual(self.rows("rule, function, outcome, injected"),
                         [("exit-deadlock", "pool_grow", "confirmed", self.first["injected"])])

    def test_it_outlasts_an_edit_elsewhere(self):
        for name, old, new, shift in [("pool.c", "return 1;", "return 2;", 0),
                                      ("pool.c", "static void *pool;\n", "static void *pool;\nint more;\n\n", 2),
                                      ("pool.c", "what);\n\n", "what);\n", -1),
                                      ("settings.h", "UNUSED 1", "UNUSED 2", 0),
                                      ("settings.h", "#define", "\n#define", 0)]:
            with self.subTest(new):
                self.start_again()
                self.edit(name, old, new)
                moved = {function: line + shift for function, line in self.lines(self.first["stack"]).items()}
                for command in ("report", "check", "report"):
                    self.assertEqual(self.lines(self.shown(command)["stack"]), moved)
                self.assertEqual(self.lines(json.loads(self.rows("stack")[0][0])), moved)

    def test_an_edit_on_the_path_drops_it(self):
        for name, old, new in [("pool.c", "out of memory", "no memory"),
                               ("pool.c", "free(pool);", "free(pool); pool = 0;"),
                               ("pool.c", "return 0;", "return 3;"),
                               ("log.c", "failed", "FAILED"),
                               ("settings.h", "    PAGE)", "    PAGE + 1)"),
                               ("settings.h", "PAGE 32", "PAGE 33")]:
            with self.subTest(new):
                self.start_again()
                self.edit(name, old, new)
                self.assertIsNone(self.shown("report"))
                self.assertIsNone(self.shown("check"))
                self.assertEqual(self.rows(), [])

    def test_an_old_copy_of_an_edited_function_does_not_keep_it(self):
        old = FILES["log.c"][FILES["log.c"].index("void log_failure"):]
        self.edit("log.c", old, f"#if 0\n{old}#endif\n{old.replace('failed', 'FAILED')}")
        self.assertIsNone(self.shown("check"))

    def test_a_flag_drops_it_only_if_it_changes_the_story(self):
        for flags, later in [(["-DSTOP=exit", "-DOTHER"], self.first), (["-DSTOP=die"], None)]:
            with self.subTest(flags):
                self.write_database(["pool.c", "log.c"], flags)
                self.assertIn("compile commands have changed", self.exitlint("report", status=1).stderr)
                self.assertIsNone(self.shown("report"))
                self.assertEqual(self.shown("check"), later)

    def test_it_outlasts_a_check_without_its_rule_and_one_of_staged_text(self):
        self.exitlint("check", "--rule", "-exit-deadlock")
        self.assertEqual(self.rows(), [])
        self.commit()
        self.edit("log.c", "failed", "FAILED")
        self.git("add", "log.c")
        self.write({"log.c": FILES["log.c"]})
        self.exitlint("check", "--staged")
        self.assertEqual(self.shown("check"), self.first)

    def test_a_run_that_shows_nothing_does_not_erase_it(self):
        self.build()
        self.assert_outcome("not-reached", *NEVER_GROWS)
        self.assertEqual(self.shown("report"), self.first)
        self.edit("log.c", "failed", "FAILED")
        self.build()
        self.assert_outcome("not-reached", *NEVER_GROWS)
        self.assertEqual(self.shown("report")["outcome"], "not-reached")

    def test_it_changes_no_baseline_and_stays_in_sight_under_one(self):
        self.exitlint("baseline")
        with_outcome = (self.root / "exitlint.baseline").read_text()
        accepted = self.exitlint("check", "--baseline", "exitlint.baseline").stdout
        self.assertIn("In the baseline, and confirmed: pool.c:14", accepted)
        self.build()
        again = self.exitlint("confirm", "--baseline", "exitlint.baseline", "--", "./program", status=1).stdout
        self.assertRegex(again, r"(?s)baseline: accepted.*confirmation: confirmed.*pool_close")
        self.database.unlink()
        (self.root / "exitlint.baseline").unlink()
        self.exitlint("baseline")
        self.assertEqual((self.root / "exitlint.baseline").read_text(), with_outcome)

    def test_a_damaged_outcome_is_never_shown(self):
        with closing(sqlite3.connect(self.database)) as database, database:
            database.execute("UPDATE outcomes SET json = replace(json, 'pool_close', 'pool_other')")
        self.assertIn("damaged", self.exitlint("report", status=2).stderr)
        self.assertIsNone(self.shown("check"))
