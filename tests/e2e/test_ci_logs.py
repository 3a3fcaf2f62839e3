"""What a CI service makes of the output: no name or source becomes a command, and a finished run is no broken tool."""
import json
import re

from support import CLEAN, EXITING_LOG, POOL, ProjectTest

COMMAND = re.compile(r"^\s*::(?!(error|warning|notice) (file|title)=)|##(vso|teamcity)?\[|[\r\033]", re.MULTILINE)
FORMATS = ("text", "sarif", "json", "github", "gitlab", "html")
NAMES = ("::error::forged.c", "a\n\u00a0::error::forged.c", "###[error]forged.c", "##vso[task.complete]forged.c",
         "section_start:1:forged\r\033[0K.c")


class Commands(ProjectTest):
    def assert_only_text(self, *words, status=None):
        """Both streams go to one file, as in a job, whose line ends are not translated."""
        with open(self.scratch / "log", "wb") as log:
            self.exitlint(*words, status=status, stdout=log, stderr=log)
        said = (self.scratch / "log").read_bytes().decode()
        self.assertIn("forged", said)
        self.assertIsNone(COMMAND.search(said), said[:2000])
        return said

    def test_the_name_of_a_file_with_a_finding(self):
        for name in NAMES:
            self.project({name: POOL, "log.c": EXITING_LOG})
            for words in (*(("check", "--format", form) for form in FORMATS), ("why", "pool_grow"), ("handlers",),
                          ("dump", "pool_grow"), ("baseline", "--output", "-")):
                with self.subTest(name=name, words=words):
                    self.assert_only_text(*words)

    def test_the_name_of_a_file_that_does_not_parse(self):
        for name in NAMES:
            self.project({**CLEAN, name: "int broken = ;\n"})
            for words in (*(("--format", form) for form in FORMATS), ("--strict",)):
                with self.subTest(name=name, words=words):
                    self.assert_only_text("check", *words)

    def test_a_source_line_and_a_diagnostic(self):
        self.project({"pool.c": POOL.replace("out of memory", "##[error]forged"), "log.c": EXITING_LOG,
                      "broken.c": "#error ##[error]forged\n"})
        for form in FORMATS:
            with self.subTest(form):
                self.assert_only_text("check", "--format", form, status=1)

    def test_an_option(self):
        self.project(CLEAN)
        self.assert_only_text("check", "--format", "\n::error::forged", status=2)
        self.write({"a\n::error::forged.db": "no database" * 100})
        self.assert_only_text("check", "--db", "a\n::error::forged.db")

    def test_json_keeps_the_exact_name(self):
        self.project({"###[error]forged.c": POOL, "log.c": EXITING_LOG})
        report = json.loads(self.assert_only_text("check", "--format", "json", status=1))
        self.assertEqual(report["findings"][0]["location"]["file"], "###[error]forged.c")


class Sarif(ProjectTest):
    def outcome(self, *words, status):
        self.write(CLEAN)
        self.write_database([*CLEAN, "parser.tab.c"])
        run = json.loads(self.exitlint("check", "--format", "sarif", *words, status=status).stdout)["runs"][0]
        [note] = run["invocations"][0]["toolExecutionNotifications"]
        self.assertIn("parser.tab.c", note["message"]["text"])
        return run["invocations"][0]["executionSuccessful"], note["level"]

    def test_a_source_that_is_not_generated_yet_is_a_warning(self):
        self.assertEqual(self.outcome(status=0), (True, "warning"))

    def test_it_is_a_failure_with_strict(self):
        self.assertEqual(self.outcome("--strict", status=2), (False, "error"))
