"""Terminals, pipes and disks: progress, colour, and output that cannot be written."""
import contextlib
import os
import pty
import resource
import shutil
import subprocess
import time

from support import DEADLOCK, TOOL, ProjectTest

NOBODY = 65534


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))


class Output(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project(DEADLOCK)

    def on_terminal(self, *words, **variables):
        ours, theirs = pty.openpty()
        with subprocess.Popen([TOOL, *words], cwd=self.root, env={**self.env, "TERM": "xterm", **variables},
                              stdout=theirs, stderr=theirs):
            os.close(theirs)
            shown = b""
            with contextlib.suppress(OSError):  # the end of a terminal's output is an error
                while chunk := os.read(ours, 4096):
                    shown += chunk
        os.close(ours)
        return shown.decode()

    def test_a_terminal_gets_a_progress_bar_while_units_are_parsed(self):
        self.assertRegex(self.on_terminal("check"), r"\[#+\.+\] 1/2 \w+\.c")
        self.assertNotIn("/2", self.on_terminal("check"))

    def test_the_bar_goes_on_through_the_rules(self):
        self.exitlint("index")
        self.assertRegex(self.on_terminal("check"), r"\[\.+\] 0/1 linking")

    def test_a_pipe_gets_neither_progress_nor_colour(self):
        done = self.exitlint("check", status=1)
        self.assertEqual(done.stderr, "")
        self.assertNotIn("\033", done.stdout)

    def test_no_color_is_respected_and_the_option_overrides_it(self):
        colour = r"\033\[[0-9;]+m"
        self.assertRegex(self.on_terminal("check"), colour)
        self.assertRegex(self.on_terminal("check", NO_COLOR=""), colour)
        self.assertNotRegex(self.on_terminal("check", NO_COLOR="0"), colour)
        self.assertNotRegex(self.on_terminal("check", "--color", "never"), colour)
        self.assertRegex(self.on_terminal("check", "--color", "always", NO_COLOR="1"), colour)
        self.on_terminal("check", "--output", "out.txt")
        self.assertNotIn("\033", (self.root / "out.txt").read_text())

    def test_a_closed_pipe_keeps_the_status_and_says_nothing(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.exitlint("check", status=1, stdout=writer).stderr, "")

    def test_a_full_standard_output_is_2(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", self.exitlint("check", status=2, stdout=full).stderr)

    def test_a_write_that_fails_halfway_keeps_the_old_file(self):
        time.sleep(3)  # The time stamps of fresher files are stored by a later run, and that write would fail first.
        self.exitlint("check", status=1)
        for command in ("check", "report", "baseline"):
            with self.subTest(command):
                self.write({"out/old": "old"})
                done = self.exitlint(command, "--output", "out/old", status=2, preexec_fn=limit_file_size)
                self.assertIn("cannot write out/old", done.stderr)
                self.assertEqual([path.read_text() for path in (self.root / "out").iterdir()], ["old"])

    def test_a_read_only_folder_is_named(self):
        tool = shutil.copy(TOOL, self.scratch)
        self.scratch.chmod(0o755)
        self.root.chmod(0o555)
        self.addCleanup(self.root.chmod, 0o755)
        user = {"user": NOBODY} if os.geteuid() == 0 else {}
        done = self.run_program(tool, "check", "--output", "out.txt", status=2, **user)
        self.assertIn("cannot write out.txt: Permission denied", done.stderr)
        self.assertIn("--db", self.run_program(tool, "check", status=2, **user).stderr)

    def test_output_goes_through_a_link_and_keeps_the_mode(self):
        self.write({"real.txt": "old"})
        (self.root / "real.txt").chmod(0o600)
        (self.root / "link.txt").symlink_to("real.txt")
        self.assertIn("1 finding", self.exitlint("check", "--output", "link.txt", status=1).stderr)
        self.assertIn("exit-deadlock", (self.root / "real.txt").read_text())
        self.assertEqual((self.root / "real.txt").stat().st_mode & 0o777, 0o600)
        self.assertIn("exit-deadlock", self.exitlint("check", "--output", "/dev/stdout", status=1).stdout)

    def test_the_step_summary_is_appended(self):
        self.write({"summary.md": "earlier\n"})
        self.env["GITHUB_STEP_SUMMARY"] = str(self.root / "summary.md")
        self.exitlint("check", "--format", "github", status=1)
        self.assertRegex((self.root / "summary.md").read_text(), r"(?s)^earlier\n.*pool")
