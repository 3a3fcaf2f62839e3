"""--help and --version, and the manuals and completions that must keep up with them."""
import re
import shlex

from support import DEADLOCK, REPOSITORY, ProjectTest

# Stands in for zsh's completion system, which needs a terminal.
ZSH = """
compadd() { print -l -- $@ }
_describe() { print -l -- ${${(P)2}%%:*} }
_files() { }
_normal() { }
compset() { }
complete() { source $script }
script=$1; shift; words=("$@") CURRENT=$# PREFIX=$words[-1]
complete
"""
BASH = """
source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_exitlint exitlint
printf '%s\\n' "${COMPREPLY[@]}"
"""


class Help(ProjectTest):
    def commands(self):
        listing = self.exitlint("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listing.splitlines()]

    def options(self, command):
        return re.findall(r"^  (?:-.,|   ) (--[a-z-]+)", self.exitlint(command, "--help").stdout, re.MULTILINE)

    def test_version(self):
        self.assertRegex(self.exitlint("--version").stdout, r"^exitlint \d+\.\d+\.\d+\n$")

    def test_explain_prints_the_table_of_verdicts(self):
        table = self.exitlint("explain", "verdicts").stdout
        for verdict in ("supported", "plausible", "unproven"):
            self.assertIn(verdict, table)
        self.assertTrue(table.endswith("\n"))

    def test_every_command_has_examples_that_it_accepts(self):
        self.assertIn("check", self.commands())
        for command in self.commands():
            section = self.exitlint("help", command).stdout.split("Examples:")[1]
            examples = re.findall(r"^  exitlint (.*)", section, re.MULTILINE)
            self.assertTrue(examples, command)
            for example in examples:
                name, *words = shlex.split(example)
                end = words.index("--") if "--" in words else len(words)
                self.assertIn("Usage:", self.exitlint(name, *words[:end], "--help", *words[end:]).stdout)

    def test_the_manuals_have_every_command_and_option(self):
        man_page = (REPOSITORY / "packaging/exitlint.1.in").read_text().replace("\\-", "-")
        manual = (REPOSITORY / "docs/commands.md").read_text()
        for command in self.commands():
            self.assertRegex(man_page, rf"\.TP\n(\.B |\\fB){command}\b")
            self.assertIn(f"`exitlint {command}", manual)
            for option in self.options(command):
                self.assertIn(option, man_page)
                self.assertIn(option, manual)

    def test_completion(self):
        self.project(DEADLOCK)
        fingerprint = re.findall(r"fingerprint: (\w+)", self.exitlint("check", status=1).stdout)[0]
        for shell, driver in (("bash", BASH), ("zsh", ZSH)):
            def offers(*words):
                script = REPOSITORY / f"packaging/exitlint.{shell}"
                return self.run_program(shell, "-c", driver, shell, script, "exitlint", *words).stdout.split()

            with self.subTest(shell):
                self.assertEqual(offers(""), self.commands())
                self.assertEqual(offers("report", "--"), self.options("report"))
                self.assertIn("sarif", offers("check", "--format", "s"))
                self.assertEqual(offers("query", "--format", ""), ["table", "csv", "json"])
                self.assertIn("exit-deadlock", offers("explain", "exit-"))
                self.assertIn("verdicts", offers("explain", "v"))
                self.assertIn("lock-order", offers("check", "--rule", "lock"))
                self.assertIn("install", offers("hook", ""))
                self.assertIn(fingerprint, offers("confirm", "--finding", ""))
                self.assertNotIn("--help", offers("confirm", "--", "program", "--"))
