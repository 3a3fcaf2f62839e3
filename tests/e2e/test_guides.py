"""Follows each guide from start to end, on a copy of the bundled example.

A `console` block's commands are run, and must print the lines that it quotes; `...` stands for lines that are left out.
A `diff` block is applied.
"""
import ctypes
import re
import shutil
import subprocess
import time
from pathlib import Path

from support import REPOSITORY, TIMEOUT, ProjectTest

IN_BACKGROUND = " & pid=$!"
PR_SET_PTRACER, PR_SET_PTRACER_ANY = 0x59616D61, ctypes.c_ulong(-1)


def let_gdb_attach():
    ctypes.CDLL(None).prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0)


def comparable(text):
    """The numbers of frames, and so the width of their column, depend on the C library's debug information."""
    return re.sub(r" +", " ", re.sub(r"#\d+(-\d+)?", "#N", text))


class Guides(ProjectTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(REPOSITORY / "examples", self.root, dirs_exist_ok=True)
        self.commit()
        self.git("config", "user.name", "test")
        self.git("config", "user.email", "test@example.invalid")
        self.env["CMAKE_BUILD_PARALLEL_LEVEL"] = "2"

    def start_until_it_hangs(self, command):
        process = subprocess.Popen(["bash", "-c", f"exec {command}"], cwd=self.root, env=self.env, text=True,
                                   stderr=subprocess.PIPE, preexec_fn=let_gdb_attach)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        self.env["pid"] = str(process.pid)
        output = process.stderr.readline()
        deadline = time.monotonic() + TIMEOUT
        while "State:\tS" not in Path(f"/proc/{process.pid}/status").read_text():
            self.assertIsNone(process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        return output

    def output_of(self, command, quoted):
        """A command may fail only if its output is quoted."""
        if command.endswith(IN_BACKGROUND):
            return self.start_until_it_hangs(command.removesuffix(IN_BACKGROUND))
        return self.run_program("bash", "-c", command, status=None if quoted else 0, stderr=subprocess.STDOUT).stdout

    def run_session(self, block):
        for command, quoted in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            output = self.output_of(command, quoted).replace(str(self.root), "/src/kiln")
            pieces = re.split(r"(?m)^ *\.\.\.\n", comparable(quoted or "...\n"))
            pattern = r"(?:.*\n)*".join(re.escape(piece) for piece in pieces)
            self.assertTrue(re.fullmatch(pattern, comparable(output)), f"{command} prints:\n{output}")

    def follow(self, page):
        for kind, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (REPOSITORY / page).read_text()):
            if kind == "diff":
                self.git("apply", input=block, stdin=None)
            elif kind == "console":
                self.run_session(block)

    def test_adopting(self):
        self.follow("docs/adopting.md")
        self.assertEqual(self.findings("--no-baseline"), [("exit-deadlock", "src/kernel_cache.cpp", 7)])
        self.assertEqual(self.findings(status=0), [])

    def test_a_hung_process(self):
        self.follow("docs/hung-process.md")
        self.run_program("build/kiln", "double cube", status=1)
