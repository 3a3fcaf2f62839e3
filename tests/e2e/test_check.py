"""`exitlint check` and `exitlint report`: statuses, filters, and when stored results are reused."""
import json
import shutil

from support import CLEAN, DEADLOCK, EXITING_LOG, RETURNING_LOG, TOOL, ProjectTest

FOUND = [("exit-deadlock", "pool.c", 14)]
BROKEN = {"broken.c": '#include "generated.h"\n'}


class Statuses(ProjectTest):
    def test_a_clean_project_is_0(self):
        self.project(CLEAN)
        self.assertIn("No findings", self.exitlint("check", "--strict").stdout)

    def test_an_error_is_1_and_reads_like_a_compilers(self):
        self.project(DEADLOCK)
        self.assertRegex(self.exitlint("check", status=1).stdout, r"^pool\.c:14:9: error: .*\[exit-deadlock\]\n")

    def test_levels_decide_what_is_shown_and_what_fails(self):
        self.project({**DEADLOCK, ".exitlint.yml": "rules:\n  exit-deadlock: note\n"})
        self.assertEqual(self.findings(status=0), [])
        self.assertEqual(self.findings("--min-level", "note", status=0), FOUND)
        self.assertEqual(self.findings("--fail-level", "note", status=1), FOUND)

    def test_fail_level_off_never_fails(self):
        self.project(DEADLOCK)
        self.assertEqual(self.findings("--fail-level", "off", status=0), FOUND)

    def test_no_compile_database_is_2_with_the_remedy(self):
        self.write(DEADLOCK)
        self.assertIn("CMAKE_EXPORT_COMPILE_COMMANDS", self.exitlint("check", status=2).stderr)

    def test_nothing_parsed_is_2(self):
        self.write_database(["gone.c"])
        self.assertIn("gone.c", self.exitlint("check", status=2).stderr)

    def test_an_incomplete_unit_is_named_and_is_2_when_strict(self):
        self.project({**CLEAN, **BROKEN})
        self.assertRegex(self.exitlint("check").stdout, r"1 incomplete(.|\n)*generated\.h")
        done = self.exitlint("check", "--strict", "--format", "json", status=2)
        self.assertIn("generated.h", done.stderr)
        self.assertFalse(json.loads(done.stdout)["summary"]["complete"])
        self.exitlint("report", "--strict", status=2)

    def test_misuse_is_2_before_anything_is_parsed(self):
        self.project(CLEAN)
        for words, cause in [(["--rule", "exit-dedlock"], "exit-deadlock"), (["--format", "xml"], "sarif"),
                             (["--output", "missing/out.txt"], "missing/out.txt"), (["--baseline", "b"], "baseline b"),
                             (["--config", "c.yml"], "c.yml"), (["--library", "pool.c"], "pool.c"),
                             (["typo.c"], "typo.c"), (["build"], "-p build"), (["/usr"], "outside the project"),
                             (["--"], "name the source files")]:
            with self.subTest(words):
                self.assertIn(cause, self.exitlint("check", *words, status=2).stderr)
                self.assertFalse((self.root / ".exitlint").exists())
        self.assertIn("unknown command 'chek'", self.exitlint("chek", status=2).stderr)


class Selection(ProjectTest):
    def test_files_and_flags_are_a_whole_project(self):
        self.write({**DEADLOCK, "log.c": EXITING_LOG.replace("exit(1)", "LEAVE")})
        self.assertEqual(self.findings("pool.c", "log.c", "--", "-DLEAVE=exit(1)"), FOUND)
        self.assertEqual(self.findings("pool.c", "log.c", "--", "-DLEAVE=return"), [])

    def test_files_narrow_the_report_to_paths_through_them(self):
        self.project({**DEADLOCK, "lo/other.c": "int other;\n"})
        self.assertEqual(self.findings("log.c", status=1), FOUND)
        self.assertEqual(self.findings(".", status=1), FOUND)
        self.assertEqual(self.findings("..", status=1), FOUND)
        self.assertEqual(self.findings("lo", status=0), [])

    def test_rules_are_switched_from_left_to_right(self):
        self.project(DEADLOCK)
        self.assertNotIn(FOUND[0], self.findings("--rule", "all,-exit-deadlock"))
        self.assertEqual(self.findings("--rule", "-all,exit-deadlock"), FOUND)

    def test_paths_are_shown_from_the_working_folder(self):
        self.project(DEADLOCK)
        done = self.exitlint("check", "-p", ".", status=1, cwd=self.root / "build")
        self.assertRegex(done.stdout, r"^(\.\.|/.*)/pool\.c:14:")


class StoredResults(ProjectTest):
    def reuses(self, *words, tool=TOOL):
        done = self.run_program(tool, "check", "--timings", "--fail-level", "off", *words)
        self.assertIn("apply the rules", done.stderr)
        return "reuse stored results" in done.stderr

    def test_a_second_run_skips_the_rules_and_says_the_same(self):
        self.project(DEADLOCK)
        first = self.exitlint("check", "--format", "json", status=1).stdout
        self.assertTrue(self.reuses())
        self.assertEqual(self.exitlint("check", "--format", "json", status=1).stdout, first)

    def test_each_input_of_the_rules_ends_the_reuse(self):
        self.project(DEADLOCK)
        self.assertFalse(self.reuses())
        self.assertFalse(self.reuses("--rule", "-lock-leak"))
        self.assertFalse(self.reuses())
        self.write({".exitlint.yml": "models:\n  - {match: realloc, exits: exit}\n"})
        self.assertFalse(self.reuses())
        self.write({"log.c": RETURNING_LOG})
        self.assertFalse(self.reuses())
        self.assertTrue(self.reuses("--min-level", "note"))
        self.run_program("cc", "-shared", "-fPIC", "log.c", "-o", "liblog.so")
        self.assertFalse(self.reuses("--library", "liblog.so"))

    def test_another_build_of_the_tool_ends_the_reuse(self):
        self.project(DEADLOCK)
        self.reuses()
        for name in ("exitlint", "exitlint-worker"):
            shutil.copy2(TOOL.with_name(name), self.scratch)
        with open(self.scratch / "exitlint", "ab") as other:
            other.write(b"\0")
        self.assertFalse(self.reuses(tool=self.scratch / "exitlint"))

    def test_a_new_suppression_takes_effect_and_is_counted(self):
        self.project(DEADLOCK)
        self.assertEqual(self.findings(), FOUND)
        comment = 'memory"); // exitlint-ignore exit-deadlock: accepted'
        self.write({"pool.c": DEADLOCK["pool.c"].replace('memory");', comment)})
        for command in ("check", "check", "report"):
            self.assertIn("1 suppressed", self.exitlint(command).stdout)

    def test_report_writes_every_format_as_check_does(self):
        self.project(DEADLOCK)
        formats = ["text", "sarif", "json", "github", "gitlab", "html"]
        checked = [self.exitlint("check", "--format", name, status=1).stdout for name in formats]
        shutil.rmtree(self.root / "build")
        self.assertEqual([self.exitlint("report", "--format", name, status=1).stdout for name in formats], checked)

    def test_report_follows_a_moved_checkout(self):
        self.project(DEADLOCK)
        checked = self.exitlint("check", status=1).stdout
        self.root = self.root.rename(self.scratch / "moved")
        self.assertEqual(self.exitlint("report", status=1).stdout, checked)

    def test_report_needs_a_check(self):
        self.assertIn("exitlint check", self.exitlint("report", status=2).stderr)
        self.exitlint("report", "--db", "absent.db", status=2)
        self.assertEqual(list(self.root.iterdir()), [])
